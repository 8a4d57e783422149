"""Sorting a verb's clauses into senses. It sees only numbers; docs/senses.md explains the steps.

A clause is sorted by its *argument*: its object or, where it has no counted one, its subject. An object is numbered as
the noun is, and a subject follows all the nouns.
"""

from collections.abc import Callable, Sequence

import numpy as np

from latentsvo._base.arrays import unit_rows
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.methods.protocol import OPEN, Clauses

MOST_SENSES = 10
SUBSTITUTES = 150
"""How many of the verb's closest verbs are asked whether they take an argument too."""
_PARTS = {"noun": 0.45, "subjects": 0.15, "substitutes": 0.4}
"""How much each part of a description counts in the likeness of two arguments."""
_SUBJECTS = 20
"""How many of its commonest subjects describe an object."""
_CHANCE = 1
"""Added to a noun's expected count, so that a rare noun is not strong by one clause."""
_RARE = 10
"""A noun that the corpus has this often loses half its strength, as its vector says little."""
_ANCHORS = 200
"""The strongest arguments, among which the senses are found. The others then join the nearest sense."""
_ALIKE = 0.4
"""The mean likeness above which two groups of arguments are one."""
_ASKED = (2,) * 8 + (1,) * 8
"""The groups that are kept, largest first: how many arguments of each are asked for their paraphrases."""
_PARAPHRASES, _OTHER_SLOT, _SAME_SENSE = 0.5, 0.04, 0.65
"""Two groups are one sense above the last, by their likeness with the first added and the second taken off."""
_SMALL, _USUAL_PART = 0.05, 0.08
"""A small group must differ more to be a sense: the first is added for each factor of e under the second."""
_STRICTER, _USUAL_CLAUSES, _CLAUSES = 0.1, 15_000, (2_000, 200_000)
"""Common verbs have more senses. Within these bounds, ten times the clauses raise _SAME_SENSE by the first."""
_LEAST_SIZE, _LEAST_CLAUSES, _AMPLE_SIZE = 0.015, 12, 0.1
"""A sense needs the first part of the anchors and about so many clauses, or else the last part."""
_PRIOR = 0.02
"""The weight of the log of a sense's size, beside the cosine, so that an argument that fits none joins a large one."""
_TYPICAL = 0.55
"""The cosine with its sense's centre that an argument needs to be shown."""

Paraphraser = Callable[[np.ndarray], np.ndarray]
"""From rows of a subject and an object to the weight of each verb as their paraphrase."""


def strengths(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """High for a noun that is common here, and more so than its share of the corpus's nouns would make it."""
    return np.asarray(counts * np.log1p(counts / (counts.sum() * shares + _CHANCE)))


class Arguments:
    """The distinct arguments of a verb, and how any argument is described."""

    def __init__(
        self, clauses: Clauses, substitutes: Sequence[Clauses], vectors: np.ndarray, nouns: Vocabulary
    ) -> None:
        self._vectors, self._substitutes, self._n_nouns = vectors, substitutes, len(nouns)
        self._centre = unit_rows(vectors[:: len(vectors) // 500 + 1]).mean(axis=0)
        frequencies = np.array(nouns.frequencies, float) + 1
        self.noun_shares = frequencies / frequencies.sum()
        self.numbers, self.of_clauses = np.unique(self.number(clauses.nouns), return_inverse=True)
        self.is_subject, self.nouns = self.numbers >= len(nouns), self.numbers % len(nouns)
        self.counts = np.bincount(self.of_clauses, clauses.counts.astype(float))
        # A subject that mostly has an object (*people eat*) has only left it out, and that makes no sense of its own.
        as_subject = np.bincount(clauses.nouns[:, 0] + 1, clauses.counts.astype(float), len(nouns) + 1)[self.nouns + 1]
        self._is_elliptic = self.is_subject & (2 * self.counts <= as_subject)
        self.strengths = np.zeros(len(self.numbers))
        for slot in (self.is_subject, ~self.is_subject):
            self.strengths[slot] = strengths(self.counts[slot], self.noun_shares[self.nouns[slot]])
        self.strengths *= frequencies[self.nouns] / (frequencies[self.nouns] + _RARE)
        if (is_fit := nouns.is_word[self.nouns] & ~self._is_elliptic).any():
            self.strengths *= is_fit
        self.descriptions = self.describe(self.numbers, self._subjects(clauses), ~self._is_elliptic)

    def number(self, nouns: np.ndarray) -> np.ndarray:
        """The argument of each row of a subject and an object."""
        return np.where(nouns[:, 1] >= 0, nouns[:, 1], nouns[:, 0].astype(np.intp) + self._n_nouns)

    def pairs(self, places: np.ndarray) -> np.ndarray:
        """Some of the arguments as rows of a subject and an object, one of them open."""
        return np.where(self.is_subject[places, None] == [True, False], self.nouns[places, None], OPEN)

    def vectors(self, nouns: np.ndarray) -> np.ndarray:
        """Centred and of unit length, or zeros for an open slot and for a noun that has none."""
        found = unit_rows(self._vectors[nouns]) * (nouns >= 0)[:, None]
        return unit_rows(found - self._centre * found.any(axis=1, keepdims=True))

    def _subjects(self, clauses: Clauses) -> np.ndarray:
        """For each argument, the sum of the subjects of its commonest clauses."""
        rows = np.flatnonzero(clauses.nouns[:, 0] >= 0)
        rows = rows[np.lexsort((-clauses.counts[rows].astype(float), self.of_clauses[rows]))]
        places = self.of_clauses[rows]
        turns = np.arange(len(rows)) - np.searchsorted(places, places)
        subjects, of_rows = np.unique(clauses.nouns[rows, 0], return_inverse=True)
        vectors, weights = self.vectors(subjects), np.sqrt(clauses.counts[rows, None], dtype=np.float32)
        sums = np.zeros((len(self.numbers), vectors.shape[1]), np.float32)
        for turn in (np.flatnonzero(turns == turn) for turn in range(_SUBJECTS)):
            sums[places[turn]] += weights[turn] * vectors[of_rows[turn]]
        return sums

    def describe(self, numbers: np.ndarray, subjects: np.ndarray, stands_alone: np.ndarray) -> np.ndarray:
        """A vector of unit length for each of some distinct arguments, from its noun, subjects and substitutes."""
        nouns, slots = numbers % self._n_nouns, numbers // self._n_nouns
        places, shares = np.full(2 * self._n_nouns, len(numbers)), self.noun_shares[nouns]
        places[numbers] = np.arange(len(numbers))
        takers = np.zeros((len(self._substitutes), len(numbers)), np.float32)
        for rank, clauses in enumerate(self._substitutes):
            theirs, counts = self.number(clauses.nouns), clauses.counts.astype(float)
            expected = np.bincount(theirs >= self._n_nouns, counts, 2)[slots] * shares
            takers[rank] = np.bincount(places[theirs], counts, len(numbers) + 1)[:-1] / (expected + 1)
        takers = np.log1p(takers.T) * (np.arange(len(takers), dtype=np.float32) + 5) ** -0.25
        alone = stands_alone[:, None]
        parts = {"noun": self.vectors(nouns) * alone, "subjects": subjects, "substitutes": takers * alone}
        return unit_rows(np.hstack([unit_rows(part) * _PARTS[name] ** 0.5 for name, part in parts.items()]))


class Partition:
    """The senses of a verb's arguments, numbered from 0 in the order of their shares."""

    def __init__(self, arguments: Arguments, paraphraser: Paraphraser) -> None:
        self.arguments, strengths = arguments, arguments.strengths
        anchors = np.argsort(-strengths, kind="stable")[: min(_ANCHORS, np.count_nonzero(strengths))]
        points, weights, sizes = arguments.descriptions[anchors], strengths[anchors] ** 0.35, strengths[anchors] ** 0.7
        strictness = _STRICTER * np.log10(np.clip(arguments.counts.sum(), *_CLAUSES) / _USUAL_CLAUSES)
        groups = _largest(_linked(points @ points.T, weights, _ALIKE + strictness / 2), sizes, len(_ASKED))
        asked = groups & (groups.cumsum(axis=1) <= np.array(_ASKED)[: len(groups), None])
        answers = paraphraser(arguments.pairs(anchors[asked.any(axis=0)]))
        paraphrases = asked[:, asked.any(axis=0)] / asked.sum(axis=1, keepdims=True) @ answers
        joined = _joined(groups * weights, points, arguments.is_subject[anchors], paraphrases, _SAME_SENSE + strictness)
        least = max(_LEAST_SIZE, min(_LEAST_CLAUSES / arguments.counts.sum(), _AMPLE_SIZE))
        joined = _largest(joined, groups @ sizes, MOST_SENSES, least * sizes.sum())
        members = joined @ groups

        self._centres = unit_rows(members * weights @ points).astype(np.float32)
        self._priors = _PRIOR * np.log(members @ sizes)
        senses = self._nearest(arguments.descriptions)
        shares = np.bincount(senses, arguments.counts, len(members)) / arguments.counts.sum()
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        self._centres, self._priors, self.shares = self._centres[order], self._priors[order], shares[order]
        self.senses = np.argmax(senses[:, None] == order, axis=1)
        """The sense of each argument."""
        self.paraphrases = (joined * (groups @ sizes) @ paraphrases)[order]
        """Senses x verbs."""
        cosines = (arguments.descriptions @ self._centres.T)[np.arange(len(senses)), self.senses]
        best = np.array([cosines[self.senses == sense].max() for sense in range(len(order))])
        self.typicality = np.where(cosines >= np.minimum(_TYPICAL, best[self.senses]), np.maximum(cosines, 0.1) ** 2, 0)
        """How well each argument stands for its sense, from 0 to 1."""

    def _nearest(self, descriptions: np.ndarray) -> np.ndarray:
        return np.asarray(np.argmax(descriptions @ self._centres.T + self._priors, axis=1))

    def place(self, subject: int, object_: int) -> tuple[int, float]:
        """The sense and the typicality of a clause with at least one noun, which the corpus need not have."""
        arguments = self.arguments
        number = arguments.number(np.array([[subject, object_]]))
        if len(seen := np.flatnonzero(arguments.numbers == number)):
            return int(self.senses[seen[0]]), float(self.typicality[seen[0]])
        description = arguments.describe(number, arguments.vectors(np.array([subject])), np.array([True]))
        return int(self._nearest(description)[0]), 0


def _linked(likeness: np.ndarray, weights: np.ndarray, least: float) -> np.ndarray:
    """Average linkage of weighted points, down to `least`. Returns groups x points, true for a member."""
    weights, groups = weights.copy(), np.arange(len(weights))
    np.fill_diagonal(likeness, -np.inf)
    while likeness.flat[(best := int(likeness.argmax()))] >= least:
        one, other = pair = list(divmod(best, len(groups)))
        likeness[one] = likeness[:, one] = weights[pair] @ likeness[pair] / weights[pair].sum()
        likeness[other] = likeness[:, other] = -np.inf
        weights[one] += weights[other]
        groups[groups == other] = one
    return np.asarray(groups == np.unique(groups)[:, None])


def _largest(groups: np.ndarray, sizes: np.ndarray, most: int, least: float = 0) -> np.ndarray:
    totals = groups @ sizes
    return groups[np.argsort(-totals, kind="stable")[: np.clip(np.count_nonzero(totals >= least), 1, most)]]


def _joined(
    weights: np.ndarray, points: np.ndarray, is_subject: np.ndarray, paraphrases: np.ndarray, least: float
) -> np.ndarray:
    """Join the groups that are one sense. `weights` is groups x points. Returns senses x groups, true for a member."""
    totals, senses = weights.sum(axis=1), np.eye(len(weights), dtype=bool)
    inner, slots = (weights @ points) @ (weights @ points).T, weights @ is_subject
    paraphrases = paraphrases[:, paraphrases.any(axis=0)] * totals[:, None]
    while len(senses) > 1:
        means, roots = senses / (senses @ totals)[:, None], unit_rows(np.sqrt(senses @ paraphrases))
        scores = means @ inner @ means.T + _PARAPHRASES * roots @ roots.T
        scores -= _OTHER_SLOT * np.abs(np.subtract.outer(means @ slots, means @ slots))
        parts = senses @ totals / totals.sum()
        scores -= _SMALL * np.log(np.minimum.outer(parts, parts) / _USUAL_PART)
        np.fill_diagonal(scores, -np.inf)
        if scores.max() < least:
            break
        one, other = divmod(int(scores.argmax()), len(senses))
        senses[one] |= senses[other]
        senses = np.delete(senses, other, axis=0)
    return senses
