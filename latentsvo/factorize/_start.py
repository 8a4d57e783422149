"""Where KL-NMF starts from: A = W and B = Hᵀ, with no zero that a multiplicative update would have to move."""

from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from latentsvo.factorize._products import padded

Matrix: TypeAlias = np.ndarray | sparse.csr_array


def from_rows(X: Matrix, rank: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Each component is a random row of X, blurred with the average row. This costs next to nothing."""
    filled = np.flatnonzero(X.sum(axis=1))
    rows = X[random.choice(filled, rank, replace=rank > len(filled))]
    profiles = (rows if isinstance(rows, np.ndarray) else rows.toarray()).T
    average = X.sum(axis=0)[:, None]
    B = profiles / profiles.sum(axis=0) + average / average.sum() * random.uniform(0.1, 0.3, profiles.shape)
    return padded(np.ones((X.shape[0], rank), np.float32)), padded(B)


def from_svd(X: Matrix, rank: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Each component is the larger signed part of a singular pair (Boutsidis & Gallopoulos 2008), lifted off zero."""
    left, strengths, right = randomized_svd(X, rank, n_iter=4, random_state=random)
    left, right = left * np.sqrt(strengths), right.T * np.sqrt(strengths)

    def size(sign: int) -> np.ndarray:
        return np.linalg.norm((sign * left).clip(0), axis=0) * np.linalg.norm((sign * right).clip(0), axis=0)

    signs = np.where(size(1) >= size(-1), 1, -1)
    A, B = (signs * left).clip(0), (signs * right).clip(0)
    return padded(A + A.mean() / 2), padded(B + B.mean() / 2)
