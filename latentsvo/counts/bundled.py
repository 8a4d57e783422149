"""The word that names the bundled counts in place of a path."""

import logging
from pathlib import Path

import latentsvo
from latentsvo.files.opening import StrPath

BUNDLED = "bundled"
_log = logging.getLogger(__name__)


def located(name: StrPath) -> Path:
    """The path that an input stands for. A file or folder that is itself called ``bundled`` comes first."""
    path = Path(name).expanduser()
    if str(path) != BUNDLED:
        return path
    if not path.exists():
        return latentsvo.BUNDLED_COUNTS
    _log.warning("Reading %s, and not the bundled counts. To name those, rename it.", path.absolute())
    return path.absolute()


def name_of(source: object, otherwise: str) -> str:
    """What messages call an input: a path as it was given, and anything else `otherwise`."""
    if not isinstance(source, str | Path):
        return otherwise
    return BUNDLED if source == latentsvo.BUNDLED_COUNTS else str(source)
