"""The one way to read a file, plain or compressed, and the one way to write one."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from latentsvo._base.errors import InputError

StrPath = str | os.PathLike[str]
StrPaths = StrPath | Sequence[StrPath]

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
BLOCK = 1 << 21
"""The characters that `text_blocks` reads at a time."""

_NOT_UTF8 = re.compile("[\0\udc80-\udcff]")


def as_paths(paths: StrPaths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def uncompressed(path: Path) -> Path:
    """``a.sm`` for ``a.sm.gz``."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def suffix(path: Path) -> str:
    """The suffix that tells a file's format: ``.conllu`` for ``a.CoNLLU.gz``."""
    return uncompressed(path).suffix.lower()


def _xopen(path: StrPath, mode: Any, **options: Any) -> Any:
    from xopen import xopen

    return xopen(path, mode, threads=0, **options)


@contextmanager
def reading(path: StrPath, mode: str = "rb", **options: Any) -> Iterator[IO[Any]]:
    try:
        with _xopen(path, mode, **options) as stream:
            yield stream
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has an error class of its own
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def text_blocks(path: StrPath, longest: int, strict: bool = True) -> Iterator[tuple[int, str]]:
    """Runs of whole lines of a UTF-8 file, each with its first line's number. Every line end becomes a line feed.

    A line of over `longest` characters is refused without reading on. Unless `strict`, a byte that is not UTF-8 is
    kept as a lone surrogate.
    """
    first = 1
    with reading(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
        while text := stream.read(min(BLOCK, longest)):
            text += stream.readline(longest + 1)
            if not text.isascii() or "\0" in text:
                text = _checked(path, first, text, strict)
            ends = text.count("\n", 0, -1)
            if len(text.rstrip("\n")) - text.rfind("\n", 0, -1) - 1 > longest:
                raise InputError(f"{path}, line {first + ends}: longer than the limit of {longest:,} characters.")
            yield first, text
            first += ends + 1


def _checked(path: StrPath, first: int, text: str, strict: bool) -> str:
    with suppress(UnicodeEncodeError):  # encoding is many times quicker than searching
        if b"\0" not in text.encode(errors="strict" if strict else "surrogateescape"):
            return text.replace("\n\ufeff", "\n").removeprefix("\ufeff")  # joined files keep their byte order marks
    at = next(_NOT_UTF8.finditer(text)).start()
    line, character = first + text.count("\n", 0, at), at - text.rfind("\n", 0, at)
    raise InputError(
        f"{path}, line {line}: not UTF-8 text (the byte 0x{ord(text[at]) & 0xFF:02x} at character {character}). "
        'Save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8"), or mend a word that was cut short.'
    )


def check_writable(path: Path) -> None:
    """Refuse a path at which `writing` would fail. Call it before long work."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder, or not a regular file. Choose another path.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Make it first.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path} cannot be written: it or its folder is read-only. Choose another path.")


@contextmanager
def writing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write a file, compressed if its suffix says so. It gets its name once it is whole and, if `durable`, on disk."""
    check_writable(path)
    unfinished = path.with_name(f".partial-{os.urandom(8).hex()}{path.suffix.lower()}")
    try:
        with _xopen(unfinished, "wb") as stream:
            yield stream
        if durable:
            with unfinished.open("ab") as written:
                os.fsync(written.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}. It is as it was.") from error
    finally:
        unfinished.unlink(missing_ok=True)
