"""Learning the implicit tensor factorization of Hashimoto & Tsuruoka (2015), as a few independent members.

Each member has a thread to itself and its own stream of random numbers, so the result follows from the seed alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import numpy as np

from latentsvo._base import environment, progress
from latentsvo._base.arrays import runs, unit_rows
from latentsvo.counts.counts import ABSENT, Counts
from latentsvo.counts.tally import Tally, tally
from latentsvo.methods.implicit import ABSENT_OBJECT, OPEN_SUBJECT, OTHER_OBJECT, PLACEHOLDERS
from latentsvo.methods.implicit._kernel import descent
from latentsvo.methods.learned import Arrays
from latentsvo.methods.material import Material

DIMENSIONS = 32
MEMBERS = 4
_RATE = 0.2
_WRONG_NOUNS = 4
"""Corruptions of each noun slot of a tuple. They share the weight of one."""
_SHARING = 8
"""So many tuples in a row get the same wrong words, which then stay in the processor's cache."""
_DAMPING = 0.35
"""A verb's tuples are drawn less often by this power of its frequency, so that rare verbs are learned too."""
_LEAST_GAIN = 0.005
"""Training stops when a pass lowers the held-out loss by less than this part of it."""
_MOST_PASSES = 10
_MOST_DRAWS = 7_000_000
"""Or it stops after so many tuples, if that is at least half a pass: more of them gain under 1%."""
_LEAST_PASS = 2_000
"""A pass draws at least this many tuples."""
_CHUNK = 1 << 16
_TABLE = 1 << 18


@dataclass(frozen=True)
class _Examples:
    """Rows of (verb, subject, object, preposition, noun). Prepositions are numbered after the verbs; -1 is none."""

    tuples: np.ndarray
    weights: np.ndarray
    """How often a pass draws each tuple, on average."""
    wrong_words: np.ndarray
    """(5, _TABLE): for each slot, words in proportion to their frequency there to the power 0.75."""
    held_out: np.ndarray

    @classmethod
    def of(cls, material: Material) -> _Examples:
        columns, counts = _tuples(material.seen)
        weights = np.sqrt(counts)
        weights *= np.bincount(columns[0], weights)[columns[0]] ** -_DAMPING
        weights *= np.clip(len(weights), _LEAST_PASS, max(_MOST_DRAWS, len(weights) // 2)) / weights.sum()
        wrong_words = np.zeros((5, _TABLE), np.int32)
        for table, column in zip(wrong_words, columns, strict=True):
            shares = np.cumsum(np.bincount(column + 1, weights, 2)[1:] ** 0.75)
            table[:] = np.searchsorted(shares, (np.arange(_TABLE) + 0.5) / _TABLE * shares[-1])
        held_out = np.full((min(material.held_out.sum(), _CHUNK), 5), -1, np.int32)
        triples = material.counts.clauses.columns[:, material.held_out].T
        held_out[:, :3] = triples[np.linspace(0, len(triples) - 1, len(held_out), dtype=int)]
        return cls(np.ascontiguousarray(columns.T), weights, wrong_words, held_out)

    def corruptions(self, size: int, generator: np.random.Generator) -> np.ndarray:
        places = generator.integers(_TABLE, size=(size, _WRONG_NOUNS, 5), dtype=np.int32)
        places += np.arange(5, dtype=np.int32) * _TABLE
        return self.wrong_words.take(places)

    def one_pass(self, generator: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Runs of tuples, with their corruptions."""
        repeats = (self.weights + generator.random(len(self.weights))).astype(np.int32)
        order = np.repeat(np.arange(len(repeats), dtype=np.int32), repeats)
        generator.shuffle(order)
        sharing = _SHARING if len(order) > _CHUNK else 1
        for rows in (order[run] for run in runs(len(order), _CHUNK)):
            wrong = self.corruptions(len(rows) // sharing + 1, generator)
            yield self.tuples.take(rows, axis=0), wrong.repeat(sharing, axis=0)


def _tuples(counts: Counts) -> Tally:
    """Every clause that has a noun, and every adjunct with its clause. Open slots hold placeholder nouns."""
    verbs, subjects, objects = counts.clauses.columns
    first = len(counts.nouns)
    no_adjunct = np.full_like(verbs, -1)
    clauses = np.array(
        [
            verbs,
            np.where(subjects >= 0, subjects, first + OPEN_SUBJECT),
            np.where(objects >= 0, objects, first + np.where(objects == ABSENT, ABSENT_OBJECT, OTHER_OBJECT)),
            no_adjunct,
            no_adjunct,
        ],
        np.int32,
    )
    has_noun, (rows, prepositions, nouns) = (subjects >= 0) | (objects >= 0), counts.adjuncts.columns
    adjuncts = np.vstack([clauses[:3, rows], len(counts.verbs) + prepositions, nouns])
    weights = np.concatenate([counts.clauses.counts[has_noun], counts.adjuncts.counts])
    return tally(np.hstack([clauses[:, has_noun], adjuncts]), weights)


class _Member:
    def __init__(self, material: Material, examples: _Examples, number: int) -> None:
        d, counts = DIMENSIONS, material.counts
        self.examples = examples
        self.generator = generator = np.random.default_rng([material.settings.seed, number])
        # Nouns start from their vectors, turned at random so that the members differ.
        start = unit_rows(material.noun_vectors[:, :d])
        rotation = np.linalg.qr(generator.standard_normal((d, d)))[0][: start.shape[1]]
        placeholders = generator.standard_normal((PLACEHOLDERS, d)) / np.sqrt(d)
        self.nouns = np.vstack([2 * start @ rotation, placeholders]).astype(np.float32)
        matrices = len(counts.verbs) + len(counts.prepositions)
        self.columns = generator.standard_normal((matrices * d, d), np.float32) * np.float32(0.1 / d)
        self._squares = [np.full(size, 1 / d, np.float32) for size in (len(self.nouns), matrices)]
        self._scratch = np.zeros((3, d), np.float32)
        self.losses: list[float] = []

    def _descend(self, tuples: np.ndarray, wrong: np.ndarray, rate: float) -> float:
        return descent(DIMENSIONS)(tuples, wrong, self.nouns, self.columns, *self._squares, rate, self._scratch)

    def fit(self, advance: progress.Advance, abandoned: Event) -> _Member:
        """Make passes until the held-out loss stops falling, and keep the best. Without held-out tuples, make all."""
        examples = self.examples
        held_out_wrong = examples.corruptions(len(examples.held_out), self.generator)
        done, size = 0.0, examples.weights.sum()
        for _ in range(np.clip(round(_MOST_DRAWS / size), 1, _MOST_PASSES)):
            before = self.nouns.copy(), self.columns.copy()
            for tuples, wrong in examples.one_pass(self.generator):
                if abandoned.is_set():
                    return self
                self._descend(tuples, wrong, _RATE)
                # The number of passes is not known, so each takes half of what is left of the bar.
                step = (1 - done) * 0.7 * len(tuples) / size
                done += step
                advance(step)
            if len(examples.held_out):
                self.losses.append(self._descend(examples.held_out, held_out_wrong, 0.0) / len(examples.held_out))
                advance(0, f"held-out loss {self.losses[-1]:.3f} in pass {len(self.losses)}")
            if len(self.losses) > 1 and self.losses[-1] > (1 - _LEAST_GAIN) * self.losses[-2]:
                if self.losses[-1] > self.losses[-2]:
                    self.nouns, self.columns = before
                break
        advance(1 - done)
        return self


def learn(material: Material) -> Arrays:
    with ThreadPoolExecutor(2) as pool:  # none of these keeps all cores busy
        pool.submit(descent, DIMENSIONS)  # compiling takes seconds the first time
        coming, _ = pool.submit(_Examples.of, material), material.noun_vectors
    examples, abandoned = coming.result(), Event()
    members = [_Member(material, examples, number) for number in range(MEMBERS)]
    with (
        progress.step("Learning implicit factors", MEMBERS) as advance,
        ThreadPoolExecutor(environment.cores()) as pool,
    ):
        try:
            list(pool.map(lambda member: member.fit(advance, abandoned), members))
        finally:
            abandoned.set()  # on Ctrl-C
    n_verbs, d = len(material.counts.verbs), DIMENSIONS
    matrices = np.stack([member.columns.reshape(-1, d, d)[:n_verbs].transpose(0, 2, 1) for member in members])
    trained = np.bincount(examples.tuples[:, 0], minlength=n_verbs) > 0
    n_nouns = len(material.counts.nouns) + PLACEHOLDERS
    return {
        "nouns": np.stack([member.nouns for member in members]),
        "verbs": np.ascontiguousarray(matrices * trained[:, None, None]),
        "noun-shares": np.array(
            [np.bincount(table, minlength=n_nouns) / _TABLE for table in examples.wrong_words[1:3]]
        ),
        "verb-shares": np.bincount(examples.wrong_words[0], minlength=n_verbs) / _TABLE,
        "loss": np.array(members[0].losses),
    }
