"""Models that compose two vectors u and v by one rule for all words.

Weighted additive, multiplicative and dilation are from Mitchell & Lapata (2010); full additive is from Guevara (2010).
`fit` and `apply` work on arrays with one row for each phrase; `train` and `compose` work on spaces.
"""

import math
from abc import abstractmethod
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from latentsvo._base.errors import InputError
from latentsvo.compose.composition import Composition, Spaces, named_spaces, phrase_space
from latentsvo.compose.phrase_list import Examples, PhraseList, Rows
from latentsvo.factorize.regression import Learner, LeastSquares, as_examples, as_matrix, predict, require_room
from latentsvo.files.opening import StrPath, writing
from latentsvo.files.storage import Folder
from latentsvo.space.labels import Axes
from latentsvo.space.matrices import row_blocks
from latentsvo.space.space import Space

Matrix = Any  # an ndarray or a csr_array


class Pairwise(Composition):
    keeps_columns = True
    """Whether u, v and the phrase have the same columns. Such a model also keeps sparse spaces sparse."""

    def fit(self, U: ArrayLike, V: ArrayLike, P: ArrayLike) -> Self:
        """Fit the parameters, so that the rows of U and V compose to those of P with the least squared error."""
        matrices = as_examples(U=U, V=V, P=P)
        self._check_training(*(Axes(name, matrix.shape[1]) for name, matrix in zip("UVP", matrices, strict=True)))
        self._fit(*matrices)
        self.phrase_columns, self.argument_columns = None, (None, None)
        return self

    def apply(self, U: ArrayLike, V: ArrayLike) -> np.ndarray:
        """The phrase of each row of U with the same row of V."""
        first, second = as_examples(U=U, V=V)
        self._check_arguments(Axes("U", first.shape[1]), Axes("V", second.shape[1]))
        return self._apply(first, second)

    def train(self, examples: Examples, arguments: Spaces, phrases: Space) -> Self:
        spaces = [*named_spaces(arguments, 2), phrase_space(phrases)]
        self._check_training(*(space.axes for space in spaces))
        _, rows = PhraseList.of(examples).look_up(*((at, *space) for at, space in enumerate(spaces)))
        self._fit(*(_sparse(each) if self._stays_sparse(rows) else each[:] for each in rows))
        self.phrase_columns = phrases.columns
        if not self.keeps_columns:
            self.argument_columns = [space.columns for space, _ in spaces[:2]]
        return self

    def compose(self, examples: Examples, arguments: Spaces) -> Space:
        first, second = named_spaces(arguments, 2)
        self._check_arguments(first.axes, second.axes)
        kept, (U, V) = PhraseList.of(examples).look_up_distinct((0, *first), (1, *second))
        if self._stays_sparse([U, V]):
            matrix = sparse.csr_array(self._apply(_sparse(U), _sparse(V)))
            matrix.eliminate_zeros()
        else:
            matrix = np.empty((len(kept), self._outputs(U.shape[1])))
            for block in row_blocks(*U.shape):
                matrix[block] = self._apply(U[block], V[block])
        if not self.keeps_columns:
            return Space(matrix, kept.labels, self.phrase_columns)
        # The rule holds in any space, so the result is labelled by the space that it is in.
        columns = first[0].columns or second[0].columns
        if not columns and self.phrase_columns and len(self.phrase_columns) == U.shape[1]:
            columns = self.phrase_columns
        return Space(matrix, kept.labels, columns, first[0].element_shape)

    def export(self, path: StrPath) -> None:
        with writing(Path(path)) as stream:
            stream.write(self._text().encode())

    def _stays_sparse(self, rows: list[Rows]) -> bool:
        return self.keeps_columns and all(sparse.issparse(each.space.matrix) for each in rows)

    def _check_training(self, first: Axes, second: Axes, phrases: Axes) -> None:
        first.require(second)
        first.require(phrases)
        second.require(phrases)

    def _check_arguments(self, first: Axes, second: Axes) -> None:
        first.require(second)

    def _outputs(self, width: int) -> int:
        return width

    def _scalars(self) -> dict[str, float]:
        """The parameters, in the order in which the constructor takes them."""
        return {}

    def _text(self) -> str:
        lines = (
            f"{name}\t{np.format_float_positional(value, min_digits=6)}" for name, value in self._scalars().items()
        )
        return "\n".join(lines)

    def _contents(self) -> dict[str, Any]:
        return {"parameters": self._scalars()}

    @classmethod
    def _from_contents(cls, folder: Folder) -> Self:
        parameters = folder.json("parameters")
        return cls(*(parameters[name] for name in cls()._scalars()))

    @abstractmethod
    def _fit(self, U: Matrix, V: Matrix, P: Matrix) -> None: ...

    @abstractmethod
    def _apply(self, U: Matrix, V: Matrix) -> Matrix: ...


class WeightedAdditive(Pairwise):
    """p = αu + βv. Without `beta` it is 1 − α."""

    def __init__(self, alpha: float = 0.5, beta: float | None = None) -> None:
        self.alpha = _finite("alpha", alpha)
        self.beta = 1 - self.alpha if beta is None else _finite("beta", beta)

    def _fit(self, U: Matrix, V: Matrix, P: Matrix) -> None:
        gram = [[(first * second).sum() for second in (U, V)] for first in (U, V)]
        weights = np.linalg.lstsq(gram, [(U * P).sum(), (V * P).sum()], rcond=1e-14)[0]
        self.alpha, self.beta = weights.tolist()

    def _apply(self, U: Matrix, V: Matrix) -> Matrix:
        return self.alpha * U + self.beta * V

    def _scalars(self) -> dict[str, float]:
        return {"alpha": self.alpha, "beta": self.beta}


class Multiplicative(Pairwise):
    """p = u ⊙ v. It has no parameters, so training changes nothing and its export is empty."""

    def _fit(self, U: Matrix, V: Matrix, P: Matrix) -> None:
        pass

    def _apply(self, U: Matrix, V: Matrix) -> Matrix:
        return U * V


class Dilation(Pairwise):
    """p = (u·u) v + (λ − 1)(u·v) u: v, stretched λ times along u. Training gives λ = 2 if every u·v is zero."""

    def __init__(self, lambda_: float = 2.0) -> None:
        self.lambda_ = _finite("lambda", lambda_)

    def _fit(self, U: Matrix, V: Matrix, P: Matrix) -> None:
        uu, uv, up = _dots(U, U), _dots(U, V), _dots(U, P)
        # With d = (u·v) u and r = p − (u·u) v, least squares gives λ − 1 = Σ d·r / Σ d·d.
        dd = (uv * uv * uu).sum()
        self.lambda_ = float(1 + (uv * (up - uu * uv)).sum() / dd) if dd else 2.0

    def _apply(self, U: Matrix, V: Matrix) -> Matrix:
        return V * _dots(U, U) + U * ((self.lambda_ - 1) * _dots(U, V))

    def _scalars(self) -> dict[str, float]:
        return {"lambda": self.lambda_}


class FullAdditive(Pairwise):
    """p = Au + Bv (+ c), by one regression of p on [u v]. The three may differ in their dimensions."""

    keeps_columns = False
    learner: Learner

    def __init__(
        self, A: ArrayLike | None = None, B: ArrayLike | None = None, *, learner: Learner | None = None
    ) -> None:
        self.learner = learner or LeastSquares()
        self.lambda_: float | None = None
        """The λ that training used."""
        self._coefficients: np.ndarray | None = None  # [A B c]
        self._widths = (0, 0)
        if (A is None) != (B is None):
            raise InputError("FullAdditive needs both matrices A and B, or neither.")
        if A is not None:
            first, second = as_matrix("A", A), as_matrix("B", B)
            if len(first) != len(second):
                raise InputError(f"A and B need a row for each output, but A has {len(first)} and B has {len(second)}.")
            self._coefficients, self._widths = np.hstack([first, second]), (first.shape[1], second.shape[1])

    @property
    def coefficients(self) -> np.ndarray:
        """A, B and any intercept, side by side."""
        if self._coefficients is None:
            raise self._untrained()
        return self._coefficients

    @property
    def A(self) -> np.ndarray:
        return self.coefficients[:, : self._widths[0]]

    @property
    def B(self) -> np.ndarray:
        return self.coefficients[:, self._widths[0] : sum(self._widths)]

    @property
    def c(self) -> np.ndarray | None:
        """The intercept, if there is one."""
        return self.coefficients[:, -1] if self.coefficients.shape[1] > sum(self._widths) else None

    def _fit(self, U: Matrix, V: Matrix, P: Matrix) -> None:
        self._coefficients, self.lambda_ = self.learner.solve(np.hstack([U, V]), P)
        self._widths = U.shape[1], V.shape[1]

    def _apply(self, U: Matrix, V: Matrix) -> Matrix:
        return predict(self.coefficients, np.hstack([U, V]))

    def _check_training(self, first: Axes, second: Axes, phrases: Axes) -> None:
        require_room(1, phrases.width, first.width + second.width)

    def _check_arguments(self, first: Axes, second: Axes) -> None:
        Axes("the input of the model's A", self.A.shape[1], self.argument_columns[0]).require(first)
        Axes("the input of the model's B", self.B.shape[1], self.argument_columns[1]).require(second)

    def _outputs(self, width: int) -> int:
        return len(self.coefficients)

    def _text(self) -> str:
        blocks = {"A": self.A, "B": self.B} | ({} if self.c is None else {"Intercept": self.c[None]})
        lines = []
        for heading, matrix in blocks.items():
            lines += [heading, *("\t".join(map(repr, row.tolist())) for row in matrix)]
        return "\n".join(lines) + "\n"

    def _contents(self) -> dict[str, Any]:
        return {"coefficients": self.coefficients, "parameters": {"widths": self._widths, "lambda": self.lambda_}}

    @classmethod
    def _from_contents(cls, folder: Folder) -> Self:
        model, parameters = cls(), folder.json("parameters")
        first, second = parameters["widths"]
        model._coefficients, model._widths = folder.array("coefficients"), (first, second)
        model.lambda_ = parameters["lambda"]
        if model.coefficients.shape[1] - first - second not in (0, 1):
            raise ValueError("the coefficients have another width than the arguments")
        return model


def _finite(name: str, value: object) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def _dots(first: Matrix, second: Matrix) -> np.ndarray:
    """The inner product of each pair of rows, as a column."""
    return np.asarray((first * second).sum(axis=1)).reshape(-1, 1)


def _sparse(rows: Rows) -> sparse.csr_array:
    return rows.space.matrix[rows.numbers].astype(np.float64, copy=False)
