"""Telling the vector formats apart."""

import re
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.files.opening import reading, uncompressed
from latentsvo.space.formats import text, vector_binary
from latentsvo.space.formats.text import Contents

_PEEK_BYTES = 1 << 16
_HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*\n")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")


def read(path: Path, keep_float64: bool = False) -> Contents:
    """Read a file by its suffix (.sm, .dm) or else by its first bytes. A missing file may be a DISSECT prefix."""
    suffix = uncompressed(path).suffix.lower()
    if suffix in (".pkl", ".pickle"):
        raise InputError(
            f"{path} is a pickle, which latentsvo does not open, as a pickle can run code. Export it as text in "
            "DISSECT, with io_utils.load(FILE).export(PREFIX, format='dm'), and give PREFIX.dm here."
        )
    if not path.exists() or suffix in (".rows", ".cols"):
        return read(_matrix_file(path, suffix), keep_float64)
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Save the vectors to one; it may be compressed.")
    if suffix in (".sm", ".dm"):
        from latentsvo.space.formats import dissect

        return dissect.read_sm(path) if suffix == ".sm" else dissect.read_dm(path)
    with reading(path) as stream:
        head = stream.read(_PEEK_BYTES)
    if head.startswith(_FASTTEXT_MODEL):
        raise InputError(f"{path} is a fastText model, not a file of vectors. Give its .vec file.")
    if (header := _HEADER.match(head)) and _is_binary(head[header.end() :], int(header[2]), suffix):
        return vector_binary.read(path, int(header[1]), int(header[2]))
    from latentsvo.space.formats import vector_text

    return vector_text.read(path, keep_float64)


def _matrix_file(path: Path, suffix: str) -> Path:
    from latentsvo.space.formats.dissect import with_suffixes

    prefix = uncompressed(path).with_suffix("") if suffix in (".rows", ".cols") else path
    files = with_suffixes(prefix, ".sm", ".dm")
    if not files:
        raise InputError(f"{path}: no such space. Expected a folder, a vector file, or {prefix.name}.sm or .dm.")
    if len(files) > 1:
        raise InputError(f"{path} could mean {' or '.join(map(str, files))}. Name one of them.")
    return files[0]


def _is_binary(body: bytes, width: int, suffix: str) -> bool:
    """Whether what follows a word2vec header is binary. Text with a fault in it should still count as text."""
    first_line = [field.decode("latin-1") for field in body.lstrip().partition(b"\n")[0].split()]
    is_text_line = len(first_line) > width and all(map(text.is_number, first_line[-width:]))
    if suffix == ".bin":
        return not is_text_line or width == 1 or _CONTROL.search(body) is not None
    vector = body.partition(b" ")[2][: 4 * width]
    return not is_text_line and (_CONTROL.search(body) is not None or not vector.isascii())
