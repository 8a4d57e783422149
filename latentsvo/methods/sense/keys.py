"""Finding cells in a sparse table."""

from functools import cached_property

import numpy as np

_MANY = 50_000
"""So many keys at once are worth an index, which takes as long to build as ten such searches."""
_LARGEST_INDEXED = 1 << 30


class Keys:
    """The numbers of a table's cells, in ascending order."""

    def __init__(self, keys: np.ndarray, size: int) -> None:
        """`size` is the number of cells, with the empty ones."""
        self.keys, self._size = keys, size

    def first_from(self, wanted: np.ndarray) -> np.ndarray:
        """The place of the first key that is at least each of the `wanted` ones."""
        return np.searchsorted(self.keys, wanted.astype(self.keys.dtype, copy=False))

    def values(self, wanted: np.ndarray, table: np.ndarray) -> np.ndarray:
        """Those of the `wanted` cells, with 0 for an empty or a negative one. `table` has a value for each key."""
        values, flat = np.zeros(wanted.shape, np.float32), wanted.ravel()
        if len(self.keys):
            found, places = self._by_index(flat) if len(flat) >= _MANY and self._index else self._by_search(flat)
            values.ravel()[found] = table.take(places)
        return values

    def _by_search(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(wanted)  # each search then starts where the last one ended
        places = self.first_from(wanted[order])
        found = self.keys.take(places, mode="clip") == wanted[order]
        return order[found], places[found]

    def _by_index(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bits, before = self._index
        words = (wanted >> 6) + 1
        own_and_lower = bits.take(words, mode="clip") << (~wanted & 63)
        found = np.flatnonzero(own_and_lower < 0)
        return found, before.take(words.take(found)) + np.bitwise_count(own_and_lower.take(found).view(np.uint64))

    @cached_property
    def _index(self) -> tuple[np.ndarray, ...]:
        """A bit for each cell, in words of 64 after an empty one; and the place of the last key before each word."""
        if self._size > _LARGEST_INDEXED:
            return ()
        bits = np.zeros(self._size // 64 + 2, np.int64)
        np.add.at(bits, (self.keys >> 6) + 1, np.int64(1) << (self.keys & 63))
        sizes = np.bitwise_count(bits.view(np.uint64))
        return bits, np.cumsum(sizes, dtype=np.int32) - sizes - 1
