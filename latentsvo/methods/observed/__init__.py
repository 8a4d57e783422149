"""A Model's methods that are trained on observed phrase vectors. Words and phrases share one space, at unit length."""

from abc import abstractmethod
from functools import lru_cache

import numpy as np

from latentsvo._base.arrays import groups, row_cosines, rows_or, unit_rows
from latentsvo.factorize.regression import Ridge, predict, solve_in_two_steps, with_ones
from latentsvo.methods.learned import ArraySet, Learned, Shape, learned_by
from latentsvo.methods.protocol import OPEN, Method, Phrases

PAIR_KINDS = ("adjective-noun", "subject-verb", "verb-object")
LAMBDAS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
"""The grid from which each regression takes its penalty, by generalised cross-validation."""
_CACHED_FUNCTIONS = 256

REDUCED = ArraySet("reduced", learned_by(__name__, "learn_reduced"), {"vectors": "words d"})
WEIGHTS = ArraySet("weighted-additive", learned_by(__name__, "learn_weights"), dict.fromkeys(PAIR_KINDS, "2"))
LAMBDA = ArraySet("dilation", learned_by(__name__, "learn_dilation"), dict.fromkeys(PAIR_KINDS, "1"))
MATRICES = ArraySet("full-additive", learned_by(__name__, "learn_matrices"), dict.fromkeys(PAIR_KINDS, "d inputs"))
_EXAMPLE_SHAPES: dict[str, Shape | str] = {}
for _kind in (*PAIR_KINDS, "triple"):
    _EXAMPLE_SHAPES[f"{_kind}-words"] = Shape(f"{_kind}s {2 + (_kind == 'triple')}", below="words")
    _EXAMPLE_SHAPES[f"{_kind}-vectors"] = f"{_kind}s d"
EXAMPLES = ArraySet("examples", learned_by(__name__, "learn_examples"), _EXAMPLE_SHAPES)


class _Composer(Method):
    """A triple becomes one vector. An open slot drops out, so a bare verb is its own word vector."""

    adjectives = phrases = True

    def __init__(self, learned: Learned) -> None:
        self.learned, self._vectors = learned, learned[REDUCED]["vectors"]

    def _words(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(rows_or(self._vectors, rows, 0))

    @abstractmethod
    def _modify(self, modifiers: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        """Compose modifiers, given as rows of the word vectors, with the vectors of their nouns."""

    @abstractmethod
    def _with_one(self, kind: str, verbs: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        """Compose verbs, given as rows of the word vectors, with the vectors of their subjects or their objects."""

    @abstractmethod
    def _with_both(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """Likewise with both."""

    def _noun_phrases(self, phrases: Phrases, slot: int) -> np.ndarray:
        """A field's head noun, with its other words applied from right to left."""
        vectors = self._words(phrases.heads[:, slot])
        for modifiers in phrases.modifiers[:, slot].T[::-1]:
            if (chosen := (modifiers >= 0) & vectors.any(axis=1)).any():
                vectors[chosen] = unit_rows(self._modify(modifiers[chosen], vectors[chosen]))
        return vectors

    def _compose(self, phrases: Phrases) -> np.ndarray:
        has_subject, has_verb, has_object = phrases.heads.T >= 0
        verbs = np.where(has_verb, phrases.heads[:, 1] + self.learned.n_nouns, OPEN)
        subjects, objects = self._noun_phrases(phrases, 0), self._noun_phrases(phrases, 2)
        composed = np.where(has_verb[:, None], self._words(verbs), subjects + objects)
        if (chosen := has_verb & has_subject & ~has_object).any():
            composed[chosen] = self._with_one("subject-verb", verbs[chosen], subjects[chosen])
        if (chosen := has_verb & has_object & ~has_subject).any():
            composed[chosen] = self._with_one("verb-object", verbs[chosen], objects[chosen])
        if (chosen := has_verb & has_subject & has_object).any():
            composed[chosen] = self._with_both(subjects[chosen], verbs[chosen], objects[chosen])
        return composed

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return row_cosines(self._compose(first), self._compose(second))


class _Pairwise(_Composer):
    """One two-argument model for each kind of phrase. A triple is (subject (verb object))."""

    @abstractmethod
    def _apply(self, kind: str, left: np.ndarray, right: np.ndarray) -> np.ndarray: ...

    def _modify(self, modifiers: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._apply("adjective-noun", self._words(modifiers), nouns)

    def _with_one(self, kind: str, verbs: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        if kind == "subject-verb":
            return self._apply(kind, nouns, self._words(verbs))
        return self._apply(kind, self._words(verbs), nouns)

    def _with_both(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        return self._apply("subject-verb", subjects, unit_rows(self._with_one("verb-object", verbs, objects)))


class ByWeights(_Pairwise):
    """αu + βv (Mitchell & Lapata 2010)."""

    needs = (REDUCED, WEIGHTS)

    def _apply(self, kind: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        from latentsvo.compose import WeightedAdditive

        return WeightedAdditive(*self.learned[WEIGHTS][kind]).apply(left, right)


class ByDilation(_Pairwise):
    """(u·u)v + (λ − 1)(u·v)u (Mitchell & Lapata 2010)."""

    needs = (REDUCED, LAMBDA)

    def _apply(self, kind: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        from latentsvo.compose import Dilation

        return Dilation(*self.learned[LAMBDA][kind]).apply(left, right)


class ByMatrices(_Pairwise):
    """Au + Bv + c (Guevara 2010)."""

    needs = (REDUCED, MATRICES)

    def _apply(self, kind: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return predict(self.learned[MATRICES][kind], np.hstack([left, right]))


class _Functions(_Composer):
    """A word is a regression from its arguments to its phrases.

    A model keeps the examples, which are far smaller than the matrices, and a word is fitted when it is first needed.
    """

    needs = (REDUCED, EXAMPLES)
    _learner = Ridge(LAMBDAS)

    def __init__(self, learned: Learned) -> None:
        super().__init__(learned)
        self._vectors = self._vectors[:, : learned[EXAMPLES]["verb-object-vectors"].shape[1]]
        self._function = lru_cache(_CACHED_FUNCTIONS)(self._fit)

    def _fit(self, kind: str, word: int) -> np.ndarray | None:
        """A word's function, from its observed phrases of one kind."""
        words, vectors = (self.learned[EXAMPLES][f"{kind}-{name}"] for name in ("words", "vectors"))
        if not len(own := np.flatnonzero(words[:, 0] == word)):
            return None
        first, last, observed = words[own, 1], words[own, -1], vectors[own].astype(np.float64)
        if kind == "triple":
            return solve_in_two_steps(self._learner, self._words(first), self._words(last), last, observed).coefficients
        return self._learner.solve(self._words(first), observed).coefficients

    def _apply(self, kind: str, words: np.ndarray, arguments: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """Each word's function of its argument, or the row of `otherwise` for a word with no observed phrase."""
        result = otherwise.copy()
        for same in groups(words):
            if (function := self._function(kind, int(words[same[0]]))) is not None:
                result[same] = predict(function, arguments[same])
        return result


class ByFunctions(_Functions):
    """Uv + c (Baroni & Zamparelli 2010), and for a triple (T_v o) s (Grefenstette et al. 2013)."""

    def _modify(self, modifiers: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._apply("adjective-noun", modifiers, nouns, otherwise=nouns + self._words(modifiers))

    def _with_one(self, kind: str, verbs: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._apply(kind, verbs, nouns, otherwise=np.zeros_like(nouns))

    def _with_both(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        count, dimensions = subjects.shape
        flat = self._apply("triple", verbs, objects, otherwise=np.zeros((count, dimensions * (dimensions + 1))))
        return np.einsum("nij,nj->ni", flat.reshape(count, dimensions, -1), with_ones(subjects))


class ByPracticalFunctions(_Functions):
    """v + V_subj s + V_obj o, and a + An (Paperno, Pham & Baroni 2014). A matrix with no examples is the identity."""

    _learner = Ridge(LAMBDAS, intercept=False)

    def _modify(self, modifiers: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._with_one("adjective-noun", modifiers, nouns)

    def _with_one(self, kind: str, verbs: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        return self._words(verbs) + self._apply(kind, verbs, nouns, otherwise=nouns)

    def _with_both(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        of_object = self._apply("verb-object", verbs, objects, otherwise=objects)
        return self._with_one("subject-verb", verbs, subjects) + of_object
