from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import latentsvo
from corpora import conllu, topical
from latentsvo import InputError, UnknownWordError
from latentsvo._base.threads import one_blas_thread


def top(model, *triple, **options):
    return {verb for verb, _ in model.most_similar(*triple, topn=3, **options)}


def test_arguments_pick_the_sense(model):
    assert top(model, "athlete", "run", "race") == {"win", "finish", "enter"}
    assert top(model, "user", "run", "command") == {"execute", "invoke", "parse"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (("Athletes", "RAN", " races"), ("athlete", "run", "race")),
        (("the fast athletes", "ran off", "race in stadium"), ("athlete", "run", "race")),
        (("athletes they trained,", "will re-enter", "the runner's lap."), ("athlete", "enter", "lap")),
        (("They", "run", "race"), (None, "run", "race")),
        (("_", "run", "race"), (None, "run", "race")),
    ],
)
def test_words_as_people_type_them(model, typed, meant):
    assert model.most_similar(*typed, method="latent") == model.most_similar(*meant, method="latent")


def test_an_unknown_word_is_named_with_its_slot_and_near_spellings(model):
    with pytest.raises(UnknownWordError, match=r"^Unknown object 'marathn'.*Did you mean 'marathon'"):
        model.most_similar("athlete", "run", "marathn")
    with pytest.raises(KeyError, match=r"Unknown verb 'race'.*It is a noun"):
        model.similarity(("athlete", "race", "lap"), ("athlete", "run", "lap"))
    assert "Races" in model
    assert "marathn" not in model


def test_additive_sums_the_words_that_it_knows(model):
    pairs = [(None, "run", "zzz race"), (None, "run", "race"), (None, "run", "fast race")]
    unknown, absent, modified = model.similarities(pairs, [("horse", "win", "lap")] * 3, "additive")
    assert unknown == absent != modified
    assert model.similarity(("zzz", "run", "race"), ("horse", "win", "lap"), "additive") == absent


def test_a_composition_of_zeros_says_so(model):
    with pytest.raises(InputError, match="'chef win command' is all zeros"):
        model.most_similar("chef", "win", "command", method="multiplicative")
    with pytest.raises(InputError, match="all zeros"):
        model.most_similar("chef", "win", "soup", method="latent")


def test_explain_names_the_factors_of_each_matrix(model):
    rows = model.explain("user", "run", "command", topn=2, method="latent")
    assert {row["matrix"] for row in rows} == set("YGZ")
    strongest = next(row for row in rows if row["matrix"] == "Z")
    assert set(strongest["object_words"].split(", ")) & {"command", "query", "job", "file", "task"}


def test_the_seed_decides_the_model(counts, model):
    again = latentsvo.train(counts, rank=6)
    assert all(np.array_equal(array, again.arrays[name]) for name, array in model.arrays.items())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rank": 300}, "Rank 300 is too large for 33 nouns by 47 contexts"),
        ({"rank": 0}, "rank must be a whole number"),
        ({"rank": 3, "verb_rank": 50}, "Verb rank 50 is too large for 11"),
        ({"methods": "magic"}, "Unknown method 'magic'"),
        ({"weighting": "tfidf"}, "pmi or count"),
    ],
)
def test_bad_settings_are_refused(counts, settings, message):
    with pytest.raises(InputError, match=message):
        latentsvo.train(counts, **settings)


def test_a_method_that_was_not_trained_says_how_to_get_it(counts):
    with pytest.raises(InputError, match="--method latent"):
        latentsvo.train(counts, "additive").most_similar("user", "run", "job", method="latent")


def test_held_out_triples_of_a_table_do_not_leak_through_its_contexts(tmp_path):
    words = np.random.default_rng(0).integers([400, 300, 400], size=(9_000, 3))
    (tmp_path / "noise.txt").write_text("\n".join(f"n{s} v{v} n{o}" for s, v, o in words))
    model = latentsvo.train(tmp_path / "noise.txt", ["latent", "sense"], rank=100, iterations=10)
    assert latentsvo.evaluate(model, "held-out", resamples=0)["accuracy"].max() < 0.58


def test_the_pronouns_of_a_table_are_open_slots(tmp_path):
    (tmp_path / "triples.txt").write_text("He eat bread\ncat eat it\ncat eat fish\ndog chase cat\n")
    model = latentsvo.train(tmp_path / "triples.txt", rank=2)
    assert sorted(model.nouns) == ["bread", "cat", "dog", "fish"]
    assert model.plausibility("he", "eat", "bread") == model.plausibility(None, "eat", "bread")


@pytest.mark.parametrize(
    ("passive", "active"),
    [
        ("_|was eaten by|chef", "chef|eat|_"),
        ("soup|was eaten by|_", "_|eat|soup"),
        ("_|was eaten by|them", "they|eat|_"),
    ],
)
def test_predict_fills_the_right_slot_of_a_passive(passive, active, tmp_path):
    eaten = "soup/NOUN/3/nsubj:pass was:be/AUX/3/aux:pass eaten:eat/VERB/0/root by/ADP/5/case chef/NOUN/3/obl"
    (tmp_path / "a.conllu").write_text(topical() + conllu(eaten, "them/PRON/2/obj eat/VERB/0/root") * 3)
    model = latentsvo.train(tmp_path, "sense")
    assert model.predict(*passive.split("|")) == model.predict(*active.split("|"))


def test_a_verb_with_its_particle_is_found_however_it_is_typed():
    model = latentsvo.load(Path(__file__).parent / "samples" / "model-2")
    assert "give_up" in model
    assert model.relations(("user", "invoke", "job"), ["Executes", "give_up", "zzz"]) == ["synonym", None, None]


def test_threads_that_leave_in_any_order_lift_the_limit_on_blas():
    with threadpool_limits(2, "blas"):
        before, (first, second) = threadpool_info(), (one_blas_thread(), one_blas_thread())
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {1}
        second.__exit__(None, None, None)
        assert threadpool_info() == before


def test_many_triples_may_come_from_any_iterator(model):
    triples = [("user", "run", "job"), ("chef", "eat", "soup")]
    assert model.most_similar_many(iter(triples)) == model.most_similar_many(triples)
    assert model.similarities(iter(triples), iter(triples)) == pytest.approx([1, 1], abs=1e-5)
    assert model.plausibilities(iter(triples)).tolist() == model.plausibilities(triples).tolist()


def test_english_counts_without_a_language_do_not_merge_with_german_ones(corpus, tmp_path):
    lines = [
        f"{each}/PRON/2/nsubj sit/VERB/0/root {on}/ADP/4/case mat/NOUN/2/obl"
        for each, on in [("he", "in"), ("it", "of")]
    ]
    (tmp_path / "a.conllu").write_text(conllu(*lines))
    with pytest.raises(InputError, match="looks like English"):
        latentsvo.merge([latentsvo.count(corpus, language="de"), latentsvo.count(tmp_path / "a.conllu")])
