"""The default model, trained from the bundled counts."""

import pytest

import latentsvo


@pytest.fixture(scope="module")
def reference():
    return latentsvo.load()


@pytest.mark.parametrize(
    ("query", "sensible"),
    [
        ("athlete run race", {"finish", "win", "contest", "compete"}),
        ("user run command", {"execute", "load", "invoke", "store", "install", "implement"}),
        ("man damage car", {"crash", "drive", "ride", "destroy", "hit", "ram"}),
        ("car damage man", {"kill", "injure", "wound", "hit", "hurt"}),
    ],
)
def test_the_papers_queries(reference, query, sensible):
    assert len(sensible & {verb for verb, _ in reference.most_similar(*query.split(), method="latent")}) >= 2


def test_word_order_matters(reference):
    assert reference.similarity(("man", "damage", "car"), ("car", "damage", "man"), "latent") < 0.5


def test_the_gs2011_table_is_near_the_papers(reference, data):
    table = latentsvo.evaluate(reference, "gs2011", resamples=0).dropna(subset="paper")
    assert len(table) == 8
    assert table["covered"].min() >= 197
    assert (table["rho_all"] >= table["paper"] - 0.05)[table["method"] != "latent"].all()


def test_latent_keeps_the_figures_in_the_manual(reference, data):
    """They are under the paper's, as docs/results.md says. The tolerance is the spread over seeds."""
    table = latentsvo.evaluate(reference, "gs2011", "latent", resamples=0)
    assert table["rho_all"][:2].tolist() == pytest.approx([0.283, 0.283], abs=0.04)


def test_sense_keeps_its_figures_on_the_development_sets(reference, data):
    assert latentsvo.evaluate(reference, "ks2013", "sense", resamples=0)["rho_mean"][0] >= 0.58
    additive, sense = latentsvo.evaluate(reference, "event_similarity", ["additive", "sense"], resamples=0)["accuracy"]
    assert sense >= additive + 0.2


def test_everyday_predictions(reference):
    assert "meal" in dict(reference.predict("chef", "cook", "_", topn=5))
    assert "treat" in dict(reference.predict("doctor", "_", "patient", topn=5))
    assert reference.plausibility("cat", "chase", "mouse") > reference.plausibility("mouse", "chase", "cat")


@pytest.mark.parametrize(
    ("field", "verb"),
    [
        ("will buy", "buy"),
        ("has eaten", "eat"),
        ("gave up", "give up"),
        ("take place", "take"),
        ("re-arrest", "arrest"),
    ],
)
def test_the_head_of_a_verb_field(reference, field, verb):
    assert reference.verbs[reference.reader().read([(None, field, None)]).phrases.heads[0, 1]] == verb
