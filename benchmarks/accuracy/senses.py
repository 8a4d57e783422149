"""How well `senses` finds senses that are known: those of pseudo-verbs, and those of RAW-C's verbs.

A *pseudo-verb* is two to four unrelated verbs, its *sources*, merged in the counts under one name. A model is trained
on those counts, so that it knows the sources no more than a real model knows a real verb's senses.
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse, stats

import latentsvo
from latentsvo import Counts, Model
from latentsvo._base.words import Triple
from latentsvo.counts.tally import tally
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.evaluation import originals, registry
from latentsvo.files.render import render
from latentsvo.methods.protocol import OPEN

LOTS = {"dev": slice(0, None, 3), "report": np.arange(300) % 3 > 0}
"""Of 300 pseudo-verbs that share no source: 100 to settle the settings on, and 200 to report."""
_LIGHT, _SOURCES = 50, 1200
"""Sources are the verbs with the most objects, apart from the first few, which have many senses of their own."""
_RELATED = 50


def draw(counts: Counts, model: Model) -> list[list[int]]:
    """The sources of 300 pseudo-verbs. Those of one are about as common, and none is among another's closest verbs."""
    (verbs, _, objects), seen = counts.clauses
    ranks = np.argsort(-np.bincount(verbs, seen * (objects >= 0)), kind="stable")
    pool = [verb for verb in ranks.tolist() if model.words.verbs.is_answer(verb)][_LIGHT : _LIGHT + _SOURCES]
    answers = model.most_similar_many([(None, model.verbs[verb], None) for verb in pool], _RELATED, "sense")
    close = {verb: {counts.verbs.numbers[word] for word, _ in each} for verb, each in zip(pool, answers, strict=True)}
    random, drawn = np.random.default_rng(0), []
    for size in random.integers(2, 5, 300):
        sources = [pool.pop(0)]
        while len(sources) < size:
            unrelated = [verb for verb in pool if not any(verb in close[s] or s in close[verb] for s in sources)]
            sources.append(unrelated[random.integers(100)])
            pool.remove(sources[-1])
        drawn.append(sources)
    return drawn


def name_of(counts: Counts, sources: list[int]) -> str:
    return "".join(counts.verbs.words[verb].replace(" ", "") for verb in sources)


def merged(counts: Counts, pseudo_verbs: list[list[int]]) -> Counts:
    """The counts with each pseudo-verb in place of its sources."""
    words, into = list(counts.verbs.words), np.arange(len(counts.verbs))
    for sources in pseudo_verbs:
        words[sources[0]], into[sources] = name_of(counts, sources), sources[0]
    kept, numbers = np.unique(into, return_inverse=True)
    frequencies = np.bincount(numbers, counts.verbs.frequencies).astype(int).tolist()
    columns = np.vstack([numbers[counts.clauses.columns[0]], counts.clauses.columns[1:]])
    clauses = tally(columns, counts.clauses.counts)
    (rows, *adjuncts), (verbs, kinds, partners) = counts.adjuncts.columns, counts.partners.columns
    one_each = sparse.csr_array((np.ones(len(numbers), counts.windows.dtype), (numbers, np.arange(len(numbers)))))
    nouns, adjectives = (
        sparse.eye_array(len(each), dtype=one_each.dtype) for each in (counts.nouns, counts.adjectives)
    )
    return replace(
        counts,
        verbs=Vocabulary([words[verb] for verb in kept], frequencies),
        windows=sparse.csr_array(sparse.block_diag([nouns, one_each, adjectives], "csr") @ counts.windows),
        clauses=clauses,
        adjuncts=tally([clauses.find(columns)[rows], *adjuncts], counts.adjuncts.counts),
        partners=tally([numbers[verbs], kinds, numbers[partners]], counts.partners.counts),
    )


def rand_index(table: np.ndarray) -> float:
    """The adjusted Rand index of a table that counts the items of each group by their true class."""
    both, rows, columns, every = (
        float((each * (each - 1.0)).sum()) for each in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = rows * columns / every
    return (both - chance) / ((rows + columns) / 2 - chance)


def pseudo_verbs(counts: Counts, lot: list[list[int]], model: Model) -> list[dict[str, Any]]:
    """`model` is trained on `merged(counts, lot)`. The items are the clauses with a noun as object."""
    from sklearn.cluster import KMeans

    (verbs, _, objects), seen = counts.clauses.where(counts.clauses.columns[2] >= 0)
    vectors, scores, sizes = model.method().noun_vectors(), defaultdict(list), []
    for sources in lot:
        truth = np.array([np.bincount(objects[verbs == v], seen[verbs == v], len(vectors)) for v in sources]).T
        nouns, senses = np.flatnonzero(truth.any(axis=1)), model.senses(name_of(counts, sources))
        found = {"senses": np.array([senses.inventory.partition.place(OPEN, noun)[0] for noun in nouns.tolist()])}
        for name, power in (("its count", 1), ("the root of its count", 0.5)):
            k_means = KMeans(len(sources), n_init=5, random_state=0)
            k_means.fit(vectors[nouns], sample_weight=truth[nouns].sum(axis=1) ** power)
            found[f"k-means, weighing an object by {name}"] = k_means.labels_
        for name, groups in found.items():
            scores[name].append(rand_index(np.eye(groups.max() + 1)[groups].T @ truth[nouns]))
            sizes.append(groups.max() + 1)
    ours = np.array(scores["senses"])
    return [
        {
            "method": name,
            "groups": float(np.mean(sizes[place :: len(scores)])),
            "adjusted Rand index": float(np.mean(each)),
            "behind senses by": float(np.mean(ours - each)) if place else None,
            "standard error of that": float(np.std(ours - each, ddof=1) / len(lot) ** 0.5) if place else None,
        }
        for place, (name, each) in enumerate(scores.items())
    ]


def labelled(model: Model) -> list[dict[str, Any]]:
    """On dev_sets/arguments.tsv. A verb with one sense has no Rand index, so it shows the senses that were found."""
    verbs = defaultdict(list)
    with (Path(__file__).parent / "dev_sets" / "arguments.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            subjects, objects = (
                [model.words.nouns.numbers[word] for word in row[slot].split() if word in model.words.nouns.numbers]
                for slot in ("subjects", "objects")
            )
            verbs[row["verb"]].append([(noun, OPEN) for noun in subjects] + [(OPEN, noun) for noun in objects])
    several, single = [], []
    for verb, senses in verbs.items():
        partition = model.senses(verb).inventory.partition
        size = len(partition.shares)
        table = np.array([np.bincount([partition.place(*pair)[0] for pair in each], minlength=size) for each in senses])
        if len(senses) > 1:
            several.append((len(senses), size, rand_index(table)))
        else:
            single.append((1, size))
    names = "labelled senses", "found senses", "adjusted Rand index"
    return [{"verbs": len(each), **dict(zip(names, np.mean(each, axis=0), strict=False))} for each in (several, single)]


def raw_c(model: Model) -> list[dict[str, Any]]:
    """Whether the two triples of a pair fall in one sense, against RAW-C's label and its raters' relatedness."""
    (dataset,) = registry.named("rawc")
    sides, _ = originals.READERS["rawc"](dataset)
    rows, senses_of = originals._frame(dataset), cache(model.senses)

    def sense(triple: Triple) -> float:
        subject, verb, object_ = model.reader().read([triple]).phrases.heads[0].tolist()
        if verb < 0 or max(subject, object_) < 0:
            return np.nan
        nouns = map(model.method().stand_in, (subject, object_))
        return senses_of(triple[1]).inventory.partition.place(*nouns)[0]

    first, second = (np.array([sense(triple) for triple in side]) for side in sides)
    known = ~np.isnan(first + second)
    ours, theirs = (first == second)[known], (rows["same"] == "True").to_numpy()[known]
    return [
        {
            "pairs": f"{known.sum()} of {len(known)}",
            "agreement": np.mean(ours == theirs),
            "of always saying different": np.mean(~theirs),
            "on same-sense pairs": np.mean(ours[theirs]),
            "on different-sense pairs": np.mean(~ours[~theirs]),
            "ρ with relatedness": stats.spearmanr(ours, rows["mean_relatedness"].to_numpy(float)[known]).statistic,
        }
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.senses", description=__doc__)
    parser.add_argument("study", choices=[*LOTS, "labelled", "rawc"], help="a lot of pseudo-verbs, or a set")
    parser.add_argument("--model", type=Path, help="a model of the bundled counts; by default, the default model")
    options = parser.parse_args()
    model = latentsvo.load(options.model)
    if options.study in LOTS:
        counts = Counts.load(latentsvo.BUNDLED_COUNTS)
        drawn = draw(counts, model)
        lot = [drawn[number] for number in np.arange(len(drawn))[LOTS[options.study]]]
        rows = pseudo_verbs(counts, lot, latentsvo.train(merged(counts, lot), "sense"))
    else:
        rows = {"labelled": labelled, "rawc": raw_c}[options.study](model)
    print(render(rows, "markdown"), end="")


if __name__ == "__main__":
    main()
