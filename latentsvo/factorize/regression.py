"""Learners for linear maps: least squares, and ridge with generalised cross-validation.

A learner takes X (examples, inputs) and Y (examples, outputs), and gives a float64 matrix W (outputs, inputs) with
y ≈ W x. An intercept is one more column, the last.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latentsvo._base.arrays import groups
from latentsvo._base.environment import require_memory
from latentsvo._base.errors import InputError

DEFAULT_LAMBDAS = tuple(step / 2 for step in range(11))
"""0, 0.5, ..., 5: the grid of DISSECT's code."""

_GRAM_CONDITION = 1e8  # up to this condition number, a Gram matrix keeps eight digits of every singular value


class Solution(NamedTuple):
    coefficients: np.ndarray
    penalty: float
    """The λ that was used."""


@dataclass(frozen=True)
class LeastSquares:
    """The W of least norm among those that minimise ‖XWᵀ − Y‖. The intercept counts in that norm, as in DISSECT."""

    intercept: bool = True

    def fit(self, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
        """The coefficients, (outputs, inputs [+ 1])."""
        return self.solve(*as_examples(X=X, Y=Y)).coefficients

    def solve(self, X: np.ndarray, Y: np.ndarray) -> Solution:
        """Like `fit`, for float64 arrays that have been checked."""
        U, s, Vt = _exact_svd(with_ones(X) if self.intercept else X)
        return Solution((Y.T @ U / s) @ Vt, 0.0)


@dataclass(frozen=True, init=False)
class Ridge:
    """The W that minimises ‖XWᵀ − Y‖² + λ‖W‖². The intercept is not penalised, and λ = 0 is `LeastSquares`.

    `lambdas` is one value, or a grid to choose from by generalised cross-validation (Golub, Heath & Wahba 1979):
    the first λ with the least RSS / (N (1 − trace(S) / N)²), where S is the hat matrix and RSS sums over all outputs.
    """

    lambdas: tuple[float, ...]
    intercept: bool

    def __init__(self, lambdas: float | Sequence[float] | np.ndarray = DEFAULT_LAMBDAS, intercept: bool = True) -> None:
        grid = np.ravel(lambdas)
        if not grid.size or grid.dtype.kind not in "iuf" or not np.all(np.isfinite(grid) & (grid >= 0)):
            raise InputError(f"Ridge regression needs one or more finite lambdas of at least 0, not {lambdas!r}.")
        object.__setattr__(self, "lambdas", tuple(map(float, grid)))
        object.__setattr__(self, "intercept", intercept)

    def fit(self, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
        """The coefficients, (outputs, inputs [+ 1])."""
        return self.solve(*as_examples(X=X, Y=Y)).coefficients

    def solve(self, X: np.ndarray, Y: np.ndarray) -> Solution:
        """Like `fit`, for float64 arrays that have been checked."""
        if any(self.lambdas):
            path = RidgePath(X, Y, self.intercept)
            grid = np.array(self.lambdas)
            scores = path.scores(grid)
            # A lone example with an intercept leaves nothing to score by, and every positive λ fits it alike.
            penalty = float(grid[scores.argmin()] if np.isfinite(scores).any() else grid.max())
            if penalty:
                return Solution(path.coefficients(penalty), penalty)
        return LeastSquares(self.intercept).solve(X, Y)


Learner = LeastSquares | Ridge


class RidgePath:
    """One decomposition X = U diag(s) Vᵀ, after which scoring a λ takes time linear in the rank."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, intercept: bool) -> None:
        self._examples, self._inputs = X.shape
        self._freedom = self._examples - intercept
        self._means = (X.mean(axis=0), Y.mean(axis=0)) if intercept else None
        if self._means:  # an intercept without a penalty is the same as centring
            X, Y = X - self._means[0], Y - self._means[1]
        U, self._s, self._Vt = _quick_svd(X, rank=min(self._freedom, self._inputs))
        self._projected = U.T @ Y
        self._explained = np.einsum("ij,ij->i", self._projected, self._projected)
        spans_all = len(self._s) >= self._freedom
        self._unexplained = 0.0 if spans_all else max(np.vdot(Y, Y) - self._explained.sum(), 0.0)

    def residual_freedom(self, lambdas: np.ndarray) -> np.ndarray:
        """N − trace(S) for each λ."""
        return max(self._freedom - len(self._s), 0) + self._shrinkage(lambdas).sum(axis=1)

    def scores(self, lambdas: np.ndarray) -> np.ndarray:
        """The cross-validation score of each λ. It is infinite for λ = 0 unless examples outnumber parameters."""
        squares = self._unexplained + self._shrinkage(lambdas) ** 2 @ self._explained
        denominators = self.residual_freedom(lambdas) ** 2
        defined = (denominators > 0) & ((lambdas > 0) | (self._freedom > self._inputs))
        return np.divide(self._examples * squares, denominators, out=np.full(len(lambdas), np.inf), where=defined)

    def coefficients(self, penalty: float) -> np.ndarray:
        W = (self._projected.T * (self._s / (self._s**2 + penalty))) @ self._Vt
        return np.column_stack([W, self._means[1] - W @ self._means[0]]) if self._means else W

    def _shrinkage(self, lambdas: np.ndarray) -> np.ndarray:
        return lambdas[:, None] / (self._s**2 + lambdas[:, None])


def _exact_svd(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, s and Vᵀ, without the singular values that NumPy's `lstsq` takes for zero."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    rank = np.count_nonzero(s > s[0] * max(X.shape) * np.finfo(s.dtype).eps)
    return U[:, :rank], s[:rank], Vt[:rank]


def _quick_svd(X: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same through the smaller Gram matrix, where X has this `rank` (the most it can) and is well conditioned."""
    wide = X.shape[0] <= X.shape[1]
    values, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    if not rank or not values[-rank] > values[-1] / _GRAM_CONDITION:
        return _exact_svd(X)
    s, vectors = np.sqrt(values[-rank:]), vectors[:, -rank:]
    return (vectors, s, (vectors / s).T @ X) if wide else (X @ (vectors / s), s, vectors.T)


def solve_in_two_steps(learner: Learner, S: np.ndarray, V: np.ndarray, objects: np.ndarray, Y: np.ndarray) -> Solution:
    """One verb's tensor T with y ≈ (T o) s, as a map from o to a flattened matrix (Grefenstette et al. 2013).

    The subjects' vectors S, the objects' V and Y have a row for each example; `objects` numbers the objects. First
    each object gets a matrix from subjects to sentences, and then the objects are mapped to those matrices.
    """
    by_object = groups(objects)
    matrices = np.array([learner.solve(S[same], Y[same]).coefficients.ravel() for same in by_object])
    return learner.solve(V[[same[0] for same in by_object]], matrices)


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])


def predict(coefficients: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Apply a map (outputs, inputs [+ 1]) to the rows of X. A surplus column is the intercept."""
    return (with_ones(X) if coefficients.shape[1] > X.shape[1] else X) @ coefficients.T


def as_matrix(name: str, values: Any) -> np.ndarray:
    """A dense, finite float64 matrix with at least one row and one column."""
    try:
        matrix = np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers, with rows of one length ({error}).") from error
    if not matrix.size:
        raise InputError(f"{name} is empty: its shape is {matrix.shape}. It needs a row and a column at least.")
    if matrix.ndim != 2:
        raise InputError(f"{name} must be a matrix, with one row for each example, but has the shape {matrix.shape}.")
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise InputError(f"{name} holds NaN or infinity in row {finite.argmin()} (from 0). Mend or remove that row.")
    return matrix


def as_examples(**matrices: Any) -> list[np.ndarray]:
    """Dense float64 matrices with one row for each example."""
    checked = {name: as_matrix(name, values) for name, values in matrices.items()}
    if len({len(matrix) for matrix in checked.values()}) > 1:
        found = ", ".join(f"{name} has {len(matrix):,}" for name, matrix in checked.items())
        raise InputError(f"Every matrix needs one row for each example, but {found}.")
    return list(checked.values())


def require_room(maps: int, outputs: int, inputs: int) -> None:
    """Refuse to learn more coefficients than fit in memory."""
    purpose = f"Learning {maps:,} x {outputs:,} x {inputs:,} coefficients"
    require_memory(8 * (maps + 2) * outputs * inputs, purpose, "Reduce the spaces first, as with an SVD of rank 300.")


def learner_from(settings: dict[str, Any]) -> Learner:
    """The learner whose fields these are."""
    return Ridge(**settings) if "lambdas" in settings else LeastSquares(**settings)
