"""The model of Van de Cruys, Poibeau & Korhonen (2013): Z = G_v ⊙ (w_s w_oᵀ)."""

from typing import Any

import numpy as np

from latentsvo._base.arrays import cosines, groups, row_dots
from latentsvo._base.words import SLOTS
from latentsvo.factorize.tensor import Tensor
from latentsvo.methods.learned import TENSOR_SHAPES, ArraySet, Learned, Shape, learned_by
from latentsvo.methods.protocol import Clauses, Closest, Explanation, Method, Phrases
from latentsvo.methods.verb_matrices import VerbMatrices

_SHAPES: dict[str, Shape | str] = {
    **TENSOR_SHAPES,
    "factors": "nouns K",
    "core": "K K slices",
    "verb-factors": Shape("candidates slices", optional=True),
    "squares": "candidates",
    "factor-words": Shape("K names", below="nouns", least=-1),
    "loss": "iterations",
}
LATENT = ArraySet("latent", learned_by(__name__), _SHAPES, ("Noun factors (KL-NMF)", "iteration", "KL divergence"))


class Latent(VerbMatrices, Method):
    """The noun vectors are W, and verb v's matrix is G_v = Wᵀ X_v W."""

    needs = (LATENT,)

    def __init__(self, learned: Learned) -> None:
        self.learned, arrays = learned, learned[LATENT]
        super().__init__(arrays["factors"], self._slice)
        self._core, self._verb_factors, self._squares = arrays["core"], arrays.get("verb-factors"), arrays["squares"]
        self._tensor = Tensor(*(arrays[name] for name in Tensor._fields))
        if self._verb_factors is None:
            learned.checked({"latent-core": "K K candidates"})

    def _slice(self, verb: int) -> np.ndarray:
        if verb >= len(self._squares):
            return self._tensor.project(verb, self.nouns)
        return self._core[:, :, verb] if self._verb_factors is None else self._core @ self._verb_factors[verb]

    def _matrices(self, phrase: Phrases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Y = w_s w_oᵀ, G_v and Z = G_v ⊙ Y of a single phrase."""
        Y, G = np.outer(*self.arguments(phrase)), self.matrix(int(phrase.heads[0, 1]))
        return Y, G.copy(), G * Y

    def rank_many(self, phrases: Phrases) -> np.ndarray:
        order: Any = "F" if self._core.flags.f_contiguous else "C"
        cells = np.zeros((len(phrases), self._core[:, :, 0].size), np.float32)
        squares = np.zeros((len(phrases), 1))
        for row, (verb, s, o) in enumerate(zip(phrases.heads[:, 1].tolist(), *self.arguments(phrases), strict=True)):
            used = np.ix_(s > 0, o > 0)  # a noun has few factors
            Z = self._slice(verb)[used] * np.outer(s[s > 0], o[o > 0])
            Z /= max(np.abs(Z).max(initial=0), np.finfo(Z.dtype).tiny)
            cells[row].reshape(self._core.shape[:2], order=order)[used], squares[row] = Z, np.vdot(Z, Z)
        inner = cells @ self._core.reshape((cells.shape[1], -1), order=order)
        return cosines(inner if self._verb_factors is None else inner @ self._verb_factors.T, squares, self._squares)

    def plausibilities(self, phrases: Phrases) -> np.ndarray:
        """cos(G_v, w_s w_oᵀ): how much of the verb's use is with arguments like these."""
        subjects, objects = self.arguments(phrases)
        inner, squares = np.empty((2, len(phrases)))
        for same in groups(phrases.heads[:, 1]):
            G = self.matrix(int(phrases.heads[same[0], 1]))
            inner[same], squares[same] = row_dots(subjects[same] @ G, objects[same]), np.vdot(G, G)
        return cosines(inner, row_dots(subjects, subjects) * row_dots(objects, objects), squares)

    def log_odds(self, phrases: Phrases) -> np.ndarray:
        scores = self.plausibilities(phrases)
        return np.log(np.where(scores > 0, scores, np.nan))

    def fillers(self, phrase: Phrases, slot: int) -> np.ndarray:
        """Each noun, or each candidate verb, in proportion to its plausibility in `slot`."""
        heads = list(phrase.heads[0])
        heads[slot] = np.arange(len(self._squares) if slot == 1 else len(self.nouns))
        return self.log_odds(Phrases.of(*heads))

    def explain(self, phrase: Phrases, topn: int, closest: Closest) -> Explanation:
        """The paper's tables 1-3: the strongest cells of Y, G and Z, each factor named by its top words."""
        words, matrices, result = self.learned.words, self._matrices(phrase), Explanation()
        if not matrices[2].any():
            return result
        top_nouns = self.learned[LATENT]["factor-words"].tolist()
        names = [[words.nouns.words[noun] for noun in nouns if noun >= 0] for nouns in top_nouns]
        for letter, matrix in zip("YGZ", matrices, strict=True):
            # Z breaks ties: in Y, all the factors of an open slot are equal.
            for cell in np.lexsort((-matrices[2].ravel(), -matrix.ravel()))[: min(topn, np.count_nonzero(matrix > 0))]:
                row: dict[str, Any] = {"matrix": letter, "value": float(matrix.ravel()[cell])}
                for slot, factor in zip(("subject", "object"), divmod(int(cell), len(matrix)), strict=True):
                    row |= {f"{slot}_factor": factor, f"{slot}_words": ", ".join(names[factor])}
                result.append(row)
        heads = zip(SLOTS, phrase.heads[0], strict=True)
        result.words = [words.of_slot(slot).words[number] if number >= 0 else "_" for slot, number in heads]
        result.matrices, result.factor_words = matrices, names
        return result

    def clauses(self, verb: int) -> Clauses:
        return Clauses.of_tensor(self._tensor, verb)

    def noun_vectors(self) -> np.ndarray:
        return self.nouns

    def to_tucker(self) -> Any:
        from latentsvo.factorize.tucker import to_tucker

        return to_tucker(self.nouns, self._core, self._verb_factors)
