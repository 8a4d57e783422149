import json
import re
import subprocess
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from latentsvo._base.errors import InputError
from latentsvo.evaluation import evaluate, fetch, registered, summarize
from latentsvo.files.render import render

pytestmark = pytest.mark.filterwarnings("error")

HEADER = ["participant", "verb", "subject", "object", "landmark", "input", "hilo"]
ITEMS = {
    ("draw", "artist", "horse", "sketch"): (7, 6, 7),
    ("draw", "artist", "horse", "pull"): (2, 1, 3),
    ("draw", "ox", "cart", "sketch"): (1, 2, 1),
    ("draw", "ox", "cart", "pull"): (6, 7, 5),
    ("fire", "boss", "clerk", "sack"): (7, 7, 6),
    ("fire", "boss", "clerk", "shoot"): (3, 1, 4),
}
ROWS = [[f"p{rater}", *item, str(value), "HIGH"] for item, row in ITEMS.items() for rater, value in enumerate(row)]


def arbitrary(first, second):
    return zlib.crc32(repr((first, second)).encode()) / 2**32


class Fake:
    default_methods = ("baseline", "latent")

    def __init__(self, unknown=()):
        self.unknown = set(unknown)
        self.asked = []

    def traits(self, method):
        return SimpleNamespace(conditions=method != "baseline", can=lambda action: False, adjectives=False)

    def similarities(self, first, second, method):
        pairs = list(zip(first, second, strict=True))
        self.asked += pairs
        return np.array([np.nan if self.unknown & {*a, *b} else arbitrary(a, b) for a, b in pairs])


def write(path, rows, separator=" "):
    path.write_text("".join(separator.join(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "ratings.txt", [HEADER, *ROWS])


def test_rows_and_figures_against_scipy(file):
    result = evaluate(Fake(unknown=["shoot"]), file)
    assert list(zip(result.method, result.condition, result["items"], result.covered, strict=True)) == [
        ("baseline", None, 6, 5),
        ("latent", "contextualized", 6, 5),
        ("latent", "non-contextualized", 6, 5),
        ("raters", None, 6, 6),
    ]
    ratings = np.array(list(ITEMS.values()))
    for row, alone in [(0, False), (1, False), (2, True)]:
        scores = [arbitrary((s, v, o), (None, mark, None) if alone else (s, mark, o)) for v, s, o, mark in ITEMS]
        scores[-1] = np.median(scores[:-1])
        assert result.rho_all[row] == pytest.approx(spearmanr(np.repeat(scores, 3), ratings.ravel())[0])
        assert result.rho_mean[row] == pytest.approx(spearmanr(scores, ratings.mean(axis=1))[0])
        assert result.ci_low[row] < result.rho_all[row] < result.ci_high[row]
        assert result.mean_ci_low[row] < result.rho_mean[row] < result.mean_ci_high[row]
    assert result.paper.isna().all()


def test_intervals_depend_on_the_seed_and_not_on_the_other_methods(file):
    both = evaluate(Fake(), file, resamples=50)
    assert evaluate(Fake(), file, "latent", resamples=50).ci_low[0] == both.ci_low[1]
    assert evaluate(Fake(), file, "latent", resamples=50, seed=1).ci_low[0] != both.ci_low[1]
    assert evaluate(Fake(), file, resamples=0).ci_low.isna().all()


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        (ROWS[::-1], "\t"),
        ([["My study"], [name.upper() for name in HEADER[::-1]], *(row[::-1] for row in ROWS)], ";"),
        ([["Rater", *HEADER[1:5], "Score"], *(row[:6] for row in ROWS)], ","),
    ],
)
def test_a_file_saved_another_way_gives_the_same_table(file, rows, separator):
    expected = evaluate(Fake(), file)
    pd.testing.assert_frame_equal(evaluate(Fake(), write(file, rows, separator)), expected)


def test_letter_case_and_unicode_form_do_not_split_an_item(file):
    rows = [["p1", "sell", subject, "tea", "serve", "5", "LOW"] for subject in ("café", "Cafe\u0301")]
    assert evaluate(arbitrary, write(file, rows))["items"].tolist() == [1]


def test_a_file_of_means_has_no_raters(file):
    result = evaluate(Fake(), write(file, [HEADER[1:6], *(row[1:6] for row in ROWS[::3])]), "baseline")
    assert result.method.tolist() == ["baseline"]
    assert result.rho_all[0] == pytest.approx(result.rho_mean[0])


def test_adjectives_go_into_the_field_and_reversed_names_are_put_right(file):
    header = ["adj_subj", "subj", "landmark", "verb", "adj_obj", "obj", "annotator_score"]
    model = Fake()
    write(file, [header, ["old", "ox", "draw", "pull", "", "cart", "7"]], ",")
    result = evaluate(model, file, "baseline", like="gs2012")
    assert model.asked == [(("old ox", "draw", "cart"), ("old ox", "pull", "cart"))]
    assert "before a noun are ignored by baseline" in " ".join(result.attrs["notes"])


def test_a_plain_function_has_one_row(file):
    result = evaluate(arbitrary, file)
    assert result.method.tolist() == ["arbitrary", "raters"]
    assert result.rho_all[0] == evaluate(Fake(), file).rho_all[0]


def test_a_constant_score_is_null_in_json(file):
    result = evaluate(lambda first, second: None if first[1] == "fire" else 1, file)
    row = json.loads(render(result.to_dict("records"), "json"))[0]
    assert (row["covered"], row["condition"], row["rho_all"], row["ci_low"], row["rho_mean"]) == (4, *[None] * 4)


def test_mistakes(file, tmp_path):
    bad = write(tmp_path / "bad.txt", [HEADER, ROWS[0], [*ROWS[1][:5], "high", "HIGH"]])
    for arguments, message in [
        ((Fake(unknown=["draw", "fire"]), file), "No item of .* could be scored by baseline, latent"),
        ((Fake(), "gs2111"), "neither a file nor a known data set.*gs2011"),
        ((Fake(), []), "No data set"),
        ((Fake(), bad), "bad.txt, line 3: expected a number"),
        (("a/folder", file), "Expected a model"),
        ((arbitrary, file, "latent"), "has no method 'latent'"),
        ((lambda first, second: "close", file), "Return one number"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(*arguments)


def test_summary(file, tmp_path):
    rows, notes = summarize(evaluate(Fake(unknown=["shoot"]), file))
    assert list(rows[0]) == ["method", "condition", "covered", "ρ all", "ρ means"]
    assert rows[0]["covered"] == "5/6"
    assert re.fullmatch(r"-?\.\d{3} \[-?1?\.\d\d, -?1?\.\d\d\]", rows[0]["ρ all"])
    assert all(word in " ".join(notes) for word in ("median", "bootstrap", "18 judgments", "raters"))
    rows, _ = summarize(evaluate(arbitrary, [file, write(tmp_path / "other.txt", ROWS)]))
    assert [Path(row["dataset"]).stem for row in rows] == ["ratings", "ratings", "other", "other"]


def test_scipy_stats_is_not_imported(file):
    code = f"import sys, latentsvo; latentsvo.evaluate(lambda a, b: len(b[1]), {str(file)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.stats", "latentsvo.model", "requests"} & set(loaded)


@pytest.mark.usefixtures("data")
def test_gs2011():
    result = evaluate(Fake(), "GS2011", resamples=20)
    assert set(result["items"]) == {199}
    assert result.paper.tolist() == [0.23, 0.32, 0.37, 0.62]
    assert (result.rho_all[3], result.rho_mean[3]) == pytest.approx((0.600, 0.739), abs=5e-4)
    assert "reach .764" in " ".join(result.attrs["notes"])

    rows = pd.read_csv(fetch(registered()["gs2011"].files[0]), sep=" ")
    scores = [arbitrary((r.subject, r.verb, r.object), (None, r.landmark, None)) for r in rows.itertuples()]
    assert result.rho_all[2] == pytest.approx(spearmanr(scores, rows.input)[0])


@pytest.mark.usefixtures("data")
def test_ks2013_is_scored_on_plain_triples():
    model = Fake()
    result = evaluate(model, "ks2013", "baseline", resamples=0)
    assert len({first[1] for first, _ in model.asked}) == 10
    assert not any(" " in word for pair in model.asked for triple in pair for word in triple)
    assert result.method.tolist() == ["baseline", "raters"]
