import shutil
import subprocess

import numpy as np
import pytest

from latentsvo.evaluation import evaluate, legend, summarize
from latentsvo.files.render import render

ITEMS = range(40)
SCORES = {
    "good_&%": lambda item: item,
    "twin": lambda item: 2 * item,
    "poor": lambda item: item * 17 % 40,
    "reversed": lambda item: -item,
}


@pytest.fixture
def sets(tmp_path, monkeypatch):
    """Two sets whose raters follow the items' numbers, the second one downwards."""
    monkeypatch.chdir(tmp_path)
    for name, sign in ("up", 1), ("down", -1):
        rows = [f"p{rater},ox,draw,cart{item},pull,{sign * item}\n" for item in ITEMS for rater in (1, 2)]
        (tmp_path / name).write_text("participant,subject,verb,object,landmark,rating\n" + "".join(rows))
    for name, score in SCORES.items():
        rows = [f"ox,draw,cart{item},pull,{score(item)}\n" for item in ITEMS]
        (tmp_path / f"{name}.csv").write_text("subject,verb,object,landmark,score\n" + "".join(rows))
    return ["up", "down"]


def result_of(sets, names=SCORES, **options):
    return evaluate(None, sets, scores=[f"{name}.csv" for name in names], shuffles=2000, resamples=20, **options)


def best(rows, column):
    return [row["method"] for row in rows if getattr(row[column], "best", False)]


def test_stars_follow_the_p_values(sets):
    result = result_of(sets, against="poor")
    result.loc[result.dataset == "up", "p_value"] = [0.0009, 0.001, np.nan, 0.049, np.nan]
    result.loc[result.dataset == "down", "p_value"] = [0.05, 0.01, np.nan, 0.9, np.nan]
    rows, notes = summarize(result, wide=True)
    assert [row["up"].mark for row in rows] == ["***", "**", "", "*", ""]
    assert [row["down"].mark for row in rows] == ["", "*", "", "", ""]
    assert notes[1].startswith("Higher or lower than poor: * p < .05, ** p < .01, *** p < .001 (two-sided")


def test_the_best_is_bold_with_its_ties_and_only_methods_compete(sets):
    rows, _ = summarize(result_of(sets), wide=True)
    assert (best(rows, "up"), best(rows, "down")) == (["good_&%", "twin"], ["reversed"])
    result = result_of("up", ["poor", "reversed"])
    result["paper"] = 0.99
    rows, _ = summarize(result)
    assert rows[-1]["ρ all"] == "1.000"
    assert (best(rows, "ρ all"), best(rows, "paper")) == (["poor"], [])
    alone = result_of("up", ["poor"])
    assert not best(summarize(alone, wide=True)[0], "up")
    assert "Bold" not in " ".join(legend(alone, wide=True))


@pytest.mark.parametrize(
    ("against", "said"),
    [("latent", "latent in the same column:"), ("latent:non-contextualized", "latent (bare verb):")],
)
def test_the_legend_says_which_condition_was_met(model, tmp_path, against, said):
    pairs = [(noun, verb) for noun in ("meal", "job") for verb in ("run", "serve")]
    rows = [f"chef,serve,{noun},{verb},{at}\n" for at, (noun, verb) in enumerate(pairs)]
    (tmp_path / "set").write_text("subject,verb,object,landmark,rating\n" + "".join(rows))
    result = evaluate(model, tmp_path / "set", ["additive"], against=against, shuffles=10, resamples=0)
    assert f"than {said}" in legend(result, wide=True)[1]
    assert r"& in context & bare verb \\" in render(summarize(result, wide=True)[0], "latex")


def test_a_set_without_a_test_is_named(sets):
    result = result_of(sets, against="poor")
    result.loc[result.dataset == "down", ["against", "p_value"]] = None
    assert legend(result, wide=True)[2].startswith("No test on down:")


def command(sets, *options):
    scores = [word for name in SCORES for word in ("--scores", f"{name}.csv")]
    return "evaluate", *sets, *scores, "--only-scores", "--against", "poor", "--shuffles", 2000, *options


def test_the_marks_are_explained_once(sets, cli):
    plain, latex = (cli(*command(sets, "--wide", "--format", format)) for format in ("table", "latex"))
    assert plain.out.splitlines()[2].split()[:2] == ["good_&%", "1.000***"]
    assert ["Higher or lower" in text for text in (plain.out, plain.err, latex.out, latex.err)] == [0, 1, 1, 0]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_the_packages_that_it_names(sets, cli, tmp_path):
    wide, long = (cli(*command(sets, "--format", "latex", *more)).out for more in (["--wide"], ["--resamples", 20]))
    packages = wide.splitlines()[0].removeprefix("% The preamble needs ")
    source = [r"\documentclass{article}", packages, r"\begin{document}", wide, long, r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n".join(source), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
