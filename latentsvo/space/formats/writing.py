"""Writing vector files. Numbers keep every digit, and nothing is written that could not be read back."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.threads import threaded_map
from latentsvo.files.opening import uncompressed, writing
from latentsvo.space import matrices
from latentsvo.space.formats import dissect, text, vector_binary, vector_text
from latentsvo.space.matrices import Matrix

FORMATS = ("sm", "dm", "word2vec", "word2vec-binary", "glove")

_log = logging.getLogger(__name__)
_CELLS_AT_ONCE = 1 << 18
_MAX_NUMBER_LENGTH = 26
_WORD = re.compile("[^ \t\r\n\0\ud800-\udfff]+")


def write(path: Path, format: str, matrix: Matrix, rows: list[str], columns: list[str] | None) -> list[Path]:
    """Write a matrix in one of FORMATS, and return the files."""
    if 0 in matrix.shape:
        raise InputError(f"{path}: an empty space cannot be exported.")
    if format not in ("sm", "word2vec-binary") and matrix.shape[1] * _MAX_NUMBER_LENGTH > text.MAX_LINE_LENGTH:
        raise InputError(f"{path}: rows of {matrix.shape[1]:,} numbers are too long for {format}. Use sm, or save.")
    _check_labels(rows, format, "Row")
    if format in ("sm", "dm"):
        return _write_dissect(path, format, matrix, rows, columns)
    if uncompressed(path).suffix.lower() in (".sm", ".dm", ".rows", ".cols", ".pkl", ".pickle"):
        raise InputError(f"{path} would not be read back as {format}. Choose another suffix, such as .txt or .bin.")
    header = [] if format == "glove" else [b"%d %d\n" % matrix.shape]
    body = _binary(matrix, rows) if format == "word2vec-binary" else _lines(matrix, rows, " ")
    return _write_all({path: chain(header, body)})


def _check_labels(labels: list[str], format: str, kind: str) -> None:
    for number, label in enumerate(labels, 1):
        words = label.split(" ") if format in ("word2vec", "glove") else [label]
        if (
            not all(map(_WORD.fullmatch, words))
            or any(map(text.is_numeric, words[1:]))
            or (number == 1 and label.startswith("\ufeff"))
            or (format == "word2vec-binary" and len(label.encode()) > vector_binary.MAX_LABEL_BYTES)
        ):
            raise InputError(
                f"{kind} {number}: the label {excerpt(label)} could not be read back from {format}. "
                "Join its words with _, or save the space as a folder, which holds any label."
            )


def _write_dissect(path: Path, format: str, matrix: Matrix, rows: list[str], columns: list[str] | None) -> list[Path]:
    plain = uncompressed(path)
    prefix = plain.with_suffix("") if plain.suffix.lower() == f".{format}" else plain
    target = Path(f"{prefix}.{format}{path.suffix.lower() if plain != path else ''}")
    if format == "sm":
        columns = columns or [str(number) for number in range(1, matrix.shape[1] + 1)]
    _check_labels(columns or [], format, "Column")
    lists = {".rows": rows, ".cols": columns}
    for sharer in set(dissect.with_suffixes(prefix, ".sm", ".dm")) - {target}:
        for suffix, labels in lists.items():
            if (dissect.listed(prefix, suffix) or (None, None))[1] != labels:
                raise InputError(f"{sharer} would share {prefix}{suffix} with {target}. Choose another prefix.")
    files = {target: _cells(matrix, rows, columns or []) if format == "sm" else _lines(matrix, rows, "\t")}
    files |= {
        Path(f"{prefix}{end}"): iter(["\n".join([*labels, ""]).encode()]) for end, labels in lists.items() if labels
    }
    written = _write_all(files)
    if not columns:  # the column labels of the file that was just replaced
        for stale in dissect.with_suffixes(prefix, ".cols"):
            stale.unlink()
    return written


def _lines(matrix: Matrix, rows: list[str], separator: str) -> Iterator[bytes]:
    def lines(block: slice) -> bytes:
        vectors = matrices.dense(matrix[block])
        starts = np.arange(0, vectors.size + 1, vectors.shape[1], dtype=np.int32)
        numbers = pc.binary_join(pa.ListArray.from_arrays(starts, _spelled(vectors.ravel())), separator)
        result = pc.binary_join_element_wise(pa.array(rows[block]), numbers, separator).to_pylist()
        if block.start == 0 and (vector_text.HEADER.fullmatch(result[0]) or vector_text.numbers_columns(result[0])):
            result[0] += ".0"
        return "\n".join([*result, ""]).encode()

    return threaded_map(lines, matrices.row_blocks(len(rows), matrix.shape[1], _CELLS_AT_ONCE), min(pa.cpu_count(), 4))


def _cells(matrix: Matrix, rows: list[str], columns: list[str]) -> Iterator[bytes]:
    row_labels, column_labels = pa.array(rows), pa.array(columns)
    for block in matrices.row_blocks(len(rows), matrices.values(matrix).size // len(rows), _CELLS_AT_ONCE):
        cells = sparse.coo_array(matrix[block])
        fields = row_labels.take(cells.row + block.start), column_labels.take(cells.col), _spelled(cells.data)
        yield "\n".join([*pc.binary_join_element_wise(*fields, "\t").to_pylist(), ""]).encode()


def _spelled(numbers: np.ndarray) -> pa.Array:
    """The shortest text that reads back as the same number of that dtype."""
    return pa.array(numbers).cast(pa.string())


def _binary(matrix: Matrix, rows: list[str]) -> Iterator[bytes]:
    is_rounded = False
    for block in matrices.row_blocks(len(rows), matrix.shape[1], _CELLS_AT_ONCE):
        exact = matrices.dense(matrix[block])
        with np.errstate(over="ignore"):
            vectors = exact.astype("<f4")
        if (infinite := np.isinf(vectors).any(axis=1)).any():
            label = rows[block][infinite.argmax()]
            raise InputError(f"{label!r} has a number too large for word2vec-binary's float32. Use word2vec.")
        is_rounded |= not np.array_equal(exact, vectors)
        yield b"".join(
            b"%b %b\n" % (row.encode(), vector.tobytes()) for row, vector in zip(rows[block], vectors, strict=True)
        )
    if is_rounded:
        _log.warning("word2vec-binary holds float32, so the numbers were rounded. The text formats keep every digit.")


def _write_all(files: dict[Path, Iterator[bytes]]) -> list[Path]:
    """No file gets its name until all are written."""
    with ExitStack() as stack:
        for path, pieces in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            stream = stack.enter_context(writing(path))
            stream.writelines(pieces)
            stream.flush()
    return list(files)
