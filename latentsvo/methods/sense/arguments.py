"""What the corpus says of a verb with a noun, by way of the nouns that are most like that noun."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from latentsvo._base.arrays import ranges, row_dots, runs, unit_rows
from latentsvo.methods.learned import ArraySet, Learned, Shape, learned_by
from latentsvo.methods.sense.keys import Keys
from latentsvo.methods.sense.pairs import pair_shapes

NEIGHBOURS = 300
SHARPNESS = 6
"""A neighbour's weight falls by a factor of e for each 1/6 of cosine, and is 0 for the last neighbour."""
_FLOOR = 0.05
"""Added to the ratio of observed to expected, so that no lack of evidence rules a noun out."""
_BACK_OFF = 0.05
"""The length of the verb's overall profile within its profile in context, which so has something to fall back on."""
_ROWS_AT_ONCE = 200
_MANY_NOUNS = 64
"""For fewer, importing SciPy would take longer than it saves."""

_SHAPES: dict[str, Shape | str] = {"nouns": "nouns d", "prepositions": "verbs prepositions", "verb-priors": "verbs"}
for _slot in ("subject", "object"):
    _SHAPES[f"{_slot}-keys"] = Shape(f"{_slot}s", ascending=True)
    _SHAPES |= {f"{_slot}-{name}": f"{_slot}s" for name in ("counts", "shares", "associations")}
    _SHAPES |= {f"{_slot}-noun-shares": "nouns", f"{_slot}-profiles": "verbs d"}
_SINCE_FORMAT_2 = pair_shapes("partners") | {
    "verbs": Shape("verbs e"),
    "topics": Shape("verbs f"),
    "transitivity": Shape("verbs"),
    "company": Shape("nouns d"),
    "clause-nouns": Shape("clauses 2"),
    "clause-counts": Shape("clauses"),
    "clause-starts": Shape("verbs+1", below="clauses+1", ascending=True),
    "neighbours": Shape("nouns neighbours"),
    "neighbour-weights": Shape("nouns neighbours"),
}
_SHAPES |= {name: shape._replace(optional=True) for name, shape in _SINCE_FORMAT_2.items()}
SENSE = ArraySet("sense", learned_by(__package__), _SHAPES)


def closest(vectors: np.ndarray, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The closest nouns (nouns, at most NEIGHBOURS) in ascending order, a noun itself included, and their weights."""
    size, cosines = min(NEIGHBOURS, len(vectors)), vectors[nouns] @ vectors.T
    cosines[np.arange(len(nouns)), nouns] = 1
    neighbours = np.sort(np.argpartition(cosines, -size)[:, -size:])
    weights = np.exp(SHARPNESS * (np.take_along_axis(cosines, neighbours, axis=1) - 1))
    weights -= weights.min(axis=1, keepdims=True) * (size == NEIGHBOURS)
    return neighbours.astype(np.min_scalar_type(len(vectors))), weights


class Neighbours:
    """What `closest` gives. A model of format 1 has not stored it, so there it is found on first use and then kept."""

    def __init__(self, learned: Learned) -> None:
        self._learned, arrays = learned, learned[SENSE]
        self.vectors = arrays["nouns"]
        shape = len(self.vectors), min(NEIGHBOURS, len(self.vectors))
        self._are_stored = "neighbours" in arrays
        self._found = np.full(len(self.vectors), self._are_stored)
        self._nouns = arrays.get("neighbours", np.empty(shape, np.int32))
        self._weights = arrays.get("neighbour-weights", np.empty(shape, np.float32))

    def of(self, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        for noun in set(nouns[~self._found[nouns]].tolist()):  # singly, as the rounding of a batch depends on its size
            self._nouns[[noun]], self._weights[[noun]] = closest(self.vectors, np.array([noun]))
            self._found[noun] = True
        neighbours = self._nouns.take(nouns, axis=0).astype(np.int64)
        self._learned.require("sense-neighbours", neighbours.max(initial=0) < len(self.vectors))
        return neighbours, self._weights.take(nouns, axis=0)


def clauses_of(learned: Learned, verb: int) -> tuple[np.ndarray, np.ndarray]:
    """A verb's distinct subjects and objects (clauses, 2), with -1 for what is no counted noun, and their counts.

    A model of format 1 has stored none.
    """
    arrays = learned[SENSE]
    if "clause-starts" not in arrays:
        return np.zeros((0, 2), np.intp), np.zeros(0)
    rows = slice(*arrays["clause-starts"][verb : verb + 2])
    nouns = arrays["clause-nouns"][rows].astype(np.intp)
    learned.require("sense-clause-nouns", ((nouns >= -1) & (nouns < learned.n_nouns)).all())
    return nouns, arrays["clause-counts"][rows].astype(np.float32)


class Slot:
    """The table of nouns by verbs for subjects or for objects. Its cells are sorted by noun * verbs + verb.

    A noun's *fit* is the log of how much more often than chance the verb takes nouns like it. A verb's *profile* is the
    sum of its own arguments, weighted by their association with it and their likeness to the noun, at unit length.
    """

    def __init__(self, learned: Learned, name: str) -> None:
        self._neighbours, self._n_verbs = learned.shared(Neighbours), learned.n_verbs
        keys, self._counts, self._shares, self._associations, self.noun_shares, self.profiles = (
            learned[SENSE][f"{name}-{array}"]
            for array in ("keys", "counts", "shares", "associations", "noun-shares", "profiles")
        )
        self._keys = Keys(keys, learned.n_nouns * learned.n_verbs)

    def fits(self, nouns: np.ndarray, verbs: np.ndarray) -> np.ndarray:
        """For pairs of a noun and a verb. An open slot has a fit of 0."""
        fits = np.zeros(len(verbs))
        for rows, neighbours, weights in self._around(nouns):
            shares = self._cells(neighbours, verbs[rows, None], self._shares)
            fits[rows] = _fit(row_dots(weights, shares), row_dots(weights, self.noun_shares.take(neighbours)))
        return fits

    def _around(self, nouns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Runs of the places that hold a noun, with their neighbours and the weights of those."""
        given = np.flatnonzero(nouns >= 0)
        for rows in (given[run] for run in runs(len(given), _ROWS_AT_ONCE)):
            yield rows, *self._neighbours.of(nouns[rows])

    def fits_of_all_verbs(self, nouns: np.ndarray) -> np.ndarray:
        """The same for each noun with every verb, (nouns, verbs)."""
        distinct, places = np.unique(nouns, return_inverse=True)
        fits = np.zeros((len(distinct), self._n_verbs), np.float32)
        for rows, *around in self._around(distinct):
            for row, neighbours, weights in zip(rows, *around, strict=True):
                is_one_of_many = len(nouns) >= _MANY_NOUNS
                observed = self._table[neighbours].T @ weights if is_one_of_many else self._sum(neighbours, weights)
                fits[row] = _fit(observed, weights @ self.noun_shares[neighbours])
        return fits[places]

    @cached_property
    def _table(self) -> Any:
        from scipy import sparse

        starts = self._keys.first_from(np.arange(len(self.noun_shares) + 1) * self._n_verbs)
        verbs, shape = self._keys.keys % self._n_verbs, (len(self.noun_shares), self._n_verbs)
        return sparse.csr_array((self._shares, verbs.astype(np.int32), starts.astype(np.int32)), shape)

    def _sum(self, nouns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of some nouns' rows of shares."""
        starts, stops = self._keys.first_from(np.array([nouns, nouns + 1]) * self._n_verbs)
        cells, sizes = ranges(starts, stops - starts), stops - starts
        verbs = self._keys.keys.take(cells) - np.repeat(nouns * self._n_verbs, sizes)
        return np.bincount(verbs, np.repeat(weights, sizes) * self._shares.take(cells), self._n_verbs)

    def counts(self, nouns: np.ndarray, verbs: np.ndarray) -> np.ndarray:
        """How often each verb took this very noun."""
        return self._cells(nouns, verbs, self._counts)

    def profiles_with(self, nouns: np.ndarray, verbs: np.ndarray) -> np.ndarray:
        """For pairs of a noun and a verb. An open slot gives the verb's whole profile."""
        order = np.argsort(nouns, kind="stable")
        nouns, profiles = nouns[order], self.profiles[verbs[order]]
        profiles[nouns >= 0] *= _BACK_OFF
        for rows, neighbours, weights in self._around(nouns):
            weights *= self._cells(neighbours, verbs[order[rows], None], self._associations)
            edges = np.flatnonzero(np.diff(nouns[rows], prepend=-1, append=-1))
            is_used = np.logical_or.reduceat(weights > 0, edges[:-1])
            for used, (start, stop) in zip(is_used, pairwise(edges.tolist()), strict=True):
                vectors = self._neighbours.vectors.take(neighbours[start][used], axis=0)
                profiles[rows[0] + start : rows[0] + stop] += weights[start:stop].compress(used, axis=1) @ vectors
        return unit_rows(profiles)[np.argsort(order)]

    def carriers(self, noun: int, verb: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The verb's corpus arguments that add most to its fit with `noun`, and how often it took each."""
        if noun < 0:
            nouns, weights = np.arange(len(self.noun_shares)), np.ones(len(self.noun_shares))
        else:
            (nouns,), (weights,) = self._neighbours.of(np.array([noun]))
        counts, parts = self._cells(nouns, verb, self._counts), weights * self._cells(nouns, verb, self._shares)
        order = np.argsort(-parts, kind="stable")[: min(most, np.count_nonzero(parts))]
        return nouns[order], counts[order]

    def shares_of_verb(self, verb: int) -> np.ndarray:
        """p(noun | verb), for every noun."""
        return self._cells(np.arange(len(self.noun_shares)), verb, self._shares)

    def _cells(self, nouns: np.ndarray, verbs: np.ndarray | int, table: np.ndarray) -> np.ndarray:
        return self._keys.values(nouns * np.int64(self._n_verbs) + verbs, table)


def _fit(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log(observed / np.maximum(expected, 1e-30) + _FLOOR)
