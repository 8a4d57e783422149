"""The names of an evaluation's columns, and the notes that go with its table."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from latentsvo.evaluation import statistics
from latentsvo.evaluation.items import Items
from latentsvo.evaluation.measures import Ratings
from latentsvo.evaluation.models import System
from latentsvo.evaluation.registry import registered
from latentsvo.evaluation.scorers import TASKS
from latentsvo.evaluation.substitutes import DEPTH, Substitutes

MARK = "†"
RANKING_TITLES = dict(zip(Substitutes.names, ("first", "top 3", "recall 10", "GAP"), strict=True))
RANKING_NOTE = (
    "first: how often the first answer is a substitute that people gave. top 3: one of the first three is. "
    "recall 10: the share of their substitutes in the first ten. GAP: generalized average precision of the "
    f"first {DEPTH}. An item with no answer is a miss."
)
_PREFIXES = {"rho_mean": "mean_"} | {name: f"{name}_" for name in Substitutes.names[1:]}


def column(figure: str, part: str) -> str:
    """The column of a figure's ``ci_low``, ``p_value`` and the like. Those of a set's headline have no prefix."""
    return _PREFIXES.get(figure, "") + part


def headline(row: Mapping[str, Any]) -> str:
    """A row's main figure: ``first``, ``accuracy`` or ``rho_all``."""
    return next((name for name in ("first", "accuracy") if not math.isnan(row.get(name, math.nan))), "rho_all")


def beyond_corpus_notes(marked: Sequence[str]) -> list[str]:
    note = f"{MARK} Uses more than the corpus, namely a lexicon or outside vectors: {', '.join(marked)}."
    return [note] if marked else []


def method_notes(result: pd.DataFrame, resamples: int, shuffles: int, seed: int) -> list[str]:
    """How the figures were computed."""
    notes = []
    kinds = set(map(headline, result.to_dict("records")))
    if "rho_all" in kinds:
        notes.append(
            "Spearman's ρ on all judgments and on item means. An uncovered item gets the method's median score."
        )
    if "accuracy" in kinds:
        notes.append("Accuracy is over all items. A tie or an uncovered item counts a half.")
    if "first" in kinds:
        notes.append(RANKING_NOTE)
    if resamples:
        level = f"{statistics.CONFIDENCE:.0%}"
        notes.append(f"Intervals: {level}, percentile bootstrap over items ({resamples:,} resamples, seed {seed}).")
    if "p_value" in result:
        tested = ["ρ all or accuracy"] * (kinds != {"first"}) + ["first"] * ("first" in kinds)
        notes.append(
            f"p: two-sided, for the difference in {' or '.join(tested)}, by stratified shuffling over items "
            f"({shuffles:,} shuffles, seed {seed}). It is not corrected for the number of tests."
        )
    return notes


def set_notes(items: Items, systems: Sequence[System], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Whose data it is and how it was read."""
    dataset, measure = items.dataset, items.measure
    size = f"{len(measure.item):,} judgments" if isinstance(measure, Ratings) else f"{len(measure.units):,} items"
    if dataset.credit:
        part = f" ({dataset.name.partition(':')[2]})" if ":" in dataset.name else ""
        use = ", a development set" if dataset.use == "dev" else ""
        sentences = [f"{dataset.title}{part}{use}: {size} from {dataset.credit}."]
    else:
        sentences = [f"{dataset.name}: {size}, read in the layout of {dataset.title}.", *items.remarks]
    if isinstance(measure, Ratings) and measure.counts.max() > 1:
        ceiling = printed(statistics.figures(measure, measure.means[None])[0].item())
        sentences += [f"The item means themselves reach {ceiling} on all judgments."] if ceiling else []
    if accuracy := TASKS[dataset.task].accuracy:
        sentences.append(f"Accuracy is {accuracy}.")
    if isinstance(measure, Substitutes) and (bare := sum(not subject for subject, _, _ in items.sides[0])):
        full = f"; {dataset.name}-full has the others" if f"{dataset.name}-full" in registered() else ""
        sentences.append(f"{bare / len(measure.gold):.0%} of the items have no noun subject{full}.")
    if dataset.plain_triples:
        sentences.append("Scored without its adjectives.")
    heads_only = dict.fromkeys(system.name for system in systems if not system.adjectives)
    if items.has_modifiers and heads_only:
        sentences.append(f"The words before a noun are ignored by {', '.join(heads_only)}.")

    notes = [" ".join(sentences)]
    if rows[-1]["method"] == "raters":
        notes.append("raters: mean ρ between two raters (all), and between one rater and the others' mean (means).")
    if any(row["paper"] is not None for row in rows):
        notes.append(f"paper ({dataset.title}): {dataset.paper}.")
    return notes


def obstacle(system: System, items: Items) -> str:
    """Why a system has no score for any item."""
    if isinstance(items.measure, Substitutes) and not system.is_method:
        return "Give ranked verbs as answers to the triples that `latentsvo evaluate SET --items` lists."
    arity = TASKS[items.dataset.task].arity
    if not TASKS[items.dataset.task].suits(system):
        needed = "rates single triples, such as latent" if arity == 1 else "compares two triples"
        return f"That takes a method that {needed}."
    if not system.is_method:
        return "Give scores for the words that `latentsvo evaluate SET --items` lists."
    if not any(verb for side in items.sides for _, verb, _ in side):
        return "The items have no verb, so they take a method that does without one, such as additive, and known words."
    return "Check that the model has these words, in this language and spelling."


def obstacle_notes(obstacles: Sequence[tuple[str, Items, str]]) -> list[str]:
    """One note for all the systems that the same `obstacle` kept from the same sets."""
    sets, names = defaultdict(list), defaultdict(list)
    for name, items, why in obstacles:
        sets[name, why].append(items.dataset.name)
    for (name, why), each in sets.items():
        names[", ".join(each), why].append(name)
    return [f"No item of {where} could be scored by {', '.join(who)}. {why}" for (where, why), who in names.items()]


def printed(value: float, decimals: int = 3) -> str:
    """A correlation as the field prints it: ``.37``."""
    return "" if math.isnan(value) else f"{value:z.{decimals}f}".replace("0.", ".", 1)
