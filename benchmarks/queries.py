"""The latent model as users meet it: `most_similar`, and the commands `similar`, `train` and `run`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import latentsvo
from benchmarks.harness import LATENTSVO, Clock, Peer, Row, Setup

Answers = list[list[tuple[str, float]]]

_QUERIES = 200
_EXAMPLE = "athlete", "run", "race"


def rows(setup: Setup) -> Iterator[Row]:
    verbs, options = setup.pick(small=(100, ["--verbs", "100"]), usual=(1_000, []), large=(5_000, ["--verbs", "5000"]))

    def model() -> latentsvo.Model:
        return latentsvo.load(setup.model("--method", "latent", *options))

    dense = [Peer("one dense product a query", lambda clock: dense_product(model(), clock))]
    yield Row(f"most_similar, {verbs:,} verbs, {_QUERIES} queries", partial(most_similar, model), dense, check=same_ten)

    def similar(clock: Clock) -> bool:
        folder = setup.model("--method", "latent", *options)
        arguments = "similar", *_EXAMPLE, "--method", "latent", "--model", folder, "--format", "json"
        printed = json.loads(clock.command(LATENTSVO, *arguments, repeat=21))
        return [row["word"] for row in printed] == [word for word, _ in model().most_similar(*_EXAMPLE, 10, "latent")]

    numpy = Peer("import numpy", lambda clock: clock.command(sys.executable, "-c", "import numpy", repeat=21))
    work = f"latentsvo similar, cold, {verbs:,} verbs"
    yield Row(work, similar, [numpy], check=lambda same, _: (same, "answers checked against Python's"), target=1 / 3)

    def train(clock: Clock) -> float:
        model()  # so that the kernels are compiled
        clock.command(LATENTSVO, "train", "-o", setup.folder / "timed-model", "--method", "latent", *options)
        return held_out_accuracy(latentsvo.load(setup.folder / "timed-model"))

    work = f"latentsvo train --method latent, {verbs:,} verbs"
    yield Row(work, train, check=lambda accuracy, _: (accuracy > 0.7, f"held-out accuracy {accuracy:.3f}"))

    if setup.size == "usual":
        command = LATENTSVO, "run", "--format", "json"
        yield Row("latentsvo run", lambda clock: json.loads(clock.command(*command)), check=beats_chance)


def phrases(model: latentsvo.Model, count: int) -> list[tuple[str, str, str]]:
    """Held-out triples of a candidate verb and two nouns, in a fixed random order."""
    candidates, triples = set(model.verbs[: model.arrays["latent-core"].shape[2]]), model.triples("held-out")
    shuffled = (triples[place] for place in np.random.default_rng(0).permutation(len(triples)))
    chosen = [triple for triple in shuffled if triple[1] in candidates][: 2 * count]
    W, heads = model.arrays["latent-factors"], model.reader().read(chosen).phrases.heads
    usable = (heads >= 0).all(axis=1) & W[heads[:, 0]].any(axis=1) & W[heads[:, 2]].any(axis=1)
    return [triple for triple, keep in zip(chosen, usable, strict=True) if keep][:count]


def most_similar(load: Callable[[], latentsvo.Model], clock: Clock) -> Answers:
    model = load()
    triples = phrases(model, _QUERIES)
    model.most_similar(*_EXAMPLE, method="latent")  # maps the core, which the peer has in memory
    return clock.time(lambda: [model.most_similar(*triple, method="latent") for triple in triples])


def dense_product(model: latentsvo.Model, clock: Clock) -> Answers:
    """With unit-length float32 slices ready in memory, and the words already looked up."""
    W, slices = np.array(model.arrays["latent-factors"]), model.arrays["latent-core"].transpose(2, 0, 1).copy()
    for one in slices:
        one /= np.linalg.norm(one.astype(float)) or 1
    heads, flat = model.reader().read(phrases(model, _QUERIES)).phrases.heads, slices.reshape(len(slices), -1)

    def answer(subject: int, verb: int, object_: int) -> list[tuple[str, float]]:
        Z = (slices[verb] * np.outer(W[subject], W[object_])).ravel()
        scores = flat @ Z / np.linalg.norm(Z)
        scores[verb] = -1
        return [(model.verbs[best], scores[best]) for best in np.argsort(-scores)[:10]]

    return clock.time(lambda: [answer(*numbers) for numbers in heads])


def same_ten(ours: Answers, theirs: Answers) -> tuple[bool, str]:
    pairs = [(dict(first), dict(second)) for first, second in zip(ours, theirs, strict=True)]
    same = sum(a.keys() == b.keys() and all(abs(a[word] - b[word]) < 1e-4 for word in a) for a, b in pairs)
    return same == len(pairs), f"same top ten and scores in {same} of {len(pairs)}"


def held_out_accuracy(model: latentsvo.Model) -> float:
    """How often an unseen triple is more plausible than the same with another triple's verb."""
    real = phrases(model, 2_000)
    swapped = [(subject, real[place - 1][1], object_) for place, (subject, _, object_) in enumerate(real)]
    return float(np.mean(model.plausibilities(real, "latent") > model.plausibilities(swapped, "latent")))


def beats_chance(table: list[dict[str, Any]], _: None) -> tuple[bool, str]:
    """`run` prints the GS2011 table or, where that set cannot be had, held-out accuracy."""
    if any(row.get("rho_all") is not None for row in table):
        best = max(row["rho_all"] or 0 for row in table if row["method"] == "latent")
        return best > 0.2, f"latent has ρ {best:.3f} on GS2011"
    best = max(row["accuracy"] for row in table)
    return best > 0.7, f"held-out accuracy {best:.3f}"
