import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.special import kl_div, xlogy

from latentsvo._base.errors import InputError
from latentsvo.factorize._products import padded
from latentsvo.factorize.core import core_slices
from latentsvo.factorize.devices import backend_for
from latentsvo.factorize.nmf import KLNMF


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["torch-cpu", "cuda"])
def device(request, torch, monkeypatch):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    monkeypatch.setattr("latentsvo.factorize._torch._BLOCK_ROWS", 100)
    monkeypatch.setattr("latentsvo.factorize._torch._DENSE_TILE_COLUMNS", 128)
    return request.param


def counts(level):
    """With a whole block of empty rows, and an empty column."""
    random = np.random.default_rng(0)
    X = random.poisson(level * random.gamma(0.3, 1, (500, 8)) @ random.gamma(0.3, 1, (8, 300))).astype(np.float32)
    X[100:200] = X[:, 7] = 0
    return X


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_product_equals_the_formula(device, form):
    X, random, backend = counts(0.5), np.random.default_rng(1), backend_for(device)
    A, B = random.random((500, 37)), random.random((300, 37))
    ratios = X / (A @ B.T)
    with backend.working():
        for block in backend.blocks(form(X)) * 2:  # twice, since a product must leave X as it was
            numerator, log_sum = block.product(backend.put(padded(A))[block.rows], backend.put(padded(B)), True)
            np.testing.assert_allclose(backend.get(numerator)[:, :37], ratios[block.rows] @ B, rtol=1e-4)
            assert log_sum == pytest.approx(xlogy(X, ratios)[block.rows].sum(), rel=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [0.5, 20])
def test_fit_is_as_good_as_on_the_cpu(device, level):
    X = counts(level)
    expected, model = KLNMF(40, max_iter=20, random_state=0).fit(X), KLNMF(40, 20, random_state=0, device=device)
    W = model.fit_transform(X)
    assert W.dtype == model.components_.dtype == np.float32
    assert model.n_empty_rows_ == expected.n_empty_rows_ >= 100
    np.testing.assert_allclose(model.loss_history_, expected.loss_history_, rtol=2e-3)
    assert kl_div(X, W.astype(float) @ model.components_).sum() == pytest.approx(model.loss_history_[-1], rel=1e-4)
    folded = model.transform(X[:20]), model.set_params(device="cpu").transform(X[:20])
    np.testing.assert_allclose(*map(model.inverse_transform, folded), rtol=0.02, atol=0.02)


def test_matrices_go_to_the_device_once(device, monkeypatch):
    kind, moved = type(backend_for(device)), []
    for name in "put", "get":
        move = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda self, array, move=move: moved.append(1) or move(self, array))
    KLNMF(40, max_iter=1, device=device).fit(counts(0.5))
    once = len(moved)
    KLNMF(40, max_iter=6, tol=0, device=device).fit(counts(0.5))
    assert len(moved) == 2 * once > 0


@pytest.mark.parametrize("order", "CF")
def test_core_equals_that_of_the_cpu(device, order):
    random = np.random.default_rng(0)
    starts = np.append([0, 0], 5000 + 10 * np.arange(20))  # an empty verb, and one that is done in parts
    arguments = random.random((50, 7)), starts, *random.integers(50, size=(2, 5200)), random.random(5200)
    core = core_slices(*arguments, device=device, order=order)
    assert core.dtype == np.float32
    assert core.flags[order]
    np.testing.assert_allclose(core, core_slices(*arguments), rtol=1e-4)


def test_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "latentsvo.factorize._torch", raising=False)
    with pytest.raises(InputError, match=r'pip install "\.\[torch\]"'):
        KLNMF(2, device="cuda").fit(np.eye(3))


@pytest.mark.parametrize(("gpus", "name", "message"), [(0, "cuda", "finds none"), (2, "cuda:2", "last GPU .* cuda:1")])
def test_missing_gpu_is_named(torch, monkeypatch, gpus, name, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    with pytest.raises(InputError, match=message):
        KLNMF(2, device=name).fit(np.eye(3))


def test_full_device_is_one_message(torch, monkeypatch):
    def refuse(*arguments, **options):
        raise torch.cuda.OutOfMemoryError

    monkeypatch.setattr(torch, "tensor", refuse)
    with pytest.raises(InputError, match="out of memory"):
        KLNMF(2, device="torch-cpu").fit(np.eye(3))
