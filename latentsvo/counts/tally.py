"""Counting distinct rows of integers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_MOST_KEYS = 2**63 - 2**32


class Tally(NamedTuple):
    """Distinct rows in ascending order, and how often each was seen."""

    columns: np.ndarray
    """int32, shape (number of columns, number of rows)."""
    counts: np.ndarray
    """int64."""

    def where(self, keep: np.ndarray) -> Tally:
        return Tally(self.columns[:, keep], self.counts[keep])

    def commonest(self, size: int) -> Tally:
        """The `size` commonest rows, still in ascending order, which also settles ties."""
        return self.where(np.sort(np.argsort(-self.counts, kind="stable")[:size]))

    def find(self, columns: np.ndarray) -> np.ndarray:
        """The place of each row, or -1."""
        if not columns.shape[1] or not len(self.counts):
            return np.full(columns.shape[1], -1, np.int32)
        keys = _sort_keys(np.hstack([self.columns, columns]))
        known, wanted = np.split(keys, [len(self.counts)])
        places = np.searchsorted(known, wanted).astype(np.int32)
        return np.where(known.take(places, mode="clip") == wanted, places, -1)


def tally(columns: np.ndarray | Sequence[np.ndarray], counts: np.ndarray | None = None) -> Tally:
    """Sum the counts of equal rows. With no `counts`, each row counts once."""
    columns = np.asarray(columns, np.int32)
    if columns.shape[1] == 0:
        return Tally(columns, np.zeros(0, np.int64))
    keys, lows = _sort_keys(columns), columns.min(axis=1)
    shape = (columns.max(axis=1).astype(np.int64) - lows + 1).tolist()
    if counts is None and math.prod(shape) < _MOST_KEYS:  # sorting keys is several times faster than ordering rows
        found = unravel(tally_keys(keys), shape)
        return Tally(found.columns + lows[:, None], found.counts)
    order = np.argsort(keys)
    starts = _run_starts(keys[order])
    sums = np.diff(starts, append=len(keys)) if counts is None else np.add.reduceat(counts[order], starts)
    return Tally(columns.take(order[starts], axis=1), sums.astype(np.int64, copy=False))


def tally_keys(keys: np.ndarray) -> Tally:
    """Count single numbers, into one column of their own type. `keys` is sorted in place."""
    keys.sort()
    starts = _run_starts(keys)
    counts = np.empty(len(starts), np.int64)
    np.subtract(starts[1:], starts[:-1], out=counts[:-1])
    counts[-1:] = len(keys) - starts[-1:]
    return Tally(keys.take(starts)[None], counts)


def unravel(keys: Tally, shape: Sequence[int]) -> Tally:
    """Turn a tally of flat places in an array of this shape into one with a column for each axis."""
    columns, rest = np.empty((len(shape), len(keys.counts)), np.int32), keys.columns[0]
    for axis in range(len(shape) - 1, 0, -1):
        above = rest // max(shape[axis], 1)
        columns[axis], rest = rest - above * shape[axis], above
    columns[0] = rest
    return Tally(columns, keys.counts)


def _run_starts(keys: np.ndarray) -> np.ndarray:
    differs = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=differs[1:])
    return np.flatnonzero(differs)


def _sort_keys(columns: np.ndarray) -> np.ndarray:
    """One number per row, in the order of the rows."""
    keys, span = np.zeros(columns.shape[1], np.int64), 1
    for column in columns:
        low = int(column.min())
        size = int(column.max()) - low + 1
        if span * size >= _MOST_KEYS:
            distinct, keys = np.unique(keys, return_inverse=True)
            span = len(distinct)
        keys *= size
        keys += column
        keys -= low
        span *= size
    return keys
