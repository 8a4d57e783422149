"""The model as a three-mode Tucker decomposition, in TensorLy's terms."""

import numpy as np
from scipy import linalg
from tensorly.tucker_tensor import TuckerTensor

from latentsvo._base.errors import InputError

_CELLS_AT_ONCE = 4096


def reduce_verbs(core: np.ndarray, verb_rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the core (K, K, verbs) a latent verb mode: ``core ≈ small_core @ verb_factors.T``.

    Returns float32 `small_core` (K, K, verb_rank) and `verb_factors` (verbs, verb_rank). The factors are the leading
    eigenvectors of the verbs' Gram matrix, strongest first, which makes this the least-squares best of its rank.
    """
    verbs = core.shape[2]
    if not 1 <= verb_rank <= verbs:
        raise InputError(f"The verb rank is {verb_rank:,}, and there are {verbs:,} verbs. Choose 1 to {verbs:,}.")
    cells = core.reshape(-1, verbs)
    gram = np.zeros((verbs, verbs))
    for first in range(0, len(cells), _CELLS_AT_ONCE):
        part = cells[first : first + _CELLS_AT_ONCE].astype(np.float64)  # squares lose the rare verbs in float32
        gram += part.T @ part
    if not np.isfinite(gram).all():
        raise InputError("The core holds NaN or infinity, so it cannot be decomposed.")
    vectors = linalg.eigh(gram, subset_by_index=(verbs - verb_rank, verbs - 1))[1][:, ::-1]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(verb_rank)])  # LAPACK's are arbitrary
    verb_factors = np.ascontiguousarray(vectors * signs, np.float32)
    small_core = (cells @ verb_factors).astype(np.float32, copy=False)
    return small_core.reshape(*core.shape[:2], verb_rank), verb_factors


def to_tucker(W: np.ndarray, core: np.ndarray, verb_factors: np.ndarray | None = None) -> TuckerTensor:
    """A Tucker tensor with modes (verb, subject, object) that approximates the triples X.

    `core` is (K, K, verbs), or with `verb_factors` the small core of `reduce_verbs`. As G_v = Wᵀ X_v W and W is not
    orthonormal, the noun factors are W(WᵀW)⁺, and the tensor rebuilds P X_v P, where P projects onto W's columns.
    """
    if verb_factors is None:
        verb_factors = np.eye(core.shape[2], dtype=core.dtype)
    if core.shape != (W.shape[1], W.shape[1], verb_factors.shape[1]):
        raise InputError(
            f"A core of shape {core.shape} does not fit noun factors {W.shape} and verb factors {verb_factors.shape}."
        )
    # Directions that W holds only as float32 rounding are left out: inverting them would magnify the core's rounding.
    noun_factors = linalg.pinv(W.astype(np.float64), rtol=1e-4).T.astype(core.dtype)
    return TuckerTensor((core.transpose(2, 0, 1), [verb_factors, noun_factors, noun_factors.copy()]))
