"""The set ``held-out``: corpus triples that a model did not see. It needs no file, and works in any language."""

from collections.abc import Sequence

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.words import Triple
from latentsvo.evaluation.items import HELD_OUT, Items
from latentsvo.evaluation.measures import Choices
from latentsvo.evaluation.registry import Dataset

MAX_TRIPLES = 5_000
_DATASET = Dataset(HELD_OUT, "Held-out triples", "likelier-triple", "dev", "the model's corpus, unseen in training")


def held_out_items(triples: Sequence[Triple]) -> Items:
    """Choices between a true triple and the same with one word swapped.

    Each of subject, verb and object is swapped in turn for that of another held-out triple, so frequency alone
    gives a half. The three choices of one triple are resampled together.
    """
    sample = np.random.default_rng(0).permutation(len(triples))[:MAX_TRIPLES]
    true = np.array([triples[row] for row in sample], object).reshape(-1, 3)
    false = np.tile(true, (3, 1, 1))
    for slot in range(3):
        false[slot, :, slot] = np.roll(true[:, slot], slot + 1)
    slots, rows = np.nonzero((false != true).any(axis=2))
    if not len(rows):
        raise InputError("There is no held-out score: the model's corpus was too small to spare triples.")
    sides: list[list[Triple]] = [[tuple(words) for words in side] for side in (true[rows], false[slots, rows])]
    return Items(_DATASET, sides, Choices(np.unique(rows, return_inverse=True)[1]))
