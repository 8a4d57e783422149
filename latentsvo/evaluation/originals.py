"""Readers of the registered sets whose files hold sentences, and not a column for each slot."""

from collections import defaultdict
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pandas as pd

from latentsvo._base.words import Triple
from latentsvo.evaluation.fetching import fetch
from latentsvo.evaluation.measures import Choices, Measure, Ratings
from latentsvo.evaluation.registry import Dataset
from latentsvo.evaluation.substitutes import Substitutes, parse_entries, tally

Reading = tuple[list[list[Triple]], Measure]
POSITIONS = "coinco-positions.tsv"


class Target(NamedTuple):
    """A verb of CoInCo in its sentence."""

    id: str
    lemma: str
    tokens: list[str]
    position: int


def coinco_verbs(dataset: Dataset) -> list[Target]:
    """Every verb target in the sentences of a part, whether it has an object or not."""
    rows = (line.split("\t") for line in fetch(dataset.files[1]).read_text("latin-1").splitlines())
    return [
        Target(id, name[:-2].lower(), text.split(" "), int(at)) for name, id, at, text in rows if name.endswith(".V")
    ]


def coinco_targets(dataset: Dataset) -> list[tuple[Target, Triple]]:
    """The items of a part, in their order. Nouns are as the sentence has them."""
    lines = files("latentsvo.datasets").joinpath(POSITIONS).read_text("utf-8").splitlines()[1:]
    positions = {id: places for id, *places in (line.split("\t") for line in lines)}
    found: list[tuple[Target, Triple]] = []
    for target in coinco_verbs(dataset):
        if target.id in positions:
            subject, particle, object = (None if at == "_" else target.tokens[int(at)] for at in positions[target.id])
            if subject or not dataset.full_triples:
                found.append((target, (subject, f"{target.lemma} {particle}" if particle else target.lemma, object)))
    return found


def _coinco(dataset: Dataset) -> Reading:
    lines = (line.partition(" :: ") for line in fetch(dataset.files[0]).read_text("latin-1").splitlines())
    gold = {name.rpartition(" ")[2]: entries for name, _, entries in lines}
    targets, triples = zip(*coinco_targets(dataset), strict=True)
    return [list(triples)], Substitutes([tally(parse_entries(gold[target.id])) for target in targets])


def _events_adapt(dataset: Dataset) -> Reading:
    """A pair is *The A verb the B.* and its reversal, so each sentence ends in the other's subject."""
    rows = _frame(dataset).query("Voice == 'active'")
    pairs: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows.itertuples():
        pairs[row.ItemNum][row.Plausibility] = row.Sentence.removeprefix("The ").removesuffix(".")
    right: list[Triple] = []
    for pair in pairs.values():
        start, _, object = pair["Plausible"].rpartition(" the ")
        subject = pair["Implausible"].rpartition(" the ")[2]
        right.append((subject, start.removeprefix(subject).strip(), object))
    return [right, [triple[::-1] for triple in right]], Choices(np.arange(len(right)))


def _pap(dataset: Dataset) -> Reading:
    rows = _frame(dataset, "\t")
    means = np.array([np.array(cell.strip("[]").split(","), float).mean() for cell in rows["rating"]])
    return [[tuple(event.split()) for event in rows["event"]]], Ratings(np.arange(len(rows)), means)


def _rawc(dataset: Dataset) -> Reading:
    """The word that settles the sense is the subject if it stands before the verb, and otherwise the object."""
    rows = _frame(dataset)

    def triple(verb: str, form: str, sentence: str, word: str) -> Triple:
        tokens = sentence.removesuffix(".").split()
        return (word, verb, None) if tokens.index(word) < tokens.index(form) else (None, verb, word)

    columns = (["word", "string", f"sentence{side}", f"disambiguating_word{side}"] for side in (1, 2))
    sides = [[triple(*row) for row in rows[names].to_numpy()] for names in columns]
    return sides, Ratings(np.arange(len(rows)), rows["mean_relatedness"].to_numpy(float))


def _frame(dataset: Dataset, separator: str = ",") -> pd.DataFrame:
    rows = pd.read_csv(fetch(dataset.files[0]), sep=separator, dtype=str, na_filter=False)
    for name, value in dataset.where.items():
        rows = rows[rows[name].str.lower() == value]
    return rows


READERS: dict[str, Callable[[Dataset], Reading]] = {
    "coinco": _coinco,
    "events_adapt": _events_adapt,
    "pap": _pap,
    "rawc": _rawc,
}
