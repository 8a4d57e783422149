"""The development harness, by whose average settings are chosen. It never reads a report set."""

from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import latentsvo
from latentsvo.evaluation import load_sets
from latentsvo.methods import sense

OWN = Path(__file__).with_name("dev_sets")
SETS = {
    "KS2013": "ks2013",
    "ML2008": "ml2008",
    "SimVerb": "simverb3500",
    "hard": "event_similarity",
    "SP subj": "sp10k:subject",
    "SP obj": "sp10k:object",
    "PEP-3K": "pep3k",
    "senses": OWN / "senses.tsv",
    "rivals": OWN / "rivals.tsv",
    "pairs": OWN / "pairs.tsv",
}


@cache
def _items():
    return {name: load_sets([source]) for name, source in SETS.items()}


def scores(model, method="sense"):
    """ρ on item means, or the accuracy, on each set; and their average."""
    row = {}
    for name, items in (_items() | {"held-out": "held-out"}).items():
        first = latentsvo.evaluate(model, items, method, resamples=0).iloc[0]
        row[name] = first["accuracy"] if np.isfinite(first.get("accuracy", np.nan)) else first["rho_mean"]
    return row | {"average": np.mean(list(row.values()))}


def dev(model):
    return [{"method": method} | scores(model, method) for method in ("latent", "implicit", "sense")]


def ablation(model):
    """`sense` with each of its parts switched off in turn."""

    def without(weights, *names):
        return patch.dict(weights, dict.fromkeys(names, 0))

    changes = {
        "nothing": without(sense.WEIGHTS),
        "expected arguments": without(sense.WEIGHTS, "expected subject", "expected object"),
        "argument profiles": without(sense.WEIGHTS, "subject profile", "object profile"),
        "prepositions": without(sense.WEIGHTS, "prepositions"),
        "the nouns themselves": without(sense.WEIGHTS, "subject", "object"),
        "fit of the other verb": patch.object(sense, "FIT_POWER", 0),
        "counts in plausibility": without(sense.FIT_WEIGHTS, "subject", "object"),
        "implicit plausibility": without(sense.FIT_WEIGHTS, "implicit"),
        # The threshold stays that of a verb with a share of one in 2,000.
        "common-verb penalty": patch.multiple(
            sense, COMMON_VERB_PENALTY=0, THRESHOLD=sense.THRESHOLD - sense.COMMON_VERB_PENALTY * np.log(2_000)
        ),
    }
    rows = []
    for name, change in changes.items():
        with change:
            rows.append({"left out": name} | scores(model))
    return rows


def curve(files, sizes):
    """`sense` trained on the first so many files of a corpus."""
    rows = []
    for size in sizes:
        counts = latentsvo.count(files[:size])
        rows.append({"tokens": f"{counts.about['tokens'] / 1e6:.0f}M"} | scores(latentsvo.train(counts, "sense")))
    return rows
