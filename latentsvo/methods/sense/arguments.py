"""What the corpus says of a verb with a noun, by way of the nouns that are most like that noun."""

from typing import NamedTuple

import numpy as np

from latentsvo._base.arrays import ranges, runs, unit_rows
from latentsvo.methods.learned import ArraySet, Learned, Shape, learned_by

NEIGHBOURS = 300
SHARPNESS = 6
"""A neighbour's weight falls by a factor of e for each 1/6 of cosine, and is 0 for the last neighbour."""
_FLOOR = 0.05
"""Added to the ratio of observed to expected, so that no lack of evidence rules a noun out."""
_BACK_OFF = 0.05
"""The length of the verb's overall profile within its profile in context, which so has something to fall back on."""
_ROWS_AT_ONCE = 128

_SHAPES: dict[str, Shape | str] = {"nouns": "nouns d", "prepositions": "verbs prepositions", "verb-priors": "verbs"}
for _slot in ("subject", "object"):
    _SHAPES[f"{_slot}-keys"] = Shape(f"{_slot}s", ascending=True)
    _SHAPES |= {f"{_slot}-{name}": f"{_slot}s" for name in ("counts", "shares", "associations")}
    _SHAPES |= {f"{_slot}-noun-shares": "nouns", f"{_slot}-profiles": "verbs d"}
SENSE = ArraySet("sense", learned_by(__package__), _SHAPES)


class Neighbours:
    """Each noun's closest nouns, itself among them. They are found on first use and then kept."""

    def __init__(self, learned: Learned) -> None:
        self.vectors = learned[SENSE]["nouns"]
        self._size = min(NEIGHBOURS, len(self.vectors))
        self._found: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def of(self, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The neighbours (nouns, at most NEIGHBOURS) in ascending order, and their cosines."""
        if new := sorted(set(nouns.tolist()) - self._found.keys()):
            for noun, cosines in zip(new, self.vectors[new] @ self.vectors.T, strict=True):
                cosines[noun] = 1
                closest = np.sort(np.argpartition(cosines, -self._size)[-self._size :])
                # Computed again, since the rounding of a batch depends on what else is in it.
                exact = np.where(closest == noun, 1, self.vectors[closest] @ self.vectors[noun])
                self._found[noun] = closest.astype(np.int32), exact
        neighbours, cosines = zip(*(self._found[noun] for noun in nouns.tolist()), strict=True)
        return np.array(neighbours), np.array(cosines)


class Evidence(NamedTuple):
    """For each pair of a noun and a verb."""

    fit: np.ndarray
    """log of how much more often than chance the verb takes nouns like this one; 0 for an open slot."""
    profile: np.ndarray
    """The verb's own arguments, weighted by their association with it and their likeness to the noun; unit length."""


class Slot:
    """The table of nouns by verbs for subjects or for objects. Its cells are sorted by noun * verbs + verb."""

    def __init__(self, learned: Learned, name: str) -> None:
        self._neighbours, self._n_verbs = learned.shared(Neighbours), learned.n_verbs
        self._keys, self._counts, self._shares, self._associations, self.noun_shares, self._profiles = (
            learned[SENSE][f"{name}-{array}"]
            for array in ("keys", "counts", "shares", "associations", "noun-shares", "profiles")
        )

    def evidence(self, nouns: np.ndarray, verbs: np.ndarray, fit_only: bool = False) -> Evidence:
        """The evidence for pairs of a noun, or an open slot, and a verb. With `fit_only` profiles ignore the noun."""
        fit, profile = np.zeros(len(verbs)), self._profiles[verbs]
        given = np.flatnonzero(nouns >= 0)
        for rows in (given[run] for run in runs(len(given), _ROWS_AT_ONCE)):
            neighbours, cosines = self._neighbours.of(nouns[rows])
            shares, associations = self._cells(neighbours, verbs[rows, None], self._shares, self._associations)
            weights = _weights(cosines)
            fit[rows] = _fit((weights * shares).sum(axis=1), (weights * self.noun_shares[neighbours]).sum(axis=1))
            if not fit_only:
                in_context = (weights * associations)[:, None] @ self._neighbours.vectors[neighbours]
                profile[rows] = in_context[:, 0] + _BACK_OFF * profile[rows]
        return Evidence(fit, unit_rows(profile))

    def evidence_for_verbs(self, noun: int, n_verbs: int) -> Evidence:
        """The same for one noun with each of the first `n_verbs` verbs, whose cells lie side by side."""
        if noun < 0:
            return Evidence(np.zeros(n_verbs), self._profiles[:n_verbs])
        (neighbours,), (cosines,) = self._neighbours.of(np.array([noun]))
        first_keys = neighbours.astype(np.int64) * self._n_verbs
        starts, stops = np.searchsorted(self._keys, [first_keys, first_keys + n_verbs])
        sizes = stops - starts
        cells = ranges(starts, sizes)
        places = self._keys.take(cells) + np.repeat(np.arange(len(neighbours)) * n_verbs - first_keys, sizes)
        shares, associations = np.zeros((2, len(neighbours), n_verbs), np.float32)
        shares.ravel()[places], associations.ravel()[places] = self._shares.take(cells), self._associations.take(cells)
        weights = _weights(cosines)
        profiles = associations.T @ (weights[:, None] * self._neighbours.vectors[neighbours])
        profiles += _BACK_OFF * self._profiles[:n_verbs]
        return Evidence(_fit(weights @ shares, weights @ self.noun_shares[neighbours]), unit_rows(profiles))

    def carriers(self, noun: int, verb: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The verb's corpus arguments that add most to its fit with `noun`, and how often it took each."""
        if noun < 0:
            nouns, weights = np.arange(len(self.noun_shares)), np.ones(len(self.noun_shares))
        else:
            (nouns,), (cosines,) = self._neighbours.of(np.array([noun]))
            weights = _weights(cosines)
        counts, shares = self._cells(nouns, verb, self._counts, self._shares)
        parts = weights * shares
        order = np.argsort(-parts, kind="stable")[: min(most, np.count_nonzero(parts))]
        return nouns[order], counts[order]

    def shares_of_verb(self, verb: int) -> np.ndarray:
        """p(noun | verb), for every noun."""
        return self._cells(np.arange(len(self.noun_shares)), verb, self._shares)[0]

    def _cells(self, nouns: np.ndarray, verbs: np.ndarray | int, *tables: np.ndarray) -> list[np.ndarray]:
        keys = nouns.astype(np.int64) * self._n_verbs + verbs
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        found = self._keys[places] == keys
        return [table[places] * found for table in tables]


def _weights(cosines: np.ndarray) -> np.ndarray:
    weights = np.exp(SHARPNESS * (cosines - 1))
    return weights - weights.min(axis=-1, keepdims=True) * (cosines.shape[-1] == NEIGHBOURS)


def _fit(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log(observed / np.maximum(expected, 1e-30) + _FLOOR)
