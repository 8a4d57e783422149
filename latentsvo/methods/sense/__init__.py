"""The `sense` method: weighted sums of the cues in `evidence`. docs/methods.md explains each cue.

A ranking, a rating and a plausibility weigh the same evidence differently. All weights are in weights.json, which
scripts/weights.py fits on the development sets.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from latentsvo._base.words import SLOTS
from latentsvo.methods.implicit import IMPLICIT, Implicit
from latentsvo.methods.learned import ArraySet, Learned
from latentsvo.methods.protocol import OPEN, Clauses, Closest, Explanation, Method, Phrases
from latentsvo.methods.sense.arguments import SENSE, clauses_of
from latentsvo.methods.sense.evidence import Cues, Evidence

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SHORTLIST = 60
"""The verbs that are best by the quick cues, for which the slow ones are worked out too."""
_ARGUMENTS_SHOWN = 4


@cache
def weights() -> dict[str, dict[str, dict[str, float]]]:
    """By method, question and cue."""
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


class Sense(Method):
    needs: ClassVar[tuple[ArraySet, ...]] = (IMPLICIT, SENSE)
    conditions, lenient = False, True
    name, evidence_class = "sense", Evidence

    def __init__(self, learned: Learned) -> None:
        self.learned, self.evidence = learned, self.evidence_class(learned)

    def weigh(self, question: str, cues: Cues) -> np.ndarray:
        terms = [(cues[name], np.float32(weight)) for name, weight in weights()[self.name][question].items()]
        total = np.zeros(
            np.broadcast_shapes(*(cue.shape for cue, _ in terms)), np.result_type(np.float32, *cues.values())
        )
        for cue, weight in terms:
            total += weight * cue
        return total

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        """From 0 to 1: how well the second triple restates the first."""
        return np.exp(-self.weigh("distance", self.evidence.of_pairs(first.heads, second.heads)), dtype=np.float64)

    def shortlist(self, heads: np.ndarray, cues: Cues) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each verb by the quick cues, and the best verbs. Both are (triples, verbs)."""
        scores = self.weigh("shortlist", cues)[:, : self.learned.n_ranked]
        scores[:, ~self.learned.words.verbs.is_word[: scores.shape[1]]] = -np.inf
        scores[np.arange(scores.shape[1]) == heads[:, [1]]] = -np.inf
        size = min(SHORTLIST, scores.shape[1])
        return _softmax(scores), np.sort(np.argpartition(scores, -size)[:, -size:])

    def cues_of_shortlist(self, heads: np.ndarray, cues: Cues, verbs: np.ndarray) -> Cues:
        rows = np.arange(len(verbs))[:, None]
        quick = {name: cue[rows, verbs] if cue.ndim > 1 else cue[verbs] for name, cue in cues.items()}
        return quick | self.evidence.of_shortlist(heads, verbs)

    def rank_many(self, phrases: Phrases) -> np.ndarray:
        """The probability that a person who is asked for a paraphrase says each verb."""
        heads, rows = phrases.heads, np.arange(len(phrases))[:, None]
        cues = self.evidence.of_all_verbs(heads)
        shares, best = self.shortlist(heads, cues)
        rough, scores = shares[rows, best], self.weigh("paraphrase", self.cues_of_shortlist(heads, cues, best))
        refined = rough.sum(axis=1, keepdims=True) * _softmax(np.where(rough > 0, scores, -np.inf))
        least = [each.min(axis=1, keepdims=True, where=rough > 0, initial=1) for each in (refined, rough)]
        shares *= np.minimum(1, least[0] / least[1])  # the others stay below them
        shares[rows, best] = refined
        shares[np.isnan(self.learned.shared(Implicit).plausibilities(Phrases.of(*self.evidence.counted(heads).T)))] = 0
        return np.where(shares > 0, shares, np.nan)

    def plausibilities(self, phrases: Phrases) -> np.ndarray:
        """The log-odds that a triple is from the corpus, and not one with a word swapped at random."""
        return self.weigh("plausibility", self.evidence.of_triples(phrases.heads)).astype(np.float64)

    def fillers(self, phrase: Phrases, slot: int) -> np.ndarray:
        return self.weigh(SLOTS[slot], self.evidence.of_fillers(phrase.heads, slot))

    def clauses(self, verb: int) -> Clauses:
        if "clause-starts" in self.learned[SENSE]:
            return Clauses(*clauses_of(self.learned, verb))
        # Format 1 has a table for each slot, and does not say which subjects went with which objects.
        nouns = np.arange(self.learned.n_nouns)
        counts = [slot.counts(nouns, np.array(verb)) for slot in self.evidence.slots.values()]
        column = int(2 * counts[1].sum(dtype=float) >= counts[0].sum(dtype=float))
        seen = np.flatnonzero(counts[column])
        unit = f"clauses with a noun as {SLOTS[2 * column]}"
        return Clauses(np.where(np.arange(2) == column, seen[:, None], OPEN), counts[column][seen], unit)

    def noun_vectors(self) -> np.ndarray:
        return self.learned[SENSE]["nouns"]

    def explain(self, phrase: Phrases, topn: int, closest: Closest) -> Explanation:
        """For a phrase's verb and the closest verbs: the subjects and objects that weigh most, with their counts."""
        (subject, own, object_), words, result = phrase.heads[0].tolist(), self.learned.words, Explanation()
        nouns = self.evidence.counted(phrase.heads)[0, [0, 2]].tolist()
        for word, score in [(words.verbs.words[own], 1.0), *closest()]:
            verb = words.verbs.numbers[word]
            plausibility = float(self.plausibilities(Phrases.of(subject, verb, object_))[0])
            row: dict[str, Any] = {"verb": word, "score": score, "plausibility": plausibility}
            for (name, slot), noun in zip(self.evidence.slots.items(), nouns, strict=True):
                pairs = zip(*slot.carriers(noun, verb, _ARGUMENTS_SHOWN), strict=True)
                row[f"{name}s"] = ", ".join(f"{words.nouns.words[carrier]} ({count:.0f})" for carrier, count in pairs)
            result.append(row)
        return result


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True, initial=-1e30), dtype=np.float64)
    return np.asarray(odds / np.maximum(odds.sum(axis=-1, keepdims=True), 1e-300))
