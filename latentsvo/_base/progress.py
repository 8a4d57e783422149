"""Progress of long steps. Silent until a display is installed, as the command line does."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol


class Advance(Protocol):
    def __call__(self, amount: float = 1, note: str = "") -> None:
        """Record that `amount` more of the step is done. The last note stays beside the finished step."""


Display = Callable[[str, float | None], AbstractContextManager[Advance]]

display: Display | None = None


def step(title: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a step of `total` units: ``with step("Reading", 10) as advance: ...; advance()``."""
    return display(title, total) if display else nullcontext(_ignore)


def _ignore(amount: float = 1, note: str = "") -> None:
    pass
