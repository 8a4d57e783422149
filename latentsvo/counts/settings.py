"""The defaults of `count`."""

from dataclasses import dataclass

from latentsvo._base.errors import check_whole
from latentsvo._base.settings import setting

_FUNCTION_WORDS = 200
"""How many pronouns, and how many prepositions, are told apart."""

USUAL_PHRASES = 100_000
"""How many phrases of each kind are counted when a step needs them and its input is a corpus."""


@dataclass(frozen=True)
class CountSettings:
    """How many of the commonest words are counted, and how far a window reaches either side."""

    nouns: int = setting(25_000, "How many of the commonest nouns to keep.")
    verbs: int = setting(7_000, "Likewise for verbs.")
    adjectives: int = setting(3_000, "Likewise for adjectives.")
    contexts: int = setting(2_000, "Likewise for context words.")
    window: int = setting(5, "How many tokens either side are context.")
    phrases: int = setting(0, "How many phrases of each kind get contexts.")

    def __post_init__(self) -> None:
        check_whole(self, 1, 2_000_000, "nouns", "verbs", "adjectives", "contexts")
        check_whole(self, 1, 1_000, "window")
        check_whole(self, 0, 100_000_000, "phrases")

    def class_sizes(self) -> dict[str, int]:
        """How many words of each class are kept."""
        sizes = {"noun": self.nouns, "verb": self.verbs, "adjective": self.adjectives}
        return sizes | {"pronoun": _FUNCTION_WORDS, "preposition": _FUNCTION_WORDS}
