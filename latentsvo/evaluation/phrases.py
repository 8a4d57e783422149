"""From a table's columns of words to triples."""

from collections.abc import Iterable, Mapping

import numpy as np

from latentsvo._base.words import SLOTS, SUFFIXES, Triple, fold, split_class
from latentsvo.files.tables import Table

MODIFIER = "_modifier"
_IS_VERB = dict.fromkeys(("v", "verb"), True) | dict.fromkeys(("n", "noun", "a", "j", "adj", "adjective"), False)


def read_sides(table: Table, roles: Mapping[str, str]) -> list[list[Triple]]:
    """The first triple of every row, then the second, and so on. `roles` gives the column of ``verb1`` and the like.

    A slot with no column is open. A landmark makes a second triple with the arguments of the first.
    """
    if "word1" in roles:
        return [_single_words(table, roles[word], roles.get("pos")) for word in ("word1", "word2")]
    sides = []
    for number in ("", "1", "2", "3", "4"):
        if names := [roles[slot + number] for slot in SLOTS if slot + number in roles]:
            triples: list[Triple] = list(zip(*(_fields(table, roles, slot + number) for slot in SLOTS), strict=True))
            table.require(roles.get("verb" + number, names[0]), np.array(list(map(any, triples))), "a word")
            sides.append(triples)
    if "particle" in roles:
        pairs = zip(sides[0], table.slot(roles["particle"]).to_pylist(), strict=True)
        sides[0] = [(s, f"{verb} {particle}" if verb and particle else verb, o) for (s, verb, o), particle in pairs]
    if "landmark" in roles:
        table.words(roles["verb"])
        landmarks = table.words(roles["landmark"]).to_pylist()
        sides.append([(s, landmark, o) for (s, _, o), landmark in zip(sides[0], landmarks, strict=True)])
    return sides


def key(triples: Iterable[Triple]) -> tuple[str, ...]:
    """What stays of some triples when letter case and Unicode form are set aside."""
    return tuple(fold(word or "") for triple in triples for word in triple)


def has_suffixes(table: Table, name: str) -> bool:
    """Whether most words of a column end in their class, as ``sun-n`` does."""
    return 2 * sum(bool(split_class(word)[1]) for word in table.column(name).to_pylist()) > len(table)


def _fields(table: Table, roles: Mapping[str, str], role: str) -> list[str | None]:
    """One slot of every row: ``company``, ``private company``, or None if it is open."""
    if role not in roles:
        return [None] * len(table)
    heads: list[str | None] = table.slot(roles[role]).to_pylist()
    if role + MODIFIER not in roles:
        return heads
    pairs = zip(table.slot(roles[role + MODIFIER]).to_pylist(), heads, strict=True)
    return [f"{modifier} {head}" if modifier and head else head for modifier, head in pairs]


def _single_words(table: Table, name: str, pos: str | None) -> list[Triple]:
    """Verbs as (None, verb, None) and other words as (word, None, None). A word with no class is a noun."""
    words = table.words(name).to_pylist()
    classes = [fold(cell) for cell in table.column(pos).to_pylist()] if pos else ["n"] * len(words)
    if pos:
        table.require(pos, np.array([each in _IS_VERB for each in classes]), "N, V or A")
    triples: list[Triple] = []
    for word, word_class in zip(words, classes, strict=True):
        lemma, suffix = split_class(word)
        is_verb = suffix == SUFFIXES["verb"] if suffix else _IS_VERB[word_class]
        triples.append((None, lemma, None) if is_verb else (lemma, None, None))
    return triples
