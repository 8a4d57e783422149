"""Sets of substitutes: their measures, and the files and functions that give gold and answers."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentsvo import plots
from latentsvo._base.errors import InputError
from latentsvo.evaluation import evaluate, load_sets, summarize
from latentsvo.evaluation.substitutes import DEPTH, Substitutes

pytestmark = pytest.mark.filterwarnings("error")

NAMES = list(Substitutes.names)
GOLD = """subject,verb,particle,object,gold
board,clear,,deal,approve 3;authorise 2;pass 1
_,give,up,seat,yield 2;hand over 1
ox,draw,,cart,pull 4;haul
"""
ANSWERS = {"clear": ["Authorize", "empty", "approve"], "give up": ["quit", "hand_over"]}
# GAP: (2/1 + 5/3) / (3/1 + 5/2 + 6/3), and (1/2) / (2/1 + 3/2).
FIGURES = [1 / 3, 2 / 3, (2 / 3 + 1 / 2) / 3, (22 / 45 + 1 / 7) / 3]


@pytest.fixture
def write(tmp_path):
    def written(text, name="gold.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def answer(triple):
    return ANSWERS.get(triple[1])


def reference(answers, gold):
    answers = sorted(set(answers), key=answers.index)

    def summed_precisions(verbs):
        weights = [gold.get(verb, 0) for verb in verbs]
        return sum(sum(weights[:rank]) / rank for rank in range(1, len(weights) + 1) if weights[rank - 1])

    found = [len(set(answers[:top]) & set(gold)) for top in (1, 3, 10)]
    gap = summed_precisions(answers) / summed_precisions(sorted(gold, key=gold.get, reverse=True))
    return [found[0], min(found[1], 1), found[2] / len(gold), gap]


LETTERS = st.sampled_from("abcdefghijklmnop")


@given(st.lists(LETTERS, max_size=30), st.dictionaries(LETTERS, st.integers(1, 6), min_size=1))
def test_the_figures_equal_their_definitions(answers, gold):
    ideal = sorted(gold, key=gold.get, reverse=True)
    values = Substitutes([gold, gold]).prepare([answers, ideal])
    assert values[0] == pytest.approx(reference(answers, gold))
    assert values[0, 3] <= 1 + 1e-12
    assert values[1, 3] == pytest.approx(1)


def test_gap_stops_at_its_depth():
    wrong = [f"verb{number}" for number in range(DEPTH)]
    values = Substitutes([{"pull": 1}] * 2).prepare([[*wrong[1:], "pull"], [*wrong, "pull"]])
    assert values[:, 3].tolist() == [1 / DEPTH, 0]


@pytest.mark.parametrize(
    "function",
    [
        answer,
        lambda subject, verb, object: iter(ANSWERS.get(verb, [])),
        lambda triple: [(verb, -rank) for rank, verb in enumerate(answer(triple) or [])][::-1],
        lambda triple: {verb: np.float32(-rank) for rank, verb in enumerate(answer(triple) or [])} | {"pull": np.nan},
    ],
)
def test_a_function_gives_verbs_or_scored_verbs(write, function):
    row = evaluate(function, write(GOLD)).iloc[0]
    assert (row["items"], row.covered) == (3, 2)
    assert row[NAMES].tolist() == pytest.approx(FIGURES)


@pytest.mark.parametrize(
    "text",
    [
        "subject,verb,object,answers\nBoard,clear,deal,authorize;empty;approve\n_,give up,seat,quit;hand over\n"
        "ox,draw,cart,NA",
        "subject,verb,particle,object,answer,score\nboard,clear,,deal,approve,-1\n_,give,up,seat,hand_over,.1\n"
        "board,clear,,deal,empty,2\n_,give,up,seat,quit,.2\nboard,clear,,deal,authorize,3\n",
    ],
)
def test_a_file_gives_answers(write, text):
    row = evaluate(None, write(GOLD), scores=write(text, "mine.csv")).iloc[0]
    assert (row.covered, *row[NAMES]) == pytest.approx([2, *FIGURES])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda triple: 0.5, "No item .* Give ranked verbs"),
        (lambda first, second: 0.5, "No item .* Give ranked verbs"),
        (lambda triple: [1, 2], "Return verbs, best first"),
        (lambda triple: {"pull", "haul"}, "Return verbs, best first"),
        (lambda triple: [("pull", "high")], "Return verbs, best first"),
    ],
)
def test_what_is_no_ranking_says_so(write, function, message):
    with pytest.raises(InputError, match=message):
        evaluate(function, write(GOLD))


def test_rows_of_one_substitute_are_joined_by_words_and_id(write):
    rows = "ox,draw,cart,pull,2,1\nOx,draw,cart,Pull,1,1\nox,draw,cart,haul,1,2\nox,draw,cart,,1,2\n"
    (items,) = load_sets(write("subject,verb,object,substitute,count,id\n" + rows))
    assert items.measure.gold == [{"pull": 3}, {"haul": 1}]
    assert "from line 5" in items.remarks[0]
    (items,) = load_sets(write("subject,verb,object,substitute,x,y\n" + rows))
    assert items.measure.gold == [{"pull": 2, "haul": 1}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gold\nox,draw,cart,5.5", "line 2: expected verbs"),
        ("gold\nox,draw,cart,pull 0", "counts above 0"),
        ("gold\nox,draw,cart,", "counts above 0"),
        ("substitute,count\nox,draw,cart,pull,-1", "a number above 0"),
        ("substitute,score\nox,draw,cart,pull,3", "looks like the substitute"),
    ],
)
def test_gold_that_cannot_be_read_says_why(write, text, message):
    with pytest.raises(InputError, match=message):
        load_sets(write("subject,verb,object," + text))


def test_each_figure_has_its_own_interval_and_test(write):
    gold = {"a": 3, "b": 2, "c": 1}
    path = write("subject,verb,object,gold\n" + "".join(f"_,v{number},o,a 3;b 2;c 1\n" for number in range(8)))
    generator = np.random.default_rng(0)
    lists = {
        name: [list(generator.choice(list(letters), 5)) for _ in range(8)]
        for name, letters in {"good": "abcxy", "poor": "cuvwxyz"}.items()
    }
    systems = {name: lambda triple, *, name=name: lists[name][int(triple[1][1])] for name in lists}
    row = evaluate(None, path, scores=systems, against="poor", resamples=20_000).iloc[0]
    good, poor = (np.array([reference(answers, gold) for answers in each], float) for each in lists.values())
    gaps = np.abs(np.array(list(product([1, -1], repeat=8))) @ (good - poor))
    bounds = np.quantile(good[generator.integers(8, size=(20_000, 8))].mean(axis=1), [0.025, 0.975], axis=0)
    for number, prefix in enumerate(["", "top3_", "recall10_", "gap_"]):
        assert row[prefix + "difference"] == pytest.approx((good - poor)[:, number].mean())
        assert row[prefix + "p_value"] == pytest.approx(np.mean(gaps[:, number] > gaps[0, number] - 1e-9), abs=0.02)
        assert [row[prefix + "ci_low"], row[prefix + "ci_high"]] == pytest.approx(bounds[:, number], abs=0.03)


def test_the_figures_are_printed_and_drawn(write, cli):
    result = evaluate(answer, write(GOLD))
    (row,), notes = summarize(result)
    assert list(row) == ["method", "covered", "first", "top 3", "recall 10", "GAP"]
    assert "33% of the items have no noun subject." in notes[-1]
    assert not any("Spearman" in note for note in notes)
    assert list(summarize(result, wide=True)[0][0].values()) == ["answer", ".333", ".667", ".389", ".211"]
    points = [line.get_xdata()[0] for line in plots.evaluation(result).axes[0].lines if line.get_gid() == "measured"]
    assert points == pytest.approx(FIGURES)
    mine = write("subject,verb,object,answers\nox,draw,cart,haul", "mine.csv")
    (row,) = json.loads(cli("evaluate", write(GOLD), "--scores", mine, "--only-scores", "--format", "json").out)
    assert (row["first"], row["accuracy"], row["gap_ci_low"]) == (1 / 3, None, 0)


def test_a_model_is_asked_for_its_closest_verbs(write, model):
    verbs = [verb for verb, _ in model.most_similar("user", "run", "job", method="sense")]
    path = write(f"subject,verb,object,gold\nuser,run,job,{verbs[1]}\nuser,zork,job,run\n")
    row = evaluate(model, path, "sense").iloc[0]
    assert (row.covered, *row[NAMES]) == (1, 0, 0.5, 0.5, 0.25)


@pytest.mark.usefixtures("data")
def test_coinco_gives_lemmas_with_particles_and_their_gold():
    dev, dev_full, test, test_full = load_sets("coinco")
    gold = dict(zip(dev.sides[0], dev.measure.gold, strict=True))
    assert gold[None, "lay off", "people"] == {"terminate": 1, "set": 1, "let go of": 1}
    assert gold["shareholders", "clear", "transaction"]["pass"] == 2
    for whole, full in [(dev, dev_full), (test, test_full)]:
        assert full.sides[0] == [triple for triple in whole.sides[0] if triple[0]]
    notes = evaluate(lambda triple: "get", dev, resamples=0).attrs["notes"]
    assert "84% of the items have no noun subject; coinco:dev-full has the others." in notes[-1]
