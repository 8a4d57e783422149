"""The verbs that people would put in a verb's place, and how a system's ranked answers are measured against them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from latentsvo._base.english import other_spelling
from latentsvo._base.words import fold
from latentsvo.files.tables import Table

DEPTH = 100
"""The answers that a system is asked for. GAP is computed over them."""
_ENTRY = re.compile(r"(.*?)(?:\s+([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))?", re.DOTALL)


@dataclass(frozen=True)
class Substitutes:
    """Items with several right answers. A score is a list of verbs, best first; none is a miss."""

    names: ClassVar[tuple[str, ...]] = ("first", "top3", "recall10", "gap")
    gold: Sequence[Mapping[str, float]]
    """For each item, how many people gave each substitute, under its `spelling`."""

    @property
    def units(self) -> np.ndarray:
        return np.arange(len(self.gold))

    def prepare(self, scores: np.ndarray) -> np.ndarray:
        """(items x figures)."""
        return np.array([_judge(answers or (), gold) for answers, gold in zip(scores, self.gold, strict=True)])

    def figures(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("mif,is->fms", values, draws) / draws.sum(axis=0))

    def doubled(self) -> Substitutes:
        return Substitutes([*self.gold, *self.gold])


def spelling(verb: str) -> str:
    """The form in which verbs are compared: folded, with spaces, and the earlier of two spellings in the alphabet."""
    verb = " ".join(fold(verb).replace("_", " ").split())
    return min(verb, other_spelling(verb) or verb)


def tally(entries: Iterable[tuple[str, float]]) -> dict[str, float]:
    """One item's gold: the counts of substitutes, added up by `spelling`."""
    counts: dict[str, float] = {}
    for verb, count in entries:
        counts[spelling(verb)] = counts.get(spelling(verb), 0) + count
    return counts


def parse_entries(cell: str, number: float = 1) -> list[tuple[str, float]]:
    """``pass 2;approve`` as verbs with their numbers. One that has none gets `number`."""
    matches = (_ENTRY.fullmatch(entry.strip()) for entry in cell.split(";"))
    return [(match[1], float(match[2] or number)) for match in matches if match and match[1]]


def read_entries(table: Table, name: str, numbers: str) -> list[list[tuple[str, float]]]:
    """`parse_entries` of each cell of a column. The column `numbers`, if there is one, has each row's number."""
    given = np.nan_to_num(table.numbers(numbers, gaps=True), nan=-np.inf) if numbers in table else np.ones(len(table))
    rows = [parse_entries(cell, number) for cell, number in zip(table.text(name).to_pylist(), given, strict=True)]
    are_words = [all(any(map(str.isalpha, verb)) for verb, _ in row) for row in rows]
    table.require(name, np.array(are_words), "verbs, as in 'pass 2;approve 1',")
    return rows


def _judge(answers: Sequence[str], gold: Mapping[str, float]) -> list[float]:
    """One item's figures. An answer counts once, at its first place."""
    weights = np.array([gold.get(verb, 0) for verb in dict.fromkeys(map(spelling, answers))][:DEPTH])
    hits = weights > 0
    ideal = np.sort(list(gold.values()))[::-1]
    gap = _precisions(weights) / _precisions(ideal)
    return [float(hits[:1].any()), float(hits[:3].any()), hits[:10].sum() / len(gold), gap]


def _precisions(weights: np.ndarray) -> float:
    """The sum, over the right answers, of the mean weight of the answers up to each (Kishida 2005)."""
    return float((np.cumsum(weights) / np.arange(1, len(weights) + 1))[weights > 0].sum())
