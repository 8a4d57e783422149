"""`load`, and the default model: trained from the bundled counts as it is used, and kept in the user's cache."""

from __future__ import annotations

import logging
import re
import shutil
import zlib
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import latentsvo
from latentsvo._base import english, environment
from latentsvo._base.errors import InputError
from latentsvo.files import saving, storage
from latentsvo.files.locking import locked
from latentsvo.files.opening import StrPath
from latentsvo.methods import catalog
from latentsvo.methods.learned import Arrays, ArraySet
from latentsvo.methods.protocol import Method, Phrases
from latentsvo.methods.settings import TrainSettings
from latentsvo.model.model import Model

if TYPE_CHECKING:
    from latentsvo.model.training import Trainer

METHODS = (*catalog.DEFAULT_METHODS, *catalog.BEYOND_CORPUS)
_TRAINING_CODE = ("_base", "counts", "factorize", "space", "methods", "model")
_OF_RELEASE_1 = {"tokens": 101_999_952, "merged": None, "rank": 300, "verbs": 1000, "iterations": 50, "seed": 0}
"""What the default model of version 0.1.0 is told by. Later ones hold the name of their folder."""
_log = logging.getLogger(__name__)
_NOT_KEPT = "The default model cannot be kept: %s Set LATENTSVO_CACHE to a writable folder."


def load(path: StrPath | None = None) -> Model:
    """Open a model folder or, with no `path`, the default model."""
    return DefaultModel() if path is None else Model.load(path)


class DefaultModel(Model):
    """Each method is trained when it is first used. Its folder is an ordinary model of the methods used so far."""

    def __init__(self) -> None:
        self._folder, self._trainer = default_folder(), None
        if stored := self._stored():
            words, arrays, about = stored.words, stored.arrays, stored.about
        else:
            self._trainer = _trainer()
            words, arrays, about = self._trainer.contents([], [])
        self._arrays: ChainMap[str, np.ndarray] = ChainMap(arrays)  # type: ignore[arg-type]
        parts = [each.name for each in catalog.needs_of([*METHODS, *catalog.UNTRAINED_METHODS])]
        super().__init__(words, self._arrays, {**about, "methods": METHODS, "parts": parts}, str(self._folder))

    def __reduce__(self) -> tuple[Any, ...]:
        return DefaultModel, ()

    @property
    def losses(self) -> dict[str, np.ndarray]:
        self._have([each for each in catalog.needs_of(self.methods) if each.loss])
        return super().losses

    def save(self, path: StrPath) -> None:
        saving.check_target(path, "model")
        self._have(catalog.needs_of(self.methods))
        super().save(path)

    def _method(self, name: str, action: str | None = None) -> Method:
        if not action or catalog.METHODS[name].can(action):
            self._have(catalog.needs_of([name]))
        return super()._method(name, action)

    def _ranker(self, name: str) -> Callable[[Phrases], np.ndarray]:
        self._have(catalog.needs_of([name], with_speeds=True))
        return super()._ranker(name)

    def _stored(self) -> Model | None:
        with suppress(InputError, OSError):
            stored = Model.load(self._folder)
            stored.arrays["held-out"], stored.arrays["common"]
            return stored
        return None

    def _sound(self, wanted: Sequence[ArraySet]) -> dict[ArraySet, Arrays]:
        """Those of some sets that are there and undamaged."""
        found = {}
        for each in wanted:
            with suppress(InputError):
                if self._learned.has(each):
                    found[each] = self._learned[each]
        return found

    def _have(self, wanted: Sequence[ArraySet]) -> None:
        if len(self._sound(wanted)) == len(wanted):
            return
        with suppress(OSError):
            self._folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(
            _lock(self._folder), lambda: _log.warning("Another command is training the default model. Waiting.")
        ):
            if stored := self._stored():  # another command may have added to it
                self._arrays.maps.insert(0, stored.arrays)  # type: ignore[arg-type]
            sound = self._sound(catalog.needs_of(self.methods, with_speeds=True))
            if missing := [each for each in wanted if each not in sound]:
                self._train(sound, missing)
        self._trainer = None  # it holds the counts

    def _train(self, sound: dict[ArraySet, Arrays], missing: list[ArraySet]) -> None:
        will_keep = _make_room(self._folder)
        _log.warning(
            "Training the default model from the bundled counts (%s).%s",
            ", ".join(each.name for each in missing),
            f" This is done once, into {self._folder}." if will_keep else "",
        )
        trainer, parts = self._trainer or _trainer(), [*sound, *missing]
        trainer.learned |= sound
        model = Model(
            *trainer.contents([name for name in self.methods if {*parts} >= {*catalog.needs_of([name])}], parts)
        )
        self._arrays.maps.insert(0, dict(model.arrays))
        if will_keep:
            keep_as_default(model)


def _trainer() -> Trainer:
    from latentsvo.model.training import Trainer

    return Trainer(None, None, TrainSettings())


def _lock(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def default_folder() -> Path:
    """The default model's place. Its name follows the counts and the code that trains, so a stale one is never opened.

    The code is read as text, which takes in every constant and default without a list of them.
    """
    package = Path(latentsvo.__file__).parent
    sources = sorted(file for name in _TRAINING_CODE for file in (package / name).rglob("*.py"))
    recipe = b"".join(file.read_bytes() for file in [latentsvo.BUNDLED_COUNTS / storage.MANIFEST, *sources])
    tables = sorted((file.name, file.stat().st_size) for file in english.FOLDER.iterdir())
    recipe += f"{latentsvo.__version__} {storage.FORMAT_VERSION} {tables}".encode()
    return environment.cache_folder() / f"model-{zlib.crc32(recipe):08x}"


def keep_as_default(model: Model) -> None:
    """Store a model that was trained from the bundled counts with the default settings and methods."""
    folder = default_folder()
    try:
        if _make_room(folder):
            Model(model.words, model.arrays, {**model.about, "default_of": folder.name}).save(folder)
            for other in set(folder.parent.iterdir()) - {folder}:
                with suppress(InputError, OSError):
                    _remove_if_replaced(other)
    except InputError as error:
        _log.warning(_NOT_KEPT, error)


def _remove_if_replaced(folder: Path) -> None:
    """Remove the default model of this or an earlier version."""

    def version(text: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", text)))

    if not re.fullmatch(r"model-[0-9a-f]{8}", folder.name) or folder.is_symlink():
        return
    with storage.opened(folder, "model") as stored:
        about, files = stored.manifest["about"], [entry["file"] for entry in stored.manifest["files"].values()]
        facts = about["counts"] | about["settings"]
        is_first = {name: facts.get(name) for name in _OF_RELEASE_1} == _OF_RELEASE_1 and not about["outside_vectors"]
        is_default = is_first or about.get("default_of") == folder.name
        if not is_default or version(about["made_by"]) > version(latentsvo.__version__):
            return
    for file in (folder / storage.MANIFEST, *map(folder.joinpath, files), _lock(folder)):
        file.unlink(missing_ok=True)
    folder.rmdir()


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
