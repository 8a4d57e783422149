"""`evaluate`: every method on every set, as one table."""

import os
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from latentsvo._base.errors import InputError, whole
from latentsvo._base.words import keyword
from latentsvo.evaluation import report, statistics
from latentsvo.evaluation.held_out import held_out_items
from latentsvo.evaluation.items import HELD_OUT, Items, load_items
from latentsvo.evaluation.measures import Ratings
from latentsvo.evaluation.models import Evaluable, OwnScores, ScoreFunction, System, method_system, own_systems
from latentsvo.evaluation.report import column
from latentsvo.evaluation.scorers import TASKS
from latentsvo.evaluation.substitutes import Substitutes
from latentsvo.evaluation.summary import Evaluation
from latentsvo.files.columns import Columns, slot_columns
from latentsvo.files.opening import StrPath

Sets = StrPath | Items | Sequence[StrPath | Items]
Row = dict[str, Any]
CONDITIONS = ("contextualized", "non-contextualized")
MAX_SAMPLES = 1_000_000

_LABELS = ["dataset", "method", "condition", "items", "covered"]
_FIGURES = ["rho_all", "ci_low", "ci_high", "rho_mean", "mean_ci_low", "mean_ci_high", "accuracy", "paper"]
_BOUNDS = ("ci_low", "ci_high")
_TEST = ("difference", "p_value")


def evaluate(
    model: Evaluable | ScoreFunction | None,
    datasets: Sets = "gs2011",
    methods: str | Sequence[str] | None = None,
    *,
    scores: OwnScores = (),
    against: str | None = None,
    like: str | None = None,
    columns: Columns | None = None,
    resamples: int = 2000,
    shuffles: int = 10_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Measure a model's scores against human judgments.

    All items count. One that a method cannot score gets the median of its other scores, or a half in an accuracy.

    Parameters
    ----------
    model
        A model; or a function as for `scores`; or None for the rows of `scores` alone.
    datasets
        Names of registered sets or of their parts, ``"held-out"``, or files laid out like a registered set.
    methods
        The model's methods to score, or ``"all"``. By default, its ``default_methods``.
    scores
        More rows: a function or the path of a file of scores, a list of those, or a dict that names them. A function
        takes two (subject, verb, object) tuples to compare, or one to rate, and returns a number or None. For a set of
        substitutes it takes one, and returns verbs, best first, or (verb, score) pairs.
    against
        The row to test every other against, as in ``"latent"`` or ``"latent:non-contextualized"``.
    like
        The registered set whose layout the files have, where their columns do not tell.
    columns
        The files' columns, as ``--columns`` takes them, or as a list or a dict: ``{"rating": "mean"}``.
    resamples, shuffles, seed
        Of the bootstrap over items (0 for no intervals), and of the test.

    Returns
    -------
    DataFrame
        A row per ``dataset``, ``method`` and ``condition``, with ``items`` and ``covered``. A rated set has Spearman's
        ``rho_all`` on every judgment and ``rho_mean`` on item means, and a set of choices an ``accuracy``. ``ci_low``
        and ``ci_high`` bound ``rho_all`` or ``accuracy``; ``mean_ci_low`` and ``mean_ci_high`` bound ``rho_mean``. With
        `against` there are ``against``, ``difference`` and ``p_value``. The method ``raters`` is the agreement among
        people. A figure that is undefined is NaN. ``attrs["notes"]`` holds the notes that go with the table.

        A set of substitutes adds ``first``, ``top3``, ``recall10`` and ``gap``. The plain interval and test are those
        of ``first``; the others' are named as in ``gap_ci_low`` and ``gap_p_value``. An item with no answer is a miss.
    """
    check_sampling(resamples, shuffles, seed)
    own = own_systems(scores)
    if callable(model) and not hasattr(model, "similarities"):
        own, model = own_systems(model) + own, None
    elif model is not None and not hasattr(model, "similarities"):
        found = type(model).__name__
        raise InputError(f"Expected a model or a function, found a {found}. Open a saved model with latentsvo.load.")
    model = cast(Evaluable | None, model)
    asked = [methods] if isinstance(methods, str) else list(methods or ())
    systems, by_name, reference = _systems(model, asked, own, against)
    sets = with_held_out(load_sets(datasets, like, columns), model)

    rows: list[Row] = []
    notes, obstacles = [], []
    for items in sets:
        scored, unable = _score(systems, items)
        obstacles += [(name, items, why) for name, why in unable.items() if name in by_name or not scored]
        if scored:
            values = np.array([items.measure.prepare(each) for each in scored.values()])
            block = _system_rows(items, scored, values, resamples, seed)
            if reference:
                _add_tests(block, items, values, reference, shuffles, seed)
            block += _rater_rows(items)
            rows += block
            notes += report.set_notes(items, [system for system, _ in scored], block)
            notes += _reading_notes(model, items) if any(system.is_method for system, _ in scored) else []
    if not rows:
        raise InputError(" ".join(report.obstacle_notes(obstacles)))
    if absent := by_name - {row["method"] for row in rows}:
        raise InputError(" ".join(report.obstacle_notes([each for each in obstacles if each[0] in absent])))

    ranked = Substitutes.names if any("first" in row for row in rows) else ()
    figures = [*_FIGURES, *ranked, *(column(name, bound) for name in ranked[1:] for bound in _BOUNDS)]
    tests = [*_TEST, *(column(name, part) for name in ranked[1:] for part in _TEST)] if reference else []
    result = pd.DataFrame(rows, columns=_LABELS + figures + (["against", *tests] if reference else []))
    result = result.astype(dict.fromkeys(figures + tests, float))
    for name in {"condition", "against"} & set(result.columns):
        result[name] = pd.Series([row.get(name) for row in rows], dtype=object)  # None, in any pandas
    notes = report.method_notes(result, resamples, shuffles, seed) + notes + report.obstacle_notes(obstacles)
    marked = [name for name in getattr(model, "beyond_corpus", ()) if name in set(result["method"])]
    notes += report.beyond_corpus_notes(marked)
    result = Evaluation(result)
    result.attrs = {"notes": list(dict.fromkeys(notes)), "columns": list(result.columns), "marked": marked}
    return result


def questions(
    datasets: Sets = "gs2011",
    model: Evaluable | None = None,
    *,
    like: str | None = None,
    columns: Columns | None = None,
) -> pd.DataFrame:
    """The distinct triples or pairs of triples that the sets ask about. With a ``score`` column it is a file of scores.

    An open slot is ``_``. Only ``held-out`` needs the `model`.
    """
    sets = with_held_out(load_sets(datasets, like, columns), model)
    arity = TASKS[sets[0].dataset.task].arity
    if others := [items.dataset.name for items in sets if TASKS[items.dataset.task].arity != arity]:
        raise InputError(
            f"One table cannot hold both triples and pairs. List {sets[0].dataset.name} and {others[0]} separately."
        )
    rows = dict.fromkeys(
        tuple(word or "_" for triple in question for word in triple)
        for items in sets
        for start in range(0, len(items.sides), arity)
        for question in zip(*items.sides[start : start + arity], strict=True)
    )
    return pd.DataFrame(list(rows), columns=list(slot_columns(arity)))


def load_sets(datasets: Sets, like: str | None = None, columns: Columns | None = None) -> list[Items | str]:
    """Read and check sets, which `evaluate` then takes in place of their names. ``held-out`` stays a name."""
    sources = [datasets] if isinstance(datasets, str | os.PathLike | Items) else list(datasets)
    if not sources:
        raise InputError("No data set to evaluate on. Name one, such as gs2011.")
    sets: dict[str, Items | str] = {}
    for source in sources:
        if isinstance(source, str) and keyword(source) == HELD_OUT:
            sets[HELD_OUT] = HELD_OUT
        else:
            loaded = [source] if isinstance(source, Items) else load_items(source, like, columns)
            sets |= {items.dataset.name: items for items in loaded}
    return list(sets.values())


def check_sampling(resamples: int, shuffles: int, seed: int) -> None:
    whole("resamples", resamples, 0, MAX_SAMPLES)
    whole("shuffles", shuffles, 1, MAX_SAMPLES)
    whole("seed", seed, 0, 2**64)


def split_condition(against: str) -> tuple[str, str | None]:
    """``latent:contextualized`` as a name and a condition."""
    name, _, condition = against.rpartition(":")
    return (name, keyword(condition)) if keyword(condition) in CONDITIONS and name else (against, None)


def with_held_out(sets: Sequence[Items | str], model: Any) -> list[Items]:
    if HELD_OUT in sets and not hasattr(model, "triples"):
        raise InputError(f"The set {HELD_OUT} comes from a trained model's corpus. Give a model as well.")
    return [each if isinstance(each, Items) else held_out_items(model.triples(HELD_OUT)) for each in sets]


def _systems(
    model: Evaluable | None, asked: Sequence[str], own: Sequence[System], against: str | None
) -> tuple[list[System], set[str], tuple[str, str | None] | None]:
    """The systems in the table's order, the names of those that were asked for by name, and the row to test against."""
    own_names = [system.name for system in own]
    available = getattr(model, "methods", model.default_methods) if model else ()
    named = [keyword(name) if keyword(name) in (*available, "all") else name for name in asked]
    listed = [each for name in named for each in (available if name == "all" else [name])]
    if not asked and model:
        listed = list(model.default_methods)
    reference = None
    if against:
        name, condition = split_condition(against)
        if name not in own_names:
            name = keyword(name) if keyword(name) in available else name
            listed.append(name)
        named.append(name)
        reference = name, condition

    if model is None and (listed or not own):
        wanted = f"it has no method {listed[0]!r}" if listed else "nothing to evaluate"
        raise InputError(f"There is no model, so {wanted}. Give a model, or only functions and files of scores.")
    systems = [method_system(model, name) for name in dict.fromkeys(listed)] if model else []
    names = ["raters", *(system.name for system in systems), *own_names]
    if twice := [name for name in own_names if names.count(name) > 1]:
        raise InputError(f"Two rows would be named {twice[0]}. Rename your file or function, or name it in a dict.")
    return [*systems, *own], {*named, *own_names} - {"all"}, reference


def _score(
    systems: Sequence[System], items: Items
) -> tuple[dict[tuple[System, str | None], np.ndarray], dict[str, str]]:
    """The scores of each system and condition, and why the other systems have none."""
    task = TASKS[items.dataset.task]
    scored: dict[tuple[System, str | None], np.ndarray] = {}
    unable = {}
    for system in systems:
        by_condition = task.scorer(system, items.sides) if task.suits(system) else {}
        if any(pd.notna(scores).any() for scores in by_condition.values()):
            scored |= {(system, condition): scores for condition, scores in by_condition.items()}
        else:
            unable[system.name] = report.obstacle(system, items)
    return scored, unable


def _reading_notes(model: Any, items: Items) -> list[str]:
    """Say how many triples the model read as other words than those of the set, beyond case and inflection."""
    if not hasattr(model, "reader"):
        return []
    triples = list(dict.fromkeys(triple for side in items.sides for triple in side))
    phrases, unknown, altered = model.reader().read(triples)
    if not len(rows := np.flatnonzero(altered & ~unknown.any(axis=1))):
        return []
    typed, read = " ".join(word or "_" for word in triples[rows[0]]), model.reader().spelt(phrases, rows[0])
    return [
        f"{items.dataset.name}: {len(rows):,} of {len(triples):,} triples have a pronoun, a longer field or a form "
        f"with two readings. The main words of {typed!r} are read as {read!r}."
    ]


def _system_rows(
    items: Items, scored: dict[tuple[System, str | None], np.ndarray], values: np.ndarray, resamples: int, seed: int
) -> list[Row]:
    figures = statistics.figures(items.measure, values)
    bounds = statistics.intervals(items.measure, values, resamples, seed)
    bound_names = [column(name, bound) for name in items.measure.names for bound in _BOUNDS]
    return [
        {
            "dataset": items.dataset.name,
            "method": system.name,
            "condition": condition,
            "items": len(scores),
            "covered": int(np.count_nonzero(pd.notna(scores))),
            **dict(zip(items.measure.names, figures[:, index], strict=True)),
            **dict(zip(bound_names, bounds[:, index].ravel(), strict=True)),
            "paper": items.dataset.figures.get((system.name, condition)) if system.is_method else None,
        }
        for index, ((system, condition), scores) in enumerate(scored.items())
    ]


def _add_tests(
    rows: list[Row], items: Items, values: np.ndarray, reference: tuple[str, str | None], shuffles: int, seed: int
) -> None:
    """Test each row against the reference in the condition named, or else in the row's own, or else in its first."""
    method, condition = reference
    options = {row["condition"]: index for index, row in enumerate(rows) if row["method"] == method}
    if not options:
        return
    first = next(iter(options.values()))
    partners = [options.get(condition or row["condition"], first) for row in rows]
    tested = [index for index, partner in enumerate(partners) if index != partner]
    measure = items.measure
    for number, figure in enumerate(measure.names if isinstance(measure, Substitutes) else measure.names[:1]):
        p_values = statistics.p_values(measure, values[tested], values[partners][tested], shuffles, seed, number)
        for index, p_value in zip(tested, p_values, strict=True):
            row, partner = rows[index], rows[partners[index]]
            row["against"] = ":".join(filter(None, [method, partner["condition"]]))
            row[column(figure, "difference")] = row[figure] - partner[figure]
            row[column(figure, "p_value")] = p_value


def _rater_rows(items: Items) -> list[Row]:
    """The row of the raters' agreement, where the set names raters who share items."""
    ratings = items.measure
    if not isinstance(ratings, Ratings) or ratings.rater is None:
        return []
    between_pairs, against_others = statistics.agreement(ratings)
    if np.isnan(between_pairs) and np.isnan(against_others):
        return []
    row = {
        "dataset": items.dataset.name,
        "method": "raters",
        "condition": None,
        "items": len(ratings.counts),
        "covered": int(np.count_nonzero(ratings.counts > 1)),
        "rho_all": between_pairs,
        "rho_mean": against_others,
        "paper": items.dataset.figures.get(("raters", None)),
    }
    return [row]
