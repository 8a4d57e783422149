"""The labels of a space's rows and columns."""

from collections.abc import Callable
from typing import NamedTuple

from latentsvo._base.errors import InputError, UnknownWordError, either
from latentsvo._base.words import Lookup

Place = Callable[[int], str]
"""Names row or column i in a message: ``vectors.txt, line 7``."""


def number_labels(labels: list[str], place: Place) -> dict[str, int]:
    """The position of each label. They must be distinct strings."""
    if not all(issubclass(kind, str) for kind in set(map(type, labels))):
        wrong = next(number for number, label in enumerate(labels) if not isinstance(label, str))
        raise InputError(f"{place(wrong)}: expected a string as the label, found {labels[wrong]!r}.")
    numbers = dict(zip(labels, range(len(labels)), strict=True))
    if len(numbers) < len(labels):
        seen: dict[str, int] = {}
        for number, label in enumerate(labels):
            if (first := seen.setdefault(label, number)) != number:
                raise InputError(
                    f"{place(number)}: duplicate label {label!r}, first seen at {place(first)}. Rename or remove one."
                )
    return numbers


def resolve(lookup: Lookup, word: str) -> str:
    """The one label that `word` can mean."""
    meanings = lookup.meanings(word)
    if len(meanings) == 1:
        return meanings[0]
    if meanings:
        raise UnknownWordError(f"{word!r} is ambiguous in this space. Choose {either(meanings[:5])}.")
    near = lookup.near(word)
    hint = f"Did you mean {either(near)}?" if near else f"They look like {either(lookup.labels[:5])}."
    raise UnknownWordError(f"Unknown word {word!r}: it is not among the space's {len(lookup.labels):,} labels. {hint}")


class Axes(NamedTuple):
    """The dimensions of some vectors, under the name by which a message calls them."""

    name: str
    width: int
    labels: list[str] | None = None

    def require(self, other: "Axes") -> None:
        """Refuse vectors of another width or, where both have column labels, with other labels."""
        remedy = "Build both with the same columns and steps, or one as a peripheral space of the other."
        if self.width != other.width:
            raise InputError(
                f"Mismatched dimensions: {other.name} has {other.width:,}, but {self.name} has {self.width:,}. {remedy}"
            )
        if self.labels and other.labels and self.labels != other.labels:
            at = next(at for at in range(self.width) if self.labels[at] != other.labels[at])
            raise InputError(
                f"Mismatched columns: column {at + 1} is {other.labels[at]!r} in {other.name}, but "
                f"{self.labels[at]!r} in {self.name}. {remedy}"
            )
