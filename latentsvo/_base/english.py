"""English words: the lists in data/english, and regular endings."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "english"
FRAGMENTS = frozenset(["re", "co", "de", "pre", "non", "un", "ve", "ll", "gon", "wan", "na", "th", "st"])
"""What tokenizers leave of *re-open* or *gonna*."""
PLAIN_PARTICIPLES = frozenset(
    re.findall(r"\w+", "broadcast cast cut hit hurt let overcome put read run set shed shut split spread upset")
)
"""Participles that are spelled like their verb."""
WITHOUT_PASSIVE = frozenset(["abide", "come", "get", "go", "live", "stand", "swear"])
"""Verbs after which *by* brings no agent: *stood by a friend*."""

_ENDINGS = {
    "noun": [(r"(.+[^s])s", r"\1"), (r"(.+(?:[sxzo]|[cs]h))es", r"\1"), (r"(.+[^aeiou])ies", r"\1y")],
    "verb": [
        (r"(.{2,}[^s])s", r"\1"),
        (r"(.+(?:[sxzo]|[cs]h))es", r"\1"),
        (r"(.+[^aeiou])ie[sd]", r"\1y"),
        (r"(.{2,}[^e])(?:ed|ing)", r"\1e"),
        (r"(.{3,})(?:ed|ing)", r"\1"),
        (r"(.{2,}([^aeiou]))\2(?:ed|ing)", r"\1"),
    ],
}


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (FOLDER / name).read_text("utf-8").splitlines()[1:]]


@cache
def prepositional_verbs() -> list[str]:
    """Verbs that take their object through a fixed preposition: ``rely on``, ``put up with``."""
    return (FOLDER / "prepositional-verbs.txt").read_text("utf-8").splitlines()


@cache
def lemmas(word_class: str) -> dict[str, dict[str, str]]:
    """For forms that lemmatizers get wrong or that have two readings: each true lemma, with the mistake made for it."""
    found: dict[str, dict[str, str]] = {}
    for name, form, lemma, mistake in _rows("lemmas.tsv"):
        if name == word_class:
            found.setdefault(form, {})[lemma] = mistake
    return found


@cache
def false_lemmas(word_class: str) -> set[str]:
    """The mistakes that are not words: *specie*, *swinge*."""
    readings = lemmas(word_class).values()
    return {mistake for each in readings for mistake in each.values()} - {lemma for each in readings for lemma in each}


@cache
def spellings() -> dict[str, str]:
    """The American spelling of each British one, and the other way round."""
    return {word: other for pair in _rows("spellings.tsv") for word, other in (pair, pair[::-1])}


def other_spelling(lemma: str) -> str | None:
    """``apologize for`` for ``apologise for``."""
    first, space, rest = lemma.partition(" ")
    return spellings()[first] + space + rest if first in spellings() else None


def commoner_spellings(words: Iterable[tuple[str, int]]) -> dict[str, str]:
    """From lemmas of one class with their counts: what each lemma in the rarer of two spellings is counted as."""
    totals: dict[str, int] = {}
    both = [(lemma, lemma.partition(" ")[0], count) for lemma, count in words if other_spelling(lemma)]
    for _, first, count in both:
        totals[first] = totals.get(first, 0) + count
    rarer = {word for word, other in spellings().items() if (totals.get(word, 0), word) < (totals.get(other, 0), other)}
    return {lemma: other_spelling(lemma) or lemma for lemma, first, _ in both if first in rarer}


def stems(form: str, word_class: str) -> list[str]:
    """The lemmas that `form` could be a regular inflection of."""
    matches = ((re.fullmatch(pattern, form), lemma) for pattern, lemma in _ENDINGS.get(word_class, ()))
    return [match.expand(lemma) for match, lemma in matches if match]
