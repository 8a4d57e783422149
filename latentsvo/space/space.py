"""Space: a matrix with labelled rows."""

from __future__ import annotations

import copy
import logging
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from latentsvo._base import progress
from latentsvo._base.errors import InputError, check_choice, whole
from latentsvo._base.words import Lookup
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath
from latentsvo.space import matrices, reduction, similarity, steps, weighting
from latentsvo.space.labels import Axes, Place, number_labels, resolve
from latentsvo.space.matrices import Matrix
from latentsvo.space.steps import Step

if TYPE_CHECKING:
    from latentsvo.counts.counts import Counts

Neighbours = list[tuple[str, float]]

_log = logging.getLogger(__name__)
_SIZES = ("length", "sum")


class Space:
    """Vectors with a label each. Every step returns a new space, which remembers it for `peripheral`.

    Parameters
    ----------
    matrix : shape (rows, columns), dense or sparse. It is not copied, and must not be changed afterwards. float32,
        float64 and sparse whole counts are kept; anything else becomes float64.
    rows, columns : distinct labels. Columns need none.
    element_shape : the shape of a row that is a flattened matrix or tensor, in C order.
    place : names row i in error messages.
    """

    def __init__(
        self,
        matrix: Matrix | ArrayLike,
        rows: Iterable[str],
        columns: Iterable[str] | None = None,
        element_shape: Sequence[int] | None = None,
        *,
        place: Place = lambda row: f"row {row + 1}",
    ) -> None:
        self.matrix: Any = _as_matrix(matrix)
        self.rows = list(rows)
        self.columns = None if columns is None else list(columns) or None
        height, width = self.matrix.shape
        self.element_shape = (width,) if element_shape is None else tuple(map(int, element_shape))
        self.steps: tuple[Step, ...] = ()
        # The columns before the first step, which peripheral rows must have.
        self._source_columns, self._source_width = self.columns, width

        if len(self.rows) != height:
            raise InputError(f"The matrix has {height:,} rows, but there are {len(self.rows):,} row labels.")
        if self.columns and len(self.columns) != width:
            raise InputError(f"The matrix has {width:,} columns, but there are {len(self.columns):,} column labels.")
        if math.prod(self.element_shape) != width or min(self.element_shape, default=0) < 0:
            raise InputError(f"Rows of {width:,} numbers cannot have the shape {self.element_shape}.")
        self._numbers = number_labels(self.rows, place)
        number_labels(self.columns or [], lambda column: f"column {column + 1}")
        self._require_finite(place)

    def __repr__(self) -> str:
        return f"<Space: {self.summary()}>"

    def summary(self) -> str:
        layout = "dense" if isinstance(self.matrix, np.ndarray) else "sparse"
        shape = " x ".join(f"{size:,}" for size in (len(self), *self.element_shape))
        return ", ".join([f"{shape}, {layout} {self.matrix.dtype}", *map(repr, self.steps)])

    # Making and storing

    @classmethod
    def from_counts(cls, counts: Counts) -> Space:
        """The window counts of the nouns, verbs and adjectives, labelled as in ``race-n``, ``run-v`` and ``fast-j``."""
        return cls(counts.windows, counts.labels(), counts.contexts)

    @classmethod
    def load(cls, path: StrPath, dtype: DTypeLike | None = None) -> Space:
        """Open a saved space, a word2vec or GloVe file, or DISSECT's .sm or .dm file or the prefix of one.

        Text gives float64, but for a word2vec or GloVe file of over ten million numbers that are all written to
        float32's precision. `dtype` (float32 or float64) overrides that.
        """
        path = Path(path).expanduser()
        if dtype is not None and np.dtype(dtype) not in (np.float32, np.float64):
            raise InputError(f"dtype must be float32 or float64, not {np.dtype(dtype)}.")
        if path.is_dir():
            space = cls._open(path)
        else:
            from latentsvo.space.formats import reading

            found = reading.read(path, keep_float64=dtype is not None and np.dtype(dtype) == np.float64)
            space = cls(found.matrix, found.rows, found.columns, place=found.place)
        if dtype is not None and space.matrix.dtype != dtype:
            with np.errstate(over="ignore"):
                space.matrix = space.matrix.astype(dtype)
            space._require_finite(lambda row: f"{path} as {np.dtype(dtype)}")
        return space

    @classmethod
    def _open(cls, path: Path) -> Space:
        with storage.opened(path, "space") as folder:
            about, labels, matrix = folder.manifest, folder.json("labels"), folder.array("values")
            if "indptr" in folder:
                matrix = sparse.csr_array((matrix, folder.array("indices"), folder.array("indptr")), about["shape"])
                matrix.check_format()
            space = cls(
                matrix,
                labels["rows"],
                labels["columns"],
                about["element_shape"],
                place=lambda row: f"{path}, row {row + 1}",
            )
            space._source_columns, space._source_width = labels["source_columns"], about["source_width"]
            space.steps = tuple(
                Step(step["name"], step["settings"], folder.array(f"step-{number}"))
                for number, step in enumerate(about["steps"], 1)
            )
            for step in space.steps:
                check_choice(f"step in {path}:", step.name, steps.ACTIONS)
            return space

    def save(self, path: StrPath) -> None:
        """Write a Space folder, steps included. An earlier one at `path` is replaced only once the new one is whole."""
        contents: dict[str, Any] = {
            "labels": {"rows": self.rows, "columns": self.columns, "source_columns": self._source_columns},
            "values": matrices.values(self.matrix),
        }
        if sparse.issparse(self.matrix):
            contents |= {"indices": self.matrix.indices, "indptr": self.matrix.indptr}
        contents |= {f"step-{number}": step.learned for number, step in enumerate(self.steps, 1)}
        about = {
            "shape": self.matrix.shape,
            "element_shape": self.element_shape,
            "source_width": self._source_width,
            "steps": [{"name": step.name, "settings": step.settings} for step in self.steps],
        }
        saving.save(Path(path).expanduser(), "space", about, contents)

    def export(self, path: StrPath, format: str) -> list[Path]:
        """Write "word2vec", "word2vec-binary" or "glove" to a file, or "sm" or "dm" with .rows and .cols to a prefix.

        A name that ends in .gz is compressed. Returns the files written.
        """
        from latentsvo.space.formats import writing

        check_choice("format", format, writing.FORMATS)
        return writing.write(Path(path).expanduser(), format, self.matrix, self.rows, self.columns)

    # Looking up

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, label: object) -> bool:
        return label in self._numbers

    def find(self, labels: Iterable[str]) -> np.ndarray:
        """The row of each label, or -1 where there is none spelled exactly so."""
        return np.array([self._numbers.get(label, -1) for label in _several(labels)], np.int64)

    def resolve(self, word: str) -> str:
        """The label that a word means: itself, or the only one that differs just in letter case or word class."""
        if not isinstance(word, str):
            raise InputError(f"Expected a word, found {word!r}.")
        return word if word in self._numbers else resolve(self.lookup, word)

    def vectors(self, labels: Iterable[str]) -> np.ndarray:
        """The dense vectors (labels, columns) of words, found as by `resolve`."""
        return matrices.dense(matrices.floats(self.matrix[self._rows_of(labels)]))

    def _rows_of(self, words: Iterable[str]) -> np.ndarray:
        return self.find(map(self.resolve, _several(words)))

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.rows)

    def axes(self, name: str) -> Axes:
        return Axes(name, self.matrix.shape[1], self.columns)

    # Steps

    def ppmi(self, smoothing: float = 1.0, shift: float = 1) -> Space:
        """max(0, ln(p(c | w) / p(c)) - ln(shift)), where p(c) follows the context's count to the power `smoothing`."""
        for name, value, most in (("smoothing", smoothing, 1), ("shift", shift, 10**6)):
            if not (isinstance(value, Real) and 0 < float(value) <= most):
                raise InputError(f"{name} must be a number above 0 and at most {most:,}, not {value!r}.")
        return self._weight("ppmi", smoothing=float(smoothing), shift=float(shift))

    def epmi(self) -> Space:
        """p(c | w) / p(c)."""
        return self._weight("epmi")

    def plmi(self) -> Space:
        """count x PPMI."""
        return self._weight("plmi")

    def plog(self) -> Space:
        """ln(max(count, 1))."""
        return self._take(Step("plog"))

    def select(self, count: int, by: str = "sum") -> Space:
        """The `count` columns with the largest "sum" or "length", largest first."""
        count = whole("The number of columns", count, 1)
        check_choice("size", by, _SIZES)
        order = np.argsort(-steps.sizes(self.matrix, by, 0), kind="stable")
        return self._take(Step("select", {"count": count, "by": by}, order[:count]))

    def svd(self, rank: int, seed: int = 0) -> Space:
        """U S of the truncated singular value decomposition, with fewer columns if the matrix's own rank is lower."""
        rank, seed = self._check_reduction(rank, seed)
        with progress.step(f"SVD at rank {rank:,}"):
            V = reduction.singular_vectors(matrices.floats(self.matrix), rank, seed)
            space = self._take(Step("svd", {"rank": rank, "seed": seed}, V))
        if V.shape[1] < rank:
            _log.info(f"The SVD keeps {V.shape[1]:,} dimensions, not {rank:,}: the matrix spans no more.")
        return space

    def nmf(self, rank: int, seed: int = 0, loss: str = "kl") -> Space:
        """W of the non-negative factorization W H, under the "kl" or "frobenius" loss."""
        rank, seed = self._check_reduction(rank, seed)
        check_choice("loss", loss, ("kl", "frobenius"))
        if rank > min(self.matrix.shape):
            raise InputError(f"Rank {rank:,} is above the shorter side of the space ({self.summary()}). Lower it.")
        self._require_counts("nmf")
        W, H = reduction.nmf(matrices.floats(self.matrix), rank, seed, loss)
        return self._take(Step("nmf", {"rank": rank, "seed": seed, "loss": loss}, H), W)

    def normalize(self, by: str = "length") -> Space:
        """Each row divided by its "length" or "sum". Where that is zero, so is the row."""
        check_choice("size", by, _SIZES)
        return self._take(Step("normalize", {"by": by}))

    def normalize_all(self, by: str = "sum") -> Space:
        """The whole matrix divided by its "sum" or its "length" (the Frobenius norm)."""
        check_choice("size", by, _SIZES)
        size = steps.sizes(steps.sizes(self.matrix, by, 1)[None], by, 1)
        return self._take(Step("normalize_all", {"by": by}, size))

    def peripheral(self, other: Space) -> Space:
        """The raw rows of `other`, such as phrase counts, after this space's steps with this space's statistics.

        Where both have column labels, columns are matched by label; those that this space never had are dropped.
        """
        if other.steps:
            raise InputError(f"Peripheral rows must be raw, but these have been through steps ({other.summary()}).")
        matrix, columns = other.matrix, self._source_columns
        if columns and other.columns and columns != other.columns:
            matrix = _match_columns(matrix, other.columns, columns)
        elif matrix.shape[1] != self._source_width:
            raise InputError(
                f"The peripheral rows have {matrix.shape[1]:,} columns, but the core space was made from "
                f"{self._source_width:,}. Count both over the same contexts."
            )
        space = Space(matrix, other.rows, columns, None if matrix is not other.matrix else other.element_shape)
        for step in self.steps:
            if step.name in steps.NEED_COUNTS:
                space._require_counts(step.name)
            space = space._take(step)
        return space

    def stack(self, *others: Space) -> Space:
        """The rows of this space and then of `others`. The steps are kept if all went through the same ones."""
        spaces = (self, *others)
        for number, other in enumerate(others, 2):
            self.axes("the first").require(other.axes(f"space {number} of the stack"))
            if other.element_shape != self.element_shape:
                raise InputError(f"Space {number} has rows of shape {other.element_shape}, not {self.element_shape}.")
        parts = [space.matrix for space in spaces]
        is_dense = all(isinstance(part, np.ndarray) for part in parts)
        starts = np.cumsum([0, *map(len, spaces)])

        def place(row: int) -> str:
            part = int(np.searchsorted(starts, row, side="right"))
            return f"space {part}, row {row - starts[part - 1] + 1}"

        stacked = Space(
            np.vstack(parts) if is_dense else sparse.vstack([sparse.csr_array(part) for part in parts]),
            [label for space in spaces for label in space.rows],
            next((space.columns for space in spaces if space.columns), None),
            self.element_shape,
            place=place,
        )
        if self.steps and all(steps.same(self.steps, other.steps) for other in others):
            stacked.steps = self.steps
            stacked._source_columns, stacked._source_width = self._source_columns, self._source_width
        return stacked

    def _weight(self, name: str, **settings: float) -> Space:
        self._require_counts(name)
        return self._take(Step(name, settings, weighting.context_shares(self.matrix, settings.get("smoothing", 1.0))))

    def _take(self, step: Step, result: Matrix | None = None) -> Space:
        space = copy.copy(self)
        vars(space).pop("_searchable", None)
        space.matrix = _as_matrix(step.apply(self.matrix) if result is None else result)
        space.columns, space.steps = step.columns(self.columns), (*self.steps, step)
        if step.name in ("select", "svd", "nmf"):
            space.element_shape = space.matrix.shape[1:]
        space._require_finite(lambda row: f"Row {row + 1} after {step.name}")
        return space

    # Comparing

    def similarity(self, first: str, second: str, measure: str = "cos", other: Space | None = None) -> float:
        """How alike two words are by "cos", "dot", "euclidean" or "lin". `second` is looked up in `other`, if given."""
        return float(self.similarities([first], [second], measure, other)[0])

    def similarities(
        self, firsts: Iterable[str], seconds: Iterable[str], measure: str = "cos", other: Space | None = None
    ) -> np.ndarray:
        """`similarity` for many pairs at once."""
        measure, other = _measure(measure), self._second_space(other)
        left, right = self._rows_of(firsts), other._rows_of(seconds)
        if len(left) != len(right):
            raise InputError(f"Expected pairs, but there are {len(left):,} first words and {len(right):,} second ones.")
        scores = np.empty(len(left))
        for pairs in matrices.row_blocks(len(left), self.matrix.shape[1]):
            U, V = matrices.dense(self.matrix[left[pairs]]), matrices.dense(other.matrix[right[pairs]])
            scores[pairs] = similarity.paired(U, V, measure)
        return scores

    def neighbours(
        self, word: str, topn: int = 10, measure: str = "cos", other: Space | None = None, include_self: bool = False
    ) -> Neighbours:
        """The `topn` rows most like a word, here or in `other`, as (label, score). Ties keep row order."""
        return self.all_neighbours([word], topn, measure, other, include_self)[0]

    def all_neighbours(
        self,
        words: Iterable[str],
        topn: int = 10,
        measure: str = "cos",
        other: Space | None = None,
        include_self: bool = False,
    ) -> list[Neighbours]:
        """`neighbours` for many words, in one pass over the matrix for each batch of them."""
        topn, measure, other = whole("topn", topn, 1), _measure(measure), self._second_space(other)
        own = self._rows_of(words)
        if not len(other):
            return [[] for _ in own]
        skip = other is self and not include_self
        found = similarity.nearest(self.matrix[own], *other._searchable, topn + skip, measure)
        answers = []
        for query, (rows, scores) in zip(own.tolist(), found, strict=True):
            pairs = zip(rows.tolist(), scores.tolist(), strict=True)
            answers.append([(other.rows[row], score) for row, score in pairs if not skip or row != query][:topn])
        return answers

    @cached_property
    def _searchable(self) -> tuple[Matrix, np.ndarray]:
        matrix = matrices.floats(self.matrix)
        return matrix, matrices.divisor(matrices.lengths(matrix, 1)).astype(matrix.dtype)

    # Checks

    def _second_space(self, other: Space | None) -> Space:
        if other is None:
            return self
        self.axes("the first").require(other.axes("the second space"))
        return other

    def _require_finite(self, place: Place) -> None:
        values = matrices.values(self.matrix)
        with np.errstate(all="ignore"):  # a product is the quickest pass, and any NaN or infinity spoils it
            flat = values.ravel(order="K")
            if values.dtype.kind != "f" or np.isfinite(flat @ flat):
                return
        if (wrong := ~np.isfinite(values)).any():
            row, column = matrices.first_cell(self.matrix, wrong)
            raise InputError(
                f"{place(row)}: expected finite numbers, but {self._cell(row, column)}. Mend or remove it."
            )

    def _require_counts(self, name: str) -> None:
        values = matrices.values(self.matrix)
        if values.min(initial=0) < 0:
            cell = self._cell(*matrices.first_cell(self.matrix, values < 0))
            raise InputError(f"{name} takes no negative numbers, but {cell}. Use it on counts, before any SVD.")

    def _cell(self, row: int, column: int) -> str:
        name = repr(self.columns[column]) if self.columns else column + 1
        value = self.matrix[row, column]
        return f"{self.rows[row]!r} has {'NaN' if np.isnan(value) else value} in column {name}"

    def _check_reduction(self, rank: int, seed: int) -> tuple[int, int]:
        if 0 in self.matrix.shape:
            raise InputError(f"An empty space ({self.summary()}) cannot be reduced.")
        return whole("rank", rank, 1), whole("seed", seed, 0)


def _as_matrix(matrix: Any) -> Matrix:
    if sparse.issparse(matrix):
        matrix = matrix if isinstance(matrix, sparse.csr_array) else sparse.csr_array(matrix)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    else:
        try:
            matrix = np.asarray(matrix)
        except ValueError as error:
            row = next((row for row, vector in enumerate(matrix) if np.size(vector) != np.size(matrix[0])), 0)
            raise InputError(
                f"row {row + 1}: expected {np.size(matrix[0])} numbers, as in row 1, found {np.size(matrix[row])}."
            ) from error
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"Expected a 2-D matrix of real numbers, found {matrix.dtype} of shape {matrix.shape}.")
    is_kept = matrix.dtype in (np.float32, np.float64) or (sparse.issparse(matrix) and matrix.dtype.kind == "i")
    return matrix if is_kept else matrix.astype(np.float64)


def _match_columns(matrix: Matrix, labels: list[str], wanted: list[str]) -> Matrix:
    numbers = {label: number for number, label in enumerate(wanted)}
    sources = [number for number, label in enumerate(labels) if label in numbers]
    if not sources:
        raise InputError(
            f"The peripheral rows share no column with the core space: theirs are like {labels[0]!r}, and its "
            f"like {wanted[0]!r}. Count both over the same contexts."
        )
    if dropped := len(labels) - len(sources):
        _log.info(f"Dropped {dropped:,} of {len(labels):,} columns, which the core space never had.")
    cells = sources, [numbers[labels[source]] for source in sources]
    return matrix @ sparse.csr_array((np.ones(len(sources), matrix.dtype), cells), (len(labels), len(wanted)))


def _several(labels: Iterable[str]) -> Iterable[str]:
    if isinstance(labels, str):
        raise InputError(f"Expected a list of words, found the string {labels!r}. Write [{labels!r}].")
    return labels


def _measure(name: str) -> str:
    name = similarity.ALIASES.get(name, name)
    check_choice("measure", name, similarity.MEASURES)
    return name
