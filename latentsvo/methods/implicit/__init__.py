"""Hashimoto & Tsuruoka's (2015) model: a triple is s ⊙ (M_v o), and the sum of that vector rates it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latentsvo._base.arrays import cosines, runs
from latentsvo.methods.learned import ArraySet, Learned, learned_by
from latentsvo.methods.protocol import Method, Phrases

OPEN_SUBJECT, ABSENT_OBJECT, OTHER_OBJECT = range(PLACEHOLDERS := 3)
"""Placeholder nouns, numbered after the real ones. The last stands for pronouns and uncounted words."""
_ROWS_AT_ONCE = 32  # their matrices stay in the processor's cache

_SHAPES = {
    "nouns": f"members nouns+{PLACEHOLDERS} d",
    "verbs": "members verbs d d",
    "noun-shares": f"2 nouns+{PLACEHOLDERS}",
    "verb-shares": "verbs",
    "loss": "passes",
}
IMPLICIT = ArraySet("implicit", learned_by(__name__), _SHAPES, ("Implicit factorization", "pass", "held-out loss"))


class Expectations(NamedTuple):
    """Each is (members, phrases, d), and zero for a verb that is open or was never seen with a noun."""

    subject: np.ndarray
    """M_v o: the subject that verb and object lead one to expect."""
    object: np.ndarray
    """M_vᵀ s."""
    event: np.ndarray
    """s ⊙ M_v o."""

    @property
    def log_odds(self) -> np.ndarray:
        return _log_odds(self.event)


class Implicit(Method):
    """Arrays run over the members first. Scores and cosines are the mean over the members."""

    needs = (IMPLICIT,)
    conditions = False

    def __init__(self, learned: Learned) -> None:
        self._nouns, self._verbs, self._noun_shares, self._verb_shares, _ = learned[IMPLICIT].values()
        self._n_nouns, self._n_candidates = learned.n_nouns, learned.n_candidates

    def _arguments(self, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
        subjects, _, objects = phrases.heads.T
        return (
            self._nouns.take(np.where(subjects >= 0, subjects, self._n_nouns + OPEN_SUBJECT), axis=1),
            self._nouns.take(np.where(objects >= 0, objects, self._n_nouns + ABSENT_OBJECT), axis=1),
        )

    def expectations(self, phrases: Phrases) -> Expectations:
        s, o = self._arguments(phrases)
        subject, object_ = np.empty((2, *s.shape), s.dtype)
        for rows, M in self._matrices(phrases.heads[:, 1]):
            subject[:, rows], object_[:, rows] = _times(M, o[:, rows]), _times(M.swapaxes(2, 3), s[:, rows])
        return Expectations(subject, object_, s * subject)

    def log_odds_of(self, *each: Phrases) -> np.ndarray:
        """For lots of phrases that have the same verbs, (lots, phrases)."""
        arguments = list(map(self._arguments, each))
        for rows, M in self._matrices(each[0].heads[:, 1]):
            for s, o in arguments:
                s[:, rows] *= _times(M, o[:, rows])
        return np.array([_log_odds(events) for events, _ in arguments])

    def _matrices(self, verbs: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for rows in runs(len(verbs), _ROWS_AT_ONCE):
            M = self._verbs.take(np.maximum(verbs[rows], 0), axis=1)
            M[:, verbs[rows] < 0] = 0
            yield rows, M

    def expectations_for_verbs(self, phrase: Phrases, n_verbs: int) -> Expectations:
        """The same for the nouns of one phrase with each of the first `n_verbs` verbs."""
        (s, o), M = self._arguments(phrase), self._verbs[:, :n_verbs]
        subject = (M.reshape(len(M), -1, M.shape[-1]) @ o.transpose(0, 2, 1)).reshape(M.shape[:3])
        return Expectations(subject, (s[..., None, :] @ M)[..., 0, :], s * subject)

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return mean_cosines(self.expectations(first).event, self.expectations(second).event)

    def rank_verbs(self, phrase: Phrases) -> np.ndarray:
        candidates = self.expectations_for_verbs(phrase, self._n_candidates)
        return mean_cosines(self.expectations(phrase).event, candidates.event)

    def plausibilities(self, phrases: Phrases) -> np.ndarray:
        return np.asarray(self.log_odds_of(phrases)[0])

    def fillers(self, phrase: Phrases, slot: int) -> np.ndarray:
        """The log-probability of each word in `slot`, up to a constant: its odds times its share of the swaps."""
        if slot == 1:
            odds, shares = self.expectations_for_verbs(phrase, len(self._verb_shares)).log_odds, self._verb_shares
        else:
            known = self.expectations(phrase)
            expected = known.subject if slot == 0 else known.object
            odds = (self._nouns[:, : self._n_nouns] @ expected.transpose(0, 2, 1)).mean(axis=(0, 2))
            odds = np.where(np.isnan(known.log_odds), np.nan, odds)
            shares = self._noun_shares[slot // 2, : self._n_nouns]
        return odds + np.log(shares + 1e-3 / len(shares))


def _times(M: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.asarray((M @ vectors[..., None])[..., 0])


def _log_odds(events: np.ndarray) -> np.ndarray:
    """That each triple is from the corpus, rather than one with a word swapped."""
    sums = events.sum(axis=2).sum(axis=0, dtype=np.float64)
    return np.where(sums != 0, sums / len(events), np.nan)


def mean_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosines of (members, phrases, d) vectors, averaged over the members. NaN where a vector is zero."""
    pairs = (first, second), (first, first), (second, second)
    inner, *squares = (np.einsum("...d,...d->...", *pair) for pair in pairs)
    return cosines(inner, *squares).mean(axis=0)
