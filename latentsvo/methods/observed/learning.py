"""Learning from observed phrase vectors. There are arrays for each kind of phrase."""

import numpy as np

from latentsvo._base.arrays import unit_rows
from latentsvo.compose import pairwise
from latentsvo.factorize.regression import Ridge
from latentsvo.methods.learned import Arrays
from latentsvo.methods.material import Material
from latentsvo.methods.observed import LAMBDAS, PAIR_KINDS

_FUNCTION_DIMENSIONS = 50
_SHARED_EXAMPLES = 20_000
"""The commonest phrases of a kind train the parameters that all words share."""


def learn_reduced(material: Material) -> Arrays:
    return {"vectors": np.asarray(material.reduced.matrix, np.float32)}


def learn_weights(material: Material) -> Arrays:
    models = {kind: pairwise.WeightedAdditive().fit(*_pairs(material, kind)) for kind in PAIR_KINDS}
    return {kind: np.array([model.alpha, model.beta]) for kind, model in models.items()}


def learn_dilation(material: Material) -> Arrays:
    return {kind: np.array([pairwise.Dilation().fit(*_pairs(material, kind)).lambda_]) for kind in PAIR_KINDS}


def learn_matrices(material: Material) -> Arrays:
    model = pairwise.FullAdditive(learner=Ridge(LAMBDAS))
    return {kind: model.fit(*_pairs(material, kind)).coefficients for kind in PAIR_KINDS}


def learn_examples(material: Material) -> Arrays:
    """For lexical functions: each phrase's function word and arguments, and the leading part of its vector."""
    arrays = {}
    for kind, (words, vectors) in material.phrases.items():
        function_first = {"subject-verb": [1, 0], "triple": [1, 0, 2]}.get(kind, [0, 1])
        arrays[f"{kind}-words"] = words[:, function_first]
        arrays[f"{kind}-vectors"] = unit_rows(vectors[:, :_FUNCTION_DIMENSIONS]).astype(np.float32)
    return arrays


def _pairs(material: Material, kind: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vectors of left words, right words and phrases. A kind that the corpus lacks learns from the other two."""
    kinds = [kind] if len(material.phrases[kind].words) else PAIR_KINDS
    words, vectors = (
        np.concatenate([material.phrases[each][field][:_SHARED_EXAMPLES] for each in kinds]) for field in (0, 1)
    )
    return material.reduced.matrix[words[:, 0]], material.reduced.matrix[words[:, 1]], vectors
