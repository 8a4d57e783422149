"""The files under a folder, and the account of those that are not read."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.files import storage
from latentsvo.files.opening import reading, uncompressed

Left = dict[Path, str]
"""Files that are not read, each with the reason."""

_log = logging.getLogger(__name__)


def walk(folder: Path, left: Left, seen: set[Path]) -> Iterator[Path]:
    """The files under a folder, in order. Links are followed, but into no folder that was `seen`."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            left[path] = "hidden"
        elif path.is_file():
            yield path
        elif not path.is_dir():
            left[path] = "a broken link, or not a regular file"
        elif path.resolve() in seen or folder.resolve().is_relative_to(path.resolve()):
            left[path] = "a link back, or a folder that is read under another name"
        elif storage.kind_of(path):
            left[path] = "a folder that latentsvo wrote"
        else:
            yield from walk(path, left, seen)


def distinct(files: Iterable[Path], left: Left) -> Iterator[Path]:
    """Each file once, also if it is there under two names, or both plain and compressed."""
    names: dict[Path, Path] = {}
    twins: dict[Path, Path] = {}
    for file in files:
        twin = twins.setdefault(uncompressed(file), file)
        if names.setdefault(file.resolve(), file) != file or (twin != file and _hash(twin) == _hash(file)):
            left[file] = "a copy of a file that is read"
        elif twin != file:
            raise InputError(f"{file} looks like a copy of {twin}, but differs from it. Name one, or rename one.")
        else:
            yield file


def _hash(file: Path) -> bytes:
    with reading(file) as stream:
        return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]


def tell(verb: str, files: Left, level: int) -> None:
    """A line for each remark on some files, which names the first few."""
    for remark in dict.fromkeys(files.values()):
        names = [str(file) for file in files if files[file] == remark]
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        _log.log(level, "%s %s%s: %s.", verb, ", ".join(names[:5]), more, remark)
