"""Stored folders: arrays and tables beside a JSON manifest.

The manifest lists every file with its size and is replaced last, so a folder is always the earlier version or the
new one. Files that the manifest does not list are never touched. Nothing stored is code.
"""

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo.files.opening import StrPath

MANIFEST = "manifest.json"
FORMAT_VERSION = 2

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, StopIteration)
"""What is raised where a stored entry is missing, misshapen or out of range."""
_UPDATE = "update"  # the name of a staging folder whose files are moved, one by one, into the folder around its own

T = TypeVar("T")


@dataclass(frozen=True)
class Folder:
    """A stored folder whose manifest has been checked against its files."""

    path: Path
    manifest: dict[str, Any]

    def __contains__(self, name: str) -> bool:
        return name in self.manifest["files"]

    def read(self, name: str, reader: Callable[[Path], T]) -> T:
        """Apply `reader` to the file that holds `name`."""
        file = self.path / self.manifest["files"][name]["file"]
        try:
            return reader(file)
        except Exception as error:  # each reader has error classes of its own
            if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
                raise MemoryError(f"{file} does not fit in memory.") from error
            if isinstance(error, PermissionError):
                raise InputError(f"Cannot read {file}: {error.strerror}.") from error
            raise damaged(file, error) from error

    def array(self, name: str) -> np.ndarray:
        """A memory-mapped array. One of Python objects, which would be a pickle, cannot be mapped."""
        return self.read(name, lambda file: np.asarray(np.lib.format.open_memmap(file, "r")))

    def json(self, name: str) -> Any:
        return self.read(name, lambda file: json.loads(file.read_bytes()))


def kind_of(path: StrPath) -> str | None:
    """What latentsvo stored at `path` ("counts", "space", "model"...), or None."""
    with suppress(OSError, *_DAMAGE):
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
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {manifest['format_version']}, newer than the version {FORMAT_VERSION} "
                "that this latentsvo reads. Upgrade latentsvo."
            )
        for entry in manifest["files"].values():
            _check_file(path, entry)
        yield Folder(path, manifest)
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(path, repr(error)) from error


def damaged(path: Path | str, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Make or copy the folder again.")


def _check_file(folder: Path, entry: dict[str, Any]) -> None:
    file = folder / entry["file"]
    if file.name != entry["file"]:
        raise InputError(f"{folder / MANIFEST} names a file outside its folder: {entry['file']!r}.")
    size = file.stat().st_size if file.is_file() else None
    if size != entry["bytes"]:
        state = "missing" if size is None else f"truncated or damaged: {size:,} bytes instead of {entry['bytes']:,}"
        raise InputError(f"{file} is {state}. Make or copy the folder again.")


def check_target(path: StrPath, kind: str) -> None:
    """Refuse to write over anything but an empty folder or one of the same kind. Call it before long work."""
    path = Path(path).expanduser()
    _clear_abandoned(path)
    if os.path.lexists(path) and kind_of(path) != kind and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise InputError(f"{path} exists and is not a {kind} folder written by latentsvo. Choose another path.")
    nearest = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{path} cannot be written: {nearest} is not a writable folder.")


def save(path: StrPath, kind: str, about: Mapping[str, Any], contents: Mapping[str, Any]) -> None:
    """Write a folder. `about` goes into the manifest, and each item of `contents` into a file of its own.

    An array becomes ``.npy``, a list or dictionary ``.json``, and a PyArrow table ``.parquet``.
    """
    path = Path(path).expanduser()
    check_target(path, kind)
    try:
        with _staging(path) as staging:
            files: dict[str, Any] = {}
            for name, content in contents.items():
                # A name in use stays as it is until the new manifest is in place.
                stem = f"{name}.{os.urandom(4).hex()}" if any(path.glob(f"{name}.*")) else name
                file = _write(staging / stem, content)
                files[name] = {"file": file.name, "bytes": file.stat().st_size}
            manifest = {"latentsvo": kind, "format_version": FORMAT_VERSION, **about, "files": files}
            _write(staging / Path(MANIFEST).stem, manifest, indent=1)
            _publish(staging, path)
    except OSError as error:
        cause = error.strerror or f"the disk may be full ({error})"  # NumPy reports a short write without its cause
        raise InputError(f"{path} could not be written: {cause}. What was there is unchanged.") from error


def _write(stem: Path, content: Any, indent: int | None = None) -> Path:
    suffix = "npy" if isinstance(content, np.ndarray) else "json" if isinstance(content, list | dict) else "parquet"
    file = stem.with_name(f"{stem.name}.{suffix}")
    with file.open("wb") as stream:
        if suffix == "npy":
            np.save(stream, content, allow_pickle=False)
        elif suffix == "json":
            stream.write(json.dumps(content, indent=indent, separators=None if indent else (",", ":")).encode())
        else:
            import pyarrow.parquet

            pyarrow.parquet.write_table(
                content,
                stream,
                compression="zstd",
                use_dictionary=False,
                use_byte_stream_split=[field.name for field in content.schema if pyarrow.types.is_integer(field.type)],
                max_rows_per_page=1 << 17,
                write_page_checksum=True,
            )
        stream.flush()
        os.fsync(stream.fileno())
    return file


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """A scratch folder on the same file system as `path`, locked while it is in use."""
    from filelock import FileLock

    is_update = path.is_dir()
    home = path if is_update else path.parent
    home.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(home)
    scratch = home / f".{path.absolute().name[:40]}.partial-{os.urandom(4).hex()}"
    staging = scratch / (_UPDATE if is_update else "folder")
    staging.mkdir(parents=True)
    try:
        with FileLock(scratch / ".lock"):
            yield staging
    finally:
        _discard(scratch)


def _clear_abandoned(home: Path) -> None:
    """Remove what killed writers left in `home`. A writer that is alive holds its lock."""
    for lock in list(home.glob(".*.partial-*/.lock")):
        from filelock import FileLock

        with suppress(OSError), FileLock(lock, timeout=0):
            _discard(lock.parent)


def _discard(scratch: Path) -> None:
    """Remove a scratch folder, and the files that it gave to the folder around it, unless their manifest followed."""
    with suppress(OSError):
        for name in _listed(scratch / _UPDATE):
            given = scratch.parent / name
            if given.exists() and not ((scratch / _UPDATE / name).exists() and given.stat().st_size):
                given.unlink()
        (scratch / _UPDATE / MANIFEST).unlink()
    shutil.rmtree(scratch, ignore_errors=True)


def _listed(folder: Path) -> list[str]:
    """The files that a folder's manifest names, if it has one."""
    with suppress(OSError, *_DAMAGE):
        return [Path(entry["file"]).name for entry in json.loads((folder / MANIFEST).read_bytes())["files"].values()]
    return []


def _publish(staging: Path, path: Path) -> None:
    files, earlier = _listed(staging), _listed(path)
    try:
        if staging.name != _UPDATE:
            staging.rename(path)
            return
        for name in files:
            (path / name).touch(exist_ok=False)  # so that the files of two writers never mix
            (staging / name).replace(path / name)
    except OSError as error:
        if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
            raise InputError(f"Another command wrote {path} at the same time. Choose another path.") from error
        raise
    (staging / MANIFEST).replace(path / MANIFEST)
    for name in set(earlier) - set(files):
        with suppress(OSError):
            (path / name).unlink()
