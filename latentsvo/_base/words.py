"""Words as users type them, and the one lookup that finds them in a vocabulary, a space or a vector file."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

Triple = tuple[str | None, str | None, str | None]
"""Subject, verb and object as the user wrote them. ``None`` leaves a slot open: ``(None, "run", None)`` is a verb."""

SLOTS = ("subject", "verb", "object")
SUFFIXES = {"noun": "-n", "verb": "-v", "adjective": "-j", "adverb": "-r"}
"""What follows a word in the labels of a Space, as in DISSECT: ``run-v``."""


def fold(word: str) -> str:
    """The one spelling under which a word is counted and looked up: trimmed, lower-case, composed."""
    return unicodedata.normalize("NFC", word.strip().lower())


def keyword(name: str) -> str:
    """The name of a method, a set or a condition, however it was typed."""
    return fold(name).replace("_", "-")


class Lookup:
    """Finds labels from a word in any letter case, and without its class: ``Car`` finds ``car-n``."""

    def __init__(self, labels: Sequence[str], has_classes: bool = True) -> None:
        self.labels, self._has_classes = labels, has_classes

    @cached_property
    def _meanings(self) -> dict[str, list[int]]:
        meanings: dict[str, list[int]] = {}
        for number, label in enumerate(self.labels):
            folded = fold(label)
            for spelling in dict.fromkeys([folded, _classless(folded)] if self._has_classes else [folded]):
                meanings.setdefault(spelling, []).append(number)
        return meanings

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The label that each spelling finds: the one spelled exactly so, or else the first that it can mean."""
        exact = {label: number for number, label in enumerate(self.labels)}
        return exact | {spelling: found[0] for spelling, found in self._meanings.items() if spelling not in exact}

    def find(self, word: str) -> int | None:
        return self.numbers.get(word, self.numbers.get(fold(word)))

    def meanings(self, word: str) -> list[str]:
        """All the labels that a word can mean. ``red car`` can mean ``red-j_car-n``."""
        found = self._meanings.get(fold(word)) or self._meanings.get("_".join(fold(word).split()), [])
        return [self.labels[number] for number in found]

    def near(self, word: str, likeness: float = 0.7) -> list[str]:
        """Up to three labels that are spelled like `word`."""
        from difflib import get_close_matches

        spellings = get_close_matches(fold(word)[:100], self.numbers, n=6, cutoff=likeness)
        return list(dict.fromkeys(self.labels[self.numbers[spelling]] for spelling in spellings))[:3]


def _classless(label: str) -> str:
    """``red_car`` for ``red-j_car-n``."""
    return "_".join(word[:-2] if word[-2:] in SUFFIXES.values() else word for word in label.split("_"))
