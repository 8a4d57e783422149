"""Non-negative matrix factorization under the Kullback-Leibler divergence."""

import sys
import time
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from latentsvo._base import progress
from latentsvo._base.environment import require_memory
from latentsvo._base.errors import InputError, whole
from latentsvo.factorize import _solver
from latentsvo.factorize._products import new_factor, padded, row_blocks
from latentsvo.factorize._start import Matrix, from_rows, from_svd
from latentsvo.factorize.devices import backend_for

_FLOATS = [np.float64, np.float32]
_NEGLIGIBLE = 1e-20  # an entry this far under the largest is a zero: float32 sums could not feel it
_DENSE_FROM = 0.5  # the part of X that must be non-zero for BLAS to beat the sparse kernel
_SMALL_WORK = 10**6  # non-zeros times rank, up to which a fit takes a few hundredths of a second from each start
_STARTS_WHEN_SMALL = 6, 20  # the least, and the most: the smaller the problem, the more
_SVD_UP_TO_RANK = 32  # above it the SVD costs much, and the local minima differ little


class KLNMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Find non-negative W (rows, K) and H (K, columns) that minimise Σ x log(x / WH) - x + WH.

    The multiplicative updates of Lee & Seung (2001), accelerated; see docs/nmf.md. X may be sparse or dense, and its
    zeros are observations, not missing values. Arithmetic is in float32; results have the dtype of X.

    Parameters
    ----------
    n_components : the rank K; None means the number of columns.
    max_iter : the most iterations, each an update of both factors.
    tol : stop once five iterations lower the loss by under this part of it each, on average (a tenth of that on a
        small problem); 0 never stops early.
    random_state : the seed of the start. The result does not depend on the number of threads.
    verbose : print each iteration's loss and time, and why the fit stopped, to standard error.
    device : "cpu"; or, through PyTorch, "cuda", "cuda:N" or "torch-cpu". Input and results are NumPy's on any device.

    Attributes
    ----------
    components_ : H, with rows that sum to 1, so that a row of W sums as its row of X does.
    loss_history_ : the loss after each iteration. The last is that of the factors returned.
    reconstruction_err_ : sqrt(2 · loss), as in scikit-learn's NMF.
    n_iter_ : the iterations done.
    stop_reason_ : "converged" or "max_iter".
    n_empty_rows_ : the all-zero rows of X. Their rows of W are zero.
    """

    def __init__(
        self,
        n_components: int | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
        device: str = "cpu",
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose
        self.device = device

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn H from X (rows, columns)."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: None = None) -> np.ndarray:
        """Learn H from X (rows, columns) and return W (rows, K), whose negligible entries are exact zeros."""
        self._check_parameters()
        X = self._check_input(X, reset=True)
        rank = self.n_components_ = int(self.n_components or X.shape[1])
        require_memory(
            24 * (rank + 16) * sum(X.shape),
            f"Factorizing a {X.shape[0]:,} x {X.shape[1]:,} matrix at rank {rank:,}",
            "Lower the rank.",
        )
        scale = float(X.max()) or 1.0
        scaled = _scaled(X, scale)
        solution = self._solve(scaled, scale)

        sums = solution.B[:, :rank].sum(axis=0, dtype=np.float64)
        self.components_ = np.ascontiguousarray((solution.B[:, :rank] / np.where(sums > 0, sums, 1)).T, X.dtype)
        W = (solution.A[:, :rank] * (sums * scale)).astype(X.dtype, copy=False)
        self.loss_history_ = scale * np.array(solution.losses)
        if _is_small(scaled, rank):
            W = self._prefer_folded(X, scaled, W, scale)
        self.reconstruction_err_ = float(np.sqrt(2 * self.loss_history_[-1]))
        self.n_iter_ = len(solution.losses)
        self.stop_reason_ = "converged" if solution.converged else "max_iter"
        self.n_empty_rows_ = int((~W.any(axis=1)).sum())
        self._say(f"Stopped after {self.n_iter_} iterations: {self.stop_reason_}")
        return W

    def transform(self, X: Any) -> np.ndarray:
        """The W (rows, K) that best fits X under the learned H. Each row is fitted on its own."""
        check_is_fitted(self)
        return self._fold_in(self._check_input(X, reset=False))

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The dense approximation WH, for factors W (rows, K) given as `X`."""
        check_is_fitted(self)
        W = check_array(X, accept_sparse=True, dtype=_FLOATS)
        if W.shape[1] != self.n_components_:
            raise InputError(f"Expected factors with {self.n_components_} columns, and got {W.shape[1]}.")
        return W @ self.components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _check_parameters(self) -> None:
        whole("n_components", 1 if self.n_components is None else self.n_components, 1, sys.maxsize)
        whole("max_iter", self.max_iter, 1)
        if not (isinstance(self.tol, Real) and self.tol >= 0):
            raise InputError(f"tol must be a number of at least 0; got {self.tol!r}.")
        backend_for(self.device)

    def _check_input(self, X: Any, reset: bool) -> Matrix:
        X = validate_data(self, X, accept_sparse="csr", dtype=_FLOATS, reset=reset)
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            X.check_format()  # the kernel trusts the indices
            if not X.has_canonical_format:
                X = X.copy()
                X.sum_duplicates()
        check_non_negative(X, "KLNMF")
        return X

    def _solve(self, X: Matrix, scale: float) -> _solver.Solution:
        rank, started = self.n_components_, time.perf_counter()
        if _non_zeros(X) == 0:
            return _solver.Solution(new_factor(X.shape[0], rank), new_factor(X.shape[1], rank), [0.0], converged=True)

        random, small = check_random_state(self.random_state), _is_small(X, rank)
        starts = [from_svd if rank <= min(X.shape) and (small or rank <= _SVD_UP_TO_RANK) else from_rows]
        tol = self.tol
        if small:  # other solvers converge here too, so only a better minimum, followed further down, beats them
            least, most = _STARTS_WHEN_SMALL
            starts += [from_rows] * (min(least * _SMALL_WORK // _work(X, rank), most) - 1)
            tol /= 10
        backend = backend_for(self.device, small)
        title = f"Factorizing at rank {rank:,}"
        with progress.step(title, len(starts) * self.max_iter) as advance, backend.working():

            def report(loss: float) -> None:
                note = f"loss {loss * scale:.6g}"
                advance(note=note)
                self._say(f"{time.perf_counter() - started:7.2f} s  {note}")

            rows, columns = backend.map(lambda form: backend.blocks(_by_rows(form)), [X, X.T])
            solutions = []
            for start in starts:
                A, B = map(backend.put, start(X, rank, random))
                factors = _solver.Factor(rows, A, backend.map), _solver.Factor(columns, B, backend.map)
                solutions.append(_solver.solve(*factors, rank, self.max_iter, tol, report))
                advance(self.max_iter - len(solutions[-1].losses))
            best = min(solutions, key=lambda solution: solution.losses[-1])
            advance(0, f"loss {best.losses[-1] * scale:.6g} after {len(best.losses)} iterations")
        return replace(best, A=backend.get(best.A), B=backend.get(best.B))

    def _fold_in(self, X: Matrix) -> np.ndarray:
        rank, rows = self.n_components_, sparse.csr_array(X, copy=True)
        rows.data *= self.components_.sum(axis=0)[rows.indices] > 0  # no W explains a column that was empty in the fit
        scales = rows.max(axis=1).toarray().reshape(-1, 1)
        rows = _scaled_sparse(rows, np.repeat(np.where(scales > 0, scales, 1), np.diff(rows.indptr)))
        A = new_factor(X.shape[0], rank)
        A[:, :rank] = 1
        backend = backend_for(self.device, _is_small(rows, rank))
        with backend.working():
            factor = _solver.Factor(backend.blocks(rows), backend.put(A), backend.map)
            A = backend.get(_solver.fold_in(factor, backend.put(padded(self.components_.T)), rank))
        return A[:, :rank] * scales

    def _prefer_folded(self, X: Matrix, scaled: Matrix, W: np.ndarray, scale: float) -> np.ndarray:
        """Return `transform`'s W unless it fits worse: on a small matrix, many a W fits about as well as another."""
        folded = self._fold_in(X)
        factor = _solver.Factor(row_blocks(scaled), padded(folded.astype(np.float64) / scale), map)
        loss = scale * _solver.measure(factor, padded(self.components_.T))
        if loss > self.loss_history_[-1] + _solver.ROUNDING * scale * float(scaled.sum()):
            return W
        self.loss_history_[-1] = loss
        return folded

    def _say(self, message: str) -> None:
        if self.verbose:
            print(message, file=sys.stderr)


def _non_zeros(X: Matrix) -> int:
    return int(np.count_nonzero(X if isinstance(X, np.ndarray) else X.data))


def _by_rows(X: np.ndarray | sparse.sparray) -> Matrix:
    return X if isinstance(X, np.ndarray) else sparse.csr_array(X)


def _work(X: Matrix, rank: int) -> int:
    return (_non_zeros(X) + sum(X.shape)) * rank


def _is_small(X: Matrix, rank: int) -> bool:
    return _work(X, rank) <= _SMALL_WORK


def _scaled(X: Matrix, scale: float) -> Matrix:
    """A float32 copy of X / scale without its negligible entries, sparse or dense as is faster to multiply."""
    if _non_zeros(X) < _DENSE_FROM * X.shape[0] * X.shape[1]:
        return _scaled_sparse(sparse.csr_array(X), scale)
    dense = np.divide(X if isinstance(X, np.ndarray) else X.toarray(), scale, order="C").astype(np.float32, copy=False)
    dense[dense < _NEGLIGIBLE] = 0
    return dense


def _scaled_sparse(X: sparse.csr_array, scale: float | np.ndarray) -> sparse.csr_array:
    values = (X.data / scale).astype(np.float32, copy=False)
    values[values < _NEGLIGIBLE] = 0
    scaled = sparse.csr_array((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)
    scaled.eliminate_zeros()
    return scaled
