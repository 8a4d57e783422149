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
        pytest.param(
            "man damage car",
            {"crash", "drive", "ride", "destroy", "hit", "ram"},
            marks=pytest.mark.xfail(reason="With the bundled counts, only `ride` is among the first ten."),
        ),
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
    assert (table["rho_all"] >= table["paper"] - 0.05).all()


@pytest.mark.parametrize(("method", "first", "typical"), [("sense", 0.38, 0.65), ("informed", 0.6, 0.7)])
def test_the_figures_on_the_development_sets(reference, data, method, first, typical):
    def figure(dataset, name):
        return latentsvo.evaluate(reference, dataset, method, resamples=0)[name][0]

    assert figure("ks2013", "rho_mean") >= 0.58
    assert figure("event_similarity", "accuracy") > 0.5
    assert figure("coinco:dev", "first") >= first
    assert figure("pep3k", "accuracy") >= typical


@pytest.mark.parametrize(
    ("triple", "opposite"),
    [("company fire employee", "hire"), ("girl open door", "close"), ("bank raise rate", "lower")],
)
def test_an_opposite_is_not_among_the_first_answers(reference, triple, opposite):
    assert opposite not in dict(reference.most_similar(*triple.split(), topn=3))


def test_zero_parts_real_triples_from_absurd_ones(reference):
    absurd = [("idea", "eat", "carpet"), ("stone", "read", "soup"), ("cloud", "marry", "invoice")]
    assert reference.plausibilities(absurd).max() < 0 < reference.plausibility("man", "drink", "water")
    assert reference.plausibility("man", "drink", "bread") < reference.plausibility("man", "drink", "water")


@pytest.mark.parametrize(
    "case",
    [
        "police found body:police find body",
        "monk found abbey:monk found abbey",
        "man fell tree:man fell tree",
        "carpenter saw plank:carpenter saw plank",
        "tourist saw castle:tourist see castle",
        "army build bases:army build base",
        "tree shed leaves:tree shed leaf",
    ],
)
def test_the_triple_settles_a_form_with_two_readings(reference, case):
    typed, meant = case.split(":")
    assert reference.reader().spelt(reference.reader().read([typed.split()]).phrases) == meant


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
