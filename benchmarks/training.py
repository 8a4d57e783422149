"""`train` on the bundled counts, and on counts with a tenth or ten times as many rows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import latentsvo
from benchmarks.harness import LATENTSVO, Clock, Row, Setup
from latentsvo.counts.counts import attach
from latentsvo.counts.tally import Tally, tally


def rows(setup: Setup) -> Iterator[Row]:
    scale = setup.pick(small=0.1, usual=1, large=10)

    def train(clock: Clock) -> float:
        counts = setup.cached(f"counts-{scale}", lambda path: write_counts(path, scale))
        clock.command(LATENTSVO, "train", counts, "-o", setup.folder / "timed-model")
        model = latentsvo.load(setup.folder / "timed-model")
        return float(latentsvo.evaluate(model, "held-out", model.best_method, resamples=0)["accuracy"][0])

    work = f"latentsvo train, {scale:g} times the bundled counts"
    yield Row(work, train, check=lambda accuracy, _: (accuracy > 0.6, f"held-out accuracy {accuracy:.2f}"))


def write_counts(path: Path, scale: float) -> None:
    """Each further copy of a row has another noun of about the same frequency. The vocabularies stay as they are."""
    counts, random = latentsvo.Counts.load("bundled"), np.random.default_rng(0)

    def resized(rows: Tally, nouns: int) -> Tally:
        """`nouns` is the column that changes."""
        copies = (scale + random.random(len(rows.counts))).astype(np.int32)
        columns = rows.columns.repeat(copies, axis=1)
        is_copy = np.ones(columns.shape[1], bool)
        is_copy[(np.cumsum(copies) - copies)[copies > 0]] = False
        moved = columns[nouns, is_copy] + random.integers(1, 1_000, is_copy.sum(), np.int32)
        columns[nouns, is_copy] = moved % len(counts.nouns)
        return tally(columns, rows.counts.repeat(copies))

    adjuncts = resized(counts.adjuncts, 2)
    adjuncts = Tally(np.vstack([counts.clauses.columns[:, adjuncts.columns[0]], adjuncts.columns[1:]]), adjuncts.counts)
    clauses = resized(counts.clauses, 2)
    adjuncts = attach(adjuncts, clauses)
    adjuncts, modifiers = adjuncts.where(adjuncts.columns[0] >= 0), resized(counts.modifiers, 0)
    replace(counts, clauses=clauses, adjuncts=adjuncts, modifiers=modifiers).save(path)
