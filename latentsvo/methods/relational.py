"""The methods whose verb is a matrix summed over its corpus arguments: R_v = Σ w s oᵀ.

Relational: Grefenstette & Sadrzadeh (2011). Copy: Kartsaklis, Sadrzadeh & Pulman (2012). Frobenius: Kartsaklis &
Sadrzadeh (2014).
"""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from latentsvo._base.arrays import groups, row_cosines, rows_or, runs, unit_rows
from latentsvo.factorize.tensor import Tensor, weigh
from latentsvo.methods.learned import TENSOR_SHAPES, Arrays, ArraySet, Learned
from latentsvo.methods.protocol import Clauses, Method, Phrases
from latentsvo.methods.verb_matrices import VerbMatrices

if TYPE_CHECKING:
    from latentsvo.methods.material import Material

_CANDIDATES_AT_ONCE = 128  # few enough for their matrices to stay cached while they are scored


def _learn(material: Material) -> Arrays:
    from scipy import sparse

    counts = material.counts
    nouns = unit_rows(_word_vectors(material)[: len(counts.nouns)]).astype(np.float32, order="C")
    X = weigh(*material.triples, len(counts.verbs), material.settings.weighting)
    shape = (len(counts.verbs), len(nouns))
    sums = [sparse.csr_array((X.weights, arguments, X.starts), shape) @ nouns for arguments in (X.subjects, X.objects)]
    return {"nouns": nouns, "typical": np.array(list(map(unit_rows, sums))), **X._asdict()}


def _word_vectors(material: Material) -> np.ndarray:
    """U of the SVD. Outside vectors that are short enough stay as they are: a product depends on their axes."""
    outside = material.outside
    if outside is not None and outside.matrix.shape[1] <= material.dimensions:
        return outside.vectors(outside.rows)
    if outside is not None:
        US = material.reduce(outside).matrix
    else:  # U weighs all dimensions alike, so with most of a small corpus's it would make every two words orthogonal
        US = material.svd.matrix[:, : math.ceil(min(material.vectors.matrix.shape) / 4)]
    return US / np.linalg.norm(US, axis=0)


RELATIONAL = ArraySet("relational", _learn, TENSOR_SHAPES | {"nouns": "nouns d", "typical": "2 verbs d"})


class _Verbs(VerbMatrices):
    """Each R_v is made when it is first needed, and shared by all of these methods."""

    def __init__(self, learned: Learned) -> None:
        arrays = learned[RELATIONAL]
        tensor, self._typical = Tensor(*(arrays[name] for name in Tensor._fields)), arrays["typical"]
        super().__init__(arrays["nouns"], lambda verb: tensor.project(verb, self.nouns))

    def arguments(self, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
        """An open slot holds the verb's typical argument. Ones would not do: a dimension's sign is arbitrary."""
        subjects, verbs, objects = phrases.heads.T
        return (
            rows_or(self.nouns, subjects, rows_or(self._typical[0], verbs, 1)),
            rows_or(self.nouns, objects, rows_or(self._typical[1], verbs, 1)),
        )

    def copies(self, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
        """s ⊙ Ro and o ⊙ Rᵀs. With no verb, R is the identity."""
        subjects, objects = self.arguments(phrases)
        from_objects, from_subjects = objects.copy(), subjects.copy()
        for same in groups(phrases.heads[:, 1]):
            if (verb := int(phrases.heads[same[0], 1])) >= 0:
                R = self.matrix(verb)
                from_objects[same], from_subjects[same] = objects[same] @ R.T, subjects[same] @ R
        return subjects * from_objects, objects * from_subjects


class Relational(Method):
    """R_v ⊙ soᵀ."""

    needs = (RELATIONAL,)
    outside_vectors = True

    def __init__(self, learned: Learned) -> None:
        self.learned, self._verbs = learned, learned.shared(_Verbs)

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return self._verbs.similarities(first, second)

    def clauses(self, verb: int) -> Clauses:
        return Clauses.of_tensor(Tensor(*(self.learned[RELATIONAL][name] for name in Tensor._fields)), verb)

    def noun_vectors(self) -> np.ndarray:
        return self._verbs.nouns

    def rank_verbs(self, phrase: Phrases) -> np.ndarray:
        """Each candidate is composed with the phrase's own subject and object."""
        from threadpoolctl import threadpool_limits

        (subject, _, object), n = phrase.heads[0], self.learned.n_candidates
        chunks = (np.arange(n)[run] for run in runs(n, _CANDIDATES_AT_ONCE))
        pairs = ((phrase[np.zeros_like(verbs)], Phrases.of(subject, verbs, object)) for verbs in chunks)
        with threadpool_limits(1, "blas"):  # on a busy machine, threads wait long for each other in such small products
            return np.concatenate([self.similarities(*pair) for pair in pairs])

    def without_vectors(self, phrases: Phrases) -> list[int]:
        """Its verbs are made from their nouns."""
        return [row for row in phrases.heads[:, [0, 2]].ravel() if row >= 0 and not self._verbs.nouns[row].any()]


class _Copying(Relational):
    @abstractmethod
    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        """From the two copies, the vectors whose outer product the phrase is. The product itself is never built."""

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        sides = (self._factors(*self._verbs.copies(phrases)) for phrases in (first, second))
        return np.prod(list(map(row_cosines, *sides)), axis=0)


class CopySubject(_Copying):
    """s ⊙ Ro."""

    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        return [of_subject]


class CopyObject(_Copying):
    """o ⊙ Rᵀs."""

    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        return [of_object]


class FrobeniusAdd(_Copying):
    """The sum of the two copies."""

    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        return [of_subject + of_object]


class FrobeniusMult(_Copying):
    """Their elementwise product."""

    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        return [of_subject * of_object]


class FrobeniusOuter(_Copying):
    """Their outer product."""

    def _factors(self, of_subject: np.ndarray, of_object: np.ndarray) -> list[np.ndarray]:
        return [of_subject, of_object]
