import json
import subprocess
import sys

import pytest

import corpora
import latentsvo


def test_count_train_and_ask(cli, corpus, tmp_path):
    assert cli("count", corpus, "-o", tmp_path / "counts").status == 0
    trained = cli("train", tmp_path / "counts", "-o", tmp_path / "model", "--rank", 6)
    assert (trained.status, trained.out) == (0, "")
    assert "Factorizing" in trained.err
    asked = cli("similar", "Users", "ran", "commands", "--model", tmp_path / "model", "--top", 3, "--format", "json")
    answers = json.loads(asked.out)
    assert {answer["word"] for answer in answers} == {"execute", "invoke", "parse"}
    assert list(answers[0]) == ["word", "score"]
    explained = cli("explain", "user", "run", "command", "--model", tmp_path / "model", "--method", "latent")
    assert "subject_words" in explained.out


def test_printed_triples_train_a_model(cli, corpus, tmp_path):
    listed = cli("triples", corpus).out
    assert listed.startswith("subject\tverb\tobject\tcount\n")
    assert "they\ttaste\tdish\t4\n" in listed
    (tmp_path / "triples.tsv").write_text(listed)
    model = latentsvo.train(tmp_path / "triples.tsv", rank=6)
    assert model.most_similar("user", "run", "command")[0][0] in {"execute", "invoke", "parse"}


def test_run_shows_the_papers_methods_first_and_keeps_one_table_for_programs(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("LATENTSVO_DATA", raising=False)
    (tmp_path / "triples.txt").write_text(corpora.clustered_triples())
    result = cli("run", tmp_path / "triples.txt", "--rank", 10, "--format", "json", "-o", tmp_path / "model")
    assert result.err.index("closest verbs (latent)") < result.err.index("Learning implicit factors")
    assert [row["method"] for row in json.loads(result.out)] == ["latent", "implicit", "sense"]
    assert "sense" in latentsvo.load(tmp_path / "model").methods


def test_run_without_the_ratings_scores_held_out_triples(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("LATENTSVO_DATA", raising=False)
    (tmp_path / "triples.txt").write_text(corpora.clustered_triples())
    result = cli("run", tmp_path / "triples.txt", "--rank", 10, "--method", "latent", "--format", "json")
    assert result.status == 0
    assert "closest verbs" in result.err
    assert "GS2011data.txt is not available" in result.err.splitlines()[-1]
    (row,) = json.loads(result.out)
    assert row["dataset"] == "held-out"
    assert row["accuracy"] > 0.85


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("similar athlet run race --model MODEL", "Unknown subject 'athlet'"),
        ("similar athlete _ race --model MODEL", "Expected a verb"),
        ("similar athlete run race --model nowhere", "no such folder"),
        ("similar athlete run race --model MODEL --method magic", "Unknown method"),
        ("similar athlete \x1b[31m race --model MODEL", "x1b[31m"),
        ("evaluate nothing --model MODEL", "neither a file nor a known data set"),
        ("count nowhere -o out", "no such file"),
        ("count CORPUS -o MODEL", "is not a counts folder"),
        ("train CORPUS -o out --rank 300", "Rank 300 is too large"),
        ("train MODEL -o out", "is a model folder"),
    ],
)
def test_a_mistake_is_one_message(cli, arguments, message, model_folder, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli(*({"MODEL": model_folder, "CORPUS": corpus}.get(word, word) for word in arguments.split()))
    assert (result.status, result.out) == (1, "")
    assert message in result.err.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_a_query_imports_nothing_heavy(model_folder):
    command = [sys.executable, "-X", "importtime", "-m", "latentsvo", "similar", "user", "run", "job", "--model"]
    result = subprocess.run([*command, model_folder], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "scipy", "sklearn", "pandas", "pyarrow", "rich"}


def test_a_corpus_without_triples_says_why(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(corpora.conllu("cat/NOUN/2/nsubj sleep/VERB/0/root"))
    result = cli("triples", tmp_path)
    assert (result.status, result.out) == (0, "subject\tverb\tobject\tcount\n")
    assert "Intransitive and copular clauses give no triple" in result.err
