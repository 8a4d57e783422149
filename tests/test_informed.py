import json

import numpy as np
import pytest

import latentsvo
from latentsvo import InputError, Space

SOUP = ("chef", "serve", "soup")


@pytest.fixture(scope="module")
def english(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("informed") / "model"
    latentsvo.train(corpus, language="en", rank=6).save(folder)
    return folder


def with_lexicon(counts, folder, text, **options):
    (folder / "lexicon.csv").write_text(text)
    return latentsvo.train(counts, "informed", lexicon=folder / "lexicon.csv", **options)


def test_the_shipped_tables_serve_only_a_corpus_that_is_said_to_be_english(english, model, counts):
    assert (latentsvo.load(english).best_method, model.best_method) == ("informed", "sense")
    assert {"sense", "informed"} <= set(latentsvo.load(english).default_methods)
    with pytest.raises(InputError, match="--language en"):
        latentsvo.train(counts, "informed")


def test_answers_show_their_relation(english, cli):
    first = json.loads(cli("similar", "user", "run", "command", "--model", english, "--format", "json").out)[0]
    assert (first["word"], first["relation"]) == ("execute", "more general")


def test_a_noun_with_a_vector_is_known_and_the_output_says_how(english, cli):
    answer = cli("similar", "chefs", "serve", "chowders", "--model", english)
    assert "chowder (uncounted, like soup)" in answer.err
    model, triple = latentsvo.load(english), ("chef", "serve", "chowder")
    assert model.plausibility(*triple) > model.plausibility("chef", "serve", "spreadsheet")
    assert np.isnan(model.plausibilities([triple], "sense")[0])
    assert model.similarity(triple, SOUP) > model.similarity(triple, ("chef", "serve", "cake"))


@pytest.mark.parametrize(("good", "bad"), [("eat", "taste"), ("taste", "eat")])
def test_a_lexicon_of_ones_own_moves_the_answers(counts, tmp_path, good, bad):
    model = with_lexicon(
        counts, tmp_path, f"Verb;Other;Relation;Weight\nServe;{good};synonym;1\nserve;{bad};Antonym;0,9\n"
    )
    answers = [verb for verb, _ in model.most_similar(*SOUP, topn=3)]
    assert answers[0] == good
    assert bad not in answers[:2]
    assert model.relations(SOUP, [good, bad, "run"]) == ["synonym", "opposite", None]


def test_bare_pairs_are_synonyms(counts, tmp_path):
    assert with_lexicon(counts, tmp_path, "serve,taste\nrun,win\n").relations(SOUP, ["taste"]) == ["synonym"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("verb,other,relation\nserve,eat,cousin\n", "line 2.*one of opposite"),
        ("verb,other,weight\nserve,eat,7\n", "line 2.*from 0 to 1"),
        ("verb,other\nservir,manger\n", "links none"),
    ],
)
def test_a_bad_lexicon_is_refused(counts, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        with_lexicon(counts, tmp_path, text)


def test_vectors_of_ones_own_make_it_the_default(counts):
    words = [*counts.nouns.words, *counts.verbs.words, "gruel"]
    matrix = np.random.default_rng(0).normal(size=(len(words), 40))
    matrix[-1] = matrix[words.index("soup")] + 0.01
    model = latentsvo.train(counts, vectors=Space(matrix, words), rank=6)
    assert model.best_method == "informed"
    assert model.similarity(("chef", "serve", "gruel"), SOUP) == pytest.approx(1, abs=0.01)
