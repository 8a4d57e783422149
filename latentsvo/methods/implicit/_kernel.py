"""Stochastic gradient steps for the implicit tensor factorization."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np

from latentsvo._base.kernels import index, kernel
from latentsvo.methods.implicit._registers import load, store, total


@cache
def descent(d: int) -> Callable[..., float]:
    """The compiled kernel for vectors of `d` numbers, which must be a constant for them to stay in registers."""

    @kernel(fastmath={"contract", "nsz", "arcp", "afn"})
    def descend(
        tuples: np.ndarray,
        wrong: np.ndarray,
        nouns: np.ndarray,
        columns: np.ndarray,
        noun_squares: np.ndarray,
        matrix_squares: np.ndarray,
        rate: float,
        scratch: np.ndarray,
    ) -> float:
        """Take one AdaGrad step for each tuple. Returns the summed loss; a `rate` of 0 only measures it.

        A row of `tuples` is (verb, subject, object, preposition, noun), with -1 in the last two if it has no adjunct.
        ``wrong[row, k, slot]`` is the k-th wrong word for a slot; only the first is used for verbs and prepositions.
        Rows ``m * d`` onwards of `columns` are the columns of matrix m. One sum of squared gradients serves a whole
        vector or matrix. `scratch` is (3, d).
        """
        share = 1 / wrong.shape[1]

        def times(matrix: int, x: Any) -> Any:
            """M x."""
            store(scratch, 0, x)
            product = load(columns, matrix * d, d) * scratch[0, 0]
            for j in range(1, d):
                product = product + load(columns, matrix * d + j, d) * scratch[0, j]
            return product

        def transposed_times(matrix: int, y: Any) -> Any:
            """Mᵀ y."""
            for j in range(d):
                scratch[0, j] = total(load(columns, matrix * d + j, d) * y)
            return load(scratch, 0, d)

        def move_noun(noun: int, slope: Any) -> None:
            noun_squares[noun] += total(slope * slope) / d
            store(nouns, noun, load(nouns, noun, d) - slope * (rate / np.sqrt(noun_squares[noun])))

        def move_matrix(matrix: int, y1: Any, x1: Any, y2: Any, x2: Any) -> None:
            """The gradient is y1 x1ᵀ + y2 x2ᵀ."""
            square = total(y1 * y1) * total(x1 * x1) + total(y2 * y2) * total(x2 * x2)
            matrix_squares[matrix] += abs(square + 2 * total(y1 * y2) * total(x1 * x2)) / d
            step = rate / np.sqrt(matrix_squares[matrix])
            store(scratch, 1, x1 * step)
            store(scratch, 2, x2 * step)
            for j in range(d):
                store(
                    columns, matrix * d + j, load(columns, matrix * d + j, d) - y1 * scratch[1, j] - y2 * scratch[2, j]
                )

        def logistic(score: float) -> tuple[float, float]:
            """The loss of a wrong tuple with this score, and its derivative."""
            odds = np.exp(min(score, 30))
            return np.log1p(odds) if rate == 0 else 0.0, odds / (1 + odds)

        def contrast(row: int, slot: int, query: Any) -> tuple[float, Any]:
            """Score the wrong nouns of a slot as ``noun · query``. Returns the loss and its gradient for `query`."""
            loss, gradient = 0.0, query * 0
            for k in range(wrong.shape[1]):
                noun = index(wrong[row, k, slot])
                if noun != tuples[row, slot]:
                    vector = load(nouns, noun, d)
                    cost, error = logistic(total(vector * query))
                    loss, gradient = loss + share * cost, gradient + vector * (share * error)
                    move_noun(noun, query * (share * error))
            return loss, gradient

        def contrast_matrix(row: int, slot: int, y: Any, x: Any) -> tuple[float, Any, Any]:
            """Score the wrong matrix of a slot as yᵀ M x. Returns the loss and its gradients for y and x."""
            matrix = index(wrong[row, 0, slot])
            if matrix == tuples[row, slot]:
                return 0.0, y * 0, x * 0
            product = times(matrix, x)
            cost, error = logistic(total(y * product))
            for_x = transposed_times(matrix, y * error)
            move_matrix(matrix, y * error, x, y * 0, x)
            return cost, product * error, for_x

        loss = 0.0
        for row in range(len(tuples)):
            verb, subject, object_ = index(tuples[row, 0]), index(tuples[row, 1]), index(tuples[row, 2])
            preposition, noun = index(tuples[row, 3]), index(tuples[row, 4])
            s, o = load(nouns, subject, d), load(nouns, object_, d)
            n = load(nouns, max(noun, 0), d)
            # The score is Σ s ⊙ u ⊙ a. The names for_... are the loss's gradients.
            u = times(verb, o)
            a = times(preposition, n) if preposition >= 0 else s * 0 + 1
            true_cost, error = logistic(-total(s * u * a))

            object_query = transposed_times(verb, s * a)
            subject_cost, for_ua = contrast(row, 1, u * a)
            object_cost, for_object_query = contrast(row, 2, object_query)
            verb_cost, for_sa, for_o = contrast_matrix(row, 0, s * a, o)
            loss += true_cost + subject_cost + object_cost + verb_cost
            for_ua = for_ua - s * error
            for_sa = for_sa + times(verb, for_object_query)
            for_s, for_u = (for_sa - u * error) * a, for_ua * a

            if preposition >= 0:
                noun_cost, for_noun_query = contrast(row, 4, transposed_times(preposition, s * u))
                preposition_cost, for_su, for_n = contrast_matrix(row, 3, s * u, n)
                loss += noun_cost + preposition_cost
                for_su = for_su + times(preposition, for_noun_query)
                for_s, for_u, for_a = for_s + for_su * u, for_u + for_su * s, for_ua * u + for_sa * s
                move_noun(noun, for_n + transposed_times(preposition, for_a))
                move_matrix(preposition, for_a, n, s * u, for_noun_query)

            move_noun(subject, for_s)
            move_noun(object_, for_o + transposed_times(verb, for_u))
            move_matrix(verb, for_u, o, s * a, for_object_query)
        return loss

    tuples, wrong, squares = np.zeros((0, 5), np.int32), np.zeros((0, 1, 5), np.int32), np.zeros(0, np.float32)
    table = np.zeros((3, d), np.float32)
    descend(tuples, wrong, table, table, squares, squares, 0.0, table)
    return cast(Callable[..., float], descend)
