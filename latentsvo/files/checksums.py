"""Checking a stored file against its checksum, once for each state of the file.

The states that passed are noted in the cache folder, so that the next command need not read the file again.
"""

import os
import time
import zlib
from contextlib import suppress
from mmap import mmap
from pathlib import Path

from latentsvo._base import environment

_SETTLED_NS = 2e9
"""A file that changed more recently could change again within the same tick of its clock, so it is not noted."""
_SMALL = 1 << 20
"""Fewer bytes are checked sooner than a note is read."""
_MOST_NOTES = 2_000


def checksum(content: bytes | mmap) -> str:
    return f"{zlib.crc32(content):08x}"


def is_intact(content: mmap, state: os.stat_result, expected: str) -> bool:
    """`state` is that of the file when `content` was mapped."""
    if len(content) < _SMALL:
        return checksum(content) == expected
    notes, passed = environment.cache_folder() / "checked.txt", []
    note = f"{state.st_dev}-{state.st_ino}-{state.st_size}-{state.st_mtime_ns}-{state.st_ctime_ns}-{expected}"
    with suppress(OSError):
        passed = notes.read_text("ascii", errors="replace").split()
    if note in passed:
        return True
    if checksum(content) != expected:
        return False
    if time.time_ns() - state.st_ctime_ns > _SETTLED_NS:
        _add(notes, note, start_anew=len(passed) >= _MOST_NOTES)
    return True


def _add(notes: Path, note: str, start_anew: bool) -> None:
    """A note that is lost costs only another check."""
    with suppress(OSError):
        notes.parent.mkdir(parents=True, exist_ok=True)
        with notes.open("w" if start_anew else "a") as stream:
            print(note, file=stream)
