"""Vectors from elsewhere, laid out like a model's own word vectors."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latentsvo._base.errors import InputError
from latentsvo._base.words import Lookup, fold, label, split_class
from latentsvo.counts.counts import Counts
from latentsvo.methods import catalog
from latentsvo.space.space import Space

_log = logging.getLogger(__name__)


def check_methods(methods: Sequence[str]) -> None:
    """Refuse outside vectors that none of the `methods` would use, and name those that will not."""
    unable = [name for name in methods if name not in catalog.UNTRAINED_METHODS]
    if len(unable) == len(methods):
        raise InputError(
            f"Outside vectors are of no use to {', '.join(unable)}, which can learn only from the corpus. "
            f"Leave --vectors out, or choose among {', '.join(catalog.UNTRAINED_METHODS)}."
        )
    if unable:
        _log.warning("The outside vectors are not used by %s, which can learn only from the corpus.", ", ".join(unable))


def _plain(row: str) -> str:
    """A label that has no class, without any prefix."""
    word, suffix = split_class(fold(row))
    return row if suffix or word == fold(row) else word


def match(space: Space, counts: Counts) -> Space:
    """A row for each of ``counts.labels()``, all zeros for a word that `space` lacks.

    A word takes the row labelled with its class (``run-v``, ``run_VERB``), or else the plain word. A label that is
    spelled exactly so comes before one in another letter case, and then the first in the file.
    """
    numbers, plain = Lookup(space.rows).numbers, Lookup([_plain(row) for row in space.rows], has_classes=False).numbers
    rows, coverage = [], []
    for name in ("noun", "verb", "adjective"):
        words = counts.vocabulary(name).words
        found = np.array(
            [numbers.get(label(word, name), plain.get(label(word, name)[:-2], -1)) for word in words], np.int64
        )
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
