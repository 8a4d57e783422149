"""Sentences of a corpus for each sense of a verb."""

from collections import Counter
from contextlib import closing
from functools import cache
from typing import Any

from latentsvo._base import progress
from latentsvo._base.errors import whole
from latentsvo.files.opening import StrPaths
from latentsvo.methods.protocol import OPEN
from latentsvo.profiles.examples import Example, find_examples
from latentsvo.profiles.senses import Senses

_SHORT = 200
"""In characters."""
_KEPT = 200


def add_sentences(senses: Senses, corpus: StrPaths, top: int = 3, **read_settings: Any) -> Senses:
    """Give each sense at most `top` sentences, and return the senses.

    The best sentence is short and has a noun that the sense lists. The corpus is read until each sense has enough.
    """
    top, words = whole("top", top, 1), senses.inventory.words
    place = cache(senses.inventory.partition.place)
    found: list[dict[str, tuple[int, str, Example]]] = [{} for _ in senses]
    best: Counter[int] = Counter()
    search = find_examples((None, senses.verb, None), corpus, **read_settings)
    with progress.step("Searching the corpus"), closing(search):
        for example in search:
            verb = words.verbs.lemma(example.triple[1] or "")
            subject, object_ = (None if each is None else words.nouns.lemma(each) for each in example.triple[::2])
            # An object that is a pronoun hides the sense.
            number = object_ if example.triple[2] else subject
            if number is None or verb is None or words.verbs.words[verb] != senses.verb:
                continue
            sense, typicality = place(*(OPEN if each is None else each for each in (subject, object_)))
            noun = words.nouns.words[number]
            is_listed = noun in (senses[sense].subjects if object_ is None else senses[sense].objects)
            faults = 4 * (not typicality) + 2 * (not is_listed) + (len(example.text) > _SHORT)
            if example.text not in found[sense] and (len(found[sense]) < _KEPT or not faults):
                found[sense][example.text] = faults, noun, example
                best[sense] += not faults
            if all(best[sense] >= top for sense in range(len(senses))):
                break
    senses.sentences = {sense.sense: _varied([*each.values()])[:top] for sense, each in zip(senses, found, strict=True)}
    return senses


def _varied(found: list[tuple[int, str, Example]]) -> list[Example]:
    """Those with the fewest faults first, and among them one for each noun before any noun's second."""
    turns: Counter[tuple[int, str]] = Counter()
    ranked = []
    for faults, noun, example in found:
        ranked.append(((faults, turns[faults, noun]), example))
        turns[faults, noun] += 1
    return [example for _, example in sorted(ranked, key=lambda each: each[0])]
