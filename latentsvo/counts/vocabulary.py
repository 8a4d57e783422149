"""The words that were counted."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from latentsvo._base.words import Lookup

_COMMON = 5_000


@dataclass
class Vocabulary(Lookup):
    """The lemmas of one word class, commonest first. A lemma's number is its place in `words`."""

    words: list[str]
    frequencies: list[int]
    forms: dict[str, int] = field(default_factory=dict)
    """The number of the lemma of each frequent inflected form."""

    def __post_init__(self) -> None:
        super().__init__(self.words, has_classes=False)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Lemmas are counted in their folded spelling, so only their forms are added."""
        return dict(zip(self.words, range(len(self.words)), strict=True)) | self.forms

    def frequency(self, word: str) -> int:
        """How often the lemma of a word was seen."""
        number = self.find(word)
        return 0 if number is None else self.frequencies[number]

    def is_misspelt(self, word: str) -> bool:
        """Whether an unknown word is about one slip away from a common one."""
        return bool(self.top(_COMMON).near(word, likeness=0.99 - 1 / max(len(word.strip()), 4)))

    def top(self, size: int | None) -> Vocabulary:
        """The `size` commonest lemmas, or all of them."""
        words = self.words[:size]
        return Vocabulary(words, self.frequencies[:size], {f: n for f, n in self.forms.items() if n < len(words)})

    def to_json(self) -> dict[str, object]:
        return {"words": self.words, "frequencies": self.frequencies, "forms": self.forms}


class Vocabularies(NamedTuple):
    """Those of a model."""

    nouns: Vocabulary
    verbs: Vocabulary
    adjectives: Vocabulary
    pronouns: Vocabulary
    prepositions: Vocabulary

    def of_slot(self, slot: str) -> Vocabulary:
        return self.verbs if slot == "verb" else self.nouns
