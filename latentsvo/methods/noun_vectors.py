"""Noun vectors from all that was counted: windows, the verbs that a noun serves, and its modifiers."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm
from sklearn.utils.extmath import randomized_svd

from latentsvo._base import progress
from latentsvo._base.arrays import unit_rows
from latentsvo.counts.counts import MODIFIER_KINDS, Counts
from latentsvo.space.weighting import context_shares, ppmi

_DIMENSIONS = 200
_SMOOTHING = 0.75
_NOUNS_PER_CONTEXT = 2_000
"""A context must go with more than one noun in this many."""


def noun_vectors(counts: Counts, seed: int) -> np.ndarray:
    """U√S of the nouns' PPMI rows, centred and of unit length, as float32 (nouns, at most 200)."""
    with progress.step("Comparing the nouns"):
        blocks = [ppmi(block, context_shares(block, _SMOOTHING)) for block in _contexts(counts) if block.nnz]
        matrix = sparse.csr_array(sparse.hstack(blocks, format="csr"), dtype=np.float32)
        shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) >= len(counts.nouns) // _NOUNS_PER_CONTEXT
        matrix = matrix[:, shared | ~shared.any()]
        matrix.data /= np.repeat(norm(matrix, axis=1), np.diff(matrix.indptr))
        U, S, _ = randomized_svd(matrix, min(_DIMENSIONS, *matrix.shape), n_iter=2, random_state=seed)
        has_context = np.diff(matrix.indptr)[:, None] > 0
        vectors = unit_rows(U * np.sqrt(S)) * has_context
        return unit_rows(vectors - vectors.mean(axis=0) * has_context).astype(np.float32)


def _contexts(counts: Counts) -> Iterator[sparse.csr_array]:
    """One matrix of nouns by contexts for each kind of context."""

    def block(nouns: np.ndarray, contexts: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
        keep = nouns >= 0
        distinct, columns = np.unique(contexts[keep], return_inverse=True)
        return sparse.csr_array((weights[keep], (nouns[keep], columns)), (len(counts.nouns), len(distinct)))

    yield counts.windows[: len(counts.nouns)]
    verbs, subjects, objects = counts.clauses.columns
    yield block(subjects, verbs, counts.clauses.counts)
    yield block(objects, verbs, counts.clauses.counts)
    clauses, prepositions, nouns = counts.adjuncts.columns
    yield block(nouns, verbs[clauses] * len(counts.prepositions) + prepositions, counts.adjuncts.counts)
    for number, kind in enumerate(MODIFIER_KINDS):
        (heads, _, modifiers), weights = counts.modifiers.where(counts.modifiers.columns[1] == number)
        yield block(heads, modifiers, weights)
        if kind != "adjective":
            yield block(modifiers, heads, weights)
