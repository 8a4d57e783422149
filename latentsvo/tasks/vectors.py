"""The vectors that a task starts from, found by the words of running text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

import latentsvo
from latentsvo._base import environment, progress
from latentsvo._base.words import SUFFIXES, Lookup, fold
from latentsvo.counts.counts import Counts
from latentsvo.files import storage
from latentsvo.files.opening import StrPath
from latentsvo.space.space import Space

_BUNDLED_RANK = 300


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    """A dense matrix, and the row of each word. Several words, such as a lemma's forms, may share a row."""

    rows: dict[str, int]
    matrix: np.ndarray

    @classmethod
    def from_space(cls, space: Space) -> WordVectors:
        """A space's vectors. ``Paris`` and ``run-v`` also serve ``paris`` and ``run``, where those have no row."""
        matrix = space.matrix
        if sparse.issparse(matrix):
            size = 4 * matrix.shape[0] * matrix.shape[1]
            environment.require_memory(size, "Making the space dense", "Reduce it with an SVD first.")
            matrix = matrix.astype(np.float32).toarray()
        tagged = all(label.endswith(tuple(SUFFIXES.values())) for label in space.rows)  # otherwise "gen-r" is a word
        rows = Lookup(space.rows, has_classes=tagged).numbers
        return cls(rows, np.asarray(matrix, np.float32))

    @classmethod
    def from_counts(cls, counts: Counts, rank: int = _BUNDLED_RANK) -> WordVectors:
        """An SVD of the PPMI of the nouns, verbs and adjectives, reached through the lemma table.

        A form that several word classes share, such as *runs*, gets the sum of their unit vectors, each weighted by
        its lemma's frequency. Every row has length 1.
        """
        from sklearn.preprocessing import normalize

        with progress.step("Reducing the counts to word vectors"):
            lemmas = normalize(Space.from_counts(counts).ppmi().svd(rank).matrix)
        senses: dict[str, tuple[int, ...]] = {}
        frequencies: list[int] = []
        for vocabulary in counts.vocabularies()[:3]:
            for word in dict.fromkeys([*vocabulary.words, *vocabulary.forms.spellings]):
                senses[word] = (*senses.get(word, ()), len(frequencies) + (vocabulary.find(word) or 0))
            frequencies += vocabulary.frequencies
        mixtures = {mixture: row for row, mixture in enumerate(dict.fromkeys(senses.values()))}
        cells = np.array([(row, lemma) for mixture, row in mixtures.items() for lemma in mixture]).T
        weights = sparse.csr_array((np.take(frequencies, cells[1]), tuple(cells)), (len(mixtures), len(lemmas)))
        matrix = normalize(weights.astype(np.float32) @ lemmas).astype(np.float32)
        return cls({word: mixtures[mixture] for word, mixture in senses.items()}, matrix)

    @classmethod
    def bundled(cls) -> WordVectors:
        """The default: 300 dimensions from the bundled counts."""
        return cls.from_counts(Counts.load(latentsvo.BUNDLED_COUNTS))

    @classmethod
    def random(cls, words: Iterable[str], dimensions: int = 50, seed: int = 0) -> WordVectors:
        """A vector drawn uniformly from [-1, 1] for each word: what a task can do with no knowledge of words."""
        rows = {word: row for row, word in enumerate(sorted(set(map(fold, words))))}
        return cls(rows, np.random.default_rng(seed).uniform(-1, 1, (len(rows), dimensions)).astype(np.float32))

    @property
    def dimensions(self) -> int:
        return int(self.matrix.shape[1])

    def find(self, words: Sequence[str]) -> np.ndarray:
        """The row of each word, as written or else in lower case; -1 where there is none."""
        found = {word: self.rows.get(word, self.rows.get(fold(word), -1)) for word in set(words)}
        return np.array([found[word] for word in words], np.int64)

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The vectors of `rows`, along a new last axis. Row -1 is all zeros."""
        vectors: np.ndarray = self.matrix[rows]
        vectors[rows < 0] = 0
        return vectors

    def coverage(self, words: Sequence[str]) -> float:
        """The share of `words` that have a vector."""
        return float(np.mean(self.find(words) >= 0))

    def contents(self, name: str = "vectors") -> dict[str, Any]:
        """What a saved model stores, so that it also knows the words that it was not trained on."""
        return {f"{name}-rows": self.rows, name: self.matrix}

    @classmethod
    def stored(cls, folder: storage.Folder, name: str = "vectors") -> WordVectors:
        rows, matrix = folder.json(f"{name}-rows"), folder.array(name)
        if matrix.ndim != 2 or not 0 <= min(rows.values()) <= max(rows.values()) < len(matrix):
            raise ValueError("the words do not fit the vectors")
        return cls(rows, matrix)


Vectors = WordVectors | Space | StrPath | None
"""What a task takes as its vectors. A path is anything that `Space.load` opens, and None the bundled space."""


def as_vectors(vectors: Vectors) -> WordVectors:
    if vectors is None:
        return WordVectors.bundled()
    if isinstance(vectors, WordVectors):
        return vectors
    return WordVectors.from_space(vectors if isinstance(vectors, Space) else Space.load(vectors))
