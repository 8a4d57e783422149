"""Fit the weights of `sense` and `informed` on the development sets, and write them to methods/sense/weights.json.

    python scripts/weights.py TYPICALITY.tsv [MODEL]

TYPICALITY.tsv has subject, verb, object and rating, from DTFit. MODEL is the default one unless it is named.
The figures are cross-validated: each verb's items are scored by weights that were fitted without that verb.
"""

import json
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

import latentsvo
from latentsvo._base.words import SLOTS
from latentsvo.evaluation import load_sets
from latentsvo.evaluation.measures import Labels, Ratings
from latentsvo.evaluation.substitutes import spelling
from latentsvo.methods import sense

OWN = Path(__file__).parents[1] / "benchmarks" / "accuracy" / "dev_sets"
FOLDS = 5
# Each set with its say.
SUBSTITUTES = {"coinco:dev": 1, OWN / "substitutes.tsv": 2}
DISTANCE = {"ks2013": 4, OWN / "senses.tsv": 2, OWN / "rivals.tsv": 1, OWN / "pairs.tsv": 2, "ml2008": 0.5}
DISTANCE |= {"simverb3500": 0.5, "event_similarity": 0.7}
PLAUSIBILITY = {"sp10k:subject": 0.5, "sp10k:object": 0.5, "pep3k": 8, "pap": 1, "held-out": 1, OWN / "roles.tsv": 1.5}
TYPICALITY, FILLERS = 4.5, 8
GIVEN = ("subject given", "object given", "both given")
"""These cues only place the zero of plausibility."""


class Choices(NamedTuple):
    """Items with the same number of options: cues (items, options, cues), and how often people chose each option."""

    cues: np.ndarray
    chosen: np.ndarray
    say: np.ndarray
    folds: np.ndarray
    sets: np.ndarray


class Rated(NamedTuple):
    """Cues (items, cues), with what people said. For a set of choices, the lead of the right option and no target."""

    name: str
    cues: np.ndarray
    target: np.ndarray | None
    say: float
    folds: np.ndarray


def folds_of(model, heads):
    return np.array([zlib.crc32(model.verbs[verb].partition(" ")[0].encode()) % FOLDS for verb in heads[:, 1]])


def stacked(cues, shape):
    return np.stack([np.broadcast_to(np.squeeze(cue), shape) for cue in cues.values()], axis=-1, dtype=np.float32)


def fit_choices(items, penalty=2e-3):
    """A softmax. Half of its loss is for people's shares of the options, and half for any option that they chose."""
    cues, chosen, say = (each[items.chosen.any(axis=1)] for each in items[:3])
    spread, say = cues[:, ::7].std(axis=1).mean(axis=0) + 1e-3, say / say.sum()
    shares = chosen / chosen.sum(axis=1, keepdims=True)

    def loss(scaled):
        logs = special.log_softmax(cues @ (scaled / spread).astype(np.float32), axis=1)
        any_chosen = special.logsumexp(logs, b=chosen > 0, axis=1)
        slopes = np.exp(logs) - (shares + (chosen > 0) * np.exp(np.minimum(logs - any_chosen[:, None], 0))) / 2
        gradient = (slopes * say[:, None]).astype(np.float32).ravel() @ cues.reshape(-1, len(spread)) / spread
        return -say @ (
            (shares * logs).sum(axis=1) + any_chosen
        ) / 2 + penalty * scaled @ scaled, gradient + 2 * penalty * scaled

    return (
        optimize.minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x / spread
    )


def check_choices(question, items):
    right = np.zeros(len(items.say))
    for fold in range(FOLDS):
        weights, rows = fit_choices(Choices(*(each[items.folds != fold] for each in items))), items.folds == fold
        right[rows] = items.chosen[rows, (items.cues[rows] @ weights).argmax(axis=1)] > 0
    print(
        question, {str(name): round(float(right[items.sets == name].mean()), 3) for name in dict.fromkeys(items.sets)}
    )


def paraphrases(model, name, found):
    method, numbers = model.method(name), {spelling(verb): number for number, verb in enumerate(model.verbs)}
    heads, chosen, say, sets = [], [], [], []
    for source, weight in SUBSTITUTES.items():
        (items,) = load_sets(source)
        for row, gold in zip(model.reader(name).read(items.sides[0]).phrases.heads, items.measure.gold, strict=True):
            counts = np.zeros(len(model.verbs), np.float32)
            counts[[numbers[verb] for verb in gold if verb in numbers]] = [
                n for verb, n in gold.items() if verb in numbers
            ]
            counts[row[1]] = 0
            if row[1] >= 0:
                heads.append(row), chosen.append(counts), say.append(weight), sets.append(Path(source).name)
    heads, chosen = np.array(heads), np.array(chosen)
    labels = np.array(say), folds_of(model, heads), np.array(sets)

    cues = method.evidence.of_all_verbs(heads)
    others = np.arange(len(model.verbs) - 1) + (np.arange(len(model.verbs) - 1) >= heads[:, [1]])  # all but its own
    quick = np.take_along_axis(stacked(cues, chosen.shape), others[..., None], axis=1)
    found["shortlist"] = dict(
        zip(cues, fit_choices(Choices(quick, np.take_along_axis(chosen, others, 1), *labels)), strict=True)
    )
    best = method.shortlist(heads, cues)[1]
    slow = method.cues_of_shortlist(heads, cues, best)
    items = Choices(stacked(slow, best.shape), np.take_along_axis(chosen, best, 1), *labels)
    check_choices("first answer", items)
    found["paraphrase"] = dict(zip(slow, fit_choices(items), strict=True))


def fillers(model, name, found, typicality):
    """Words of everyday triples, and of some held-out ones, are told from the 1,500 best by the implicit model."""
    (typical,), (own,) = load_sets(typicality), load_sets(OWN / "substitutes.tsv")
    triples = [triple for triple, mean in zip(typical.sides[0], typical.measure.means, strict=True) if mean > 5.5]
    (turned,) = load_sets(OWN / "roles.tsv")
    roles = [triple for triple, is_right in zip(turned.sides[0], turned.measure.good, strict=True) if is_right]
    heads = (
        model.reader("sense").read([*triples, *own.sides[0], *roles, *model.triples("held-out")[::1000]]).phrases.heads
    )
    heads = heads[(heads >= 0).all(axis=1)]
    written = [line.split("\t") for line in (OWN / "fillers.tsv").read_text().splitlines()[1:]]
    for column, question in enumerate(SLOTS):
        asked = [(np.where(np.arange(3) == column, -1, row), [row[column]], 1, "triples") for row in heads]
        for *triple, answers in (row for row in written if row[column] == "_"):
            nouns = [model.words.nouns.find(word) for word in answers.split()]
            asked.append((model.reader(name).read([triple]).phrases.heads[0], nouns, FILLERS, "fillers.tsv"))
        rows, answers, say, sets = zip(*asked, strict=True)
        stacks, chosen = [], []
        for row, words in zip(rows, answers, strict=True):
            cues = model.method(name).evidence.of_fillers(row[None], column)
            cues = {key: np.nan_to_num(cue, nan=-20) for key, cue in cues.items()}
            is_right = np.isin(np.arange(len(cues["implicit"])), [word for word in words if word is not None])
            options = np.argsort(-cues["implicit"] - 1e9 * is_right)[:1500]
            stacks.append(stacked(cues, is_right.shape)[options])
            chosen.append(1.0 * is_right[options])
        folds = folds_of(model, np.array(rows))
        items = Choices(np.array(stacks), np.array(chosen), np.array(say, float), folds, np.array(sets))
        if column == 2:
            check_choices(question, items)
        found[question] = dict(zip(cues, fit_choices(items), strict=True))


def rated(model, name, source, say, cues_of):
    """Also returns the names of the cues. Items with an unknown word are left out."""
    items = latentsvo.evaluation.evaluator.with_held_out(load_sets(source), model)[0]
    readings = [model.reader(name).read(side[:6000]) for side in items.sides]
    known = ~np.any([each.unknown for each in readings], axis=(0, 2))
    sides, measure = [each.phrases.heads[known] for each in readings], items.measure
    is_choice = not isinstance(measure, Ratings | Labels)
    cues = [cues_of(*some) for some in ((sides[: len(sides) // 2], sides[len(sides) // 2 :]) if is_choice else [sides])]
    matrix = np.nan_to_num(np.subtract.reduce([stacked(each, known.sum()) for each in cues]))
    target = None if is_choice else (measure.means if isinstance(measure, Ratings) else measure.good)[known]
    return list(cues[0]), Rated(Path(source).name, matrix.astype(float), target, say, folds_of(model, sides[0]))


def second_moments(items):
    """Of leads about zero, and of other cues about their means."""
    cues = items.cues - (items.target is not None) * items.cues.mean(axis=0)
    return cues.T @ cues / len(cues)


def fit_rated(sets, bounds, penalty=0.05):
    """The direction with the best mean correlation with people's ranks, or the best smoothed accuracy."""
    spread = np.sqrt(np.mean([second_moments(each).diagonal() for each in sets], axis=0)) + 1e-3
    moments = [(each, each.cues / spread, second_moments(each) / np.outer(spread, spread)) for each in sets]
    ranks = [None if each.target is None else stats.zscore(stats.rankdata(each.target)) for each in sets]

    def loss(scaled):
        total = 0
        for (each, cues, covariance), target in zip(moments, ranks, strict=True):
            scores = cues @ scaled / np.sqrt(scaled @ covariance @ scaled + penalty * scaled @ scaled)
            total += each.say * (np.tanh(2 * scores).mean() if target is None else scores @ target / len(target))
        return -total + (scaled @ scaled - 1) ** 2

    start = np.array([0 if high == 0 and low == 0 else -0.2 if high == 0 else 0.2 for low, high in bounds])
    return optimize.minimize(loss, start, bounds=bounds).x / spread


def check_rated(question, sets, bounds):
    scores = [np.zeros(len(each.folds)) for each in sets]
    for fold in range(FOLDS):
        kept = [each.folds != fold for each in sets]
        weights = fit_rated(
            [
                e._replace(cues=e.cues[k], target=None if e.target is None else e.target[k])
                for e, k in zip(sets, kept, strict=True)
            ],
            bounds,
        )
        weights /= np.mean([(each.cues @ weights).std() for each in sets])
        for each, own, keep in zip(sets, scores, kept, strict=True):
            own[~keep] = each.cues[~keep] @ weights - (each.target is not None) * (each.cues @ weights).mean()
    figures = {}
    for each, own in zip(sets, scores, strict=True):
        if each.target is None:
            figures[each.name] = np.mean(own > 0)
        elif each.target.dtype == bool:
            figures[each.name] = np.mean(own[each.target, None] > own[~each.target])
        else:
            figures[each.name] = stats.spearmanr(own, each.target).statistic
    print(question, {name: round(float(figure), 3) for name, figure in figures.items()})


def distances(model, name, found):
    evidence = model.method(name).evidence
    (names, *_), sets = zip(*(rated(model, name, *each, evidence.of_pairs) for each in DISTANCE.items()), strict=True)
    check_rated("similarity", sets, bounds := [(None, 0)] * len(names))
    weights = -fit_rated(sets, bounds)
    pairs = next(each for each in sets if each.name == "pairs.tsv")  # its middle pair is to score about a third
    found["distance"] = dict(zip(names, weights / np.median(pairs.cues @ weights), strict=True))


def plausibility(model, name, found, typicality):
    evidence, sources = model.method(name).evidence, PLAUSIBILITY | {typicality: TYPICALITY}
    (names, *_), sets = zip(*(rated(model, name, *each, evidence.of_triples) for each in sources.items()), strict=True)
    check_rated("plausibility", sets, bounds := [(0, 0) if each in GIVEN else (0, None) for each in names])
    weights = fit_rated(sets, bounds)

    # The scale and the zero: real triples against the same with one word swapped, whole and with each slot open.
    (items,) = latentsvo.evaluation.evaluator.with_held_out(["held-out"], model)
    real, swapped = (model.reader(name).read(side[:6000]).phrases.heads for side in items.sides)
    rows = []
    for open_slots in ([], [0], [2]):
        pair = [np.where(np.isin(range(3), open_slots), -1, heads) for heads in (real, swapped)]
        differ = (pair[0] != pair[1]).any(axis=1)
        for sign, heads in zip((1, -1), pair, strict=True):
            cues = np.nan_to_num(stacked(evidence.of_triples(heads[differ]), differ.sum()))
            rows.append(sign * np.column_stack([cues @ weights, cues[:, list(map(names.index, GIVEN))]]))
    rows = np.vstack(rows)
    scale, *zeros = optimize.minimize(lambda each: np.logaddexp(0, -rows @ each).mean(), np.zeros(4)).x
    found["plausibility"] = dict(zip(names, scale * weights, strict=True)) | dict(zip(GIVEN, zeros, strict=True))


def main(typicality, folder=None):
    model, found = latentsvo.load(folder), sense.weights()
    found |= {name: {"plausibility": {"implicit": 1}} for name in ("sense", "informed")}  # for forms with two readings
    for name in found:
        print(name)
        own = {}
        plausibility(model, name, own, typicality)
        distances(model, name, own)
        found[name] = own
        paraphrases(model, name, own)
        fillers(model, name, own, typicality)
        found[name] = {
            question: {cue: round(float(w), 3) for cue, w in each.items() if abs(w) >= 5e-4}
            for question, each in own.items()
        }
    sense.WEIGHTS_FILE.write_text(json.dumps(found, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
