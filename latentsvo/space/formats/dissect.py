"""Reading DISSECT's files: cells (.sm) or whole rows (.dm), which .rows and .cols beside them filter and order."""

import logging
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from latentsvo._base.errors import InputError, excerpt
from latentsvo.files.opening import COMPRESSED, uncompressed
from latentsvo.space.formats import text, vector_text
from latentsvo.space.formats.text import Contents
from latentsvo.space.labels import number_labels

_log = logging.getLogger(__name__)


def with_suffixes(prefix: Path, *suffixes: str) -> list[Path]:
    """The files that are `prefix` and one of `suffixes`, plain or compressed, in lower or upper case."""
    endings = [suffix + packing for suffix in suffixes for packing in ("", *COMPRESSED)]
    spellings = ([Path(f"{prefix}{ending}"), Path(f"{prefix}{ending.upper()}")] for ending in endings)
    return [found[0] for files in spellings if (found := list(filter(Path.is_file, files)))]


def listed(prefix: Path, suffix: str) -> tuple[Path, list[str]] | None:
    """The .rows or .cols file of a prefix, and the first field of each of its lines."""
    files = with_suffixes(prefix, suffix)
    if not files:
        return None
    numbers, labels = [], []
    for block_numbers, lines in text.blocks(files[0]):
        numbers += block_numbers
        labels += [line.partition(" ")[0] for line in lines]
    if not labels:
        raise InputError(f"{files[0]} is empty. List a label on each line, or remove the file.")
    number_labels(labels, lambda row: f"{files[0]}, line {numbers[row]}")
    return files[0], labels


def read_dm(path: Path) -> Contents:
    found = vector_text.read(path, keep_float64=True, may_have_header=False)
    prefix, width = uncompressed(path).with_suffix(""), found.matrix.shape[1]
    rows, cols = listed(prefix, ".rows"), listed(prefix, ".cols")
    if cols and len(cols[1]) != width:
        raise InputError(f"{cols[0]} lists {len(cols[1]):,} columns, but the rows of {path} have {width:,} numbers.")
    columns = cols[1] if cols else None
    if not rows or rows[1] == found.rows:
        return Contents(found.matrix, found.rows, columns, found.place)
    labels, targets = _positions(pa.chunked_array([found.rows]), rows, path, "rows")
    matrix = np.zeros((len(labels), width))
    matrix[targets[targets >= 0]] = found.matrix[targets >= 0]
    return Contents(matrix, labels, columns, lambda row: found.place(found.rows.index(labels[row])))


def read_sm(path: Path) -> Contents:
    prefix = uncompressed(path).with_suffix("")
    listed_rows, listed_columns = listed(prefix, ".rows"), listed(prefix, ".cols")
    parts = [_cells(path, *block) for block in text.blocks(path)]
    if not parts and not (listed_rows and listed_columns):
        raise InputError(f"{path} is empty. Expected a row, a column and a value on each line.")
    rows, i = _positions(pa.chunked_array([part[0] for part in parts], pa.string()), listed_rows, path, "cells")
    columns, j = _positions(pa.chunked_array([part[1] for part in parts], pa.string()), listed_columns, path, "cells")
    values, kept = np.concatenate([np.empty(0), *(part[2] for part in parts)]), (i >= 0) & (j >= 0)
    matrix = sparse.csr_array((values[kept], (i[kept], j[kept])), (len(rows), len(columns)))
    if repeats := np.count_nonzero(kept) - matrix.nnz:
        _log.info(f"{path}: added {repeats:,} repeated cells to their first occurrence.")
    return Contents(matrix, rows, columns, lambda row: str(path))


def _cells(path: Path, numbers: list[int], lines: list[str]) -> tuple[pa.Array, pa.Array, np.ndarray]:
    split = pc.split_pattern(pa.array(lines), " ")
    if not pc.all(pc.equal(pc.list_value_length(split), 3)).as_py():
        split = pa.array([_cell(path, number, line) for number, line in zip(numbers, lines, strict=True)])
    rows, columns, fields = (pc.list_element(split, at) for at in range(3))
    try:
        values = fields.cast(pa.float64()).to_numpy()
        if np.isfinite(values).all() and pc.min(pc.binary_length(columns)).as_py():
            return rows, columns, values
    except pa.ArrowInvalid:
        pass
    for number, line in zip(numbers, lines, strict=True):
        _cell(path, number, line)
    raise InputError(f"{path}, lines {numbers[0]} to {numbers[-1]}: a value is not a number.")


def _cell(path: Path, number: int, line: str) -> list[str]:
    """A line's row, column and value. A remark may follow, but not a second number, which could be the value."""
    fields = text.fields(line)
    is_value = [text.is_number(field) for field in fields[2:4]]
    if is_value not in ([True], [True, False]) or not np.isfinite(float(fields[2])):
        raise InputError(
            f"{path}, line {number}: expected a row, a column and a finite number, found {excerpt(line)}. "
            + text.advice(line)
        )
    return fields[:3]


def _positions(
    labels: pa.ChunkedArray, wanted: tuple[Path, list[str]] | None, path: Path, what: str
) -> tuple[list[str], np.ndarray]:
    """The labels to keep (without a list: all, in order of appearance), and where each of `labels` goes, or -1."""
    kept = pa.array(wanted[1]) if wanted else labels.unique()
    positions = pc.index_in(labels, kept).fill_null(-1).to_numpy()
    if wanted and (dropped := np.flatnonzero(positions < 0)).size:
        example = excerpt(labels[dropped[0]].as_py())
        if len(dropped) == len(labels):
            raise InputError(f"{wanted[0]} lists none of the labels in {path}, such as {example}. Mend or remove it.")
        _log.info(f"{path}: dropped {len(dropped):,} {what} that {wanted[0].name} does not list, such as {example}.")
    return kept.to_pylist(), positions
