"""Learning the paper's model: noun factors W by KL-NMF, then a core slice for each candidate verb."""

import logging
from typing import Literal

import numpy as np

from latentsvo._base import environment
from latentsvo._base.arrays import unit_rows
from latentsvo._base.errors import InputError
from latentsvo.factorize.core import core_slices
from latentsvo.factorize.nmf import KLNMF
from latentsvo.factorize.tensor import weigh
from latentsvo.methods.learned import Arrays
from latentsvo.methods.material import Material
from latentsvo.methods.settings import RANK
from latentsvo.space.space import Space

_NAMING_WORDS = 4
_log = logging.getLogger(__name__)


def learn(material: Material) -> Arrays:
    counts, settings = material.counts, material.settings
    rank, candidates = material.rank, material.n_candidates
    _check_ranks(material, rank, candidates)
    if rank < RANK and not settings.rank:
        sizes = len(counts.nouns), len(counts.contexts)
        _log.warning("Using rank %d, as %d nouns by %d contexts are too few for %d.", rank, *sizes, RANK)

    V = Space.from_counts(material.seen).ppmi(settings.smoothing).matrix[: len(counts.nouns)]
    if not V.nnz:
        raise InputError("No noun has a context that is likelier than chance, so there are no factors. Add more text.")
    if empty := np.count_nonzero(np.diff(V.indptr) == 0):
        _log.info("%d of %d nouns have no context, and so no factors.", empty, len(counts.nouns))
    nmf = KLNMF(rank, max_iter=settings.iterations, random_state=settings.seed, device=material.device)
    W = np.ascontiguousarray(unit_rows(nmf.fit_transform(V).T).T)  # the paper leaves the scale of the factors open

    X = weigh(*material.triples, len(counts.verbs), settings.weighting)
    order: Literal["C", "F"] = "F" if settings.verb_rank is None else "C"
    core = core_slices(W, X.starts[: candidates + 1], *X[1:], device=material.device, order=order)
    arrays = {
        "factors": W,
        "factor-words": _top_words(W, counts.nouns.frequencies),
        "loss": np.asarray(nmf.loss_history_, np.float64),
        **X._asdict(),
    }
    if settings.verb_rank is None:
        squares = np.array([np.einsum("os,os->o", one, one).sum(dtype=np.float64) for one in core.T])
        return arrays | {"core": core, "squares": squares}

    from latentsvo.factorize.tucker import reduce_verbs

    core, verb_factors = reduce_verbs(core, settings.verb_rank)
    # The slices of the small core are orthogonal, so their squared lengths add up.
    squares = np.square(verb_factors) @ _squares(core) * (np.diff(X.starts[: candidates + 1]) > 0)
    return arrays | {"core": core, "verb-factors": verb_factors, "squares": squares}


def _check_ranks(material: Material, rank: int, candidates: int) -> None:
    nouns, contexts = len(material.counts.nouns), len(material.counts.contexts)
    verb_rank = material.settings.verb_rank
    if rank > min(nouns, contexts):
        raise InputError(
            f"Rank {rank:,} is too large for {nouns:,} nouns by {contexts:,} contexts. "
            f"Choose a rank of at most {min(nouns, contexts):,} (--rank), or use a larger corpus."
        )
    if verb_rank is not None and verb_rank > candidates:
        raise InputError(f"Verb rank {verb_rank:,} is too large for {candidates:,} candidate verbs. Lower --verb-rank.")
    environment.require_memory(
        4 * rank * rank * candidates, f"A core of {candidates:,} verbs at rank {rank:,}", "Lower --rank or --verbs."
    )


def _squares(core: np.ndarray) -> np.ndarray:
    """The squared length of each slice."""
    return np.array([np.einsum("ov,ov->v", row, row) for row in core], np.float64).sum(axis=0)


def _top_words(W: np.ndarray, frequencies: list[int]) -> np.ndarray:
    """The nouns that name each factor, or -1. Among its strong nouns, familiar ones make the better name."""
    strengths = W.T * np.array(frequencies, np.float32) ** 0.3
    top = np.argsort(-strengths, axis=1)[:, :_NAMING_WORDS]
    return np.where(np.take_along_axis(strengths, top, axis=1) > 0, top, -1).astype(np.int32)
