import numpy as np
import pytest

import corpora
import latentsvo
from latentsvo._base import environment
from latentsvo.methods.implicit import learning
from latentsvo.methods.implicit._kernel import descent

D = 4


def plain_loss(row, wrong, nouns, matrices):
    """The logistic loss of one tuple and its corruptions, from the paper's formulas."""

    def score(verb, subject, object_, preposition, noun):
        event = nouns[subject] * (matrices[verb] @ nouns[object_])
        return event.sum() if preposition < 0 else event @ (matrices[preposition] @ nouns[noun])

    loss = np.logaddexp(0, -score(*row))
    for slot in range(3 if row[3] < 0 else 5):
        words = wrong[:1, slot] if slot in (0, 3) else wrong[:, slot]
        loss += np.mean([np.logaddexp(0, score(*row[:slot], word, *row[slot + 1 :])) for word in words])
    return loss


@pytest.mark.parametrize("row", [(0, 0, 1, -1, -1), (0, 0, 1, 2, 2)], ids=["triple", "with an adjunct"])
def test_the_kernel_descends_the_numerical_gradient(row):
    generator = np.random.default_rng(0)
    nouns, matrices = generator.normal(size=(9, D)), generator.normal(size=(4, D, D)) / 2
    wrong = np.array([[1, 3, 4, 3, 5], [1, 6, 7, 3, 8]])

    def step(rate):
        moved, columns = nouns.copy(), matrices.transpose(0, 2, 1).reshape(-1, D).copy()
        squares = np.full(9, 1e12), np.full(4, 1e12)  # so large that AdaGrad's step is rate / 1e6 throughout
        loss = descent(D)(np.array([row]), wrong[None], moved, columns, *squares, rate, np.zeros((3, D)))
        return loss, moved, columns.reshape(-1, D, D).transpose(0, 2, 1)

    assert step(0.0)[0] == pytest.approx(plain_loss(row, wrong, nouns, matrices))
    for before, after in zip((nouns, matrices), step(0.1)[1:], strict=True):
        numerical = np.zeros_like(before)
        for cell in np.ndindex(before.shape):
            value = before[cell]
            for sign in (1, -1):
                before[cell] = value + sign * 1e-6
                numerical[cell] += sign * plain_loss(row, wrong, nouns, matrices) / 2e-6
            before[cell] = value
        assert np.abs(numerical).max() > 0.1
        np.testing.assert_allclose((before - after) / 1e-7, numerical, atol=1e-4)


def test_the_seed_decides_the_result_and_the_threads_do_not(counts, model, monkeypatch):
    monkeypatch.setattr(environment, "cores", lambda: 1)
    same, other = (latentsvo.train(counts, "implicit", seed=seed).arrays["implicit-verbs"] for seed in (0, 1))
    assert np.array_equal(same, model.arrays["implicit-verbs"])
    assert not np.allclose(same, other)


def test_held_out_triples_stop_training_and_are_never_trained_on(tmp_path, monkeypatch):
    (tmp_path / "triples.txt").write_text(corpora.clustered_triples())
    trained_on, one_pass = set(), learning._Examples.one_pass

    def watched(examples, generator):
        for tuples, wrong in one_pass(examples, generator):
            trained_on.update(map(tuple, tuples[:, :3].tolist()))
            yield tuples, wrong

    monkeypatch.setattr(learning._Examples, "one_pass", watched)
    model = latentsvo.train(tmp_path / "triples.txt", "implicit")
    held_out = set(map(tuple, model.arrays["held-out"].T.tolist()))
    assert len(held_out) > 50
    assert not held_out & trained_on
    assert 1 < len(model.arrays["implicit-loss"]) < learning._MOST_PASSES
    assert latentsvo.evaluate(model, "held-out", resamples=0)["accuracy"][0] > 0.85


def test_similarity_and_plausibility_follow_the_formula(model):
    nouns, verbs = model.arrays["implicit-nouns"], model.arrays["implicit-verbs"]
    triples = ("athlete", "run", "race"), ("horse", "win", "lap")
    first, second = (
        nouns[:, model.nouns.index(s)]
        * np.einsum("mij,mj->mi", verbs[:, model.verbs.index(v)], nouns[:, model.nouns.index(o)])
        for s, v, o in triples
    )
    cosines = (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
    assert model.similarity(*triples, "implicit") == pytest.approx(cosines.mean(), abs=1e-5)
    assert model.plausibility(*triples[0], "implicit") == pytest.approx(first.sum(axis=1).mean(), abs=1e-4)
