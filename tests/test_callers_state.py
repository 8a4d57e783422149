"""Training works under the caller's settings of PyTorch, and leaves them and all random numbers as they were."""

import random
from contextlib import contextmanager

import numpy as np
import pytest
import task_data
from scipy import sparse

from latentsvo.factorize.core import core_slices
from latentsvo.factorize.nmf import KLNMF
from latentsvo.tasks.settings import SENTIMENT_MODELS
from latentsvo.tasks.trees import Tree

torch = pytest.importorskip("torch")

from latentsvo.tasks import language_model, neural, sentiment  # noqa: E402

QUICK = {"hidden": 8, "dimensions": 8, "epochs": 1, "batch_size": 256}
WITH_PRECISIONS = pytest.mark.skipif(not hasattr(torch.backends.mkldnn, "matmul"), reason="an older PyTorch")


def precisions():
    backends = torch.backends
    if not hasattr(backends.mkldnn, "matmul"):
        return [torch.get_float32_matmul_precision()]
    return [each.fp32_precision for each in (backends, backends.cuda.matmul, backends.mkldnn.matmul)]


@contextmanager
def unchanged():
    def state():
        _, keys, *place = np.random.get_state()  # noqa: NPY002
        numbers = torch.get_rng_state().tolist(), keys.tolist(), place
        return precisions(), torch.get_default_device(), torch.get_num_threads(), numbers, random.getstate()

    before = state()
    yield
    assert state() == before


@pytest.fixture(autouse=True)
def _restore(monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda seed: pytest.fail("the GPUs were seeded"))
    yield
    torch.set_default_device(None)
    torch.set_float32_matmul_precision("highest")
    if hasattr(torch.backends.mkldnn, "matmul"):
        for each in torch.backends, torch.backends.cuda.matmul, torch.backends.mkldnn.matmul:
            each.fp32_precision = "none"


def factors(folder):
    X = np.random.default_rng(0).poisson(0.1, (60, 40)).astype(np.float32)
    W = [KLNMF(3, device="torch-cpu", random_state=0).fit_transform(each) for each in (sparse.csr_array(X), X + 1)]
    return np.append(W, core_slices(W[0], [0, 2], [0, 1], [2, 3], [1, 2], device="torch-cpu"))


def feelings(folder, model="tree-lstm"):
    trees = list(map(Tree.parse, task_data.reviews(20, 0)))
    sentiment.train_sentiment(trees, trees, model, task_data.sentiment_space(), **QUICK).save(folder / "model")
    return sentiment.SentimentModel.load(folder / "model").probabilities(trees)


def next_words(folder):
    tokens = ["the", "cow", "eats", "the", "hay"] * 20
    language_model.train_language_model(tokens, embeddings="random", **QUICK).save(folder / "model")
    model = language_model.LanguageModel.load(folder / "model")
    return [language_model.compare(model, tokens)[-1]["perplexity"], model.predict("the")[0][1]]


@pytest.mark.parametrize(
    ("work", "options"), [(factors, []), (next_words, []), *((feelings, [name]) for name in SENTIMENT_MODELS)]
)
def test_another_default_device_changes_nothing(work, options, tmp_path):
    with unchanged():
        expected = work(tmp_path, *options)
    torch.set_default_device("meta")
    with unchanged():
        np.testing.assert_array_equal(work(tmp_path, *options), expected)


@WITH_PRECISIONS
@pytest.mark.parametrize("work", [factors, feelings, next_words])
@pytest.mark.parametrize("setting", ["all", "cuda", "cpu", "allow_tf32", "high"])
def test_a_precision_stays(setting, work, tmp_path):
    holders = {"all": torch.backends, "cuda": torch.backends.cuda.matmul, "cpu": torch.backends.mkldnn.matmul}
    if setting in holders:
        holders[setting].fp32_precision = "tf32"
    elif setting == "allow_tf32":
        torch.backends.cuda.matmul.allow_tf32 = True
    else:
        torch.set_float32_matmul_precision("high")
    with unchanged():
        assert np.isfinite(work(tmp_path)).all()
    assert setting in holders or torch.backends.cuda.matmul.allow_tf32


@WITH_PRECISIONS
def test_an_inherited_precision_is_still_inherited_after_a_failure():
    torch.backends.fp32_precision = "tf32"
    with pytest.raises(KeyboardInterrupt), neural.sized_for(1000):
        raise KeyboardInterrupt
    torch.backends.fp32_precision = "ieee"
    assert precisions() == ["ieee"] * 3
