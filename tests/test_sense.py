import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import latentsvo
from corpora import conllu, topical
from latentsvo import InputError, UnknownWordError
from latentsvo.methods import sense
from latentsvo.methods.implicit import ABSENT_OBJECT, OPEN_SUBJECT
from latentsvo.methods.sense import arguments, keys

RACE = ("athlete", "run", "race")


def cosine(first, second):
    return np.mean((first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1))


def plain_reading(counts, arrays, triple, n_neighbours):
    """The fits, the log-odds, and the vectors that are compared, as docs/methods.md defines them."""
    E, (verbs, *slots), frequencies = arrays["sense-nouns"], *counts.clauses
    verb, nouns = counts.verbs.find(triple[1]), [word and counts.nouns.find(word) for word in triple[::2]]
    fits, profiles = [], []
    for column, noun in zip(slots, nouns, strict=True):
        seen, roots = np.zeros((2, len(E), len(counts.verbs)))
        np.add.at(seen, (column[column >= 0], verbs[column >= 0]), frequencies[column >= 0])
        np.add.at(roots, (column[column >= 0], verbs[column >= 0]), np.sqrt(frequencies[column >= 0]))
        chance = np.maximum(seen.sum(axis=1), 1) * seen[:, verb].sum() / seen.sum()
        ppmi = np.log(np.maximum(seen[:, verb] / chance, 1))
        k = np.zeros(len(E)) if noun is None else np.exp(6 * (E @ E[noun] - 1))
        k = np.maximum(k - np.sort(k)[-n_neighbours], 0) if n_neighbours <= len(E) else k
        observed, expected = k @ roots[:, verb] / (roots[:, verb].sum() + 5), k @ roots.sum(axis=1) / roots.sum()
        fits.append(0 if noun is None else np.log(observed / expected + 0.05))
        profiles.append(k * ppmi @ E + 0.05 * ppmi @ E / np.linalg.norm(ppmi @ E))
    placeholders = len(E) + OPEN_SUBJECT, len(E) + ABSENT_OBJECT
    s, o = (arrays["implicit-nouns"][:, p if n is None else n] for n, p in zip(nouns, placeholders, strict=True))
    M = arrays["implicit-verbs"][:, verb]
    expected_subject, expected_object = np.einsum("mij,mj->mi", M, o), np.einsum("mij,mi->mj", M, s)
    return fits, (s * expected_subject).sum(axis=1).mean(), [expected_subject, expected_object, profiles[1]], nouns


@pytest.mark.parametrize("n_neighbours", [8, 300])
@pytest.mark.parametrize("second", [("horse", "win", "lap"), ("athlete", "parse", "race"), (None, "win", "final")])
def test_the_cues_and_their_sums(counts, second, n_neighbours, monkeypatch):
    monkeypatch.setattr(arguments, "NEIGHBOURS", n_neighbours)
    model = latentsvo.train(counts, "sense")
    E, evidence, heads = (
        model.arrays["sense-nouns"],
        model.method().evidence,
        model.reader().read([RACE, second])[0].heads,
    )
    (*_, ours, our_nouns), (own_fits, own_odds, theirs, their_nouns), (fits, odds, *_) = (
        plain_reading(counts, model.arrays, triple, n_neighbours)
        for triple in (RACE, second, (RACE[0], second[1], RACE[2]))
    )
    alone, pair = evidence.of_triples(heads[1:]), evidence.of_pairs(heads[:1], heads[1:])
    assert [alone[name][0] for name in ("subject fit", "object fit", "implicit")] == pytest.approx(
        [*own_fits, own_odds], abs=1e-3
    )
    apart = [1 if b is None else 1 - E[a] @ E[b] for a, b in zip(our_nouns, their_nouns, strict=True)]
    expected = dict(
        zip(
            ("expected subject", "expected object", "objects taken"),
            1 - np.array([*map(cosine, ours, theirs)]),
            strict=True,
        )
    )
    expected |= {"nouns": np.dot([0.25, 0.75], apart), "object misfit": np.log1p(np.exp(3 - fits[1]))}
    expected |= {"subject misfit": np.log1p(np.exp(3 - fits[0])), "implicit misfit": np.log1p(np.exp(4 - odds))}
    assert {name: pair[name][0] for name in expected} == pytest.approx(expected, abs=1e-3)

    def weighed(question, cues):
        return sum(weight * cues[name][0] for name, weight in sense.weights()["sense"][question].items())

    assert model.plausibility(*second) == pytest.approx(weighed("plausibility", alone), abs=1e-4)
    assert model.similarity(RACE, second) == pytest.approx(np.exp(-weighed("distance", pair)), 1e-4)
    assert model.similarity(second, second) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("shortlist", [3, 60])
@pytest.mark.parametrize("triple", [RACE, (None, "run", "job"), ("chef", "eat", None), (None, "run", None)])
def test_a_query_ranks_every_other_verb_by_a_probability(model, triple, shortlist, monkeypatch):
    monkeypatch.setattr(sense, "SHORTLIST", shortlist)
    answers = dict(model.most_similar(*triple, topn=99))
    assert answers.keys() == set(model.verbs) - {triple[1]}
    assert 0.5 < sum(answers.values()) <= 1 + 1e-9


@pytest.mark.parametrize("method", ["sense", "latent", "implicit", "additive", "relational", "frobenius-outer"])
def test_many_queries_at_once_answer_as_single_ones(model, method, monkeypatch):
    triples = [
        (s, v, o) for s in ("athlete", "user", None) for v in ("run", "win", "parse") for o in ("race", "job", "_")
    ]
    expected = []
    for triple in triples:
        try:
            expected.append(dict(model.most_similar(*triple, topn=99, method=method)))
        except InputError:
            expected.append({})
    monkeypatch.setattr("latentsvo.model.model._RANKINGS_AT_ONCE", 10)
    monkeypatch.setattr(keys, "_MANY", 1)
    monkeypatch.setattr(arguments, "_MANY_NOUNS", 2)
    *found, unknown, no_verb = model.most_similar_many(
        [*triples, ("zzz", "run", None), ("user", "_", "job")], 99, method
    )
    assert list(map(dict, found)) == [pytest.approx(each, abs=1e-5) for each in expected]
    assert unknown == no_verb == []
    assert sum(map(bool, found)) > 10


@given(st.sets(st.integers(0, 299)), st.lists(st.integers(-200, 299), min_size=1), st.sampled_from([1, 10**6]))
def test_a_cell_is_found_by_search_and_by_the_index(held, wanted, many):
    table = np.array(sorted(held), np.int16)
    with patch.object(keys, "_MANY", many):
        found = keys.Keys(table, 300).values(np.array(wanted), table + 1)
    assert found.tolist() == [key + 1 if key in held else 0 for key in wanted]


def test_the_verbs_setting_limits_the_answers(counts):
    assert {verb for verb, _ in latentsvo.train(counts, "sense", verbs=3).most_similar(*RACE)} <= {
        *counts.verbs.words[:3]
    }


def test_a_verb_that_is_often_the_alternative_falls(model, tmp_path):
    first = model.most_similar(*RACE)[0][0]
    (tmp_path / "a.conllu").write_text(topical() + conllu(f"run/VERB/0/root or/CCONJ/3/cc {first}/VERB/1/conj") * 30)
    with_partners = latentsvo.train(tmp_path, "sense")
    heads = with_partners.reader().read([RACE, ("athlete", first, "race")]).phrases.heads
    assert with_partners.method().evidence.of_pairs(heads[:1], heads[1:])["alternatives"][0] > 0.9
    assert with_partners.similarity(RACE, ("athlete", first, "race")) < model.similarity(
        RACE, ("athlete", first, "race")
    )


def test_counts_of_format_1_train_with_a_note(caplog):
    model = latentsvo.train(Path(__file__).parent / "samples" / "counts-1", "sense")
    assert "no coordinated verbs" in caplog.text
    assert model.most_similar("chef", "serve", "soup")[0][0] in ("prepare", "eat", "taste")


def test_it_is_the_default_and_a_row_of_the_table(model):
    assert model.best_method == "sense"
    assert {"latent", "sense"} <= set(model.default_methods)


def test_an_unknown_argument_is_an_open_slot_but_a_slip_is_refused(model, caplog):
    assert model.most_similar("zxqv", "run", "race") == model.most_similar(None, "run", "race")
    assert "Unknown subject 'zxqv'" in caplog.text
    for triple in [("athlte", "run", "race"), ("athlete", "zxqv", "race"), ("zxqv", "run", "qqq")]:
        with pytest.raises(UnknownWordError):
            model.most_similar(*triple)


@pytest.mark.parametrize("method", ["sense", "implicit", "latent"])
@pytest.mark.parametrize(
    ("triple", "right"),
    [
        (("chef", "serve", "_"), "meal soup bread cake dish"),
        ((None, "run", "query"), "user program server script admin"),
        (("horse", "_", "lap"), "run win finish enter"),
    ],
)
def test_predict_fills_the_open_slot(model, method, triple, right):
    words, probabilities = zip(*model.predict(*triple, topn=100, method=method), strict=True)
    assert set(words[:3]) <= set(right.split())
    assert sum(probabilities) == pytest.approx(1)


def test_predict_needs_one_open_slot_and_a_method_that_rates(model):
    with pytest.raises(InputError, match="one slot to fill, found 2"):
        model.predict("_", "run", "_")
    with pytest.raises(InputError, match="additive cannot rate"):
        model.predict("_", "run", "race", method="additive")


def test_predict_on_the_command_line(cli, model_folder):
    def answers(*triple):
        return json.loads(cli("predict", *triple, "--model", model_folder, "--format", "json", "--top", 2).out)

    assert [list(answer) for answer in answers("chef", "eat", "_")] == [["word", "score"]] * 2
    (likely,), (unlikely,) = answers("chef", "eat", "soup"), answers("soup", "eat", "chef")
    assert likely["score"] > unlikely["score"]


def test_explain_shows_the_corpus_arguments_with_their_counts(model, counts):
    own, closest = model.explain("user", "run", "job", topn=1, method="sense")
    verbs, _, objects = counts.clauses.columns
    seen = counts.clauses.counts[(verbs == counts.verbs.find("run")) & (objects == counts.nouns.find("job"))].sum()
    assert f"job ({seen})" in own["objects"]
    assert "race" not in own["objects"]
    assert (closest["verb"], closest["score"]) == model.most_similar("user", "run", "job")[0]
