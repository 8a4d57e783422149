"""The `sense` method: two verbs mean the same here if they expect the same company, and the second fits.

    similarity(s v o, s' l o') = exp(-Σ_k w_k (1 - cos_k)) · σ(plausibility(s l o) - θ_l)^γ

The first factor compares the two triples in each of the respects k of `WEIGHTS`. The second asks whether l could
stand in the first triple, so the measure has a direction. docs/methods.md explains each term.
"""

from typing import Any, NamedTuple

import numpy as np

from latentsvo._base.arrays import row_dots
from latentsvo.methods.implicit import IMPLICIT, Expectations, Implicit, mean_cosines
from latentsvo.methods.learned import Learned
from latentsvo.methods.protocol import Closest, Explanation, Method, Phrases
from latentsvo.methods.sense.arguments import SENSE, Evidence, Neighbours, Slot

WEIGHTS = {
    "expected subject": 0.4,
    "expected object": 0.2,
    "subject profile": 0.15,
    "object profile": 0.15,
    "prepositions": 0.1,
    "subject": 0.2,
    "object": 0.6,
}
FIT_WEIGHTS = {"subject": 0.25, "object": 0.75, "implicit": 0.5}
"""Plausibility is this mixture of three log-ratios."""
FIT_POWER = 0.07
"""γ."""
THRESHOLD, COMMON_VERB_PENALTY = 6, 0.3
"""θ_l = 6 + 0.3 log p(l): a light verb resembles every verb a little, so it must fit better."""
_UNSEEN = 0.1
"""The part of a verb's arguments that is taken to be nouns that it was not seen with."""
_RELATED = 2
"""How much a noun's cosine with the other argument adds to its counted log-probability."""
_ARGUMENTS_SHOWN = 4


class _Reading(NamedTuple):
    """All that is known of some phrases."""

    heads: np.ndarray
    subject: Evidence
    object: Evidence
    implicit: Expectations

    @property
    def plausibility(self) -> np.ndarray:
        """NaN for a verb that is open, or that was never seen with a noun."""
        fits = {"subject": self.subject.fit, "object": self.object.fit, "implicit": self.implicit.log_odds}
        return np.sum([weight * fits[source] for source, weight in FIT_WEIGHTS.items()], axis=0)


class Sense(Method):
    needs = (IMPLICIT, SENSE)
    conditions, lenient = False, True

    def __init__(self, learned: Learned) -> None:
        self.learned = learned
        self.subjects, self.objects = Slot(learned, "subject"), Slot(learned, "object")
        self._implicit = learned.shared(Implicit)
        self._nouns = learned.shared(Neighbours).vectors
        self._prepositions = learned[SENSE]["prepositions"]
        self._verb_priors = learned[SENSE]["verb-priors"]

    def _read(self, phrases: Phrases, fit_only: bool = False) -> _Reading:
        subjects, verbs, objects = phrases.heads.T
        verbs = np.maximum(verbs, 0)
        evidence = self.subjects.evidence(subjects, verbs, fit_only), self.objects.evidence(objects, verbs, fit_only)
        return _Reading(phrases.heads, *evidence, self._implicit.expectations(phrases))

    def _read_with_each_verb(self, phrase: Phrases, n_verbs: int) -> _Reading:
        subject, _, object_ = phrase.heads[0].tolist()
        return _Reading(
            Phrases.of(subject, np.arange(n_verbs), object_).heads,
            self.subjects.evidence_for_verbs(subject, n_verbs),
            self.objects.evidence_for_verbs(object_, n_verbs),
            self._implicit.expectations_for_verbs(phrase, n_verbs),
        )

    def _compare(self, first: _Reading, second: _Reading, fit: np.ndarray) -> np.ndarray:
        """`fit` is the plausibility of the second verb between the first nouns."""
        verbs = second.heads[:, 1]
        cosines = {
            "expected subject": mean_cosines(first.implicit.subject, second.implicit.subject),
            "expected object": mean_cosines(first.implicit.object, second.implicit.object),
            "subject profile": row_dots(first.subject.profile, second.subject.profile),
            "object profile": row_dots(first.object.profile, second.object.profile),
            "prepositions": row_dots(self._prepositions[first.heads[:, 1]], self._prepositions[verbs]),
            "subject": self._noun_cosines(first.heads[:, 0], second.heads[:, 0]),
            "object": self._noun_cosines(first.heads[:, 2], second.heads[:, 2]),
        }
        distance = sum(weight * (1 - cosines[respect]) for respect, weight in WEIGHTS.items())
        misfit = np.logaddexp(0, THRESHOLD + COMMON_VERB_PENALTY * self._verb_priors[verbs] - np.nan_to_num(fit))
        has_arguments = (first.heads[:, [0, 2]] >= 0).any(axis=1)
        scores = np.exp(-distance - FIT_POWER * misfit * has_arguments)
        scores[(first.heads == second.heads).all(axis=1)] = 1
        return np.where(np.isnan(fit + first.plausibility), np.nan, scores)

    def _noun_cosines(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Two open slots are alike; an open slot and a noun are unrelated."""
        cosines = ((first == second) | ((first < 0) & (second < 0))).astype(float)
        first, second = np.broadcast_arrays(first, second)
        differ = (first != second) & (first >= 0) & (second >= 0)
        cosines[differ] = row_dots(self._nouns[first[differ]], self._nouns[second[differ]])
        return cosines

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        swapped, reading = Phrases.of(first.heads[:, 0], second.heads[:, 1], first.heads[:, 2]), self._read(second)
        in_place = reading if np.array_equal(swapped.heads, second.heads) else self._read(swapped, fit_only=True)
        return self._compare(self._read(first), reading, in_place.plausibility)

    def rank_verbs(self, phrase: Phrases) -> np.ndarray:
        candidates = self._read_with_each_verb(phrase, self.learned.n_candidates)
        return self._compare(self._read(phrase), candidates, candidates.plausibility)

    def plausibilities(self, phrases: Phrases) -> np.ndarray:
        """About the log of how much likelier the triple is than its words by chance."""
        return self._read(phrases, fit_only=True).plausibility

    def fillers(self, phrase: Phrases, slot: int) -> np.ndarray:
        """The log-probability of each word in `slot`, up to a constant: the mean of two estimates."""
        if slot == 1:
            reading = self._read_with_each_verb(phrase, len(self._verb_priors))
            counted = self._verb_priors + reading.subject.fit + reading.object.fit
        else:
            table = self.subjects if slot == 0 else self.objects
            counted = np.log(table.shares_of_verb(phrase.heads[0, 1]) + _UNSEEN * table.noun_shares + 1e-12)
            if (other := phrase.heads[0, 2 - slot]) >= 0:
                related = self._nouns @ self._nouns[other]
                related[other] = 0  # cars do not drive cars
                counted += _RELATED * related
        return (counted + self._implicit.fillers(phrase, slot)) / 2

    def explain(self, phrase: Phrases, topn: int, closest: Closest) -> Explanation:
        """For a phrase's verb and the closest verbs: the subjects and objects that weigh most, with their counts."""
        (subject, own, object_), words, result = phrase.heads[0].tolist(), self.learned.words, Explanation()
        for word, score in [(words.verbs.words[own], 1.0), *closest()]:
            verb = words.verbs.words.index(word)
            plausibility = float(self.plausibilities(Phrases.of(subject, verb, object_))[0])
            row: dict[str, Any] = {"verb": word, "score": score, "plausibility": plausibility}
            for name, slot, noun in (("subjects", self.subjects, subject), ("objects", self.objects, object_)):
                pairs = zip(*slot.carriers(noun, verb, _ARGUMENTS_SHOWN), strict=True)
                row[name] = ", ".join(f"{words.nouns.words[carrier]} ({count:.0f})" for carrier, count in pairs)
            result.append(row)
        return result
