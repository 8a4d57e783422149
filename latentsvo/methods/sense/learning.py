"""Learning the tables of the `sense` method: which nouns and prepositions each verb takes."""

import numpy as np
from scipy import sparse

from latentsvo._base.arrays import unit_rows
from latentsvo.counts.counts import Counts
from latentsvo.methods.learned import Arrays
from latentsvo.methods.material import Material
from latentsvo.space.weighting import context_shares, ppmi

_PRIOR = 5
"""Added to each verb's total, so that a verb seen only a few times fits nothing strongly."""


def learn(material: Material) -> Arrays:
    counts, vectors = material.seen, material.noun_vectors
    arrays = {"nouns": vectors, "prepositions": _prepositions(counts)}
    verbs, *arguments = counts.clauses.columns
    uses = np.bincount(verbs, counts.clauses.counts, len(counts.verbs)) + 1
    arrays["verb-priors"] = np.log(uses / uses.sum())
    for slot, nouns in zip(("subject", "object"), arguments, strict=True):
        keep, shape = nouns >= 0, (len(counts.nouns), len(counts.verbs))
        cells = nouns[keep], verbs[keep]
        seen = sparse.csr_array((counts.clauses.counts[keep], cells), shape)
        # A clause counts as the root of its frequency: many different clauses say more than one stock phrase.
        weights = sparse.csr_array((np.sqrt(counts.clauses.counts[keep]), cells), shape)
        associations = ppmi(seen, context_shares(seen))
        rows, columns = weights.tocoo().coords
        arrays |= {
            f"{slot}-keys": rows.astype(np.int64) * len(counts.verbs) + columns,
            f"{slot}-counts": seen.data.astype(np.float32),
            f"{slot}-shares": (weights.data / (weights.sum(axis=0) + _PRIOR)[columns]).astype(np.float32),
            f"{slot}-associations": associations[rows, columns].astype(np.float32),
            f"{slot}-noun-shares": (weights.sum(axis=1) / weights.sum()).astype(np.float32),
            f"{slot}-profiles": unit_rows(associations.T @ vectors).astype(np.float32),
        }
    return arrays


def _prepositions(counts: Counts) -> np.ndarray:
    """How each verb's prepositions differ from those of all verbs, as √p(p | v) - √p(p) at unit length."""
    clauses, prepositions, _ = counts.adjuncts.columns
    cells = np.sqrt(counts.adjuncts.counts), (counts.clauses.columns[0, clauses], prepositions)
    table = sparse.csr_array(cells, (len(counts.verbs), len(counts.prepositions))).toarray()
    overall = table.sum(axis=0) / max(table.sum(), 1)
    own = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return unit_rows((np.sqrt(own) - np.sqrt(overall)) * own.any(axis=1, keepdims=True)).astype(np.float32)
