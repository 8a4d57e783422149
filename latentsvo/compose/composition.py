"""The protocol of the models that compose phrases from a Space: train, compose, save and export."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from latentsvo._base.errors import InputError
from latentsvo.compose.phrase_list import PAIR, Examples
from latentsvo.factorize.regression import Learner, learner_from
from latentsvo.files import saving
from latentsvo.files.opening import StrPath
from latentsvo.files.storage import Folder
from latentsvo.space.labels import Axes
from latentsvo.space.space import Space

KIND = "composition"

Spaces = Space | Sequence[Space]
"""One argument space for all words, or one for each word of a phrase."""


class Composition(ABC):
    """A model that turns words into a vector for their phrase. Arithmetic is in float64.

    Examples are rows such as ``("red", "car", "red_car")``, or a file of them. A row with an unknown word is dropped,
    with a warning that names the word.
    """

    fields: tuple[str, ...] = PAIR
    """What a row of examples holds."""
    learner: Learner | None = None
    phrase_columns: list[str] | None = None
    """The columns of the phrase space that the model was trained on."""
    argument_columns: Sequence[list[str] | None] = (None, None)
    """For a model that learns matrices, the columns that each argument had in training."""

    @abstractmethod
    def train(self, examples: Examples, arguments: Spaces, phrases: Space) -> Self:
        """Fit the parameters, so that the examples compose to their rows of `phrases`."""

    @abstractmethod
    def compose(self, examples: Examples, arguments: Spaces) -> Space:
        """A space with a row for each phrase, in the order of the examples."""

    @abstractmethod
    def export(self, path: StrPath) -> None:
        """Write the parameters as text, without loss."""

    @abstractmethod
    def _contents(self) -> dict[str, Any]:
        """The parameters, as `saving.save` takes them."""

    @classmethod
    @abstractmethod
    def _from_contents(cls, folder: Folder) -> Self:
        """A model with the parameters that `_contents` gave."""

    def save(self, path: StrPath) -> None:
        """Write a folder that `load_composition` and ``apply-composition --load_model`` open."""
        about = {"model": type(self).__name__, "learner": self.learner and asdict(self.learner)}
        columns = {"phrases": self.phrase_columns, "arguments": self.argument_columns}
        saving.save(path, KIND, about, {**self._contents(), "columns": columns})

    @classmethod
    def from_folder(cls, folder: Folder) -> Self:
        model, columns = cls._from_contents(folder), folder.json("columns")
        model.phrase_columns, model.argument_columns = columns["phrases"], columns["arguments"]
        if folder.manifest["learner"]:
            model.learner = learner_from(folder.manifest["learner"])
        return model

    def _untrained(self) -> InputError:
        return InputError(f"This {type(self).__name__} has no parameters yet. Train it, or give them when making it.")


class Named(NamedTuple):
    """A space, and its name in messages."""

    space: Space
    name: str

    @property
    def axes(self) -> Axes:
        return self.space.axes(self.name)


def phrase_space(phrases: Space) -> Named:
    return Named(as_space(phrases, "The phrase space"), "the phrase space")


def named_spaces(arguments: Spaces, words: int) -> list[Named]:
    """The argument space of each of so many words."""
    spaces = list(arguments) if isinstance(arguments, tuple | list) else [arguments]
    checked = [as_space(space, "An argument space") for space in spaces]
    if len(checked) == 1:
        return [Named(checked[0], "the argument space")] * words
    if len(checked) != words:
        wanted = "one argument space, that of the arguments" if words == 1 else f"one argument space or {words}"
        raise InputError(f"This model takes {wanted}, but {len(checked)} were given.")
    return [Named(space, f"argument space {number}") for number, space in enumerate(checked, 1)]


def as_space(space: object, name: str) -> Space:
    if not isinstance(space, Space):
        raise InputError(f"{name} must be a Space, not a {type(space).__name__}. Open a file with Space.load.")
    return space
