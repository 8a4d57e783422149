"""The defaults of `count`, and the weights of a merge."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from latentsvo._base.errors import InputError, check_whole, whole
from latentsvo._base.settings import setting

_FUNCTION_WORDS = 200
"""How many pronouns, and how many prepositions, are told apart."""

USUAL_PHRASES = 100_000
"""How many phrases of each kind are counted when a step needs them and its input is a corpus."""

Weights = Sequence[int] | str | None
"""How many times each input of a merge counts: ``[1, 50]`` or ``"1,50"``."""
_HEAVIEST = 1_000_000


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


def checked_weights(weights: Weights, n_inputs: int) -> list[int]:
    """A weight for each input. None gives them all 1."""
    if weights is None:
        return [1] * n_inputs
    if n_inputs < 2:
        raise InputError("--weights needs two inputs or more, as in `bundled mine/ --weights 1,50`.")
    given: list[object] = list(weights) if isinstance(weights, Iterable) else [weights]
    if isinstance(weights, str):
        given = [int(each) if each.strip().isdecimal() and len(each) < 20 else each for each in weights.split(",")]
    if len(given) != n_inputs:
        raise InputError(
            f"Expected {n_inputs} weights, one for each input and with commas between them, found {len(given)}. "
            "A folder is one input."
        )
    return [whole("A weight", int(w) if isinstance(w, float) and w.is_integer() else w, 1, _HEAVIEST) for w in given]


def is_weighted(about: Mapping[str, Any]) -> bool:
    """Whether some corpus counts more than once in the Counts that have this `about`."""
    return any(source["weight"] > 1 for source in about.get("sources", ()))
