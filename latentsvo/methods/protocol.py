"""What a Model asks of a method, and what it hands over."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from latentsvo.files.render import html_table

if TYPE_CHECKING:
    from latentsvo.counts.vocabulary import Vocabulary
    from latentsvo.factorize.tensor import Tensor
    from latentsvo.methods.learned import ArraySet, Learned

OPEN, UNKNOWN = -1, -2
"""In place of a word's number: a slot that is left open, and a word that was not counted."""

RELATIONS = ("opposite", "synonym", "more general", "more specific", "similar", "definition", "sibling", "related")
"""What the other verb of a lexicon's row is to the first."""

ALL_CLAUSES = "clauses with a noun"

Closest = Callable[[], list[tuple[str, float]]]


@dataclass(frozen=True)
class Phrases:
    """Triples as numbers. A method sees UNKNOWN only if it is `lenient`."""

    heads: np.ndarray
    """(n, 3): the numbers of subject, verb and object in their vocabularies, or OPEN."""
    modifiers: np.ndarray
    """(n, 3, m): the other words of each field, as rows of the word vectors, padded with OPEN."""

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, chosen: slice | np.ndarray) -> Phrases:
        return Phrases(self.heads[chosen], self.modifiers[chosen])

    @classmethod
    def of(cls, subjects: np.ndarray | int, verbs: np.ndarray | int, objects: np.ndarray | int) -> Phrases:
        """Phrases of single words. A number stands for the same word in every phrase."""
        heads = np.column_stack(np.broadcast_arrays(subjects, verbs, objects)).astype(np.int64)
        return cls(heads, np.zeros((len(heads), 3, 0), np.int64))


class Clauses(NamedTuple):
    """What a method keeps of one verb's clauses."""

    nouns: np.ndarray
    """(n, 2): distinct rows of a subject and an object. One of the two may be OPEN."""
    counts: np.ndarray
    unit: str = ALL_CLAUSES
    """What is counted."""

    @classmethod
    def of_tensor(cls, tensor: Tensor, verb: int) -> Clauses:
        """A tensor has weights in place of counts, so each triple counts once."""
        own = slice(*tensor.starts[verb : verb + 2])
        nouns = np.column_stack([tensor.subjects[own], tensor.objects[own]]).astype(np.intp)
        return cls(nouns, np.ones(len(nouns)), "distinct noun-verb-noun triples")


class Explanation(list[dict[str, Any]]):
    """Why a model answers as it does: a list of rows, which Jupyter shows as a table."""

    words: Sequence[str] = ()
    """Subject, verb and object as the model read them."""
    matrices: Sequence[np.ndarray] | None = None
    """What `plots` draws, if anything: Y, G and Z, each subject factors x object factors."""
    factor_words: Sequence[list[str]] = ()
    find_sense: Callable[[], Any] | None = None

    @cached_property
    def sense(self) -> Any:
        """The one of `Model.senses` that the triple falls in, or None. It is found when it is first asked for."""
        return self.find_sense() if self.find_sense else None

    @property
    def notes(self) -> list[str]:
        return [f"The triple falls in {self.sense}."] if self.sense else []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"sense": self.sense, "find_sense": None}  # a copy must not take the model along

    def _repr_html_(self) -> str:
        return html_table(self, self.notes)


class Method(ABC):
    """A way to compare phrases. A score is NaN where a phrase composes to all zeros.

    Its module imports NumPy alone at the top, since every query imports every method.
    """

    needs: ClassVar[tuple[ArraySet, ...]]
    """What `train` must learn for it."""
    speeds: ClassVar[tuple[ArraySet, ...]] = ()
    """What only makes it faster, and is learned if it is asked for by name."""
    conditions = True
    """Whether it can compare a triple with a bare verb, and so has two rows on landmark sets."""
    adjectives = False
    """Whether it composes all the words of a field such as ``private company``, and not just the head."""
    lenient = False
    """Whether it still answers a single query with an unknown argument, as if the slot were open."""
    outside_vectors = False
    """Whether it uses the vectors given to `train`, in place of the counted ones."""
    beyond_corpus = False
    """Whether it needs a lexicon or outside vectors."""
    phrases = False
    """Whether it is trained on observed phrase vectors."""

    def __init__(self, learned: Learned) -> None:
        self.learned = learned

    @abstractmethod
    def similarities(self, first: Phrases, second: Phrases) -> np.ndarray:
        """One score for each pair of phrases."""

    def rank_many(self, phrases: Phrases) -> np.ndarray:
        """How close each candidate verb is to each phrase, (phrases, verbs). By default, `rank_verbs` of each."""
        return np.array([self.rank_verbs(phrases[row : row + 1]) for row in range(len(phrases))])

    def rank_verbs(self, phrase: Phrases) -> np.ndarray:
        """How close each candidate verb is to a single phrase."""
        return self.similarities(phrase, Phrases.of(OPEN, np.arange(self.learned.n_candidates), OPEN))

    def without_vectors(self, phrases: Phrases) -> Iterable[int]:
        """The words that it cannot do without and that have no vector, as rows of the word vectors."""
        return ()

    @property
    def more_nouns(self) -> Vocabulary | None:
        """Nouns that it knows though they were not counted. Their numbers follow those of the counted ones."""
        return None

    def stand_in(self, noun: int) -> int:
        """The counted noun whose counts serve one of `more_nouns`."""
        return noun

    def relations(self, verbs: np.ndarray, others: np.ndarray) -> list[str | None]:
        """What each other verb is to its verb, where that is known: a synonym, an opposite and so on."""
        return [None] * len(others)

    # A method may leave out the rest. `can` tells which it has.

    @classmethod
    def can(cls, action: str) -> bool:
        return getattr(cls, action) is not getattr(Method, action)

    def plausibilities(self, phrases: Phrases) -> np.ndarray:
        """One score for each phrase: the higher, the more plausible."""
        raise NotImplementedError

    def log_odds(self, phrases: Phrases) -> np.ndarray:
        """`plausibilities` on a scale of logarithms, up to a constant."""
        return self.plausibilities(phrases)

    def fillers(self, phrase: Phrases, slot: int) -> np.ndarray:
        """The log-probability, up to a constant, of each noun or verb in one slot (0, 1 or 2) of a single phrase."""
        raise NotImplementedError

    def explain(self, phrase: Phrases, topn: int, closest: Closest) -> Explanation:
        """Why a single phrase is read as it is; no rows if it is all zeros. `closest` gives its closest verbs."""
        raise NotImplementedError

    def clauses(self, verb: int) -> Clauses:
        """The verb's subjects and objects in the corpus. A method that has them also has `noun_vectors`."""
        raise NotImplementedError

    def noun_vectors(self) -> np.ndarray:
        raise NotImplementedError

    def to_tucker(self) -> Any:
        """The method's tensor in TensorLy's Tucker form."""
        raise NotImplementedError
