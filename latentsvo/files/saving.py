"""Writing a stored folder, so that it is always the earlier version or the new one.

Files are written in a scratch folder, and the manifest is put in place last. A user's own files are never touched.
"""

import errno
import json
import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo.files.checksums import checksum
from latentsvo.files.locking import locked
from latentsvo.files.opening import StrPath
from latentsvo.files.storage import DAMAGE, FORMAT_VERSION, MANIFEST, kind_of, mapped, own_checksum

_UPDATE = "update"  # the name of a staging folder whose files are moved, one by one, into the folder around its own
_UNLOCKED = "unlocked"  # the name of a staging folder until its writer has the lock
_SECONDS_TO_LOCK = 60  # a writer that has not taken its lock by then was killed before it could
_TAGGED = re.compile(r"(.+)\.(?!\d{8})[0-9a-f]{8}\.(npy|json|parquet)")
"""A file of a rewritten folder. Its tag has a letter, and so is not the date of a user's own copy."""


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
            is_rewrite = kind_of(path) is not None
            for name, content in contents.items():
                # A name in use stays as it is until the new manifest is in place.
                file = _write(staging / (f"{name}.f{os.urandom(4).hex()[1:]}" if is_rewrite else name), content)
                written, _ = mapped(file)
                with written:
                    files[name] = {"file": file.name, "bytes": len(written), "crc32": checksum(written)}
            manifest = {"latentsvo": kind, "format_version": FORMAT_VERSION, **about, "files": files}
            _write(staging / Path(MANIFEST).stem, manifest | {"crc32": own_checksum(manifest)}, indent=1)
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
                write_page_checksum=True,
            )
        stream.flush()
        os.fsync(stream.fileno())
    return file


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """A scratch folder on the same file system as `path`, locked while it is in use."""
    is_update = path.is_dir()
    home = path if is_update else path.parent
    home.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(home)
    scratch = home / f".{path.absolute().name[:40]}.partial-{os.urandom(4).hex()}"
    staging = scratch / (_UPDATE if is_update else "folder")
    (scratch / _UNLOCKED).mkdir(parents=True)
    try:
        with locked(scratch / ".lock"):
            (scratch / _UNLOCKED).rename(staging)
            yield staging
    finally:
        _discard(scratch)


def _clear_abandoned(home: Path) -> None:
    """Remove what killed writers left in `home`. A writer that is alive holds its lock."""

    def pass_over() -> None:
        raise BlockingIOError

    for scratch in list(home.glob(".*.partial-*/")):
        with suppress(OSError):
            was_locked = (scratch / ".lock").exists() and not (scratch / _UNLOCKED).exists()
            is_stale = (scratch / _UNLOCKED).is_dir() and time.time() - scratch.stat().st_mtime > _SECONDS_TO_LOCK
            if was_locked or is_stale:
                with locked(scratch / ".lock", pass_over) as is_abandoned:
                    if is_abandoned:
                        _discard(scratch)


def _discard(scratch: Path) -> None:
    """Remove a scratch folder and, from the folder that it updated, the files of ours that no manifest lists.

    Another writer's manifest moves from its scratch folder to the folder itself, so they are read in that order.
    """
    path = scratch.parent
    with suppress(OSError, *DAMAGE):
        if (scratch / _UPDATE).is_dir():
            ours = {*_listed(scratch / _UPDATE), *_listed(scratch)}
            stems = {name.partition(".")[0] for name in ours}
            ours |= {each.name for each in path.iterdir() if (tag := _TAGGED.fullmatch(each.name)) and tag[1] in stems}
            others = [each for each in path.glob(f".*.partial-*/{_UPDATE}") if each.parent != scratch]
            for name in ours.difference(*map(_listed, [*others, path])):
                (path / name).unlink(missing_ok=True)
    shutil.rmtree(scratch, ignore_errors=True)


def _listed(folder: Path) -> list[str]:
    """The files that a folder's manifest names, if it has one."""
    with suppress(FileNotFoundError, *(DAMAGE if folder.name == _UPDATE else ())):  # that one may be half written
        return [Path(entry["file"]).name for entry in json.loads((folder / MANIFEST).read_bytes())["files"].values()]
    return []


def _publish(staging: Path, path: Path) -> None:
    try:
        if staging.name != _UPDATE:
            staging.rename(path)
            return
        for name in _listed(staging):
            (path / name).touch(exist_ok=False)  # so that the files of two writers never mix
            (staging / name).replace(path / name)
    except OSError as error:
        if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
            raise InputError(f"Another command wrote {path} at the same time. Choose another path.") from error
        raise
    with suppress(FileNotFoundError):  # it tells `_discard` what to remove, also if this writer is killed
        shutil.copyfile(path / MANIFEST, staging.parent / MANIFEST)
    (staging / MANIFEST).replace(path / MANIFEST)
