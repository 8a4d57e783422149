import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentsvo import InputError
from latentsvo.compose import LeastSquares, Ridge
from latentsvo.compose.lexical import fit_functions

GRID = [0.1, 1, 3, 10, 30]


def plain_ridge(X, Y, penalty, intercept):
    """The coefficients and the cross-validation score, from the hat matrix."""
    penalties = np.diag([penalty] * X.shape[1] + [0] * intercept)
    X = np.column_stack([X, np.ones(len(X))]) if intercept else X
    solver = np.linalg.solve(X.T @ X + penalties, X.T)
    hat = X @ solver
    return (solver @ Y).T, np.sum((Y - hat @ Y) ** 2) / (len(X) * (1 - np.trace(hat) / len(X)) ** 2)


@given(st.integers(3, 12), st.integers(2, 12), st.booleans(), st.booleans(), st.integers(0, 99))
def test_ridge_is_the_plain_formula(examples, inputs, intercept, repeated, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 1, (examples, inputs))
    if repeated:
        X[-1] = X[0]
    Y = X @ rng.normal(size=(inputs, 3)) + rng.normal(size=(examples, 3))
    expected, _ = min((plain_ridge(X, Y, value, intercept) for value in GRID), key=lambda result: result[1])
    np.testing.assert_allclose(Ridge(GRID, intercept).fit(X, Y), expected, atol=1e-8)


@pytest.mark.parametrize("learner", [LeastSquares(), Ridge(0)])
def test_the_intercept_counts_in_the_least_norm(learner):
    X, Y = np.random.default_rng(0).normal(size=(2, 3, 6))
    np.testing.assert_allclose(learner.fit(X, Y), (np.linalg.pinv(np.column_stack([X, np.ones(3)])) @ Y).T)


def test_repeated_arguments_do_not_blow_up():
    for seed in range(100):
        X, Y = np.random.default_rng(seed).normal(size=(2, 4, 5))
        assert np.abs(LeastSquares().fit(X[[0, 1, 0, 1]], Y)).max() < 100


def test_ridge_keeps_small_columns_beside_huge_counts():
    X = np.random.default_rng(0).random((6, 10)) * ([1e9] * 2 + [1] * 8)
    Y = X[:, 2:4]
    np.testing.assert_allclose(X @ Ridge(1e-9, intercept=False).fit(X, Y).T, Y, atol=1e-4)


def test_zero_is_chosen_only_where_it_can_be_scored():
    X = np.random.default_rng(0).normal(size=(12, 5))
    assert Ridge().solve(X, X).penalty == 0
    assert Ridge().solve(X[:5], X[:5]).penalty > 0
    np.testing.assert_array_equal(Ridge().fit([[1, 2]], [[7]]), [[0, 0, 7]])


@pytest.mark.parametrize("examples", [5, 20])
def test_one_decomposition_for_each_word_serves_the_grid(examples, monkeypatch):
    calls, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: calls.append(1) or eigh(matrix))
    monkeypatch.setattr(np.linalg, "svd", None)
    X, Y = np.random.default_rng(0).normal(size=(2, 3 * examples, 8))
    owners = np.tile([9, 2, 4], examples)
    coefficients, _ = fit_functions(owners, lambda own: Ridge(GRID).solve(X[own], Y[own]), 8, 9)
    assert len(calls) == 3
    np.testing.assert_allclose(coefficients[2], Ridge(GRID).fit(X[owners == 9], Y[owners == 9]))


@pytest.mark.parametrize(
    ("X", "Y", "message"),
    [
        ([], [], "X is empty"),
        ([[1], [2]], [[1]], "X has 2, Y has 1"),
        ([[1], [2]], [[1], [np.nan]], "Y holds NaN or infinity in row 1"),
        ([[1], [2, 3]], [[1], [2]], "X must be a matrix of numbers"),
        ([1, 2], [[1], [2]], r"X must be a matrix.*\(2,\)"),
    ],
)
@pytest.mark.parametrize("learner", [LeastSquares(), Ridge()])
def test_unusable_data_is_named(learner, X, Y, message):
    with pytest.raises(InputError, match=message):
        learner.fit(X, Y)


@pytest.mark.parametrize("lambdas", [-1, [], [1, np.nan], "2"])
def test_unusable_lambdas(lambdas):
    with pytest.raises(InputError, match="finite lambdas of at least 0"):
        Ridge(lambdas)
