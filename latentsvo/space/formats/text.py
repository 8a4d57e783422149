"""Lines and numbers of the text formats. Fields are parted by ASCII spaces and tabs, and by nothing else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from latentsvo.files.opening import text_blocks
from latentsvo.space.labels import Place
from latentsvo.space.matrices import Matrix

MAX_LINE_LENGTH = 1 << 27
"""Characters in a line: room for a tensor of five million numbers."""

Lines = tuple[list[int], list[str]]
"""Line numbers, and the lines."""

_NUMBER = re.compile(r"[+-]?((\d++\.?\d*+|\.\d++)(e[+-]?\d++)?|nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_NUMERIC = re.compile(r"""[-+−"'(.,]*+\d[-+−"'().,;%eE\d]*+""")


@dataclass(frozen=True)
class Contents:
    """What a file holds, not yet checked for duplicate labels and NaN."""

    matrix: Matrix
    rows: list[str]
    columns: list[str] | None
    place: Place


def blocks(path: Path) -> Iterator[Lines]:
    """Runs of the lines that are not blank, with their numbers. Lines are trimmed, and tabs become spaces."""
    for first, text in text_blocks(path, MAX_LINE_LENGTH):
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
    return "Mend or remove the line; the format has no titles, column names or comments."
