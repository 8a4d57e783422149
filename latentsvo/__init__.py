"""What a verb means with a given subject and object, learned from a parsed corpus."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latentsvo._base.errors import InputError, UnknownWordError

if TYPE_CHECKING:
    from latentsvo.corpus.pipeline import count
    from latentsvo.counts.counts import Counts
    from latentsvo.counts.merging import merge
    from latentsvo.evaluation import evaluate
    from latentsvo.factorize.nmf import KLNMF
    from latentsvo.model.default import load
    from latentsvo.model.model import Model
    from latentsvo.model.training import train
    from latentsvo.profiles.comparison import compare
    from latentsvo.profiles.examples import examples
    from latentsvo.space.space import Space

__version__ = "0.2.0"
BUNDLED_COUNTS = Path(__file__).parent / "data" / "counts"

# These are imported on first use: a query must not wait for Numba, SciPy or pandas.
_HOMES = {
    "KLNMF": "factorize.nmf",
    "Counts": "counts.counts",
    "Model": "model.model",
    "Space": "space.space",
    "compare": "profiles.comparison",
    "count": "corpus.pipeline",
    "evaluate": "evaluation",
    "examples": "profiles.examples",
    "load": "model.default",
    "merge": "counts.merging",
    "train": "model.training",
}
__all__ = ["KLNMF", "Counts", "InputError", "Model", "Space", "UnknownWordError"]
__all__ += ["compare", "count", "evaluate", "examples", "load", "merge", "train"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'latentsvo' has no attribute {name!r}")
    return getattr(import_module(f"latentsvo.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
