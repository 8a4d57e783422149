"""A sparse table of what links two verbs, with a value for each kind of link."""

from typing import NamedTuple

import numpy as np

from latentsvo.methods.learned import Arrays, Shape


def pair_shapes(name: str) -> dict[str, Shape]:
    return {f"{name}-keys": Shape(name, ascending=True), f"{name}-values": Shape(name)}


def pair_arrays(name: str, keys: np.ndarray, values: np.ndarray) -> Arrays:
    return {f"{name}-keys": keys.astype(np.int64), f"{name}-values": values.astype(np.float32)}


class Pairs(NamedTuple):
    keys: np.ndarray
    """(verb * kinds + kind) * verbs + other, in ascending order."""
    values: np.ndarray
    kinds: tuple[str, ...]
    n_verbs: int

    @classmethod
    def of(cls, arrays: Arrays, name: str, kinds: tuple[str, ...], n_verbs: int) -> "Pairs":
        """A table that `arrays` lacks is empty."""
        keys, values = arrays.get(f"{name}-keys", np.zeros(0, np.int64)), arrays.get(f"{name}-values", np.zeros(0))
        return cls(keys, values, kinds, n_verbs)

    def rows(self, verbs: np.ndarray) -> dict[str, np.ndarray]:
        """For each kind, the values (verbs, all verbs)."""
        size = len(self.kinds) * self.n_verbs
        found = np.zeros((len(verbs), size), np.float32)
        for row, verb in zip(found, verbs.tolist(), strict=True):
            cells = slice(*np.searchsorted(self.keys, [verb * size, (verb + 1) * size]))
            row[self.keys[cells] - verb * size] = self.values[cells]
        return dict(zip(self.kinds, np.split(found, len(self.kinds), axis=1), strict=True))

    def cells(self, verbs: np.ndarray, others: np.ndarray) -> dict[str, np.ndarray]:
        """For each kind, the value of each pair."""
        keys = (verbs * len(self.kinds) + np.arange(len(self.kinds))[:, None]) * self.n_verbs + others
        return dict(zip(self.kinds, look_up(self.keys, keys, self.values)[0], strict=True))


def look_up(keys: np.ndarray, wanted: np.ndarray, *tables: np.ndarray) -> list[np.ndarray]:
    """The values in `tables` of the `wanted` keys, and 0 for one that is not among the ascending `keys`."""
    if not len(keys):
        return [np.zeros(wanted.shape, np.float32) for _ in tables]
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    found = keys[places] == wanted
    return [table[places] * found for table in tables]
