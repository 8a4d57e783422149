"""Lines and numbers of the text formats. Fields are parted by ASCII spaces and tabs, and by nothing else."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latentsvo._base.errors import InputError, excerpt
from latentsvo.files.opening import text_blocks
from latentsvo.space.labels import Place
from latentsvo.space.matrices import Matrix

MAX_LINE_LENGTH = 1 << 27
"""Characters in a line: room for a tensor of five million numbers."""

Lines = tuple[list[int], list[str]]
"""Line numbers, and the lines."""

_NUMBER = re.compile(r"[+-]?((\d++\.?\d*+|\.\d++)(e[+-]?\d++)?|nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_NUMERIC = re.compile(r"""[-+−"'(.,]*+\d[-+−"'().,;%eE\d]*+""")
_BROKEN = re.compile("[\udc80-\udcff]")  # a byte that is not UTF-8

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """What a file holds, not yet checked for NaN."""

    matrix: Matrix
    rows: list[str]
    columns: list[str] | None
    place: Place


def labelled(matrix: np.ndarray, labels: list[str], place: Place) -> Contents:
    """The rows but those whose label is repeated, empty or not UTF-8, of which a note tells."""
    if len(distinct := set(labels)) == len(labels) and "" not in distinct and not _BROKEN.search("".join(labels)):
        return Contents(matrix, labels, None, place)
    first = {label: row for row, label in reversed(list(enumerate(labels))) if label and not _BROKEN.search(label)}
    kept, left = sorted(first.values()), [row for row, label in enumerate(labels) if first.get(label) != row]
    fault = "is repeated, and its first row is kept" if labels[left[0]] in first else "is empty or not UTF-8"
    found = f"{place(left[0])}: the label {excerpt(labels[left[0]].encode(errors='replace').decode())} {fault}."
    if len(left) > len(kept):
        raise InputError(f"{found} Most labels are repeated or broken. Check the file's encoding and layout.")
    _log.warning("%s Left out %s of %s rows for their labels.", found, f"{len(left):,}", f"{len(labels):,}")
    for at in range(0, len(kept), 4096):  # in place, as the matrix may be most of the memory
        matrix[: len(kept)][at : at + 4096] = matrix[kept[at : at + 4096]]
    return Contents(matrix[: len(kept)], [labels[row] for row in kept], None, lambda row: place(kept[row]))


def blocks(path: Path, strict: bool = True) -> Iterator[Lines]:
    """Runs of the lines that are not blank, with their numbers. Lines are trimmed, and tabs become spaces."""
    for first, text in text_blocks(path, MAX_LINE_LENGTH, strict):
        lines = [line.strip(" ") for line in text.replace("\t", " ").split("\n")]
        if numbers := [number for number, line in enumerate(lines, first) if line]:
            yield numbers, list(filter(None, lines))


def fields(line: str) -> list[str]:
    return list(filter(None, line.split(" ")))


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def is_numeric(field: str) -> bool:
    """Whether a field is a number or was meant as one, as ``1,5`` was. Such a field is never part of a label."""
    return is_number(field) or _NUMERIC.fullmatch(field) is not None


def advice(line: str) -> str:
    """What to do about a line that cannot be read."""
    if re.search(r"\d[,;]|[,;] ?[-\d]", line):
        return "Write decimals with a point and no thousands marks, and part the fields with spaces or tabs."
    return "Mend or remove the line; the format has no titles or comments, and column names only in CSV."
