"""Learning the tables of the `sense` method: which nouns, prepositions and partners each verb takes."""

import logging
import math
import operator
from collections import ChainMap
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from latentsvo._base import environment, progress
from latentsvo._base.arrays import narrow, runs, unit_rows
from latentsvo._base.threads import one_blas_thread, threaded_map
from latentsvo.counts.counts import ABSENT, PARTNER_KINDS, Counts
from latentsvo.counts.tally import tally
from latentsvo.methods.learned import Arrays
from latentsvo.methods.material import Material
from latentsvo.methods.sense.arguments import closest
from latentsvo.methods.sense.pairs import pair_arrays
from latentsvo.methods.word_vectors import table, verb_vectors
from latentsvo.space.weighting import context_shares, ppmi

_PRIOR = 5
"""Added to each verb's total, so that a verb seen only a few times fits nothing strongly."""
_log = logging.getLogger(__name__)


def learn(material: Material) -> Arrays:
    counts, vectors = material.seen, material.noun_vectors
    if not counts.is_table and "grammar" not in counts.about:
        _log.warning(
            "These Counts have no coordinated verbs, by which opposites are told. Count the corpus again for those."
        )
    parts: list[Callable[[], Arrays]] = [
        lambda: _verbs(counts, material.settings.seed),
        lambda: _slots(counts, vectors) | _clauses(counts) | _partners(counts),
        lambda: {"company": _company(counts, vectors), "prepositions": _prepositions(counts)},
    ]
    with progress.step("Comparing the verbs"), one_blas_thread():
        arrays = dict(ChainMap(*threaded_map(operator.call, parts, environment.cores())))
    with progress.step("Finding each noun's neighbours"):
        return arrays | _neighbours(vectors) | {"nouns": vectors}


def _slots(counts: Counts, vectors: np.ndarray) -> Arrays:
    verbs, *arguments = counts.clauses.columns
    uses = np.bincount(verbs, counts.clauses.counts, len(counts.verbs)) + 1
    arrays = {"verb-priors": np.log(uses / uses.sum())}
    for slot, nouns in zip(("subject", "object"), arguments, strict=True):
        keep, shape = nouns >= 0, (len(counts.nouns), len(counts.verbs))
        cells = nouns[keep], verbs[keep]
        seen = sparse.csr_array((counts.clauses.counts[keep], cells), shape)
        # A clause counts as the root of its frequency: many different clauses say more than one stock phrase.
        weights = sparse.csr_array((np.sqrt(counts.clauses.counts[keep]), cells), shape)
        associations = ppmi(seen, context_shares(seen))
        rows, columns = weights.tocoo().coords
        arrays |= {
            f"{slot}-keys": narrow(rows.astype(np.int64) * len(counts.verbs) + columns, -math.prod(shape) - 1),
            f"{slot}-counts": narrow(seen.data, seen.data.max(initial=0)),
            f"{slot}-shares": (weights.data / (weights.sum(axis=0) + _PRIOR)[columns]).astype(np.float32),
            f"{slot}-associations": associations[rows, columns].astype(np.float32),
            f"{slot}-noun-shares": (weights.sum(axis=1) / weights.sum()).astype(np.float32),
            f"{slot}-profiles": unit_rows(associations.T @ vectors).astype(np.float32),
        }
    arrays["transitivity"] = (
        np.bincount(verbs, counts.clauses.counts * (arguments[1] != ABSENT), len(uses)) / uses
    ).astype(np.float32)
    return arrays


def _clauses(counts: Counts) -> Arrays:
    """Those with a counted noun, by verb."""
    clauses = counts.clauses.where(counts.clauses.columns[1:].max(axis=0) >= 0)
    columns, seen = tally(np.maximum(clauses.columns, -1), clauses.counts)
    return {
        "clause-starts": np.searchsorted(columns[0], np.arange(len(counts.verbs) + 1)),
        "clause-nouns": narrow(columns[1:].T, -len(counts.nouns) - 1),
        "clause-counts": narrow(seen, seen.max(initial=0)),
    }


def _neighbours(vectors: np.ndarray) -> Arrays:
    def find(run: slice) -> tuple[np.ndarray, np.ndarray]:
        return closest(vectors, np.arange(run.start, run.stop))

    with one_blas_thread():
        found = zip(*threaded_map(find, runs(len(vectors), 128), environment.cores()), strict=True)
        return dict(zip(("neighbours", "neighbour-weights"), map(np.vstack, found), strict=True))


def _coordinated(counts: Counts, kinds: list[str]) -> sparse.csr_array:
    """How often two different verbs are partners of these kinds, in either order."""
    verbs, kind, partners = counts.partners.columns
    keep = np.isin(kind, list(map(PARTNER_KINDS.index, kinds))) & (verbs != partners)
    one_way = sparse.csr_array((counts.partners.counts[keep], (verbs[keep], partners[keep])), (len(counts.verbs),) * 2)
    return sparse.csr_array(one_way + one_way.T, dtype=np.float32)


def _partners(counts: Counts) -> Arrays:
    """The cues of `evidence.PARTNERS`. Verbs that are often close partners, above all with *or*, are opposites."""
    distant, close, either = (_coordinated(counts, [kind]) for kind in ("and", "close and", "close or"))

    def shares(seen: sparse.csr_array, among: sparse.csr_array) -> sparse.csr_array:
        scale = sparse.diags_array((among.sum(axis=1) + _PRIOR) ** -0.5)
        return (scale @ seen @ scale).sqrt()

    cues = distant.log1p(), close.log1p(), shares(close, _coordinated(counts, [*PARTNER_KINDS])), shares(either, either)
    found = sparse.csr_array(sparse.hstack(cues)).sorted_indices().tocoo()
    return pair_arrays(
        "partners", found.row.astype(np.int64) * found.shape[1] + found.col, found.data, math.prod(found.shape)
    )


def _verbs(counts: Counts, seed: int) -> Arrays:
    """Vectors from all that is known of a verb's use, and from its windows alone, which tell its topic."""
    by_verb, (verbs, *nouns) = partial(table, len(counts.verbs)), counts.clauses.columns
    windows = counts.windows[len(counts.nouns) : len(counts.nouns) + len(counts.verbs)]
    clauses, prepositions, objects = counts.adjuncts.columns
    tables = [by_verb(verbs, each, np.sqrt(counts.clauses.counts)) for each in nouns]
    adjuncts = by_verb(verbs[clauses], prepositions * len(counts.nouns) + objects, counts.adjuncts.counts)
    tables += [
        windows,
        _coordinated(counts, [*PARTNER_KINDS]),
        adjuncts[:, np.flatnonzero(np.bincount(adjuncts.indices) >= 10)],
    ]
    return {"verbs": verb_vectors(tables, seed), "topics": verb_vectors([windows], seed)}


def _company(counts: Counts, vectors: np.ndarray) -> np.ndarray:
    """For each noun, the sum of the nouns that it shares a clause or a phrase with, weighted by their positive PMI."""
    (_, subjects, objects), (clauses, _, obliques) = counts.clauses.columns, counts.adjuncts.columns
    (heads, _, modifiers), modified = counts.modifiers.where(counts.modifiers.columns[1] > 0)
    pairs = np.hstack(
        [(subjects, objects), (subjects[clauses], obliques), (objects[clauses], obliques), (heads, modifiers)]
    )
    weights = np.concatenate([counts.clauses.counts, counts.adjuncts.counts, counts.adjuncts.counts, modified])
    keep = (pairs >= 0).all(axis=0) & (pairs[0] != pairs[1])
    together = sparse.csr_array((np.sqrt(weights[keep], dtype=np.float32), pairs[:, keep]), (len(vectors),) * 2)
    together = sparse.csr_array(together + together.T)
    return unit_rows(ppmi(together, context_shares(together, 0.75)) @ vectors).astype(np.float32)


def _prepositions(counts: Counts) -> np.ndarray:
    """How each verb's prepositions differ from those of all verbs, as √p(p | v) - √p(p) at unit length."""
    clauses, prepositions, _ = counts.adjuncts.columns
    cells = np.sqrt(counts.adjuncts.counts), (counts.clauses.columns[0, clauses], prepositions)
    table = sparse.csr_array(cells, (len(counts.verbs), len(counts.prepositions))).toarray()
    overall = table.sum(axis=0) / max(table.sum(), 1)
    own = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return unit_rows((np.sqrt(own) - np.sqrt(overall)) * own.any(axis=1, keepdims=True)).astype(np.float32)
