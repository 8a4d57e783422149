"""From the words that a user types to a model's numbers."""

import re
from collections.abc import Sequence

import numpy as np

from latentsvo._base.errors import InputError, either
from latentsvo._base.words import SLOTS, Triple, fold
from latentsvo.counts.vocabulary import Vocabularies
from latentsvo.methods.protocol import OPEN, UNKNOWN, Phrases

_MAX_FIELD_WORDS = 30


def is_blank(field: str | None) -> bool:
    return field is None or (isinstance(field, str) and field.strip() in ("", "_"))


class Reader:
    """Reads the fields of triples with a model's vocabularies."""

    def __init__(self, words: Vocabularies) -> None:
        self.nouns, self.verbs, self.adjectives, self.pronouns, self.prepositions = words
        self.of_slot = words.of_slot

    def encode(self, triples: Sequence[Triple]) -> Phrases:
        """Number the words of triples. `_`, None and pronouns are OPEN, and words that were not counted UNKNOWN."""
        for triple in triples:
            if isinstance(triple, str) or len(triple) != 3:
                raise InputError(f"Expected a (subject, verb, object) tuple, found {triple!r}.")
        heads = np.empty((len(triples), 3), np.int64)
        others: dict[tuple[int, int], list[int]] = {}
        for column, slot in enumerate(SLOTS):
            fields = [triple[column] for triple in triples]
            known = {field: self._field(field, slot) for field in set(fields)}
            heads[:, column] = [known[field][0] for field in fields]
            others |= {(row, column): known[field][1] for row, field in enumerate(fields) if known[field][1]}
        modifiers = np.full((len(triples), 3, max(map(len, others.values()), default=0)), OPEN, np.int64)
        for place, rows in others.items():
            modifiers[place][: len(rows)] = rows
        return Phrases(heads, modifiers)

    def _field(self, field: str | None, slot: str) -> tuple[int, list[int]]:
        """The number of a field's head, and the vector rows of its other words."""
        if field is not None and not isinstance(field, str):
            raise InputError(f"Expected a word or None as the {slot}, found {field!r}.")
        if field is None or is_blank(field):
            return OPEN, []
        if (whole := self._word(field, slot)) != UNKNOWN:
            return whole, []
        if (joined := self._word(field.replace("-", ""), slot)) != UNKNOWN:
            return joined, []
        words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", fold(field)))
        if len(words) > _MAX_FIELD_WORDS:
            raise InputError(f"The {slot} {field[:40]!r}... is over the limit of {_MAX_FIELD_WORDS} words.")
        numbers = [self._word(word, slot) for word in words]
        head = self._head(words, numbers, slot)
        rows = [self._row(word) for place, word in enumerate(words) if place != head]
        return UNKNOWN if head is None else numbers[head], [row for row in rows if row is not None]

    def _head(self, words: list[str], numbers: list[int], slot: str) -> int | None:
        """The last verb (will *give* up) or noun (tea *cup* of china) before any preposition."""
        stop = next((place for place in range(1, len(words)) if self._is_preposition(words[place])), len(words))
        if slot == "verb":
            verbs = [place for place in range(stop) if numbers[place] >= 0]
            # In "take place" the last word is a verb too, but more often a noun.
            mostly = [p for p in verbs if self.verbs.frequency(words[p]) > self.nouns.frequency(words[p])]
            return max(mostly or verbs, default=None)
        after_a_noun = (place for place in range(1, stop) if numbers[place] == OPEN and numbers[place - 1] >= 0)
        stop = next(after_a_noun, stop)  # "food that I bought"
        for place in reversed(range(stop)):
            if numbers[place] != UNKNOWN and (numbers[place] != OPEN or place == stop - 1):
                return place
            if words[place] not in self.adjectives:
                break
        return None

    def _word(self, word: str, slot: str) -> int:
        if slot != "verb" and self.pronouns.frequency(word) > self.nouns.frequency(word):
            return OPEN
        number = self.of_slot(slot).find(word)
        return UNKNOWN if number is None else number

    def _is_preposition(self, word: str) -> bool:
        return self.prepositions.frequency(word) > self.nouns.frequency(word)

    def _row(self, word: str) -> int | None:
        """A modifier's row in the word vectors, in the class where it is commonest. Function words have none."""
        classes = [self.nouns, self.verbs, self.adjectives, self.pronouns, self.prepositions]
        frequencies = [vocabulary.frequency(word) for vocabulary in classes]
        if frequencies[0] or frequencies[2]:
            frequencies[1] = 0
        best = frequencies.index(max(frequencies))
        number = classes[best].find(word)
        return None if number is None or best > 2 else sum(map(len, classes[:best])) + number

    def complaint(self, word: str, slot: str) -> str:
        """Say that a word is unknown, and what may have been meant."""
        vocabulary = self.of_slot(slot)
        name, other = ("verbs", self.nouns) if slot == "verb" else ("nouns", self.verbs)
        message = f"Unknown {slot} {word!r}: it is not among the model's {len(vocabulary):,} {name}."
        if word in other:
            message += f" It is a {'noun' if slot == 'verb' else 'verb'}; the order is subject, verb, object."
        if near := vocabulary.near(word):
            message += f" Did you mean {either(near)}?"
        return message
