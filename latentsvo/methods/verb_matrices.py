"""What the latent and the relational methods share."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from latentsvo._base.arrays import cosines, groups, row_dots, rows_or
from latentsvo.methods.protocol import Phrases

_CACHED_BYTES = 200e6


class VerbMatrices:
    """Composition as M_v ⊙ (s oᵀ), for noun vectors and a matrix per verb. An open slot is a vector of ones."""

    def __init__(self, nouns: np.ndarray, matrix_of: Callable[[int], np.ndarray]) -> None:
        self.nouns = nouns
        rank = nouns.shape[1]
        self.matrix = lru_cache(max(2, int(_CACHED_BYTES / (8 * rank * rank))))(
            lambda verb: matrix_of(verb).astype(np.float64) if verb >= 0 else np.ones((rank, rank))
        )

    def arguments(self, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
        return rows_or(self.nouns, phrases.heads[:, 0], 1), rows_or(self.nouns, phrases.heads[:, 2], 1)

    def _inner(self, first: Phrases, second: Phrases) -> np.ndarray:
        """⟨Z₁, Z₂⟩ = (s₁ ⊙ s₂)ᵀ (M₁ ⊙ M₂) (o₁ ⊙ o₂), so no Z is built."""
        subjects, objects = np.multiply(self.arguments(first), self.arguments(second))
        inner = np.empty(len(first))
        for pairs in groups(second.heads[:, 1], first.heads[:, 1]):
            both = self.matrix(int(first.heads[pairs[0], 1])) * self.matrix(int(second.heads[pairs[0], 1]))
            inner[pairs] = row_dots(subjects[pairs] @ both, objects[pairs])
        return inner

    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        return cosines(self._inner(first, second), self._inner(first, first), self._inner(second, second))
