"""Reducing a matrix to a few dimensions, and projecting new rows onto them."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg
from threadpoolctl import threadpool_limits

from latentsvo._base.environment import require_memory
from latentsvo.space.matrices import Matrix, dense, row_blocks, values

_DIRECT_UP_TO_CELLS = 250_000
_GRAM_UP_TO_SIDE = 5_000
_FLOAT32_RANGE = 0.01  # products in float32 blur the squares of singular values that are further under the largest
_EPSILON = np.finfo(np.float64).eps


def singular_vectors(X: Matrix, rank: int, seed: int) -> np.ndarray:
    """V (columns, at most `rank`) of X ≈ U S V', so that X V = U S. Directions that X does not span are left out.

    Exact where the shorter side of X is at most 5,000, and otherwise by the randomized method of Halko, Martinsson &
    Tropp (2011). The largest entry of each column is positive.
    """
    rank = min(rank, *X.shape)
    require_memory(
        32 * rank * sum(X.shape), f"The SVD of a {X.shape[0]:,} x {X.shape[1]:,} matrix at rank {rank:,}", "Lower it."
    )
    if X.shape[0] * X.shape[1] <= _DIRECT_UP_TO_CELLS:
        _, sizes, Vt = np.linalg.svd(dense(X).astype(np.float64), full_matrices=False)
        V, noise = Vt.T, _EPSILON * max(X.shape)
    elif min(X.shape) <= _GRAM_UP_TO_SIDE:
        sizes, V = _from_gram(X, rank, X.dtype)
        if X.dtype == np.float32 and sizes[-1] < _FLOAT32_RANGE * sizes[0]:
            sizes, V = _from_gram(X, rank, np.float64)
        noise = np.sqrt(_EPSILON * min(X.shape))
    else:
        from sklearn.utils.extmath import randomized_svd

        _, sizes, Vt = randomized_svd(X, rank, n_oversamples=max(10, rank // 5), n_iter=7, random_state=seed)
        V, noise = Vt.T, 10 * np.finfo(X.dtype).eps
    V = V[:, : max(1, np.count_nonzero(sizes[:rank] > noise * sizes[0]))]
    signs = np.sign(V[np.abs(V).argmax(axis=0), np.arange(V.shape[1])])
    return np.ascontiguousarray(V * signs, X.dtype)


def _from_gram(X: Matrix, rank: int, dtype: DTypeLike) -> tuple[np.ndarray, np.ndarray]:
    """S and V from the eigenvectors of X'X, or of XX' where that is smaller."""
    is_tall = X.shape[0] >= X.shape[1]
    tall = X if is_tall else X.T if isinstance(X, np.ndarray) else X.T.tocsr()
    side = tall.shape[1]
    gram, scale = np.zeros((side, side), order="F"), float(np.abs(values(X)).max(initial=0)) or 1.0
    for rows in row_blocks(*tall.shape):
        block = np.divide(dense(tall[rows]), scale, dtype=dtype).T
        gram += linalg.get_blas_funcs("syrk", [block])(1.0, block)
    with threadpool_limits(1):  # thousands of small calls, in which threads wait long for each other on a busy machine
        squares, vectors = linalg.eigh(gram, lower=False, subset_by_index=(side - rank, side - 1), overwrite_a=True)
    sizes, vectors = scale * np.sqrt(np.maximum(squares[::-1], 0)), vectors[:, ::-1]
    return sizes, vectors if is_tall else tall @ vectors / np.where(sizes > 0, sizes, 1)


def nmf(X: Matrix, rank: int, seed: int, loss: str) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative W (rows, rank) and H (rank, columns) with X ≈ W H, under the loss "kl" or "frobenius"."""
    if loss == "kl":
        from latentsvo.factorize.nmf import KLNMF

        model = KLNMF(rank, random_state=seed)
    else:
        from sklearn.decomposition import NMF

        model = NMF(rank, max_iter=500, random_state=seed)
    return model.fit_transform(X), model.components_


def fold_in(X: Matrix, H: np.ndarray, loss: str) -> np.ndarray:
    """W for new rows: the best fit under the KL loss, and max(0, X H⁺), as in DISSECT, under the Frobenius loss."""
    if loss != "kl":
        return np.maximum(X @ np.linalg.pinv(H), 0)
    from latentsvo.factorize.nmf import KLNMF

    model = KLNMF(len(H))
    model.components_, (model.n_components_, model.n_features_in_) = np.array(H), H.shape
    return model.transform(X)
