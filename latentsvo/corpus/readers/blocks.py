"""Cutting corpus files into blocks of whole sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo.files.opening import COMPRESSED, reading

MAX_SENTENCE_BYTES = 16 << 20
BLANK_LINE = rb"\n[ \t\r]*\n|\r[ \t]*\r"
PADDING = b"\n" * 128
"""What follows each piece of a block. It ends the last sentence of a file, and the scanner may look into it."""

_PEEK_BYTES = 1 << 16


@dataclass(frozen=True)
class Cutting:
    """How files of one format are cut: into blocks of about `size` bytes, after the first of `patterns` to be found."""

    size: int
    patterns: tuple[bytes, ...]
    name: str
    advice: str


@dataclass(frozen=True)
class Span:
    """Whole sentences of one file: bytes `start` to `stop`, or with no `stop` all that it decompresses to."""

    path: Path
    start: int = 0
    stop: int | None = None

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return (self.path.stat().st_size if self.stop is None else self.stop) - self.start


@dataclass(frozen=True)
class Block:
    """Whole sentences in memory. `origins` holds (offset in `text`, file, offset in the file) for each piece."""

    text: np.ndarray
    origins: list[tuple[int, Path, int]]

    def place(self, offset: int) -> str:
        """The file and line of a byte of `text`, for an error message."""
        start, path, in_file = next(origin for origin in reversed(self.origins) if origin[0] <= offset)
        return _place(path, in_file + offset - start)

    def decode(self) -> str:
        try:
            return self.text.tobytes().decode()
        except UnicodeDecodeError as error:
            raise InputError(f"{self.place(error.start)}: this is not UTF-8. Save the file as UTF-8.") from None


def padded(*texts: bytes) -> np.ndarray:
    """The texts end to end, as a piece of a block."""
    return np.concatenate([np.frombuffer(text, np.uint8) for text in (*texts, PADDING)])


def plan(files: Iterable[Path], cutting: Cutting) -> list[list[Span]]:
    """Group files into jobs of about one block: large plain files are cut at sentence ends, small files are joined."""
    jobs: list[list[Span]] = []
    room = 0
    for span in (span for file in files for span in _spans(file, cutting)):
        # Text shrinks about tenfold when it is compressed.
        size = span.size * (10 if span.stop is None else 1)
        if size > room or not jobs:
            jobs.append([])
            room = cutting.size
        jobs[-1].append(span)
        room -= size
    return jobs


def _spans(path: Path, cutting: Cutting) -> Iterator[Span]:
    if path.suffix.lower() in COMPRESSED:
        yield Span(path)
        return
    size, start = path.stat().st_size, 0
    step = size // (size // cutting.size + 1) + 1
    with path.open("rb") as stream:
        while start < size:
            stream.seek(start + step)
            rest, _ = _finish_sentence(stream, path, start + step, cutting)
            stop = min(start + step + len(rest), size)
            yield Span(path, start, stop)
            start = stop


def read_blocks(job: list[Span], cutting: Cutting) -> Iterator[Block]:
    """Read a job's spans as blocks. A sentence never runs on from one file into the next."""
    pieces: list[np.ndarray] = []
    origins: list[tuple[int, Path, int]] = []
    size = 0
    for span in job:
        for offset, piece in _pieces(span, cutting):
            pieces.append(piece)
            origins.append((size, span.path, offset))
            size += len(piece)
            if size >= cutting.size:
                yield _join(pieces, origins)
                pieces, origins, size = [], [], 0
    if pieces:
        yield _join(pieces, origins)


def _join(pieces: list[np.ndarray], origins: list[tuple[int, Path, int]]) -> Block:
    return Block(pieces[0] if len(pieces) == 1 else np.concatenate(pieces), origins)


def _pieces(span: Span, cutting: Cutting) -> Iterator[tuple[int, np.ndarray]]:
    if span.stop is not None:
        piece = np.empty(span.size + len(PADDING), np.uint8)  # unlike bytes, a large array gets large pages
        with span.path.open("rb") as plain:
            plain.seek(span.start)
            if plain.readinto(piece[: span.size].data) < span.size:
                raise InputError(f"{span.path} changed while it was being read. Count it again.")
        piece[span.size :] = padded()
        yield span.start, piece
        return
    with reading(span.path) as stream:
        offset, beyond = 0, b""
        while text := beyond + stream.read(cutting.size):
            rest, beyond = _finish_sentence(stream, span.path, offset + len(text), cutting)
            yield offset, padded(text, rest)
            offset += len(text) + len(rest)


def _finish_sentence(stream: IO[bytes], path: Path, offset: int, cutting: Cutting) -> tuple[bytes, bytes]:
    """Read on to where the text may be cut. Returns the text up to there, and what was read beyond it."""
    text = b""
    while more := stream.read(max(_PEEK_BYTES, len(text))):
        text += more
        for pattern in cutting.patterns:
            if end := re.search(pattern, text):
                return text[: end.end()], text[end.end() :]
        if len(text) > MAX_SENTENCE_BYTES:
            raise InputError(
                f"{_place(path, offset)}: no {cutting.name} in the next {MAX_SENTENCE_BYTES >> 20} MB. {cutting.advice}"
            )
    return text, b""


def _place(path: Path, offset: int) -> str:
    feeds = returns = 0
    with reading(path) as stream:
        while offset > 0 and (text := stream.read(min(offset, 1 << 24))):
            feeds, returns, offset = feeds + text.count(b"\n"), returns + text.count(b"\r"), offset - len(text)
    return f"{path}, line {(feeds or returns) + 1}"
