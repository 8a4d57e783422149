"""Vectors from elsewhere, laid out like a model's own word vectors."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latentsvo._base import english
from latentsvo._base.errors import InputError
from latentsvo._base.words import Lookup, fold, label, split_class
from latentsvo.counts.counts import Counts
from latentsvo.space.space import Space

_log = logging.getLogger(__name__)


def _plain(row: str) -> str:
    """A label that has no class, without any prefix."""
    word, suffix = split_class(fold(row))
    return row if suffix or word == fold(row) else word


def rows_of(space: Space, words: Sequence[str], word_class: str) -> np.ndarray:
    """The row of each word, or -1.

    A word takes the row labelled with its class (``run-v``, ``run_VERB``), or else the plain word, or else those of its
    other English spelling. A label that is spelled exactly so comes before one in another letter case.
    """
    tagged, plain = space.lookup.numbers, Lookup(list(map(_plain, space.rows)), has_classes=False).numbers

    def row(word: str) -> int:
        name = label(word, word_class)
        return tagged.get(name, plain.get(name[:-2], -1))

    return np.array(
        [at if (at := row(word)) >= 0 else row(english.other_spelling(word) or word) for word in words], np.int64
    )


def match(space: Space, counts: Counts) -> Space:
    """A row for each of ``counts.labels()``, all zeros for a word that `space` lacks."""
    rows, coverage = [], []
    for name in ("noun", "verb", "adjective"):
        words = counts.vocabulary(name).words
        found = rows_of(space, words, name)
        if name != "adjective" and not (found >= 0).any():
            raise InputError(
                f"The outside vectors have none of the corpus's {len(words):,} {name}s. Expected labels such as "
                f"{words[0]!r} or {label(words[0], name)!r}, found {', '.join(map(repr, space.rows[:3]))}."
            )
        rows.append(found)
        coverage.append(f"{np.count_nonzero(found >= 0):,} of {len(words):,} {name}s")
    _log.warning("The outside vectors cover %s. The other words have no vector.", ", ".join(coverage))

    chosen = np.concatenate(rows)
    matrix = sparse.diags_array(chosen >= 0, dtype=np.float32) @ space.matrix[np.maximum(chosen, 0)]
    return Space(matrix.astype(np.float32), counts.labels())
