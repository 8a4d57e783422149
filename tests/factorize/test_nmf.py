import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import linalg, sparse
from scipy.special import kl_div, xlogy
from sklearn.datasets import load_digits
from sklearn.decomposition import NMF
from sklearn.utils.estimator_checks import parametrize_with_checks

from latentsvo._base import progress
from latentsvo._base.errors import InputError
from latentsvo.factorize import devices
from latentsvo.factorize._products import padded, row_blocks
from latentsvo.factorize.nmf import KLNMF


def topics(rows=120, columns=80, rank=6, level=0.5):
    random = np.random.default_rng(0)
    means = random.gamma(0.3, 1, (rows, rank)) @ random.gamma(0.3, 1, (rank, columns))
    return random.poisson(level * means).astype(np.float64)


def loss(X, W, H):
    return kl_div(X, W.astype(np.float64) @ H).sum()


def fit(X, rank=6, **settings):
    model = KLNMF(rank, random_state=0, **settings)
    return model, model.fit_transform(X)


@parametrize_with_checks([KLNMF(n_components=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("rank", [1, 16, 37, 300])
def test_product_equals_the_formula(form, rank):
    random = np.random.default_rng(1)
    X = topics(600, 700).astype(np.float32)
    X[[0, 299, 599]] = 0
    A, B = random.random((600, rank)), random.random((700, rank))
    ratios = X / (A @ B.T)
    for block in row_blocks(form(X)):
        numerator, log_sum = block.product(padded(A)[block.rows], padded(B), with_loss=True)
        np.testing.assert_allclose(numerator[:, :rank], ratios[block.rows] @ B, rtol=1e-4)
        assert log_sum == pytest.approx(xlogy(X, ratios)[block.rows].sum(), rel=1e-4)
        np.testing.assert_allclose(block.totals[:, 0], X[block.rows].sum(axis=1), rtol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("init", [None, "random"])
@pytest.mark.parametrize(
    ("X", "rank"),
    [(topics(), 6), (topics(), 20), (topics(400, 300, 30), 40), (load_digits().data[:300], 10)],
    ids=["true rank", "surplus rank", "one start", "digits"],
)
def test_defaults_reach_the_loss_of_scikit_learn(X, rank, init):
    peer = NMF(rank, init=init, beta_loss="kullback-leibler", solver="mu", max_iter=100, tol=0, random_state=0)
    peer.fit(X)
    assert fit(X, rank)[0].reconstruction_err_ <= peer.reconstruction_err_


@pytest.mark.parametrize("seed", range(4))
def test_small_matrix_with_many_poor_minima_ends_in_a_good_one(seed):
    """Eight blocks must share four components. The best way pairs them."""
    X = linalg.block_diag(*np.random.default_rng(0).poisson(3, (8, 20, 10))).astype(float)
    paired = np.kron(np.eye(4), np.ones((40, 1)))
    H = paired.T @ X
    paired_loss = loss(X, paired * X.sum(axis=1, keepdims=True), H / H.sum(axis=1, keepdims=True))
    assert KLNMF(4, random_state=seed).fit(X).loss_history_[-1] < 1.01 * paired_loss


@pytest.mark.parametrize(("X", "rank"), [(topics(), 6), (topics(700, 600, 12), 40), (topics(300, 200, 9, 20), 20)])
def test_history_falls_to_the_loss_of_the_result(X, rank):
    model, W = fit(X, rank)
    assert len(model.loss_history_) == model.n_iter_
    assert (np.diff(model.loss_history_) <= 1e-6 * X.sum()).all()
    assert model.loss_history_[-1] == pytest.approx(loss(X, W, model.components_), rel=1e-4)
    assert model.reconstruction_err_ == pytest.approx(np.sqrt(2 * model.loss_history_[-1]))
    np.testing.assert_allclose(model.components_.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_allclose(model.inverse_transform(W).sum(axis=1), X.sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize("tol", [0, 1e-4])
def test_negligible_entries_are_exact_zeros(tol):
    X = topics(700, 600, 12)
    W = fit(X, 20, tol=tol)[1]
    assert (W == 0).mean() > 0.2
    assert not ((W > 0) & (W.sum(axis=1, keepdims=True) * 1e-7 > W)).any()


@pytest.mark.parametrize("level", [0.5, 20])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, np.asfortranarray])
def test_every_form_of_a_matrix_gives_the_same_factors(form, level):
    X = topics(level=level)
    np.testing.assert_array_equal(fit(form(X), max_iter=10)[1], fit(X, max_iter=10)[1])


@pytest.mark.parametrize("level", [0.5, 20])
def test_result_does_not_depend_on_the_threads(monkeypatch, level):
    X, results = topics(1600, 600, 10, level), []
    for cores in 1, 3:
        monkeypatch.setattr(devices, "cores", lambda cores=cores: cores)
        results.append(fit(X, 10, max_iter=8)[1])
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_scale_of_the_matrix_only_scales_the_result(dtype, scale):
    X = topics().astype(dtype)
    model, W = fit(X * dtype(scale))
    assert W.dtype == model.components_.dtype == model.transform(X).dtype == dtype
    expected = fit(X)[0].loss_history_[-1]
    assert model.loss_history_[-1] / scale == pytest.approx(expected, rel=1e-3)
    assert loss(X, W / scale, model.components_) == pytest.approx(expected, rel=1e-3)


def test_denormal_cell_is_a_zero():
    X = topics()
    tiny = X.copy()
    tiny[tuple(np.argwhere(X == 0)[0])] = 1e-323
    np.testing.assert_array_equal(fit(tiny)[0].loss_history_, fit(X)[0].loss_history_)


def test_stored_zeros_and_repeated_entries_are_read_as_scipy_does_and_left_alone():
    X = sparse.csr_array(([1.0, 0, 2, 3, 0, 4, 5], [2, 1, 2, 0, 3, 3, 1], [0, 3, 5, 7]), shape=(3, 4))
    np.testing.assert_array_equal(fit(X, 2)[1], fit(X.toarray(), 2)[1])
    assert X.data.tolist() == [1, 0, 2, 3, 0, 4, 5]


def test_empty_rows_and_columns_get_zeros_and_are_counted():
    X = topics() + np.eye(120, 1, 0) + np.eye(80)[np.arange(120) % 70]
    X[[3, 50]] = X[:, 75] = 0
    model, W = fit(X)
    assert model.n_empty_rows_ == 2
    assert not W[[3, 50]].any()
    assert not model.components_[:, 75].any()
    with_new_column = X + 9 * np.eye(1, 80, 75)
    np.testing.assert_array_equal(model.transform(with_new_column), model.transform(X))


@given(
    arrays(np.float64, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 0, 1e-12, 1, 3, 1e6])),
    st.integers(1, 9),
)
def test_toy_matrices_give_finite_factors_at_any_rank(X, rank):
    model, W = fit(X, rank, max_iter=20)
    for values in W, model.components_, model.loss_history_, model.transform(X):
        assert np.isfinite(values).all()
        assert (values >= 0).all()
    np.testing.assert_allclose(W.sum(axis=1), X.sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize(("X", "rank"), [(topics(), 6), (topics(700, 600, 12), 12)])
def test_folding_in_finds_the_fitted_rows(X, rank):
    model, W = fit(X, rank)
    folded = model.transform(X)
    assert np.linalg.norm(folded - W) < 0.02 * np.linalg.norm(W)
    assert loss(X, folded, model.components_) <= 1.001 * model.loss_history_[-1]
    np.testing.assert_array_equal(model.transform(X[7:8]), folded[7:8])


def test_memory_does_not_grow_as_non_zeros_times_rank():
    X = sparse.csr_array(topics(600, 600, 12))
    fit(X, 40, max_iter=1)  # the compiler's memory is not the fit's
    tracemalloc.start()
    fit(X, 500, max_iter=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nnz * 500 / 5


def test_says_how_it_is_going_and_why_it_stopped(monkeypatch, capsys):
    totals, amounts = [], []

    @contextmanager
    def display(title, total):
        totals.append(total)
        yield lambda amount=1, note="": amounts.append(amount)

    monkeypatch.setattr(progress, "display", display)
    X = topics(700, 600, 12)
    model = fit(X, 12)[0]
    assert (model.stop_reason_, totals, sum(amounts)) == ("converged", [100], 100)
    assert model.n_iter_ < 100
    assert capsys.readouterr().err == ""
    model = fit(X, 12, max_iter=3, verbose=1)[0]
    assert (model.stop_reason_, model.n_iter_) == ("max_iter", 3)
    printed = capsys.readouterr().err
    assert printed.count(" s  loss ") == 3
    assert "max_iter" in printed


@pytest.mark.parametrize(
    "setting", [{"n_components": 0}, {"n_components": 2.5}, {"max_iter": 0}, {"tol": -1}, {"device": "gpu"}]
)
def test_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        KLNMF(**setting).fit(topics())


def test_rank_beyond_memory_is_refused():
    with pytest.raises(InputError, match="rank 1,000,000,000,000"):
        KLNMF(10**12).fit(topics())


@pytest.mark.parametrize(("value", "message"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "infinity")])
def test_bad_value_is_refused(value, message):
    with pytest.raises(ValueError, match=message):
        KLNMF(1).fit(sparse.csr_array([[1.0, value]]))
