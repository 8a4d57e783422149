"""From the triples that a user types to a model's numbers."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from latentsvo._base.errors import InputError, either, excerpt
from latentsvo._base.words import SLOTS, Triple
from latentsvo.counts.vocabulary import Vocabularies
from latentsvo.methods.protocol import OPEN, UNKNOWN, Method, Phrases
from latentsvo.model.fields import MAX_WORDS, Field, FieldReader

_PRIOR_POWER = 0.3
"""How much the commonness of a form's readings counts, beside the log-odds of the triples that they make."""
_KEPT_FIELDS = 1 << 18

_Fields = tuple[Field, Field, Field]


class Readings(NamedTuple):
    """How some triples were read."""

    phrases: Phrases
    unknown: np.ndarray
    """(n, 3): which fields, as they were typed, have a head that the model lacks."""
    altered: np.ndarray
    """Which triples were read with more than a change of case or inflection, or by a choice between two readings."""


class Reader:
    """Reads triples with a model's vocabularies, and with any further nouns that a `method` knows.

    `log_odds` rates phrases, to choose between the readings of a form.
    """

    def __init__(
        self, words: Vocabularies, method: Callable[[], Method], log_odds: Callable[[Phrases], np.ndarray]
    ) -> None:
        self._words, self._method, self._log_odds = words, method, log_odds
        self._fields = FieldReader(words, lambda: method().more_nouns)
        self._field = lru_cache(_KEPT_FIELDS)(self._fields.read)
        self._agents = words.verbs.language.agents.split()

    def read(self, given: Iterable[Triple]) -> Readings:
        """Number the words of triples. `_`, None and pronouns are OPEN, and words that were not counted UNKNOWN."""
        triples = list(given)
        for triple in triples:
            if isinstance(triple, str) or len(triple) != 3:
                raise InputError(f"Expected a (subject, verb, object) tuple, found {triple!r}.")
        heads, (plain, simple) = np.empty((len(triples), 3), np.int64), np.empty((2, len(triples), 3), bool)
        for column, slot in enumerate(SLOTS):
            places: dict[str | None, int] = {}
            codes = np.array([places.setdefault(triple[column], len(places)) for triple in triples], np.intp)
            if wrong := [word for word in places if word is not None and not isinstance(word, str)]:
                raise InputError(f"Expected a word or None as the {slot}, found {wrong[0]!r}.")
            fields = [self._field(word, slot == "verb") for word in places]
            heads[:, column] = np.take([next(iter(field.readings)) for field in fields], codes)
            plain[:, column] = np.take([field.is_plain and len(field.readings) == 1 for field in fields], codes)
            simple[:, column] = np.take([not (word or "").isupper() for word in places], codes)
        unknown, altered = heads == UNKNOWN, plain.sum(axis=1) < len(SLOTS)
        others = {}
        for row in np.flatnonzero(altered | ~simple[:, 1]).tolist():
            # If the verb is in capitals too, they mean nothing.
            fields = [
                self._field(word, slot == "verb", simple[row, 1])
                for word, slot in zip(triples[row], SLOTS, strict=True)
            ]
            unknown[row] = [UNKNOWN in field.readings for field in fields]
            altered[row] = not all(field.is_plain and len(field.readings) == 1 for field in fields)
            others[row] = self._as_active(*fields)
        chosen: list[_Fields] = []
        if others:
            heads[list(others)], chosen = self._choose(list(others.values()))
        modifiers = np.full(
            (len(triples), 3, max((len(f.modifiers) for each in chosen for f in each), default=0)), OPEN
        )
        for row, active in zip(others, chosen, strict=True):
            for column, field in enumerate(active):
                modifiers[row, column, : len(field.modifiers)] = field.modifiers
        return Readings(Phrases(heads, modifiers), unknown, altered)

    def _as_active(self, subject: Field, verb: Field, object_: Field) -> list[_Fields]:
        """A passive turned round, and a preposition in front of the object given to its verb.

        *Passed by* can be either, and gives both.
        """
        preposition, is_open = verb.preposition or object_.preposition, Field({OPEN: 1})
        pairs = verb.readings.items() if preposition and min(verb.readings) >= 0 else ()
        joined = {
            both: n for each, n in pairs if (both := self._fields.with_preposition(each, preposition)) is not None
        }
        with_preposition = [(subject, verb._replace(readings=joined), object_)] if joined else []
        if preposition in self._agents and (verb.has_passive_auxiliary or verb.is_participle):
            return [(object_, verb, subject), *([] if verb.has_passive_auxiliary else with_preposition)]
        if verb.has_passive_auxiliary and self._words.verbs.language.is_english:
            # "She was given a book" keeps its object.
            return [(is_open, verb, subject if preposition or OPEN in object_.readings else object_)]
        return with_preposition if joined and object_.preposition else [(subject, verb, object_)]

    def _choose(self, triples: list[list[_Fields]]) -> tuple[np.ndarray, list[_Fields]]:
        """The likeliest reading of each: *police found body* has *find*, and *monk found abbey* has *found*."""
        choices = [
            (row, fields, choice)
            for row, ways in enumerate(triples)
            for fields in ways
            for choice in product(*(field.readings.items() for field in fields))
        ]
        rows = np.array([row for row, _, _ in choices])
        heads, weights = np.array([choice for _, _, choice in choices]).transpose(2, 0, 1)
        scores = _PRIOR_POWER * np.log(weights).sum(axis=1)
        is_open = (np.bincount(rows)[rows] > 1) & (heads[:, 1] >= 0) & (heads[:, [0, 2]] >= 0).any(axis=1)
        if is_open.any():
            scores[is_open] += np.nan_to_num(self._log_odds(Phrases.of(*np.maximum(heads[is_open], OPEN).T)), nan=-1e9)
        best = np.lexsort((-scores, rows))[np.searchsorted(rows, np.arange(len(triples)))]
        return heads[best], [choices[at][1] for at in best.tolist()]

    def spelt(self, phrases: Phrases, row: int = 0, with_modifiers: bool = False) -> str:
        """A phrase in words, with ``_`` for an open slot."""
        words = []
        for slot, head, rows in zip(SLOTS, phrases.heads[row].tolist(), phrases.modifiers[row].tolist(), strict=True):
            words += [self._words.word_at(each) for each in rows if each >= 0 and with_modifiers]
            words.append(self._word(head, self._words.of_slot(slot).words))
        return " ".join(words)

    def _word(self, number: int, counted: list[str]) -> str:
        if number >= len(counted) and (more := self._method().more_nouns):
            return f"{more.words[number - len(counted)]} (uncounted, like {counted[self._method().stand_in(number)]})"
        return counted[number] if number >= 0 else "_"

    def complaint(self, word: str, slot: str) -> str:
        """Say that a word is unknown, and what may have been meant."""
        if len(word.split()) > MAX_WORDS:
            return f"The {slot} {excerpt(word)} is over the limit of {MAX_WORDS} words."
        vocabulary = self._words.of_slot(slot)
        name, other = ("verbs", self._words.nouns) if slot == "verb" else ("nouns", self._words.verbs)
        message = f"Unknown {slot} {excerpt(word)}: it is not among the model's {len(vocabulary):,} {name}."
        if word in other:
            message += f" It is a {'noun' if slot == 'verb' else 'verb'}; the order is subject, verb, object."
        if near := vocabulary.near(word):
            message += f" Did you mean {either(near)}?"
        return message
