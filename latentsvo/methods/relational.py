"""The methods whose verb is a matrix summed over its corpus arguments: R_v = Σ w s oᵀ.

Relational: Grefenstette & Sadrzadeh (2011). Copy: Kartsaklis, Sadrzadeh & Pulman (2012). Frobenius: Kartsaklis &
Sadrzadeh (2014).
"""

from __future__ import annotations

import math
from abc import abstractmethod
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from latentsvo._base.arrays import cosines, groups, row_cosines, rows_or, unit_rows
from latentsvo._base.threads import one_blas_thread
from latentsvo.factorize.tensor import Tensor, weigh
from latentsvo.methods.learned import TENSOR_SHAPES, Arrays, ArraySet, Learned
from latentsvo.methods.protocol import Clauses, Method, Phrases
from latentsvo.methods.verb_matrices import VerbMatrices

if TYPE_CHECKING:
    from latentsvo.methods.material import Material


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


def _candidates(arrays: Arrays, n_candidates: int) -> Arrays:
    from latentsvo.factorize.core import core_slices

    starts, *entries = (arrays[name] for name in Tensor._fields)
    return {"matrices": core_slices(arrays["nouns"], starts[: n_candidates + 1], *entries, order="F")}


CANDIDATE_MATRICES = ArraySet(
    "candidate",
    lambda material: _candidates(_learn(material), material.n_candidates),
    {"matrices": "d d candidates"},
)


class _Verbs(VerbMatrices):
    """Each R_v is made when it is first needed, unless it is stored, and shared by all of these methods."""

    def __init__(self, learned: Learned) -> None:
        self._learned, arrays = learned, learned[RELATIONAL]
        self.tensor, self._typical = Tensor(*(arrays[name] for name in Tensor._fields)), arrays["typical"]
        self._candidates, self._lock = np.zeros((0, 0, 0), np.float32), Lock()
        super().__init__(arrays["nouns"], self._matrix)

    def _matrix(self, verb: int) -> np.ndarray:
        if verb < self._candidates.shape[2]:
            return np.ascontiguousarray(self._candidates[:, :, verb])
        return self.tensor.project(verb, self.nouns)

    def candidates(self) -> np.ndarray:
        """The R_v of all candidates, (candidates, object, subject)."""
        with self._lock:
            if not self._candidates.size:
                self._candidates = self._stored_or_built()
        return self._candidates.T

    def _stored_or_built(self) -> np.ndarray:
        learned = self._learned
        if not learned.has(CANDIDATE_MATRICES):
            return _candidates(learned[RELATIONAL], learned.n_candidates)["matrices"]
        matrices = learned[CANDIDATE_MATRICES]["matrices"]
        learned.require("candidate-matrices", len(matrices) == self.nouns.shape[1])
        return matrices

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

    needs, speeds = (RELATIONAL,), (CANDIDATE_MATRICES,)
    outside_vectors = True

    def __init__(self, learned: Learned) -> None:
        self.learned, self._verbs = learned, learned.shared(_Verbs)

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return self._verbs.similarities(first, second)

    def clauses(self, verb: int) -> Clauses:
        return Clauses.of_tensor(self._verbs.tensor, verb)

    def noun_vectors(self) -> np.ndarray:
        return self._verbs.nouns

    def rank_verbs(self, phrase: Phrases) -> np.ndarray:
        """Each candidate is composed with the phrase's own subject and object."""

        (subject, _, object_), matrices = phrase.heads[0].tolist(), self._verbs.candidates()
        others = self._verbs.arguments(Phrases.of(subject, np.arange(len(matrices)), object_))
        with one_blas_thread():  # on a busy machine, threads wait long for each other in such small products
            return self._rank(phrase, matrices, *others)

    def _rank(self, phrase: Phrases, matrices: np.ndarray, subjects: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """`matrices` are transposed, and each has its own subject and object."""
        (own_s,), (own_o,) = self._verbs.arguments(phrase)
        own = self._verbs.matrix(int(phrase.heads[0, 1])).T.copy()
        R, product, (inner, squares) = np.empty_like(own), np.empty_like(own), np.empty((2, len(matrices)))
        for verb, (R[:], s, o) in enumerate(zip(matrices, subjects, objects, strict=True)):
            inner[verb] = (o * own_o) @ np.multiply(R, own, out=product) @ (s * own_s)
            squares[verb] = o**2 @ np.square(R, out=R) @ s**2
        return cosines(inner, own_o**2 @ own**2 @ own_s**2, squares)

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

    def _rank(self, phrase: Phrases, matrices: np.ndarray, subjects: np.ndarray, objects: np.ndarray) -> np.ndarray:
        R, (from_objects, from_subjects) = np.empty(matrices.shape[1:]), np.empty((2, *subjects.shape))
        for verb, R[:] in enumerate(matrices):
            from_objects[verb], from_subjects[verb] = objects[verb] @ R, R @ subjects[verb]
        theirs = self._factors(subjects * from_objects, objects * from_subjects)
        return np.prod(list(map(row_cosines, self._factors(*self._verbs.copies(phrase)), theirs)), axis=0)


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
