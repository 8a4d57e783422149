import json
import random

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import latentsvo
from corpora import conllu, topical
from latentsvo import InputError, UnknownWordError, compare
from latentsvo.profiles.comparison import log_likelihood


def clauses(**uses):
    """A corpus from ``subject_verb_object=count``."""
    words = ((*triple.split("_"), n) for triple, n in uses.items())
    return "".join(conllu(f"{s}/NOUN/2/nsubj {v}/VERB/0/root {o}/NOUN/2/obj") * n for s, v, o, n in words)


@pytest.fixture
def written(tmp_path):
    def write(*texts):
        for name, text in zip("ab", texts, strict=True):
            (tmp_path / f"{name}.conllu").write_text(text)
        return tmp_path / "a.conllu", tmp_path / "b.conllu"

    return write


@pytest.fixture
def planted(written):
    """B is three times as large. *Hold* is as common in both, with other objects; *nod* is only commoner in B."""
    a = topical(2) + clauses(clerk_hold_lock=40, clerk_hold_meeting=10, clerk_nod_head=5)
    return written(a, topical(2) * 3 + clauses(clerk_hold_hand=120, clerk_hold_meeting=30, clerk_nod_head=160))


def test_keyness_is_the_g_test_of_the_four_cells():
    expected = chi2_contingency([[30, 70], [20, 380]], correction=False, lambda_="log-likelihood").statistic
    found = log_likelihood(
        np.array([[30, 20, 5, 0], [20, 30, 20, 7]]), np.array([[100, 400, 100, 0], [400, 100, 400, 9]])
    )
    np.testing.assert_allclose(found, [expected, -expected, 0, 0], atol=1e-9)


def test_a_planted_use_comes_before_a_planted_frequency_and_nothing_else_is_found(planted):
    hold, nod = compare(*planted)
    assert (hold["word"], hold["slot"], hold["count_a"], hold["count_b"]) == ("hold", "verb", 50, 150)
    assert (nod["word"], nod["keyness"] < 0) == ("nod", True)


def test_the_command_gives_each_sides_arguments(planted, cli):
    rows = json.loads(cli("compare", *planted, "Holds", "--format", "json").out)
    assert [list(row) for row in rows] == [["word", "slot", "count_a", "count_b", "keyness"]] * 2
    assert [tuple(row.values())[:4] for row in rows] == [("lock", "object", 40, 0), ("hand", "object", 0, 120)]
    assert rows[0]["keyness"] > 0 > rows[1]["keyness"]
    assert [-row["keyness"] for row in compare(*planted[::-1], "hold")] == [row["keyness"] for row in rows[::-1]]
    assert {row["word"] for row in compare(*planted, "hold", min_keyness=0)} == {"clerk", "lock", "meeting", "hand"}


@pytest.mark.parametrize("share", [2, 10])
def test_two_parts_of_one_corpus_do_not_differ(written, share, cli):
    sentences = [f"{each}\n\n" for each in topical(20).strip().split("\n\n")]
    random.Random(1).shuffle(sentences)
    parts = written("".join(sentences[: len(sentences) // share]), "".join(sentences[len(sentences) // share :]))
    assert compare(*parts) == compare(*parts, "run") == []
    done = cli("compare", *parts, "--format", "json", "--plot", parts[0].with_name("a.png"))
    assert (done.status, done.out) == (0, "[]\n")
    assert "0 of 11 verbs differ" in done.err
    assert "not written" in done.err


def test_two_spellings_are_one_word(written):
    both = written(
        clauses(judge_analyse_colour=60, judge_see_cat=60), clauses(judge_analyze_color=50, judge_see_cat=50)
    )
    assert compare(*both) == []
    rows = compare(*both, "analyzed", min_keyness=0)
    assert [tuple(row.values())[:4] for row in rows] == [("judge", "subject", 60, 50), ("colour", "object", 60, 50)]


def test_a_word_is_not_typical_because_the_other_side_cut_it(written, caplog):
    a, b = written(*[clauses(cat_see_dog=50, cat_see_owl=40, cat_nod_dog=45)] * 2)
    assert compare(a, latentsvo.count(b, nouns=2), "see") == compare(a, latentsvo.count(b, nouns=2)) == []
    assert "nod" not in [row["word"] for row in compare(a, latentsvo.count(b, verbs=1))]
    a, b = written(clauses(cat_see_dog=50, cat_see_owl=90), clauses(cat_see_dog=200, cat_see_elk=3, cat_see_owl=2))
    cut, whole = (compare(a, latentsvo.count(b, nouns=size), "see")[0] for size in (3, 9))
    assert (cut["word"], cut["count_b"], whole["count_b"]) == ("owl", 0, 2)
    assert cut["keyness"] <= whole["keyness"]
    assert "lacks owl. There a count of 0 may be up to 3" in caplog.text


def test_tables_counts_and_bundled(planted, tmp_path, monkeypatch):
    latentsvo.count(planted[1], output=tmp_path / "counts")
    monkeypatch.setattr(latentsvo, "BUNDLED_COUNTS", tmp_path / "counts")
    (tmp_path / "a.tsv").write_text("clerk\thold\tlock\t40\nclerk\thold\tmeeting\t10\nclerk\tgive_up\thope\t1\n")
    result = compare(tmp_path / "a.tsv", "bundled", "hold")
    assert result == compare(*planted, "hold") == compare(planted[0], tmp_path / "counts", "hold", language="en")
    assert (result.names[1], result.verb) == ("bundled", "hold")
    assert compare(tmp_path / "a.tsv", "bundled", "give_up").verb == "give up"


def test_a_verb_of_one_side_has_no_answer_but_a_reason(written, caplog):
    both = written(clauses(cat_see_dog=30, cat_chase_dog=30), clauses(cat_see_dog=30))
    assert compare(*both, "chase") == []
    assert f"'chase' is not in {both[1]}" in caplog.text
    assert compare(*both)[0]["word"] == "chase"


def test_mistakes(planted, counts):
    with pytest.raises(UnknownWordError, match="Did you mean 'hold'"):
        compare(*planted, "holdd")
    for message, arguments, options in [
        ("Unknown verb '_'", (*planted, "_"), {}),
        ("The order is A B VERB", (planted[0], "hold"), {}),
        ("least keyness", planted, {"min_keyness": float("nan")}),
        ("number of answers", planted, {"topn": 0}),
        ("read already", (counts, counts), {"language": "en"}),
        ("different languages", [latentsvo.count(planted[0], language=code) for code in ("en", "de")], {}),
    ]:
        with pytest.raises(InputError, match=message):
            compare(*arguments, **options)


def test_the_picture_has_a_bar_for_each_row_and_words_stay_text(written, tmp_path, cli):
    plots = pytest.importorskip("latentsvo.plots", exc_type=InputError)
    both = written(clauses(**{"cat_see_<b>$x$": 40}), clauses(owl_see_dog=60))
    result = compare(*both, "see")
    widths = [bar.get_width() for axes in plots.comparison(result).axes for bar in axes.patches]
    assert widths == [row["keyness"] for row in result] != []
    assert cli("compare", *both, "see", "--plot", tmp_path / "see.svg").status == 0
    assert "&lt;b&gt;$x$" in (tmp_path / "see.svg").read_text()
    assert "&lt;b&gt;" in result._repr_html_()
