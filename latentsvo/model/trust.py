"""Telling a user that a corpus is too small to trust.

The measure is the held-out accuracy of the counts themselves. That of a trained method will not do: the sentence of a
held-out triple is still among the contexts of its words, and the smaller the corpus, the more that gives away.
"""

import logging

import numpy as np
from scipy import sparse

from latentsvo.counts.counts import Counts

ENOUGH = 0.7
"""The accuracy must pass this by a standard error. See docs/corpora.md for the size of corpus that this takes."""
_MOST_TRIPLES = 5_000
_PLENTY = 20_000
"""With so many held-out triples a corpus is not small, and is not tested."""
_FLOOR = 0.05
"""Added to the ratio of observed to expected, so that an unseen pair has a logarithm."""
_REMEDY = "Add text or, for English, train on top of the bundled counts: latentsvo train bundled CORPUS --weights 1,50"
_log = logging.getLogger(__name__)


def held_out_accuracy(counts: Counts, held_out: np.ndarray) -> tuple[float, float]:
    """How often a held-out triple beats itself with a word of another one, by how the other clauses pair verb and noun.

    `held_out` marks rows of ``counts.clauses``. A tie is a half, and so is chance. The standard error comes second.
    """
    true = np.random.default_rng(0).permutation(counts.clauses.columns[:, held_out], axis=1)[:, :_MOST_TRIPLES]
    triples = np.tile(true, (4, 1, 1))
    for slot in range(3):
        triples[slot + 1, slot] = np.roll(true[slot], slot + 1)
    verbs, *arguments = counts.clauses.columns
    scores = np.zeros((4, true.shape[1]))
    for slot, nouns in enumerate(arguments, 1):
        keep = (nouns >= 0) & ~held_out
        seen = sparse.csr_array(
            (counts.clauses.counts[keep], (verbs[keep], nouns[keep])), (len(counts.verbs), len(counts.nouns)), float
        )
        rows, columns = triples[:, 0].ravel(), triples[:, slot].ravel()
        expected = seen.sum(axis=1)[rows] * seen.sum(axis=0)[columns] / seen.sum()
        scores += np.log(seen[rows, columns] / np.maximum(expected, 1e-30) + _FLOOR).reshape(4, -1)
    choices = (triples[1:] != true).any(axis=1).sum(axis=0)
    wins = 0.5 + np.sign(scores[0] - scores[1:]).sum(axis=0) / np.maximum(2 * choices, 1)
    return float(wins.mean()), float(wins.std() / np.sqrt(len(wins)))


def warn_if_too_small(counts: Counts, held_out: np.ndarray) -> None:
    if not held_out.any():
        _log.warning(
            "This corpus is too small to trust: it has too few triples to hold any out for a test. %s", _REMEDY
        )
    if not 0 < held_out.sum() < _PLENTY:
        return
    accuracy, error = held_out_accuracy(counts, held_out)
    if accuracy - error < ENOUGH:
        _log.warning(
            "This corpus is too small to trust: its counts have a held-out accuracy of %.2f ± %.2f, where chance is "
            "0.50 and it should be clearly above %.2f. %s",
            accuracy,
            error,
            ENOUGH,
            _REMEDY,
        )
