"""Reading word2vec's binary format: a header line, then each label, a space and little-endian float32 numbers."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from latentsvo._base.environment import require_memory
from latentsvo._base.errors import InputError
from latentsvo.files.opening import reading
from latentsvo.space.formats.text import Contents, labelled

MAX_LABEL_BYTES = 10_000

_BLOCK = 1 << 22
_MAX_WIDTH = 1 << 28


def read(path: Path, height: int, width: int) -> Contents:
    """Read the `height` vectors of `width` numbers that the file's header announces."""
    if not height or not 0 < width <= _MAX_WIDTH:
        raise InputError(f"{path}: the header announces {height:,} vectors of {width:,} numbers, which cannot be read.")
    size = 4 * width
    require_memory(height * size, f"{path}, whose header announces {height:,} x {width:,},", "Check the header.")
    record = re.compile(rb"([^ ]*+ ).{%d}|.+" % size, re.DOTALL)  # the second branch takes an unfinished record
    matrix, labels = np.empty((height, width), "<f4"), list[bytes]()
    with reading(path) as stream, ThreadPoolExecutor(1) as pool:
        start = len(stream.readline())

        def place(row: int) -> str:
            return f"{path}, vector {row + 1} (byte {start + sum(map(len, labels[:row])) + row * size:,})"

        # While one buffer's vectors are copied into the matrix on another thread, the other buffer is read and cut.
        buffer, spare = np.empty((2, _BLOCK + MAX_LABEL_BYTES + size), np.uint8)
        held, copying = 0, pool.submit(lambda: None)
        while len(labels) < height:
            got = stream.readinto(buffer.data[held:])  # type: ignore[attr-defined]
            held += got
            found = list(filter(None, record.findall(buffer.data[:held])))[: height - len(labels)]
            if not found and got:
                continue
            if not found:
                raise InputError(
                    f"{place(len(labels))}: expected a label and {width:,} numbers, as the header announces "
                    f"{height:,} such vectors. The file is cut short, or its header is wrong."
                )
            ends = np.cumsum(np.fromiter(map(len, found), np.int64, len(found)) + size)
            copying.result()
            copying = pool.submit(_copy, buffer, ends - size, matrix[len(labels) : len(labels) + len(found)])
            labels += found
            held -= int(ends[-1])
            spare[:held] = buffer[ends[-1] :][:held]
            buffer, spare = spare, buffer
        copying.result()
        if (buffer[:held].tobytes() + stream.read(_BLOCK)).strip():
            raise InputError(
                f"{place(height)}: the file goes on after the {height:,} vectors that its header announces."
            )

    joined = " " + b"".join(labels).decode(errors="surrogateescape")
    return labelled(matrix, joined.replace(" \n", " ").split(" ")[1:-1], place)  # most writers end a vector with \n


def _copy(buffer: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> None:
    """Fill `rows` with the vectors at the byte offsets `starts`."""
    rows[:] = np.lib.stride_tricks.sliding_window_view(buffer, rows[0].nbytes)[starts].view("<f4")
