"""Reading a label and its numbers from each line: word2vec text, GloVe and DISSECT's dm."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.threads import threaded_map
from latentsvo.space.formats import text
from latentsvo.space.formats.text import Contents

FLOAT32_FROM = 10_000_000
"""A file with more numbers than this is held as float32, unless some are written more precisely."""

_TEN_DIGITS = r" [-+]?[0.]*[1-9](\.?\d){9}"  # nine significant digits tell all float32 numbers apart
_MAX_THREADS = 4  # lines are cut under the GIL, which feeds no more than this


@dataclass(frozen=True)
class _Block:
    numbers: list[int]
    labels: list[str]
    vectors: np.ndarray
    fits_float32: bool


def header(line: str) -> tuple[int, int] | None:
    """The rows and dimensions that a word2vec header announces."""
    fields = text.fields(line)
    if len(fields) == 2 and all(field.isascii() and field.isdecimal() and len(field) < 19 for field in fields):
        return int(fields[0]), int(fields[1])
    return None


def read(path: Path, keep_float64: bool, may_have_header: bool = True) -> Contents:
    """Read a block at a time, so that little is held beside the matrix."""
    blocks = _without_csv(path, text.blocks(path))
    numbers, lines = next(blocks, ([], []))
    if not lines:
        raise InputError(f"{path} is empty. Expected a label and its numbers on each line.")
    announced = header(lines[0]) if may_have_header else None
    if announced:
        width, source = announced[1], "as the header says"
        numbers, lines = numbers[1:], lines[1:]
    else:
        width, source = _width(lines[0]), f"as in {excerpt(lines[0])} on line {numbers[0]}"
        if not width or (may_have_header and numbers_the_columns(lines[0])):
            raise InputError(
                f"{path}, line {numbers[0]}: expected a label and its numbers, found {excerpt(lines[0])}. "
                + text.advice(lines[0])
            )
    parser = _Parser(path, width, source, keep_float64)
    threads = min(pa.cpu_count(), _MAX_THREADS)
    contents = _gather(path, threaded_map(parser.parse, chain([(numbers, lines)] if lines else [], blocks), threads))
    if contents is None:
        return read(path, True, may_have_header)
    if announced and announced[0] != len(contents.rows):
        raise InputError(
            f"{path}: the header announces {announced[0]:,} vectors, but there are {len(contents.rows):,}. "
            "If the file is whole, mend or remove its first line."
        )
    if not contents.rows:
        raise InputError(f"{path} holds no vectors.")
    return contents


def _without_csv(path: Path, blocks: Iterator[text.Lines]) -> Iterator[text.Lines]:
    """Lines parted by spaces, also if a spreadsheet saved them with commas, semicolons or quoted numbers."""
    first: text.Lines = next(blocks, ([], []))
    numbers, lines = first
    if not lines or text.is_number(lines[0].rpartition(" ")[2]):
        yield from chain([first], blocks)
        return

    def cells(number: int, line: str, separator: str) -> list[str]:
        try:
            return [cell.strip(" ") for cell in next(csv.reader([line], delimiter=separator))]
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: expected a label and its numbers ({error}).") from error

    tried = {separator: cells(numbers[0], lines[0], separator)[1:] for separator in "; ,"}
    separator = next((each for each, rest in tried.items() if rest and all(map(text.is_numeric, rest))), None)
    for numbers, lines in chain([first], blocks):
        if separator:
            rows = {n: " ".join(cells(n, line, separator)).strip(" ") for n, line in zip(numbers, lines, strict=True)}
            numbers, lines = [number for number in rows if rows[number]], list(filter(None, rows.values()))
        if lines:
            yield numbers, lines


def _gather(path: Path, blocks: Iterator[_Block]) -> Contents | None:
    """Join blocks. None if precise numbers turn up after the matrix has been narrowed to float32."""
    matrix, labels, numbers, fits = np.empty((0, 0)), [], [], True
    for block in blocks:
        fits &= block.fits_float32
        if not fits and matrix.dtype == np.float32:
            return None
        if fits and matrix.size + block.vectors.size > FLOAT32_FROM:
            matrix = matrix.astype(np.float32, copy=False)
        labels += block.labels
        numbers += block.numbers
        matrix.resize((len(labels), block.vectors.shape[1]), refcheck=False)  # in place: no second copy
        matrix[-len(block.labels) :] = block.vectors
    return Contents(matrix, labels, None, lambda row: f"{path}, line {numbers[row]}")


def _width(line: str) -> int:
    """How many fields follow the label, which ends before the first number."""
    fields = text.fields(line)
    return next((len(fields) - at for at in range(1, len(fields)) if text.is_numeric(fields[at])), 0)


def numbers_the_columns(line: str) -> bool:
    """Whether a line is ``word 0 1 2 ...``, which pandas writes above a table, and too long to be a toy vector."""
    names = text.fields(line)[1:]
    return len(names) >= 10 and any(names == [str(first + at) for at in range(len(names))] for first in (0, 1))


@dataclass(frozen=True)
class _Parser:
    path: Path
    width: int
    source: str
    keep_float64: bool

    def parse(self, block: text.Lines) -> _Block:
        numbers, lines = block
        labels, rests = [], []
        for number, line in zip(numbers, lines, strict=True):
            label, _, rest = line.partition(" ")
            if rest.count(" ") != self.width - 1:
                label, rest = self._split_carefully(number, line)
            labels.append(label)
            rests.append(rest)
        try:
            vectors = pc.split_pattern(pa.array(rests), " ").values.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid as error:
            for number, line in zip(numbers, lines, strict=True):
                self._require_numbers(number, line, text.fields(self._split_carefully(number, line)[1]))
            raise InputError(f"{self.path}, lines {numbers[0]} to {numbers[-1]}: {error}") from error
        fits = not self.keep_float64 and _fits_float32(vectors, lines)
        return _Block(numbers, labels, vectors.reshape(len(lines), self.width), fits)

    def _split_carefully(self, number: int, line: str) -> tuple[str, str]:
        """The last `width` fields are the vector. A label may have spaces, but then no number as a later word."""
        fields = text.fields(line)
        cut = len(fields) - self.width
        if cut < 1 or not self.width or any(map(text.is_numeric, fields[1:cut])):
            found = _width(line)
            remedy = (
                "Mend the line that is wrong, or join a label such as route 66 with _."
                if cut > 1
                else text.advice(line)
            )
            raise InputError(
                f"{self.path}, line {number}: expected {self.width:,} numbers, {self.source}, but "
                f"{excerpt(fields[0])} has {found:,}. {remedy}"
            )
        return " ".join(fields[:cut]), " ".join(fields[cut:])

    def _require_numbers(self, number: int, line: str, fields: list[str]) -> None:
        for column, field in enumerate(fields, 1):
            if not text.is_number(field):
                raise InputError(
                    f"{self.path}, line {number}: expected a number in column {column}, found {excerpt(field)}. "
                    + text.advice(line)
                )


def _fits_float32(vectors: np.ndarray, lines: list[str]) -> bool:
    sizes = np.abs(vectors)
    if sizes.max() > 2**24 or ((sizes < np.finfo(np.float32).tiny) & (sizes > 0)).any():
        return False
    return not pc.any(pc.match_substring_regex(pa.array(lines), _TEN_DIGITS)).as_py()
