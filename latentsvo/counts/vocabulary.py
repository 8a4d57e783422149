"""The words that were counted, and which of them a typed word can mean."""

from __future__ import annotations

import string
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from latentsvo._base import english
from latentsvo._base.languages import Language, language_of
from latentsvo._base.words import Lookup, fold

_COMMON = 5_000
_RAREST_READING = {"verb": 1_000}
"""A reading counts if the usual one is at most this many times commoner. For other classes, 20 times."""
_NAME = 10
"""A plural that is a lemma too (*Pictures*) is a name, unless the corpus has it this much more often as such."""
_FORMS = 5
"""A reading that is only listed weighs this much less than a counted one, or than its lemma."""
_ENOUGH, _LARGE_CORPUS = 50, 1_000_000
"""A verb that was seen this often, among that many verbs, should have been seen both with and without an ending."""
_ENGLISH_WORDS = {"of", "in", "to", "with", "the", "it", "he", "she", "they", "we", "you", "i"}


class Forms(NamedTuple):
    """Inflected forms and other spellings, in alphabetical order. One with several lemmas is listed for each."""

    spellings: list[str]
    numbers: list[int]
    counts: list[int]

    @classmethod
    def of(cls, rows: Iterable[tuple[str, int, int]] = ()) -> Forms:
        return cls(*map(list, zip(*ordered, strict=True))) if (ordered := sorted(rows)) else cls([], [], [])

    def rows(self) -> Iterable[tuple[str, int, int]]:
        return zip(*self, strict=True)


@dataclass
class Vocabulary(Lookup):
    """The lemmas of one word class, commonest first. A lemma's number is its place in `words`."""

    words: list[str]
    frequencies: list[int]
    forms: Forms = field(default_factory=Forms.of)
    word_class: str = field(default="", compare=False)
    language: Language = field(default=Language(), compare=False)

    def __post_init__(self) -> None:
        super().__init__(self.words, has_classes=False)
        self._answers: dict[int, bool] = {}

    @classmethod
    def from_format_1(cls, words: list[str], frequencies: list[int], forms: dict[str, int]) -> Vocabulary:
        """That format kept one lemma for a form, and no count. Its İ was lowered to two characters."""
        dotted = {fold(word): number for number, word in enumerate(words) if "\u0307" in word and fold(word) != word}
        return cls(words, frequencies, Forms.of((form, n, frequencies[n]) for form, n in (dotted | forms).items()))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each lemma."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def find(self, word: str) -> int | None:
        """The number of a word's usual lemma."""
        return next(iter(self.readings(word)), None)

    def lemma(self, word: str) -> int | None:
        """The number of a folded word that is known to be a lemma."""
        return self._spelt(word) if self.language.is_english else self.numbers.get(word)

    def readings(self, word: str) -> dict[int, int]:
        """The lemmas that a word can mean, the usual one first, each with how often the corpus means it so.

        People type lemmas, so a lemma weighs as much as all its forms together.
        """
        word = self.language.fold(word)
        rows = slice(bisect_left(self.forms.spellings, word), bisect_right(self.forms.spellings, word))
        found = dict(zip(self.forms.numbers[rows], self.forms.counts[rows], strict=True))
        if (own := self.numbers.get(word)) is not None:
            found[own] = self.frequencies[own]
        if self.language.is_english:
            found = self._english_readings(word, found, own)
        least = max(found.values(), default=0) / _RAREST_READING.get(self.word_class, 20)
        return {
            number: found[number] for number in sorted(found, key=lambda n: (-found[n], n)) if found[number] >= least
        }

    def _english_readings(self, word: str, found: dict[int, int], own: int | None) -> dict[int, int]:
        listed = english.lemmas(self.word_class).get(word, {})
        if true := [number for lemma in listed if (number := self._spelt(lemma)) is not None]:
            kept = {n: count for n, count in found.items() if n in true or self.words[n] not in listed.values()}
            counted = [count for number, count in found.items() if number != own]
            found = {number: max(counted, default=self.frequencies[number]) // _FORMS + 1 for number in true} | kept
        elif not found or (own is not None and self.word_class == "noun"):
            stems = [n for n in map(self._spelt, english.stems(word, self.word_class)) if n is not None]
            if own is not None:
                stems = [n for n in stems if self._hides_plural(own, n, found.get(n, 0))]
            elif (other := self._spelt(word)) is not None:
                stems = [other]
            if stems:
                found = {max(stems, key=self.frequencies.__getitem__): 1}
        merged: dict[int, int] = {}
        for number, count in found.items():
            usual = self._spelt(self.words[number]) or 0
            merged[usual] = merged.get(usual, 0) + count
        if len(merged) == 1:
            return merged
        return {number: count for number, count in merged.items() if self.is_word[number]} or merged

    def _hides_plural(self, name: int, noun: int, as_plural: int) -> bool:
        return self.frequencies[name] < max(self.frequencies[noun], _NAME * as_plural) and bool(self.is_word[noun])

    def _spelt(self, lemma: str) -> int | None:
        """The number of a lemma in the commoner of its spellings."""
        numbers = [self.numbers[word] for word in (lemma, english.other_spelling(lemma)) if word in self.numbers]
        return max(numbers, key=lambda n: (self.frequencies[n], self.words[n]), default=None)

    @cached_property
    def is_word(self) -> np.ndarray:
        """False for what taggers leave behind: punctuation, pieces of words, false lemmas. None of it is an answer."""
        sound = np.array([word[:1].isalnum() and not word.isdigit() for word in self.words], bool)
        if not self.language.is_english:
            return sound
        debris = english.FRAGMENTS | english.false_lemmas(self.word_class) | {*string.ascii_lowercase}
        if self.word_class != "verb":
            sound[[self.numbers[word] for word in debris if word in self.numbers]] = False
            return sound
        frequencies = np.array(self.frequencies)
        inflected = np.bincount(self.forms.numbers, self.forms.counts, len(self))
        common = (
            (frequencies >= _ENOUGH) & (frequencies.sum() > _LARGE_CORPUS) & [" " not in word for word in self.words]
        )
        for odd in (common & (inflected == 0), common & (inflected == frequencies)):
            if 5 * odd.sum() < common.sum():  # otherwise the corpus had only lemmas, or the counts of forms are lost
                debris |= {self.words[number] for number in np.flatnonzero(odd)}
        firsts = (word.partition(" ")[0] for word in self.words)
        return sound & [first not in debris for first in firsts]

    def is_answer(self, number: int) -> bool:
        """Whether a lemma is a word that finds itself, unlike a name such as *pictures* or a rarer spelling."""
        if number not in self._answers:
            self._answers[number] = bool(self.is_word[number]) and number in self.readings(self.words[number])
        return self._answers[number]

    def frequency(self, word: str) -> int:
        """How often the lemma of a word was seen."""
        number = self.find(word)
        return 0 if number is None else self.frequencies[number]

    def is_misspelt(self, word: str) -> bool:
        """Whether an unknown word is about one slip away from a common one."""
        common = Lookup([*self.words[:_COMMON], *(form for form, n, _ in self.forms.rows() if n < _COMMON)], False)
        return bool(common.near(word, likeness=0.99 - 1 / max(len(word.strip()), 4)))

    def top(self, size: int | None) -> Vocabulary:
        """The `size` commonest lemmas, or all of them."""
        words = self.words[:size]
        forms = Forms.of(row for row in self.forms.rows() if row[1] < len(words))
        return replace(self, words=words, frequencies=self.frequencies[:size], forms=forms)

    def to_json(self) -> dict[str, object]:
        return {"words": self.words, "frequencies": self.frequencies, "forms": self.forms}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Vocabulary:
        if isinstance(stored["forms"], dict):
            return cls.from_format_1(**stored)
        return cls(stored["words"], stored["frequencies"], Forms(*stored["forms"]))


def looks_english(pronouns: Vocabulary, prepositions: Vocabulary) -> bool | None:
    """By the commonest of each. None if there are too few to tell."""
    words = [*pronouns.words[:3], *prepositions.words[:3]]
    return len(_ENGLISH_WORDS & {*words}) >= 2 if len(words) > 3 else None


class Vocabularies(NamedTuple):
    """Those of a model."""

    nouns: Vocabulary
    verbs: Vocabulary
    adjectives: Vocabulary
    pronouns: Vocabulary
    prepositions: Vocabulary

    @classmethod
    def in_language(cls, each: Sequence[Vocabulary], code: str | None) -> Vocabularies:
        """With no `code`, they are English, unless they have function words and none of the commonest is English."""
        language = language_of(code)
        if not code and looks_english(each[3], each[4]) is False:
            language = Language()
        pairs = zip(each, cls._fields, strict=True)
        return cls(*(replace(vocabulary, word_class=name[:-1], language=language) for vocabulary, name in pairs))

    def word_at(self, row: int) -> str:
        """The word of a row of the word vectors, which run over the nouns, the verbs, then the adjectives."""
        for vocabulary in self[:2]:
            if row < len(vocabulary):
                return vocabulary.words[row]
            row -= len(vocabulary)
        return self.adjectives.words[row]

    def of_slot(self, slot: str) -> Vocabulary:
        return self.verbs if slot == "verb" else self.nouns
