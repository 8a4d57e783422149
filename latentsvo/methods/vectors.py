"""The methods that need word vectors alone: baseline, additive, multiplicative and categorical."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from latentsvo._base.arrays import ranges, row_cosines
from latentsvo.methods.learned import Arrays, ArraySet, Shape
from latentsvo.methods.protocol import OPEN, Method, Phrases

if TYPE_CHECKING:
    from latentsvo.methods.material import Material


def _learn(material: Material) -> Arrays:
    from scipy import sparse

    matrix = sparse.csr_array((material.vectors if material.outside is None else material.outside).matrix)
    return {"values": matrix.data, "columns": matrix.indices, "starts": matrix.indptr, "shape": np.array(matrix.shape)}


_SHAPES: dict[str, Shape | str] = {
    "shape": Shape("2", holds="words width"),
    "values": "cells",
    "columns": Shape("cells", below="width"),
    "starts": Shape("words+1", below="cells+1", ascending=True),
}
VECTORS = ArraySet("vectors", _learn, _SHAPES)


class _FromVectors(Method):
    needs = (VECTORS,)
    outside_vectors = True

    def _rows(self, numbers: np.ndarray, neutral: float) -> np.ndarray:
        stored, found = self.learned[VECTORS], np.flatnonzero(numbers >= 0)
        starts, stops = stored["starts"][[numbers[found], numbers[found] + 1]]
        rows, cells = np.zeros((len(numbers), stored["shape"][1])), ranges(starts, stops - starts)
        rows[np.repeat(found, stops - starts), stored["columns"][cells]] = stored["values"][cells]
        rows[numbers < 0] = neutral
        return rows

    def _numbers(self, phrases: Phrases) -> list[np.ndarray]:
        """The rows of the subjects, the verbs, the objects and, if it composes them, the other words."""
        subjects, verbs, objects = phrases.heads.T
        others = phrases.modifiers.reshape(len(phrases), -1).T if self.adjectives else ()
        verbs = np.where(verbs < 0, OPEN, verbs + self.learned.n_nouns)
        return [subjects, verbs, objects, *(each for each in others if each.max() >= 0)]

    def _words(self, phrases: Phrases, neutral: float) -> list[np.ndarray]:
        """Their vectors, with `neutral` in every cell of an open slot."""
        return [self._rows(numbers, neutral) for numbers in self._numbers(phrases)]

    @abstractmethod
    def _factors(self, phrases: Phrases) -> list[np.ndarray]:
        """Each phrase as the vectors whose outer product it is. The product itself is never built."""

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return np.prod(list(map(row_cosines, self._factors(first), self._factors(second))), axis=0)

    def without_vectors(self, phrases: Phrases) -> np.ndarray:
        needed = self._numbers(phrases)[1] if self.lenient else np.concatenate(self._numbers(phrases))
        return needed[~self._rows(needed, 1).any(axis=1)]


class Baseline(_FromVectors):
    """v: the verb, whatever its arguments."""

    conditions, lenient = False, True

    def _factors(self, phrases: Phrases) -> list[np.ndarray]:
        return [self._rows(self._numbers(phrases)[1], 0)]


class Sum(_FromVectors):
    """s + v + o (Mitchell & Lapata 2008), over all the words that are known. The verb must have a vector."""

    adjectives = lenient = True

    def _factors(self, phrases: Phrases) -> list[np.ndarray]:
        words = self._words(phrases, 0)
        scored = words[1].any(axis=1) | (phrases.heads[:, 1] < 0)
        return [np.sum(words, axis=0) * scored[:, None]]


class Product(_FromVectors):
    """s ⊙ v ⊙ o (Mitchell & Lapata 2008)."""

    adjectives = True

    def _factors(self, phrases: Phrases) -> list[np.ndarray]:
        return [np.prod(self._words(phrases, 1), axis=0)]


class Categorical(_FromVectors):
    """vvᵀ ⊙ soᵀ = (v ⊙ s)(v ⊙ o)ᵀ, the Kronecker model (Grefenstette & Sadrzadeh 2011)."""

    def _factors(self, phrases: Phrases) -> list[np.ndarray]:
        subjects, verbs, objects = self._words(phrases, 1)
        return [verbs * subjects, verbs * objects]
