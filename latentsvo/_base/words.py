"""Words as users type them, and the one lookup that finds them in a vocabulary, a space or a vector file."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

Triple = tuple[str | None, str | None, str | None]
"""Subject, verb and object as the user wrote them. ``None`` leaves a slot open: ``(None, "run", None)`` is a verb."""

SLOTS = ("subject", "verb", "object")
SUFFIXES = {"noun": "-n", "verb": "-v", "adjective": "-j", "adverb": "-r"}
"""What follows a word in the labels of a Space, as in DISSECT: ``run-v``."""


_TAGS = {
    "-n": "n noun propn nn nns nnp nnps",
    "-v": "v verb vb vbd vbg vbn vbp vbz",
    "-j": "j a adj jj jjr jjs",
    "-r": "r adv rb",
}
_SUFFIX_OF_TAG = {tag: suffix for suffix, tags in _TAGS.items() for tag in tags.split()}
_TAGGED = re.compile(rf"/c/\w+/([^/]+)(?:/([nvar]))?|(.+?)(?:[-_/|.#]|::?| ?\()((?ai:{'|'.join(_SUFFIX_OF_TAG)}))\)?")


def fold(word: str) -> str:
    """The one spelling under which a word is counted and looked up: trimmed, lower-case, composed."""
    return unicodedata.normalize("NFC", word.strip().lower()).replace("i\u0307", "i")  # that is what İ lowers to


def label(lemma: str, word_class: str) -> str:
    """A word as a Space names it: ``race-n``, ``give_up-v``."""
    return (lemma.replace(" ", "_") if word_class == "verb" else lemma) + SUFFIXES[word_class]


def split_class(word: str) -> tuple[str, str]:
    """A word without its class, and that as one of SUFFIXES or "": ``cat-n``, ``cat_NOUN``, ``/c/en/cat``."""
    if not (match := _TAGGED.fullmatch(word)):
        return word, ""
    return match[1] or match[3], _SUFFIX_OF_TAG.get((match[2] or match[4] or "").lower(), "")


def in_slot(word: str, is_verb: bool) -> str:
    """A word without a class that only repeats what its slot says. *Vitamin-A* is no adjective, and stays whole."""
    bare, suffix = split_class(word)
    return bare if suffix in ("", SUFFIXES["verb" if is_verb else "noun"]) else word


def keyword(name: str) -> str:
    """The name of a method, a set or a condition, however it was typed."""
    return fold(name).replace("_", "-")


class Lookup:
    """Finds labels from a word in any letter case, and without its class: ``Car`` finds ``car-n`` and ``car_NOUN``."""

    def __init__(self, labels: Sequence[str], has_classes: bool = True) -> None:
        self.labels, self._has_classes = labels, has_classes

    @cached_property
    def _meanings(self) -> dict[str, list[int]]:
        meanings: dict[str, list[int]] = {}
        for number, label in enumerate(self.labels):
            folded = fold(label)
            for spelling in dict.fromkeys(_spellings(folded) if self._has_classes else [folded]):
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


def _spellings(label: str) -> list[str]:
    """A label, its usual form, and that without classes: ``red_car`` for ``red-j_car-n``."""
    word, suffix = split_class(label)
    if suffix and "-" in word:
        return [label, word + suffix, re.sub(r"-[nvjr]_", "_", word)]
    return [label, word + suffix, word]
