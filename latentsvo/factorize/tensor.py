"""X, the sparse verb x subject x object tensor."""

from typing import NamedTuple

import numpy as np


class Tensor(NamedTuple):
    """Verb v owns entries ``starts[v]:starts[v + 1]``, sorted by subject. An unseen triple is a zero, not missing."""

    starts: np.ndarray
    subjects: np.ndarray
    objects: np.ndarray
    weights: np.ndarray

    def project(self, verb: int, W: np.ndarray) -> np.ndarray:
        """Wᵀ X_v W. The objects of each subject are added up first, which leaves one outer product a subject."""
        from scipy import sparse

        own = slice(self.starts[verb], self.starts[verb + 1])
        firsts = np.flatnonzero(np.diff(self.subjects[own], prepend=-1))
        ends = np.append(firsts, own.stop - own.start)
        by_subject = sparse.csr_array((self.weights[own], self.objects[own], ends), (len(firsts), len(W)))
        return W[self.subjects[own][firsts]].T @ (by_subject @ W)


def weigh(columns: np.ndarray, counts: np.ndarray, n_verbs: int, weighting: str) -> Tensor:
    """Make X from sorted rows of verb, subject and object.

    `weighting` is "count", or "pmi" for max(0, log p(v, s, o) / (p(v) p(s) p(o))) (Van de Cruys 2011).
    """
    weights = counts.astype(np.float64)
    if weighting == "pmi":
        total = weights.sum()
        expected = total * np.prod([np.bincount(column, weights)[column] / total for column in columns], axis=0)
        weights = np.log(weights / expected)
    keep = weights > 0
    verbs, subjects, objects = columns[:, keep]
    starts = np.searchsorted(verbs, np.arange(n_verbs + 1))
    return Tensor(
        starts, np.ascontiguousarray(subjects), np.ascontiguousarray(objects), weights[keep].astype(np.float32)
    )
