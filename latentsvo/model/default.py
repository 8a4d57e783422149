"""`load`, and the default model: trained from the bundled counts on first use, then kept in the user's cache."""

import logging
import shutil
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path

import latentsvo
from latentsvo._base import environment
from latentsvo._base.errors import InputError
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath
from latentsvo.model.model import Model

_TRAINING_CODE = ("_base", "counts", "factorize", "space", "methods", "model")
_log = logging.getLogger(__name__)
_NOT_KEPT = "The default model cannot be kept: %s Set LATENTSVO_CACHE to a writable folder."


def load(path: StrPath | None = None) -> Model:
    """Open a model folder or, with no `path`, the default model."""
    if path is not None:
        return Model.load(path)
    folder = default_folder()
    with suppress(InputError, OSError):
        return Model.load(folder)

    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        with suppress(OSError):  # a cache that cannot be written needs no lock
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder.with_name(f"{folder.name}.lock"))
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except Timeout:
                _log.warning("Another command is training the default model. Waiting for it.")
                stack.enter_context(lock)
        with suppress(InputError, OSError):  # another process may have trained it while this one waited
            return Model.load(folder)
        will_keep = _make_room(folder)
        _log.warning(
            "Training the default model from the bundled counts.%s",
            f" This is done once, into {folder}." if will_keep else "",
        )
        model = latentsvo.train()
        if will_keep:
            keep_as_default(model)
        return model


def default_folder() -> Path:
    """The default model's place. Its name follows the counts and the code that trains, so a stale one is never opened.

    The code is read as text, which takes in every constant and default without a list of them.
    """
    package = Path(latentsvo.__file__).parent
    sources = sorted(file for name in _TRAINING_CODE for file in (package / name).rglob("*.py"))
    recipe = b"".join(file.read_bytes() for file in [latentsvo.BUNDLED_COUNTS / storage.MANIFEST, *sources])
    recipe += f"{latentsvo.__version__} {storage.FORMAT_VERSION}".encode()
    return environment.cache_folder() / f"model-{zlib.crc32(recipe):08x}"


def keep_as_default(model: Model) -> None:
    """Store a model that was trained from the bundled counts with the default settings and methods."""
    folder = default_folder()
    try:
        if _make_room(folder):
            model.save(folder)
    except InputError as error:
        _log.warning(_NOT_KEPT, error)


def _make_room(folder: Path) -> bool:
    """Whether the default model can be kept. The user is told if not."""
    try:
        if folder.is_dir() and storage.kind_of(folder) is None:  # our own folder, with a damaged manifest
            shutil.rmtree(folder, ignore_errors=True)
        saving.check_target(folder, "model")
    except (InputError, OSError) as error:
        _log.warning(_NOT_KEPT, error)
        return False
    return True
