"""What training leaves for the methods: sets of arrays, each checked once, when it is first opened."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from latentsvo.counts.vocabulary import Vocabularies
from latentsvo.files.storage import damaged
from latentsvo.methods.settings import CANDIDATES

if TYPE_CHECKING:
    from latentsvo.methods.material import Material

Arrays = dict[str, np.ndarray]
T = TypeVar("T")


class Shape(NamedTuple):
    """`axes` names the size of each axis, as in ``"verbs+1 K"``. Axes of one name have one size throughout a set.

    The sizes ``nouns``, ``verbs``, ``words`` (nouns, verbs and adjectives) and ``candidates`` are the model's.
    """

    axes: str
    below: str = ""
    """For whole numbers that are used as indices: the size that they are under."""
    least: int = 0
    ascending: bool = False
    optional: bool = False
    """A set has all of its optional arrays or none."""
    holds: str = ""
    """For an array of sizes: their names."""


@dataclass(frozen=True, eq=False)
class ArraySet:
    """Arrays that are learned together, for one method or several. Each is stored as ``NAME-ARRAY``."""

    name: str
    learn: Callable[[Material], Arrays]
    shapes: Mapping[str, Shape | str]
    loss: tuple[str, str, str] | None = None
    """If it has an array ``loss``: the title of its picture, and the names of the two axes."""


def learned_by(package: str, function: str = "learn") -> Callable[[Material], Arrays]:
    """A function of the module `learning` of a method's package, which is not imported until it is called."""
    return lambda material: getattr(import_module(f"{package}.learning"), function)(material)


TENSOR_SHAPES: dict[str, Shape | str] = {
    "weights": "entries",
    "starts": Shape("verbs+1", below="entries+1", ascending=True),
    "subjects": Shape("entries", below="nouns"),
    "objects": Shape("entries", below="nouns"),
}
"""Those of a `factorize.tensor.Tensor`."""


class Learned:
    """A model's words and arrays. Rows of word vectors run over the nouns, the verbs, then the adjectives."""

    def __init__(
        self, words: Vocabularies, arrays: Mapping[str, np.ndarray], most_verbs: int | None, source: str
    ) -> None:
        self.words, self._arrays, self._source = words, arrays, source
        self.n_nouns, self.n_verbs = len(words.nouns), len(words.verbs)
        self.n_candidates = min(most_verbs or CANDIDATES, self.n_verbs)
        """The first so many verbs are the ones that a query ranks, for a method that is slow or large for each."""
        self.n_ranked = min(most_verbs or self.n_verbs, self.n_verbs)
        """Likewise for the other methods."""
        self._kept: dict[Any, Any] = {}

    def __getitem__(self, wanted: ArraySet) -> Arrays:
        """The arrays of a set, without its name in front."""
        if wanted not in self._kept:
            self._kept[wanted] = self.checked(wanted.shapes, f"{wanted.name}-")
        return cast(Arrays, self._kept[wanted])

    def has(self, wanted: ArraySet) -> bool:
        return wanted in self._kept or any(f"{wanted.name}-{name}" in self._arrays for name in wanted.shapes)

    def shared(self, make: Callable[[Learned], T]) -> T:
        """`make(self)`, made once for all who ask for it."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return cast(T, self._kept[make])

    def checked(self, shapes: Mapping[str, Shape | str], prefix: str = "") -> Arrays:
        """The arrays that `shapes` names. One that is missing, misshapen or out of range is reported as damage."""
        words = self.n_nouns + self.n_verbs + len(self.words.adjectives)
        sizes = {"nouns": self.n_nouns, "verbs": self.n_verbs, "words": words, "candidates": self.n_candidates}
        wanted = {name: Shape(given) if isinstance(given, str) else given for name, given in shapes.items()}
        has_optional = any(shape.optional and prefix + name in self._arrays for name, shape in wanted.items())
        arrays = {}
        for name, shape in wanted.items():
            if shape.optional and not has_optional:
                continue
            array = self._arrays.get(prefix + name)
            self.require(prefix + name, array is not None and _fits(array, shape, sizes))
            arrays[name] = self._arrays[prefix + name]
        return arrays

    def require(self, name: str, is_sound: object) -> None:
        if not is_sound:
            raise damaged(self._source, f"{name} is missing, misshapen or out of range")


def _fits(array: np.ndarray, shape: Shape, sizes: dict[str, int]) -> bool:
    def size(axis: str, found: int = 0) -> int:
        name, _, more = axis.partition("+")
        return (int(name) if name.isdigit() else sizes.setdefault(name, found - int(more or 0))) + int(more or 0)

    axes = shape.axes.split()
    if array.dtype.kind not in "fiu" or array.ndim != len(axes) or array.shape != tuple(map(size, axes, array.shape)):
        return False
    if shape.holds:
        return array.dtype.kind == "i" and array.tolist() == list(map(size, shape.holds.split(), array.tolist()))
    if shape.ascending and (array[1:] < array[:-1]).any():
        return False
    if not shape.below or not array.size:
        return True
    return bool(array.dtype.kind != "f" and shape.least <= array.min() and array.max() < size(shape.below))
