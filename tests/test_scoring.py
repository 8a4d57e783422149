import json
import os
from itertools import product

import numpy as np
import pytest

import latentsvo
from latentsvo import Model, scoring
from latentsvo._base.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def score(model, tmp_path):
    def run(text, method="latent", model=model):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return scoring.score(model, tmp_path / "table.csv", method)

    return run


def test_triples_keep_their_order_across_chunks(model, score, monkeypatch):
    monkeypatch.setattr(scoring, "_CHUNK", 2)
    triples = list(product(["chef", "user", "_"], ["serve", "run", "eat"], ["meal", "command"])) * 2
    result = score("".join(" ".join(triple) + "\n" for triple in triples))
    assert list(result.columns) == ["subject", "verb", "object", "score", "reason", "read_as"]
    np.testing.assert_allclose(result.score, model.plausibilities(triples, "latent"))


def test_every_row_and_column_is_kept(score):
    result = score(
        'id,Object,Verb,Subject,score,input_score,Reason\n007,meal,serve,Chef,1.50,x,"a, b"\n2,Nax,,zzz,,,\n'
    )
    assert list(result.columns[4:-1]) == ["input_input_score", "input_score", "input_Reason", "score", "reason"]
    assert result.iloc[0, :7].tolist() == ["007", "meal", "serve", "Chef", "1.50", "x", "a, b"]
    assert result.reason[1] == "unknown subject: zzz; no verb; unknown object: Nax"
    assert result.score.notna().tolist() == result.reason.isna().tolist() == [True, False]


@pytest.mark.parametrize("method", ["baseline", "additive", "latent"])
def test_an_unknown_word_has_no_score_by_any_method(model, score, method):
    rows = ["chef,serve,meal,cook,prepare,soup", "chef,serve,meal,zzz,prepare,soup", "x " * 40 + ",eat,_,_,eat,_"]
    result = score("subject,verb,object,subject2,verb2,object2\n" + "\n".join(rows), method)
    expected = model.similarity(("chef", "serve", "meal"), ("cook", "prepare", "soup"), method)
    assert result.score.tolist() == pytest.approx([expected, np.nan, np.nan], nan_ok=True)
    assert result.reason[1] == "unknown subject2: zzz"
    assert result.reason[2].startswith("unknown subject1: x x")


def test_a_pair_does_without_verbs_only_where_it_says_so(score):
    rows = "chef,_,_,cook,_,_\nchef,,meal,cook,eat,soup\n"
    assert score(rows, "additive").reason.fillna("").tolist() == ["", "no verb1"]
    assert score(rows, "baseline").reason.tolist() == ["no verb", "no verb1"]


def test_all_zeros_is_a_reason(model, score):
    factors = np.array(model.arrays["latent-factors"])
    factors[model.nouns.index("chef")] = 0
    damaged = Model(model.words, {**model.arrays, "latent-factors": factors}, model.about)
    assert score("chef serve meal\n", model=damaged).reason.tolist() == ["the composition is all zeros"]


def test_a_method_that_cannot_rate_is_refused_even_with_nothing_to_score(score):
    with pytest.raises(InputError, match="cannot rate a single triple"):
        score("zzz zzz zzz\n", "additive")


def test_command(cli, model_folder, tmp_path):
    (tmp_path / "table.csv").write_text("subject,verb,object,note\nchef,serve,meal,=1+1\nzzz,serve,meal,\n")
    arguments = ["score", tmp_path / "table.csv", "--model", model_folder, "--format"]
    done = cli(*arguments, "json")
    known, unknown = json.loads(done.out)
    assert (known["note"], known["reason"], unknown["score"]) == ("=1+1", None, None)
    assert "1 of 2 rows" in done.err
    assert cli(*arguments, "csv").out.splitlines()[1:] == [
        f"chef,serve,meal,'=1+1,{known['score']},,",
        "zzz,serve,meal,,,unknown subject: zzz,",
    ]


def test_missing_cells_are_open_and_stay_in_the_output(model, score):
    result = score("nsubj,predicate,dobj\nNA,serve,meal\nchef,serve,-\nchef,NULL,meal\n")
    expected = model.plausibilities([(None, "serve", "meal"), ("chef", "serve", None)], "latent")
    np.testing.assert_allclose(result.score[:2], expected)
    assert (result.nsubj[0], result.reason[2]) == ("NA", "no verb")


@pytest.mark.parametrize("columns", ["subject=actor,verb=action,object=theme", "actor,action,theme", "s,v,o"])
def test_columns_name_any_header(cli, model, model_folder, tmp_path, columns):
    (tmp_path / "table.csv").write_text("actor,action,theme\nchef,serve,meal\n")
    arguments = ["score", tmp_path / "table.csv", "--model", model_folder, "--format", "json"]
    assert "--columns" in cli(*arguments).err
    (row,) = json.loads(cli(*arguments, "--columns", columns).out)
    assert (row["actor"], row["score"]) == ("chef", pytest.approx(model.plausibilities([("chef", "serve", "meal")])[0]))


def test_similar_answers_each_row_of_a_file(cli, english_counts, tmp_path):
    model = latentsvo.train(english_counts, "informed")
    model.save(tmp_path / "m")
    (tmp_path / "t.csv").write_text(
        "subject,verb,object,word\nUsers,ran,commands,a\nzzz,run,job,b\nthe chef,eat,_,c\nchef,,soup,d"
    )
    done = cli("similar", "--file", tmp_path / "t.csv", "--model", tmp_path / "m", "--top", "2", "--format", "json")
    rows, expected = json.loads(done.out), model.most_similar("user", "run", "command", 2)
    assert [(row["input_word"], row["rank"]) for row in rows] == list(
        zip("aabccd", [1, 2, None, 1, 2, None], strict=True)
    )
    assert [(row["word"], pytest.approx(row["score"], abs=1e-5)) for row in rows[:2]] == expected
    assert [row["relation"] for row in rows[:2]] == model.relations(("user", "run", "command"), list(dict(expected)))
    assert [row["reason"] for row in rows[1:]] == [None, "unknown subject: zzz", None, None, "no verb"]
    assert rows[3]["read_as"] == "chef eat _"
    assert "2 of 4 rows have answers" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give SUBJECT"),
        ("a b c --file FILE", "give SUBJECT"),
        ("a b c --columns x", "--file"),
        ("--file FILE", "pairs"),
    ],
)
def test_similar_takes_a_triple_or_a_file_of_triples(arguments, message, cli, model_folder, tmp_path):
    (tmp_path / "t.tsv").write_text("user\trun\tjob\tuser\texecute\tjob\n")
    done = cli("similar", *arguments.replace("FILE", str(tmp_path / "t.tsv")).split(), "--model", model_folder)
    assert done.status
    assert message in done.err


def test_a_table_may_come_through_a_pipe(model):
    reader, writer = os.pipe()
    os.write(writer, b"user\trun\tjob\n")
    os.close(writer)
    with os.fdopen(reader):
        scores = scoring.score(model, f"/dev/fd/{reader}")["score"].tolist()
    assert scores == model.plausibilities([("user", "run", "job")]).tolist()
