"""Setting triples aside, to choose settings and to stop training without touching any evaluation set."""

import zlib

import numpy as np

from latentsvo.counts.counts import Counts

SHARE = 0.02
_FEWEST_TRIPLES = 1_000
"""Below this many distinct triples none is held out: so few would measure nothing, and each is needed."""


def is_held_out(counts: Counts, seed: int) -> np.ndarray:
    """Mark 2% of the distinct noun-verb-noun rows of `counts.clauses`.

    The choice is a seeded hash of the three words, so it does not depend on the corpus or on the vocabulary's size.
    """
    verbs, subjects, objects = counts.clauses.columns
    held = (subjects >= 0) & (objects >= 0)
    if held.sum() < _FEWEST_TRIPLES:
        return np.zeros_like(held)
    of_noun, of_verb = (
        np.array([zlib.crc32(word.encode()) for word in vocabulary.words], np.uint64)
        for vocabulary in (counts.nouns, counts.verbs)
    )
    mixed = np.full(held.sum(), seed, np.uint64)
    for word in (of_noun[subjects[held]], of_verb[verbs[held]], of_noun[objects[held]]):
        mixed = (mixed * np.uint64(0xD6E8FEB86659FD93) + word) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    held[held] = mixed < np.uint64(SHARE * 2**64)
    return held
