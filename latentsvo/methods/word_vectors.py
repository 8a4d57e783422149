"""Dense vectors of nouns and verbs, from all that was counted of them."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import norm

from latentsvo._base import environment, progress
from latentsvo._base.arrays import unit_rows
from latentsvo._base.threads import threaded_map
from latentsvo.counts.counts import MODIFIER_KINDS, Counts
from latentsvo.space.weighting import context_shares, ppmi

_DIMENSIONS = 200
_OVERSAMPLING = 8
_PIECES = 4
_SMOOTHING = 0.75
_WORDS_PER_CONTEXT = 2_000
"""A context must go with more than one word in this many."""


def noun_vectors(counts: Counts, seed: int) -> np.ndarray:
    """From windows, the verbs that a noun serves, and its modifiers."""
    with progress.step("Comparing the nouns"):
        return reduced([_weighted(block) for block in _noun_contexts(counts) if block.nnz], seed)


def verb_vectors(tables: Iterable[sparse.csr_array], seed: int) -> np.ndarray:
    """From tables of verbs by contexts, each of which has the same say."""
    return reduced([_unit(_weighted(table)) for table in tables], seed)


def reduced(blocks: list[sparse.csr_array], seed: int) -> np.ndarray:
    """U√S of the rows of some blocks side by side, centred and of unit length, as float32 (words, at most 200)."""
    matrix = sparse.csr_array(sparse.hstack(blocks, format="csr"), dtype=np.float32)
    shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) >= matrix.shape[0] // _WORDS_PER_CONTEXT
    matrix = _unit(matrix[:, shared | ~shared.any()])
    has_context = np.diff(matrix.indptr)[:, None] > 0
    vectors = unit_rows(_leading(matrix, seed)) * has_context
    return unit_rows(vectors - vectors.mean(axis=0) * has_context).astype(np.float32)


def _unit(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data /= np.repeat(np.maximum(norm(matrix, axis=1), 1e-30), np.diff(matrix.indptr))
    return matrix


def _leading(matrix: sparse.csr_array, seed: int) -> np.ndarray:
    """U√S by a randomized SVD with two power iterations (Halko, Martinsson & Tropp 2011).

    Nearly all its time goes to sparse products, which libraries do on one core. Here threads share the columns.
    """

    def times(factor: sparse.sparray, dense: np.ndarray) -> np.ndarray:
        return np.hstack(list(threaded_map(factor.dot, np.array_split(dense, _PIECES, axis=1), environment.cores())))

    size = min(_DIMENSIONS + _OVERSAMPLING, *matrix.shape)
    right = np.random.default_rng(seed).standard_normal((matrix.shape[1], size), np.float32)
    for _ in range(3):
        left = linalg.qr(times(matrix, right), mode="economic", check_finite=False)[0]
        right = times(matrix.T, left)
    squares, turn = np.linalg.eigh((right.T @ right).astype(np.float64))
    return np.asarray(left @ (turn * np.maximum(squares, 0) ** 0.25).astype(np.float32)[:, ::-1][:, :_DIMENSIONS])


def table(n_words: int, words: np.ndarray, contexts: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Words by the contexts that occur. A negative word or context is left out."""
    keep = (words >= 0) & (contexts >= 0)
    contexts = contexts[keep]
    seen = np.cumsum(np.bincount(contexts, minlength=1) > 0, dtype=np.int32)
    return sparse.csr_array((weights[keep], (words[keep], seen[contexts] - 1)), (n_words, int(seen[-1])))


def _weighted(block: sparse.csr_array) -> sparse.csr_array:
    return ppmi(block, context_shares(block, _SMOOTHING))


def _noun_contexts(counts: Counts) -> Iterator[sparse.csr_array]:
    """One matrix of nouns by contexts for each kind of context."""
    block = partial(table, len(counts.nouns))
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
