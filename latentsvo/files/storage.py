"""Stored folders: arrays and tables beside a JSON manifest, which has each file's size and checksum.

Nothing stored is code. `saving` writes them.
"""

import errno
import io
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo.files.checksums import checksum, is_intact
from latentsvo.files.opening import StrPath

MANIFEST = "manifest.json"
FORMAT_VERSION = 2

DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, StopIteration)
"""What is raised where a stored entry is missing, misshapen or out of range."""
_LONGEST_HEADER = 1 << 12

T = TypeVar("T")


class Folder:
    """A stored folder. All its files are mapped at once, so they stay as they are if the folder is written again."""

    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.absolute, self.manifest = path, path.absolute(), manifest
        self._files = {name: _checked_file(path, entry) for name, entry in manifest["files"].items()}

    def __contains__(self, name: str) -> bool:
        return name in self._files

    @property
    def identity(self) -> dict[str, Any]:
        """What stays the same when the same things are stored again."""
        files = {name: entry.get("crc32", entry["file"]) for name, entry in self.manifest["files"].items()}
        return {"about": self.manifest.get("about"), "files": files}

    def read(self, name: str, reader: Callable[[mmap], T]) -> T:
        """Apply `reader` to the bytes that hold `name`, if they have their checksum. Format 1 has none."""
        entry, (content, state) = self.manifest["files"][name], self._files[name]
        file = self.path / entry["file"]
        if "crc32" in entry and not is_intact(content, state, entry["crc32"]):
            raise damaged(file, "it has changed since it was written")
        try:
            return reader(content)
        except MemoryError:
            raise
        except Exception as error:  # each reader has error classes of its own
            raise damaged(file, error) from error

    def array(self, name: str) -> np.ndarray:
        """A memory-mapped array. One of Python objects, which would be a pickle, cannot be mapped."""
        return self.read(name, _array)

    def json(self, name: str) -> Any:
        return self.read(name, lambda content: json.loads(content[:]))


class StoredArrays(Mapping[str, np.ndarray]):
    """The arrays of a folder, each checked when it is first asked for."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        files = folder.manifest["files"]
        self._arrays: dict[str, Any] = {name: None for name in files if files[name]["file"].endswith(".npy")}

    def __getitem__(self, name: str) -> np.ndarray:
        if self._arrays[name] is None:
            self._arrays[name] = self.folder.array(name)
        return np.asarray(self._arrays[name])

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


def _array(content: mmap) -> np.ndarray:
    header = io.BytesIO(content[:_LONGEST_HEADER])
    np.lib.format.read_magic(header)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(content, dtype, math.prod(shape), header.tell()).reshape(
        shape, order="F" if is_fortran else "C"
    )


def kind_of(path: StrPath) -> str | None:
    """What latentsvo stored at `path` ("counts", "space", "model"...), or None."""
    with suppress(OSError, *DAMAGE):
        return str(json.loads((Path(path).expanduser() / MANIFEST).read_bytes())["latentsvo"])
    return None


@contextmanager
def opened(path: StrPath, kind: str) -> Iterator[Folder]:
    """Open a folder of this `kind`. Inside the block, a missing or misshapen entry is reported as damage."""
    path = Path(path).expanduser()
    if not path.is_dir():
        raise InputError(f"{path}: expected a {kind} folder, but there is no such folder.")
    found = kind_of(path)
    if found is None:
        raise InputError(f"{path} is not a {kind} folder: its {MANIFEST} is missing or damaged.")
    if found != kind:
        raise InputError(f"{path} is a {found} folder, where a {kind} folder was expected.")
    try:
        yield _latest(path)
    except InputError:
        raise
    except DAMAGE as error:
        raise damaged(path, repr(error)) from error


def _latest(path: Path) -> Folder:
    while True:
        manifest = json.loads(text := (path / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {manifest['format_version']}, newer than the version {FORMAT_VERSION} "
                "that this latentsvo reads. Upgrade latentsvo."
            )
        try:
            folder = Folder(path, manifest)
            break
        except InputError:
            if (path / MANIFEST).read_bytes() == text:  # otherwise a writer has just replaced the files
                raise
    if manifest["format_version"] != 1 and manifest.get("crc32") not in (None, own_checksum(manifest)):
        raise damaged(path / MANIFEST, "it has changed since it was written")
    return folder


def own_checksum(manifest: dict[str, Any]) -> str:
    """That of everything else in a manifest."""
    return checksum(json.dumps({key: value for key, value in manifest.items() if key != "crc32"}).encode())


def damaged(path: Path | str, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Make or copy the folder again.")


def mapped(file: Path) -> tuple[mmap, os.stat_result]:
    with file.open("rb") as stream:
        return mmap(stream.fileno(), 0, access=ACCESS_READ), os.fstat(stream.fileno())


def _checked_file(folder: Path, entry: dict[str, Any]) -> tuple[mmap, os.stat_result]:
    file = folder / entry["file"]
    if file.name != entry["file"]:
        raise InputError(f"{folder / MANIFEST} names a file outside its folder: {entry['file']!r}.")
    size = None
    try:
        if file.is_file() and (size := file.stat().st_size) == entry["bytes"]:
            return mapped(file)
    except FileNotFoundError:
        size = None
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError(f"{file} does not fit in memory.") from error
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    state = "missing" if size is None else f"truncated or damaged: {size:,} bytes instead of {entry['bytes']:,}"
    raise InputError(f"{file} is {state}. Make or copy the folder again.")
