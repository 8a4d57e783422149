"""The core tensor: each verb's subject-by-object matrix, projected onto the noun factors."""

from contextlib import nullcontext
from typing import Literal

import numpy as np

from latentsvo._base import progress
from latentsvo._base.arrays import runs
from latentsvo._base.environment import require_memory
from latentsvo._base.errors import InputError
from latentsvo.factorize.devices import backend_for
from latentsvo.factorize.tensor import Tensor

_VERBS_AT_ONCE = 16  # their values for one cell fill a cache line of the output


def core_slices(
    W: np.ndarray,
    starts: np.ndarray,
    subjects: np.ndarray,
    objects: np.ndarray,
    weights: np.ndarray,
    *,
    device: str = "cpu",
    order: Literal["C", "F"] = "C",
) -> np.ndarray:
    """G_v = Wᵀ X_v W for every verb, as float32 (K, K, verbs): subject factor, object factor, verb.

    `W` is (nouns, K). Verb v owns entries ``starts[v]:starts[v + 1]`` of `subjects`, `objects` and `weights`; a triple
    that is not listed is a zero, not a missing value. The work is least when a verb's entries are sorted by subject.
    Beyond the output, memory is a few slices for each thread.

    `device` is as in `KLNMF`. `order` is NumPy's: "C" keeps a cell's verbs side by side, "F" keeps each slice whole.

    Van de Cruys, Poibeau & Korhonen (2013), "A tensor-based factorization model of semantic compositionality".
    """
    W, starts, weights = np.ascontiguousarray(W, np.float32), np.asarray(starts), np.asarray(weights, np.float32)
    subjects, objects = np.asarray(subjects, np.int32), np.asarray(objects, np.int32)
    _check(W, starts, subjects, objects, weights)
    rank, verbs = W.shape[1], len(starts) - 1
    require_memory(4 * rank * rank * verbs, f"A core of {verbs:,} verbs at rank {rank:,}", "Lower either number.")
    core = np.empty((rank, rank, verbs), np.float32, order)
    few = verbs <= _VERBS_AT_ONCE  # not worth threads or a progress bar
    backend = backend_for(device, few)
    step = nullcontext(lambda done: None) if few else progress.step("Building the core", verbs)
    with step as advance, backend.working():
        X, factors = Tensor(starts, *map(backend.put, (subjects, objects, weights))), backend.put(W)

        def fill(batch: slice) -> int:
            core[:, :, batch] = backend.slices(X, range(verbs)[batch], factors).transpose(1, 2, 0)
            return batch.stop - batch.start

        for done in backend.map(fill, runs(verbs, _VERBS_AT_ONCE)):
            advance(done)
    return core


def _check(W: np.ndarray, starts: np.ndarray, subjects: np.ndarray, objects: np.ndarray, weights: np.ndarray) -> None:
    """Refuse what would make the sparse product read out of bounds or return NaN."""
    if W.ndim != 2 or not np.isfinite(W).all():
        raise InputError(f"W must be a (nouns, rank) matrix without NaN or infinity; its shape is {W.shape}.")
    entries = min(len(subjects), len(objects), len(weights))
    if len(starts) == 0 or starts[0] < 0 or starts[-1] > entries or (np.diff(starts) < 0).any():
        raise InputError(f"starts must hold one offset more than there are verbs, rising within 0 to {entries:,}.")
    used = slice(starts[0], starts[-1])
    for slot, nouns in ("subject", subjects[used]), ("object", objects[used]):
        if len(nouns) and not 0 <= nouns.min() <= nouns.max() < len(W):
            raise InputError(
                f"Each {slot} must be a row of W, 0 to {len(W) - 1:,}; got {nouns.min():,} to {nouns.max():,}."
            )
    if not np.isfinite(weights[used]).all():
        raise InputError("A triple's weight is NaN or infinite. Leave it out: an unseen triple is a zero, not missing.")
