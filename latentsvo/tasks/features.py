"""From a pair of words to the numbers that a classifier sees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.preprocessing import normalize

import latentsvo
from latentsvo._base.errors import InputError, check_choice
from latentsvo._base.words import fold
from latentsvo.counts.counts import Counts
from latentsvo.files import storage
from latentsvo.tasks.settings import COMBINATIONS
from latentsvo.tasks.vectors import WordVectors

Combination = str | Callable[[np.ndarray, np.ndarray], np.ndarray]
"""One of COMBINATIONS, or a function from the left and the right word's vectors to one vector."""

# The constant factors here and in `_cues` set how much each feature counts in the distance between two pairs.
_COMBINE: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "concatenation": lambda u, v: np.hstack([u, v]),
    "difference": lambda u, v: u - v,
    "product": lambda u, v: u * v * u.shape[1] ** 0.5,
    "average": lambda u, v: (u + v) / 2,
    "cosine": lambda u, v: 2 * (u * v).sum(axis=1, keepdims=True),
}
_ENDINGS = ("s", "ed", "ing")


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """The `combinations` of two words' vectors side by side and, if there are `frequencies`, cues beyond the vectors.

    A vector is first scaled to length 1, moved by `centre`, multiplied by `stretch` and scaled to length 1 again.
    A word with no vector is all zeros.
    """

    vectors: WordVectors
    combinations: Sequence[Combination]
    centre: np.ndarray
    stretch: np.ndarray
    frequencies: WordVectors | None

    @classmethod
    def fit(
        cls, vectors: WordVectors, words: Sequence[str], combinations: Sequence[Combination], cues: bool
    ) -> PairFeatures:
        """Centre on the training `words`, and stretch each of their principal axes by its deviation's square root."""
        if not combinations:
            raise InputError(f"Name at least one combination of {', '.join(COMBINATIONS)}.")
        for combination in combinations:
            if not callable(combination):
                check_choice("combination", combination, COMBINATIONS)
        rows = vectors.find(words)
        if not np.any(rows >= 0):
            raise InputError(f"None of the training words, such as {words[0]!r}, has a vector. Choose other vectors.")
        known = normalize(vectors.take(rows[rows >= 0]))
        centre = known.mean(axis=0)
        _, deviations, axes = linalg.svd(known - centre, full_matrices=False)
        stretch = (axes.T * deviations**0.5) @ axes
        return cls(vectors, combinations, centre, stretch, _bundled_frequencies() if cues else None)

    def __call__(self, pairs: Sequence[Sequence[str]]) -> np.ndarray:
        lefts, rights = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        u, v = self._vectors(lefts), self._vectors(rights)
        blocks = [
            np.vstack(list(map(how, u, v))) if callable(how) else _COMBINE[how](u, v) for how in self.combinations
        ]
        if self.frequencies:
            blocks.append(_cues(list(map(fold, lefts)), list(map(fold, rights)), self.frequencies))
        features = np.hstack(blocks, dtype=np.float32)
        if not np.isfinite(features).all():
            raise InputError("A combination gave NaN or infinity. Note that a word with no vector is all zeros.")
        return features

    def _vectors(self, words: Sequence[str]) -> np.ndarray:
        rows, places = np.unique(self.vectors.find(words), return_inverse=True)
        vectors = normalize((normalize(self.vectors.take(rows)) - self.centre) @ self.stretch)
        return (vectors * (rows >= 0)[:, None])[places]

    def contents(self) -> dict[str, Any]:
        names = [None if callable(combination) else combination for combination in self.combinations]
        frequencies = self.frequencies.contents("frequencies") if self.frequencies else {}
        return {"combinations": names, "centre": self.centre, "stretch": self.stretch} | (
            self.vectors.contents() | frequencies
        )

    @classmethod
    def stored(cls, folder: storage.Folder, functions: Sequence[Combination]) -> PairFeatures:
        names = folder.json("combinations")
        if names.count(None) != len(functions):
            raise InputError(
                f"{folder.path} was trained with {names.count(None)} combining functions of your own, which are not "
                "stored. Pass the same ones to EntailmentModel.load."
            )
        remaining = iter(functions)
        combinations = [name or next(remaining) for name in names]
        frequencies = WordVectors.stored(folder, "frequencies") if "frequencies" in folder else None
        return cls(
            WordVectors.stored(folder), combinations, folder.array("centre"), folder.array("stretch"), frequencies
        )


def _cues(lefts: list[str], rights: list[str], frequencies: WordVectors) -> np.ndarray:
    """Each word's frequencies, length and ending; the length of the shared start; whether one holds the other."""
    blocks = []
    for words in (lefts, rights):
        blocks.append(0.06 * frequencies.take(frequencies.find(words)))
        blocks.append(np.array([[0.05 * len(word), *(0.3 * word.endswith(end) for end in _ENDINGS)] for word in words]))
    shared = [
        [0.1 * sum(left[:n] == right[:n] for n in range(1, 6)), 0.6 * (left in right), 0.6 * (right in left)]
        for left, right in zip(lefts, rights, strict=True)
    ]
    return np.hstack([*blocks, shared])


@cache
def _bundled_frequencies() -> WordVectors:
    """The log frequency of each word's lemma as a noun, a verb and an adjective, and the greatest of the three."""
    classes = Counts.load(latentsvo.BUNDLED_COUNTS).vocabularies()[:3]
    words = sorted({word for vocabulary in classes for word in (*vocabulary.words, *vocabulary.forms.spellings)})
    logs = np.log1p([[vocabulary.frequency(word) for vocabulary in classes] for word in words], dtype=np.float32)
    return WordVectors({word: row for row, word in enumerate(words)}, np.column_stack([logs, logs.max(axis=1)]))
