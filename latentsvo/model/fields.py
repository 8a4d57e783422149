"""Reading one field of a triple, such as ``was eaten by`` or ``the old chef``, with a model's vocabularies."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from latentsvo._base import english
from latentsvo._base.words import in_slot, split_class
from latentsvo.counts.vocabulary import Vocabularies, Vocabulary
from latentsvo.methods.protocol import OPEN, UNKNOWN

MAX_WORDS = 30


class Field(NamedTuple):
    readings: dict[int, int]
    """The numbers that its head can have, the usual one first, each with a weight. Or OPEN, or UNKNOWN."""
    is_plain: bool = True
    """Whether it is read as it was typed, case and inflection aside."""
    modifiers: tuple[int, ...] = ()
    """Its other words, as rows of the word vectors."""
    preposition: str = ""
    """The one that opens a noun phrase, or that follows a verb without being a part of it."""
    has_passive_auxiliary: bool = False
    is_participle: bool = False


def is_blank(field: str | None) -> bool:
    return field is None or (isinstance(field, str) and field.strip() in ("", "_"))


class FieldReader:
    def __init__(self, words: Vocabularies, more_nouns: Callable[[], Vocabulary | None]) -> None:
        self._more_nouns = more_nouns
        self._classes, self._language = words, words.verbs.language
        self._nouns, self._verbs, self._adjectives, self._pronouns, self._prepositions = words

    def read(self, field: str | None, is_verb: bool, has_names: bool = True) -> Field:
        """With `has_names`, a word in capitals is a name and never a pronoun: *US*, *WHO*."""
        if field is None or is_blank(field):
            return Field({OPEN: 1})
        whole = " ".join(re.sub("[\u00ad\u200b\u2060\ufeff]", "", field).split())  # these are invisible
        classless = in_slot(whole, is_verb)
        others = classless.replace("_", " "), whole.replace("-", ""), unicodedata.normalize("NFKC", whole)
        for spelling in dict.fromkeys([whole, classless, *others]):
            found = self._verb(spelling) if is_verb else self._noun(spelling, has_names)
            if UNKNOWN not in found and not (is_verb and self._may_be_passive(spelling)):
                ending = spelling.partition(" ")[0].lower()
                is_plain = OPEN not in found and (is_verb or max(found) < len(self._nouns))
                return Field(found, is_plain, is_participle=is_verb and self._is_participle(ending))
        words = self._words(split_class(whole)[0])
        if not 0 < len(words) <= MAX_WORDS:
            return Field({UNKNOWN: 1})
        return (
            self._verb_phrase(list(map(self._language.fold, words))) if is_verb else self._noun_phrase(words, has_names)
        )

    def with_preposition(self, verb: int, preposition: str) -> int | None:
        """The verb that this one makes with a particle or preposition, if the model has it."""
        lemma = self._verbs.words[verb]
        return self._verbs.find(preposition + lemma if self._language.is_prefixing else f"{lemma} {preposition}")

    def _words(self, field: str) -> list[str]:
        """Runs of letters, digits and combining marks, without a class or an English possessive. *U.S.* stays whole."""
        words = []
        for piece in re.sub(r"['’][sS]\b", "", field).split():
            bare = split_class(piece)[0]
            kept = (each if unicodedata.category(each)[0] in "LMN" or each in "\u200c\u200d" else " " for each in bare)
            runs = "".join(kept).split()
            words += [bare] if len(runs) > 1 and bare in self._nouns else runs
        return words

    def _may_be_passive(self, phrase: str) -> bool:
        """*Passed by* may be, though a model has the verb *pass by*."""
        words = self._language.fold(phrase).split()
        return len(words) > 1 and words[-1] in self._language.agents.split() and self._is_participle(words[0])

    def _verb(self, word: str) -> dict[int, int]:
        return self._verbs.readings(word) or {UNKNOWN: 1}

    def _noun(self, word: str, has_names: bool) -> dict[int, int]:
        is_name = has_names and len(word) > 1 and word.isupper()
        if not is_name and self._pronouns.frequency(word) > self._nouns.frequency(word):
            return {OPEN: 1}
        if found := self._nouns.readings(word):
            return found
        number = more.find(word) if (more := self._more_nouns()) else None
        return {UNKNOWN if number is None else len(self._nouns) + number: 1}

    def _verb_phrase(self, words: list[str]) -> Field:
        """The head is the last verb (will *give* up, wants to *eat*) before any preposition or particle."""
        # In "take place" the last word is a verb too, but more often a noun.
        is_verb = [self._verbs.frequency(word) > self._nouns.frequency(word) for word in words]
        infinitives, passives = self._language.infinitives.split(), self._language.passives.split()
        small = [self._is_preposition(word) or word in self._language.particles.split() for word in words]
        small = [
            flag and not (word in infinitives and any(is_verb[at + 1 : at + 2]))
            for at, (word, flag) in enumerate(zip(words, small, strict=True))
        ]
        stop = next((place for place in range(1, len(words)) if small[place]), len(words))
        places = [place for place in range(stop) if words[place] in self._verbs]
        head = max([place for place in places if is_verb[place]] or places, default=None)
        if head is None or self._hides_a_verb(words[head:stop]):
            return Field({UNKNOWN: 1})
        readings, end = self._verb(words[head]), head + 1
        start = stop if all(word.endswith("ly") for word in words[end:stop]) else end  # "relies heavily on"
        for size in (1, 2):
            tail = words[start : start + size]
            if self._may_be_passive(" ".join([words[head], *tail])):
                break
            joined = {
                self.with_preposition(verb, " ".join(tail)): weight for verb, weight in self._verb(words[head]).items()
            }
            if len(tail) == size and (found := {verb: weight for verb, weight in joined.items() if verb is not None}):
                readings, end = found, start + size
        rest = words[:head] + words[head + 1 : min(start, end)] + words[end:]
        is_participle = self._is_participle(words[head])
        has_auxiliary = any(word in passives for word in words[:head][-2:]) and not words[head].endswith("ing")
        has_auxiliary &= not any(word in infinitives for word in words[:head][-1:])
        preposition = words[-1] if end < len(words) and small[-1] else ""
        return Field(readings, not rest, self._rows(rest), preposition, has_auxiliary, is_participle)

    def _hides_a_verb(self, words: list[str]) -> bool:
        """Whether the last verb that is known only leads up to an unknown one: "has *zorked*", "wants to *zork*"."""
        return (
            len(words) > 1
            and not any(words[-1] in vocabulary for vocabulary in self._classes)
            and not words[-1].endswith("ly")
        )

    def _is_participle(self, word: str) -> bool:
        """Whether an English form can be that of a passive: *cooked*, *found*, *cut*."""
        lemmas = {self._verbs.words[number] for number in self._verbs.readings(word)}
        is_past = bool(lemmas - {word, english.other_spelling(word)}) and not word.endswith(("s", "ing"))
        is_participle = (is_past or word in english.PLAIN_PARTICIPLES) and not lemmas & english.WITHOUT_PASSIVE
        return self._language.is_english and is_participle

    def _noun_phrase(self, typed: list[str], has_names: bool) -> Field:
        """The head is the last noun (tea *cup* of china), or the first, before any preposition or conjunction."""
        words = list(map(self._language.fold, typed))
        start = int(len(words) > 1 and self._is_preposition(words[0]))
        readings = [self._noun(word, has_names) for word in typed]
        stop = len(words)
        for place in reversed(range(start + 1, len(words))):
            after_a_noun = OPEN in readings[place] and min(readings[place - 1]) >= 0  # "food that I bought"
            if (
                after_a_noun
                or self._is_preposition(words[place])
                or words[place] in self._language.conjunctions.split()
            ):
                stop = place
        if stop - start > 1 and words[stop - 1] in self._nouns:  # "the mine" is no pronoun
            readings[stop - 1] = self._nouns.readings(words[stop - 1])
        places = [place for place in range(start, stop) if OPEN not in readings[place]] or [stop - 1]
        if not self._language.is_english:  # an adjective is passed over, on whichever side it stands
            places = [
                p for p in places if self._adjectives.frequency(words[p]) <= self._nouns.frequency(words[p])
            ] or places
        elif UNKNOWN in readings[places[-1]] and words[places[-1]] in self._adjectives:
            places = places[:-1] or places
        if self._language.is_english:  # a letter is no head: "vitamin C", "n/a"
            places = [place for place in places if len(words[place]) > 1 or OPEN in readings[place]]
        if not places:
            return Field({UNKNOWN: 1})
        head = places[0 if self._language.is_head_first else -1]
        return Field(readings[head], False, self._rows(words[:head] + words[head + 1 :]), words[0] * start)

    def _is_preposition(self, word: str) -> bool:
        is_agent = word in self._language.agents.split()
        return is_agent or self._prepositions.frequency(word) > self._nouns.frequency(word)

    def _rows(self, words: list[str]) -> tuple[int, ...]:
        """The rows of content words in the word vectors, each in the class where it is commonest."""
        rows = []
        for word in words:
            frequencies = [vocabulary.frequency(word) for vocabulary in self._classes]
            if frequencies[0] or frequencies[2]:
                frequencies[1] = 0
            best = frequencies.index(max(frequencies))
            if best <= 2 and (number := self._classes[best].find(word)) is not None:
                rows.append(sum(map(len, self._classes[:best])) + number)
        return tuple(rows)
