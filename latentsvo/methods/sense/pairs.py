"""A sparse table of what links two verbs, with a value for each kind of link."""

import numpy as np

from latentsvo._base.arrays import narrow, ranges
from latentsvo.methods.learned import Arrays, Shape
from latentsvo.methods.sense.keys import Keys


def pair_shapes(name: str) -> dict[str, Shape]:
    return {f"{name}-keys": Shape(name, ascending=True), f"{name}-values": Shape(name)}


def pair_arrays(name: str, keys: np.ndarray, values: np.ndarray, size: int) -> Arrays:
    """`size` is the number of cells, with the empty ones."""
    return {f"{name}-keys": narrow(keys, -size - 1), f"{name}-values": values.astype(np.float32)}


class Pairs:
    """A key is (verb * kinds + kind) * verbs + other. A table that `arrays` lacks is empty."""

    def __init__(self, arrays: Arrays, name: str, kinds: tuple[str, ...], n_verbs: int) -> None:
        self.kinds, self.n_verbs = kinds, n_verbs
        self._keys = Keys(arrays.get(f"{name}-keys", np.zeros(0, np.int64)), n_verbs * len(kinds) * n_verbs)
        self._values = arrays.get(f"{name}-values", np.zeros(0, np.float32))

    def rows(self, verbs: np.ndarray, power: float = 1) -> dict[str, np.ndarray]:
        """For each kind, the values (verbs, all verbs), raised to a power."""
        size = len(self.kinds) * self.n_verbs
        starts, stops = self._keys.first_from(np.array([verbs, verbs + 1]) * size)
        cells, found = ranges(starts, stops - starts), np.zeros((len(verbs), size), np.float32)
        found[np.arange(len(verbs)).repeat(stops - starts), self._keys.keys[cells] % size] = (
            self._values[cells] ** power
        )
        return dict(zip(self.kinds, np.split(found, len(self.kinds), axis=1), strict=True))

    def cells(self, verbs: np.ndarray, others: np.ndarray, kind: str) -> np.ndarray:
        """The value of one kind of link for each pair."""
        return self._keys.values(
            (verbs * len(self.kinds) + self.kinds.index(kind)) * self.n_verbs + others, self._values
        )
