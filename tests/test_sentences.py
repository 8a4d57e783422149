"""Asking with a whole sentence."""

import json
import subprocess
import sys

import pytest

from latentsvo import InputError, scoring
from latentsvo._base.languages import language_of
from latentsvo.corpus import sentences
from latentsvo.corpus.readers import text

needs_parser = pytest.mark.skipif(not text.util.find_spec("en_core_web_sm"), reason="needs spaCy's English model")


@needs_parser
def test_the_main_clause_comes_first():
    expected = {
        "The eggs were beaten by the chef.": "chef beat egg",
        "": "",
        "When the rain stopped, the farmers gave up their plan.": "farmer give_up plan; rain stop _",
        "The man who sold the farm bought a boat.": "man buy boat; man sell farm",
        "She wants to eat the cake.": "she eat cake; she want _",
        "The boss asked the clerk to sign the form.": "boss ask clerk; clerk sign form",
        "The sky is blue.": "",
        "The cat ate a fish.\nThe dog chased a ball.": "cat eat fish; dog chase ball",
    }
    found = sentences.triples_of(list(expected))
    assert ["; ".join(map(sentences.written, each)) for each in found] == list(expected.values())


@needs_parser
@pytest.mark.parametrize("command", ["similar", "explain"])
def test_a_sentence_gets_the_answer_of_its_triple(command, cli, model_folder):
    options = "--model", model_folder, "--format", "json"
    result = cli(command, "The users ran a command and the chef served the soup.", *options)
    assert json.loads(result.out) == json.loads(cli(command, "user", "run", "command", *options).out)
    assert "Found the triple: user run command" in result.err
    assert "chef serve soup" in result.err
    assert "finds no clause" in cli(command, "The sky is blue.", *options).err


@needs_parser
def test_a_name_that_looks_like_a_pronoun_keeps_its_capitals():
    assert sentences.main_triple("The US signed the treaty.") == ("US", "sign", "treaty")


@needs_parser
def test_a_parser_for_another_language_is_refused():
    with pytest.raises(InputError, match="is for en, and the model is for de"):
        sentences.main_triple("Die Eule fängt eine Maus.", language=language_of("de"))


def test_mistakes_are_told_before_any_model_is_loaded(cli, monkeypatch, tmp_path):
    (tmp_path / "a.csv").write_text("sentence\nThe chef served the soup.\n")
    nowhere = "--model", tmp_path / "nowhere"
    two = cli("similar", "chef", "serve", *nowhere)
    assert (two.status, "found two arguments" in two.err) == (2, True)
    assert "Leave out --spacy-model" in cli("similar", "a", "b", "c", "--spacy-model", "x", *nowhere).err
    monkeypatch.setattr(text.util, "find_spec", lambda name: None)
    for arguments in [("explain", "The chef served the soup."), ("score", tmp_path / "a.csv")]:
        assert 'pip install ".[text]"' in cli(*arguments, *nowhere).err


def test_three_arguments_import_no_parser(model_folder):
    command = [sys.executable, "-X", "importtime", "-m", "latentsvo", "similar", "user", "run", "job"]
    imports = subprocess.run([*command, "--model", model_folder], capture_output=True, text=True, check=True).stderr
    assert [name for name in ("numpy", "spacy", "numba", "pyarrow", "latentsvo.corpus") if name in imports] == ["numpy"]


@needs_parser
def test_a_table_of_sentences(model, tmp_path):
    rows = 'triple,Sentence,n\nx,"The chef served the soup, and the guest ate it.",1\ny,The sky is blue.,2\nz,,3\n'
    (tmp_path / "a.csv").write_text(rows)
    result = scoring.score(model, tmp_path / "a.csv")
    assert result["score"][0] == pytest.approx(model.plausibility("chef", "serve", "soup"))
    assert result.loc[0, ["input_triple", "triple", "other_triples"]].tolist() == [
        "x",
        "chef serve soup",
        "guest eat it",
    ]
    assert result["reason"][1:].tolist() == ["no clause in sentence"] * 2
    assert result["score"][1:].isna().all()


@needs_parser
@pytest.mark.parametrize(("header", "columns"), [("sentence1\tsentence2", None), ("a\tb", "sentence1=a,sentence2=b")])
def test_pairs_of_sentences(header, columns, model, tmp_path):
    first = "The user ran a command."
    (tmp_path / "a.tsv").write_text(f"{header}\n{first}\tThe admin executed a query.\n{first}\tGood morning!\n")
    result = scoring.score(model, tmp_path / "a.tsv", columns=columns)
    expected = model.similarities([("user", "run", "command")], [("admin", "execute", "query")])
    assert result["score"][0] == pytest.approx(expected[0])
    assert (result["triple2"][0], result["reason"][1]) == ("admin execute query", "no clause in sentence2")


@pytest.mark.parametrize(
    "content",
    [
        "judge,sentence,thief\nchef,serve,soup\n",
        "judge pass sentence\nchef serve soup\n",
        "subject,verb,object,sentence\nchef,serve,soup,The chef served soup.\nuser,run,job,Users run jobs.\n",
    ],
)
def test_triples_stay_triples_beside_the_word_sentence(content, tmp_path):
    (tmp_path / "a.txt").write_text(content)
    table = scoring.read_phrases(tmp_path / "a.txt")
    assert (len(table), table.layout.required) == (2, ("subject", "verb", "object"))
