"""What a model's arrays are learned from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from latentsvo._base import progress
from latentsvo._base.errors import InputError
from latentsvo.counts.counts import PHRASE_KINDS, Counts
from latentsvo.counts.from_triples import own_contexts
from latentsvo.counts.held_out import is_held_out
from latentsvo.counts.tally import Tally
from latentsvo.methods.outside import match
from latentsvo.methods.settings import CANDIDATES, RANK, TrainSettings
from latentsvo.methods.word_vectors import noun_vectors
from latentsvo.space.space import Space


class Observed(NamedTuple):
    """The phrases of one kind, commonest first."""

    words: np.ndarray
    """(n, 2 or 3): rows of the word vectors."""
    vectors: np.ndarray


@dataclass(frozen=True)
class Material:
    """Counts and settings, and the steps that several methods share, each taken once."""

    counts: Counts
    settings: TrainSettings
    given_vectors: Space | None = None
    lexicon: pa.Table | None = None
    device: str = "cpu"
    dimensions: ClassVar[int] = 300
    """Of dense word vectors, at most."""

    @property
    def is_english(self) -> bool:
        """Whether the corpus is known to be English, and not just taken to be."""
        return self.counts.about.get("language") == "en"

    @cached_property
    def outside(self) -> Space | None:
        """The user's own word vectors, with the rows of `vectors`."""
        return None if self.given_vectors is None else match(self.given_vectors, self.counts)

    @property
    def rank(self) -> int:
        """The one that was asked for, or the usual one, or the root of a small matrix's shorter side.

        At that matrix's full rank, no two nouns would share a factor.
        """
        side = min(len(self.counts.nouns), len(self.counts.contexts))
        return self.settings.rank or (RANK if side >= RANK else max(1, round(side**0.5)))

    @property
    def n_candidates(self) -> int:
        return min(self.settings.verbs or CANDIDATES, len(self.counts.verbs))

    @cached_property
    def held_out(self) -> np.ndarray:
        """Marks the rows of ``counts.clauses`` that no method may learn from."""
        return is_held_out(self.counts, self.settings.seed)

    @cached_property
    def triples(self) -> Tally:
        """The noun-verb-noun triples to learn from."""
        return self.counts.clauses.where((self.counts.clauses.columns[1:] >= 0).all(axis=0) & ~self.held_out)

    @cached_property
    def seen(self) -> Counts:
        """The counts without the held-out triples and their adjuncts."""
        clauses, adjuncts = self.counts.clauses, self.counts.adjuncts
        adjuncts = adjuncts.where(~self.held_out[adjuncts.columns[0]])
        adjuncts.columns[0] = (np.cumsum(~self.held_out) - 1)[adjuncts.columns[0]]
        seen = replace(self.counts, clauses=clauses.where(~self.held_out), adjuncts=adjuncts)
        if not seen.is_table or not self.held_out.any():
            return seen
        # The contexts of a table are made of its triples, and would give the held-out ones away.
        contexts, windows = own_contexts(seen.clauses, seen.nouns, seen.verbs, len(seen.contexts))
        return replace(seen, contexts=contexts, windows=windows)

    @cached_property
    def noun_vectors(self) -> np.ndarray:
        return noun_vectors(self.seen, self.settings.seed)

    @cached_property
    def vectors(self) -> Space:
        """PPMI of the nouns, verbs and adjectives with their contexts."""
        return Space.from_counts(self.seen).ppmi()

    def reduce(self, space: Space) -> Space:
        """US of the SVD, in `dimensions` dimensions or as many as there are."""
        if not abs(space.matrix).sum():
            raise InputError(
                "No word has a context that is likelier than chance, so all vectors are zero. Add more text."
            )
        return space.svd(min(self.dimensions, *space.matrix.shape), self.settings.seed)

    @cached_property
    def svd(self) -> Space:
        return self.reduce(self.vectors)

    @cached_property
    def reduced(self) -> Space:
        """Dense vectors of unit length for the words of `vectors`."""
        return self.svd.normalize()

    @property
    def has_phrases(self) -> bool:
        return any(len(phrases.words) for kind, phrases in self.phrases.items() if kind != "triple")

    @cached_property
    def phrases(self) -> dict[str, Observed]:
        """The counted phrases in the space of `reduced`, except for held-out triples and any that have no vector."""
        counts, observed = self.counts, {}
        if not counts.phrases:
            return {}
        first_row = {"noun": 0, "verb": len(counts.nouns), "adjective": len(counts.nouns) + len(counts.verbs)}
        with progress.step("Weighting the phrase vectors", len(counts.phrases)) as advance:
            for kind, (words, _, windows) in counts.phrases.items():
                vectors = np.zeros((0, self.reduced.matrix.shape[1]), np.float32)
                if len(words):
                    phrases = Space(windows, counts.phrase_labels(kind), counts.contexts)
                    vectors = self.reduced.peripheral(phrases).matrix
                keep = vectors.any(axis=1)
                if kind == "triple":
                    keep &= counts.clauses.where(self.held_out).find(words.T[[1, 0, 2]]) < 0
                rows = words + np.array([first_row[name] for name in PHRASE_KINDS[kind]], np.int32)
                observed[kind] = Observed(rows[keep], vectors[keep])
                advance()
        return observed
