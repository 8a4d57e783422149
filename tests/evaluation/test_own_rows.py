"""A trained model's rows beside a researcher's own, in Python and on the command line."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import latentsvo
from corpora import TOPICS
from latentsvo._base.errors import InputError
from latentsvo.evaluation import evaluate, questions, summarize
from latentsvo.evaluation.held_out import held_out_items

pytestmark = pytest.mark.filterwarnings("error")

PHRASES = [("athlete", "race"), ("user", "command"), ("team", "final"), ("server", "job")]


def spelling(first, second):
    return len(set("".join(first)) ^ set("".join(second)))


@pytest.fixture(scope="module")
def sparing(model):
    """The small corpus spares too few triples, so some of its common ones stand in for them."""
    triples = [(s, v, o) for topic in TOPICS.values() for s, v, o in zip(*map(str.split, topic), strict=False)]
    held_out = model.reader().read(triples).phrases.heads.T[[1, 0, 2]]
    return latentsvo.Model(model.words, {**model.arrays, "held-out": held_out}, model.about)


@pytest.fixture
def file(tmp_path):
    rows = product(PHRASES, ["win", "execute", "finish", "serve"])
    lines = [f"{s},run,{o},{landmark},{number * 5 % 7}\n" for number, ((s, o), landmark) in enumerate(rows)]
    (tmp_path / "rated.csv").write_text("subject,verb,object,landmark,rating\n" + "".join(lines))
    return tmp_path / "rated.csv"


@pytest.fixture
def nouns(tmp_path):
    (tmp_path / "nouns.csv").write_text("word1,word2,score\nchef,cook,9\nchef,race,1\nrace,lap,7\n")
    return tmp_path / "nouns.csv"


def test_a_function_and_a_file_of_its_scores_give_the_same_row(model, file, tmp_path):
    table = questions(file)
    table["score"] = [spelling(row[:3], row[3:]) for row in table.itertuples(index=False)]
    table[::-1].map(lambda cell: str(cell).upper()).to_csv(tmp_path / "mine.csv", index=False)
    result = evaluate(model, file, "baseline", scores=[spelling, tmp_path / "mine.csv"], against="spelling")
    assert result.method.tolist() == ["baseline", "spelling", "mine"]
    assert result.iloc[1, 3:11].tolist() == result.iloc[2, 3:11].tolist()
    assert result.against.tolist() == ["spelling", None, "spelling"]
    assert result.difference[0] == result.rho_all[0] - result.rho_all[1]
    assert result.p_value[2] == 1


def test_missing_scores_are_uncovered_and_conflicting_ones_refused(file, tmp_path):
    path = tmp_path / "mine.txt"
    rows = (
        "subject verb object landmark score\nuser run command win 1\nuser run command serve NA\nteam run final win 2\n"
    )
    path.write_text(rows)
    assert evaluate(None, file, scores=path).covered.tolist() == [2]
    path.write_text(rows + "User run command win 3\n")
    with pytest.raises(InputError, match="line 5: line 2 gives these words another score"):
        evaluate(None, file, scores=path)


def test_rows_are_tested_in_their_own_condition_unless_one_is_named(model, file):
    options = {"methods": ["baseline", "Additive"], "shuffles": 50, "resamples": 0}
    both = ["latent:contextualized", "latent:non-contextualized"]
    assert evaluate(model, file, against="latent", **options).against.tolist() == [both[0], *both, None, None]
    assert evaluate(model, file, against=both[1], **options).against.tolist() == [both[1]] * 4 + [None]


def test_a_method_that_cannot_do_a_task_has_no_row(model, sparing, file, nouns):
    assert "baseline" not in set(evaluate(model, nouns, resamples=0).method)
    with pytest.raises(InputError, match=r"scored by baseline\. The items have no verb"):
        evaluate(model, nouns, ["additive", "baseline"])
    with pytest.raises(InputError, match=r"scored by additive\. That takes a method that rates single triples"):
        evaluate(sparing, "held-out", "additive")
    result = evaluate(model, [file, nouns], ["baseline", "additive"], resamples=0)
    assert "The items have no verb" in result.attrs["notes"][-1]
    rows, _ = summarize(result, wide=True)
    assert [[bool(cell) for cell in row.values()] for row in rows] == [[True, True, False, False], [True] * 4]


def test_held_out_is_a_set(sparing):
    row = evaluate(sparing, "held-out", "latent", scores={"again": lambda s, v, o: 1}).set_index("method")
    assert row.accuracy["again"] == 0.5
    assert row.accuracy["latent"] > 0.6
    assert 0 < row["items"]["latent"] <= 3 * len(sparing.triples("held-out"))
    with pytest.raises(InputError, match="Give a model"):
        evaluate(spelling, "held-out")


def test_too_few_held_out_triples():
    with pytest.raises(InputError, match="too small to spare triples"):
        held_out_items([("ox", "draw", "cart")])


def test_two_rows_cannot_share_a_name(model, file):
    with pytest.raises(InputError, match="Two rows would be named latent"):
        evaluate(model, file, scores={"latent": spelling})


@pytest.mark.usefixtures("data")
def test_an_own_row_gets_no_published_figure():
    assert np.isnan(evaluate(None, "gs2011", scores={"baseline": spelling}, resamples=0).paper[0])


def test_items_scored_by_the_score_command_give_the_methods_row(cli, model_folder, file, tmp_path):
    (tmp_path / "items.tsv").write_text(cli("evaluate", file, "--items").out)
    options = ["--model", model_folder, "--method", "additive"]
    (tmp_path / "mine.tsv").write_text(cli("score", tmp_path / "items.tsv", *options).out)
    done = cli("evaluate", file, *options, "--scores", tmp_path / "mine.tsv", "--against", "mine", "--format", "json")
    in_context, _, mine = json.loads(done.out)
    assert (mine["method"], mine["rho_all"], in_context["p_value"]) == ("mine", in_context["rho_all"], 1)
    alone = cli("evaluate", file, "--scores", tmp_path / "mine.tsv", "--only-scores", "--format", "json")
    assert [row["method"] for row in json.loads(alone.out)] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate gs2111", "neither a file nor"),
        ("evaluate BAD", "line 1"),
        ("evaluate FILE --scores BAD", "line 1"),
        ("evaluate FILE --method latnet", "Unknown method"),
        ("evaluate FILE --against latnet", "Unknown method"),
        ("evaluate FILE --shuffles 0", "shuffles must be a whole number from 1 to 1,000,000"),
        ("score BAD", "line 1"),
        ("score FILE --method latnet", "Unknown method"),
    ],
)
def test_mistakes_are_refused_before_a_model_is_loaded(cli, monkeypatch, file, tmp_path, arguments, message):
    monkeypatch.setattr(latentsvo, "load", lambda path: pytest.fail("the model was loaded"))
    (tmp_path / "bad").write_text("word\n")
    done = cli(*({"FILE": file, "BAD": tmp_path / "bad"}.get(word, word) for word in arguments.split()))
    assert done.status == 1
    assert message in done.err


def test_the_example_in_the_docs(model, file, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text(encoding="utf-8")
    code = re.search(r"## Your own row.*?```python\n(.*?)```", page, re.DOTALL)[1]
    monkeypatch.setattr(latentsvo, "load", lambda: model)
    exec(code.replace('"gs2011"', repr(str(file))), {})
    assert "spelling" in capsys.readouterr().out
