"""Reading a label and its numbers from each line: word2vec text, GloVe, CSV and DISSECT's dm."""

import csv
import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.threads import threaded_map
from latentsvo.files.opening import suffix
from latentsvo.space.formats import text

FLOAT32_FROM = 10_000_000
"""A file with more numbers than this is held as float32, unless some are written more precisely."""
HEADER = re.compile(r"([0-9]{1,18})[ \t]+([0-9]{1,18})")
"""The rows and dimensions that word2vec announces."""

_TEN_DIGITS = r"(^| )[-+]?[0.]*[1-9](\.?\d){9}"  # nine significant digits tell all float32 numbers apart
_NAME_OF_LABELS = re.compile(r"(word|token|label|term|lemma|vocab|key|name|index|id)s?", re.IGNORECASE)
_MAX_THREADS = 4  # lines are cut under the GIL, which feeds no more than this

_log = logging.getLogger(__name__)


def read(path: Path, keep_float64: bool, may_have_header: bool = True) -> text.Contents:
    """Read a block at a time, so that little is held beside the matrix."""
    blocks = _rows(path, may_have_header)
    lines, rows = next(blocks, ([], []))
    if not rows:
        raise InputError(f"{path} is empty. Expected a label and its numbers on each line.")
    if header := may_have_header and HEADER.fullmatch(rows[0]):
        width, source, lines, rows = int(header[2]), "as the header says", lines[1:], rows[1:]
    else:
        width, source = _width(rows[0]), f"as in {excerpt(rows[0])} on line {lines[0]}"
    parse = partial(_parse, path, width, source, keep_float64)
    blocks = chain([(lines, rows)] if rows else [], blocks)
    matrix, labels, numbers, fits = np.empty((0, 0)), [], [], True
    for (lines, rows), vectors, block_fits in threaded_map(parse, blocks, min(pa.cpu_count(), _MAX_THREADS)):
        fits &= block_fits
        if not fits and matrix.dtype == np.float32:  # precise numbers have turned up after all
            return read(path, True, may_have_header)
        if fits and matrix.size + vectors.size > FLOAT32_FROM:
            matrix = matrix.astype(np.float32, copy=False)
        labels += rows
        numbers += lines
        matrix.resize((len(labels), width), refcheck=False)  # in place: no second copy
        matrix[-len(rows) :] = vectors
    if header and (int(header[1]) != len(labels) or not labels):
        raise InputError(
            f"{path}: the header announces {int(header[1]):,} vectors, but there are {len(labels):,}. "
            "If the file is whole, mend or remove its first line."
        )
    return text.labelled(matrix, labels, lambda row: f"{path}, line {numbers[row]}")


def numbers_columns(line: str, is_table: bool = False) -> bool:
    """Whether a line is ``word 0 1 2 ...``, as pandas writes it. A toy vector has another label, and is short."""
    label, *names = text.fields(line) or [""]
    from_zero, from_one = (names == [str(first + at) for at in range(len(names))] for first in (0, 1))
    is_named = bool(_NAME_OF_LABELS.fullmatch(label))
    if from_zero and len(names) >= (1 if is_named else 3 if is_table else 10):
        return True
    # 0 comes first if the labels have no name.
    return from_one and len(names) >= (1 if label == "0" or (is_named and is_table) else 10)


def _rows(path: Path, may_have_names: bool) -> Iterator[text.Lines]:
    """Lines parted by spaces, also from CSV, without a first line of column names."""
    blocks = text.blocks(path, strict=False)
    lines, rows = next(blocks, ([], []))
    last = re.sub(r"(?<=\d[,;]) ", "", rows[0]).rpartition(" ")[2] if rows else ""  # in CSV, more than a number
    marks = ';,"' if text.is_numeric(last.rpartition(";")[2]) else ',;"'  # a label may hold the other mark
    mark = next((mark for mark in marks if mark in last), None)
    blocks, is_table = chain([(lines, rows)], blocks), bool(mark) or suffix(path) in (".csv", ".tsv")
    for lines, rows in map(partial(_from_csv, path, mark.replace('"', " ")), blocks) if mark else blocks:
        first = rows[0].removeprefix("Unnamed: 0 ") if may_have_names and rows else ""
        if first and (numbers_columns(first, is_table) or (is_table and not _width(first))):
            _log.info("%s, line %s: took %s for the names of the columns.", path, lines[0], excerpt(rows[0]))
            if rows[1:2] and re.match(r"0 +[^\W\d]", rows[1]):
                raise InputError(f"{path}, line {lines[1]}: the rows are numbered. Save them with index=False.")
            if rows[1:2] and numbers_columns(rows[1], is_table):
                raise InputError(f"{path}, line {lines[0]}: a title above the names of the columns. Remove it.")
            lines, rows = lines[1:], rows[1:]
        if rows:
            yield lines, rows
        may_have_names &= not first


def _from_csv(path: Path, mark: str, block: text.Lines) -> text.Lines:
    rows = {}
    for number, line in zip(*block, strict=True):
        try:
            rows[number] = " ".join(cell.strip(" ") for cell in next(csv.reader([line], delimiter=mark))).strip(" ")
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: expected a label and its numbers ({error}).") from error
    return [number for number in rows if rows[number]], list(filter(None, rows.values()))


def _width(line: str) -> int:
    """How many fields follow the label, which ends before the first number."""
    fields = text.fields(line)
    return next((len(fields) - at for at in range(1, len(fields)) if text.is_numeric(fields[at])), 0)


def _parse(
    path: Path, width: int, source: str, keep_float64: bool, block: text.Lines
) -> tuple[text.Lines, np.ndarray, bool]:
    """A block's labels and vectors, and whether float32 holds all that is written."""

    def split(number: int, line: str, check: bool = False) -> tuple[str, str]:
        """The last `width` fields are the vector. A label may have spaces, but then no number as a later word."""
        label, _, rest = line.partition(" ")
        if not check and width and rest.count(" ") == width - 1 and rest:
            return label, rest
        fields = text.fields(line)
        cut = len(fields) - width
        has_lost_label = cut == 0 and "." in label and text.is_number(label)
        if not width:
            problem = f"a label and its numbers, found {excerpt(line)}"
        elif (cut < 1 and not has_lost_label) or any(map(text.is_numeric, fields[1:cut])):
            problem = f"{width:,} numbers, {source}, but {excerpt(label)} has {_width(line):,}"
        elif check and (at := next((at for at in range(width) if not text.is_number(fields[cut + at])), -1)) >= 0:
            problem = f"a number in column {at + 1}, found {excerpt(fields[cut + at])}"
        else:
            return " ".join(fields[:cut]), " ".join(fields[cut:])
        remedy = "Mend the line, or join a label such as route 66 with _." if width and cut > 1 else text.advice(line)
        raise InputError(f"{path}, line {number}: expected {problem}. {remedy}")

    labels, rests = zip(*map(split, *block), strict=True)
    try:
        written = pa.array(rests)
        vectors = pc.split_pattern(written, " ").values.cast(pa.float64()).to_numpy()
    except (pa.ArrowInvalid, UnicodeEncodeError) as error:
        list(map(partial(split, check=True), *block))
        raise InputError(f"{path}, lines {block[0][0]} to {block[0][-1]}: {error}") from error
    sizes = np.abs(vectors)
    fits = not (keep_float64 or sizes.max() > 2**24 or ((sizes < np.finfo(np.float32).tiny) & (sizes > 0)).any())
    fits = fits and not pc.any(pc.match_substring_regex(written, _TEN_DIGITS)).as_py()
    return (block[0], list(labels)), vectors.reshape(len(labels), width), fits
