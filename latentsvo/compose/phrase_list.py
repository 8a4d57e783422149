"""Lists of phrases, such as ``red car red_car``: reading them, and finding their words in spaces."""

from __future__ import annotations

import logging
import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.words import fold
from latentsvo.files.opening import StrPath
from latentsvo.space.matrices import dense
from latentsvo.space.space import Space

logger = logging.getLogger(__name__)

Examples = Iterable[Sequence[str]] | StrPath
"""Rows of words that end in the phrase's label, or a file of such rows."""

PAIR = ("element1", "element2", "phrase")
_NAMED_WORDS = 20


@dataclass(frozen=True)
class PhraseList:
    columns: list[list[str]]
    """The words in each position. The last position holds the phrases' labels."""
    lines: np.ndarray
    """Each row's line in the file, or its number from 1."""
    path: str | None

    @classmethod
    def of(cls, examples: Examples, fields: tuple[str, ...] = PAIR) -> PhraseList:
        if isinstance(examples, str | os.PathLike):
            from latentsvo.compose.phrase_files import read_phrases

            return cls(*read_phrases(os.fspath(examples), fields), os.fspath(examples))
        rows = list(examples)
        shape = f"({', '.join(fields)})"
        if not rows:
            raise InputError(f"The list of examples is empty. Give at least one {shape}.")
        for number, row in enumerate(rows, 1):
            is_row = isinstance(row, tuple | list | np.ndarray) and len(row) == len(fields)
            if not is_row or not all(isinstance(word, str) for word in row):
                raise InputError(f"Example {number}: expected the {len(fields)} labels {shape}, found {row!r}.")
        return cls([[row[at] for row in rows] for at in range(len(fields))], np.arange(1, len(rows) + 1), None)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def labels(self) -> list[str]:
        return self.columns[-1]

    @property
    def name(self) -> str:
        return self.path or "The list of examples"

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}" if self.path else f"example {self.lines[row]}"

    def take(self, rows: Sequence[int]) -> PhraseList:
        return PhraseList([[words[row] for row in rows] for words in self.columns], self.lines[list(rows)], self.path)

    def look_up(self, *wanted: tuple[int, Space, str]) -> tuple[PhraseList, list[Rows]]:
        """The rows whose words are all known, and their vectors for each (position, space, name of the space).

        The other rows are dropped with a warning that counts them and names the words.
        """
        numbers = [_find(space, self.columns[position]) for position, space, _ in wanted]
        known = np.min(numbers, axis=0) >= 0
        kept = self
        if not known.all():
            missing: dict[tuple[Space, str], list[str]] = {}
            for (position, space, name), found in zip(wanted, numbers, strict=True):
                unknown = (self.columns[position][row] for row in np.flatnonzero(found < 0))
                missing.setdefault((space, name), []).extend(unknown)
            causes = " ".join(_not_in(*where, words) for where, words in missing.items() if words)
            if not known.any():
                raise InputError(f"{self.name} has no row whose words are all known. {causes} Check the labels.")
            dropped = f"Dropped {np.count_nonzero(~known):,} of {len(self):,} {'lines' if self.path else 'examples'}"
            logger.warning("%s (first: %s). %s", dropped, self.place(int(known.argmin())), causes)
            kept = self.take(np.flatnonzero(known).tolist())
        return kept, [Rows(space, found[known]) for (_, space, _), found in zip(wanted, numbers, strict=True)]

    def look_up_distinct(self, *wanted: tuple[int, Space, str]) -> tuple[PhraseList, list[Rows]]:
        """Like `look_up`, without repeated rows. Two different phrases under one label are an error."""
        kept, vectors = self.look_up(*wanted)
        first: dict[str, int] = {}
        for row, label in enumerate(kept.labels):
            earlier = first.setdefault(label, row)
            if earlier != row and any(words[earlier] != words[row] for words in kept.columns):
                raise InputError(
                    f"The label {label!r} stands for two different phrases: {kept.place(earlier)} and "
                    f"{kept.place(row)}. Give each phrase a label of its own."
                )
        rows = list(first.values())
        return kept.take(rows), [each.take(np.array(rows)) for each in vectors]


@dataclass(frozen=True)
class Rows:
    """Rows of a space, one for each example. They are copied only when asked for."""

    space: Space
    numbers: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.numbers), self.space.matrix.shape[1]

    def take(self, chosen: np.ndarray) -> Rows:
        return Rows(self.space, self.numbers[chosen])

    def __getitem__(self, chosen: slice | np.ndarray) -> np.ndarray:
        """Some of the rows, dense and in float64."""
        return np.asarray(dense(self.space.matrix[self.numbers[chosen]]), dtype=np.float64)


def _find(space: Space, words: list[str]) -> np.ndarray:
    """The row of each word, or -1. An accent matches whether it is stored with its letter or after it."""
    numbers = space.find(words)
    for row in np.flatnonzero(numbers < 0):
        composed = unicodedata.normalize("NFC", words[row])
        same = [label for label in space.lookup.meanings(composed) if unicodedata.normalize("NFC", label) == composed]
        numbers[row] = space.find(same)[0] if same else -1
    return numbers


def _not_in(space: Space, name: str, words: list[str]) -> str:
    """Name unknown words. One in another letter case may be another word, so it is pointed out and not taken."""
    near = [label for word in words for label in space.lookup.meanings(word) if fold(label) == fold(word)]
    return f"Not in {name}: {listed(words)}." + (f" It has {listed(near)} in another letter case." if near else "")


def listed(words: Iterable[str]) -> str:
    """The first few distinct words, and how many more there are."""
    distinct = list(dict.fromkeys(words))
    more = len(distinct) - _NAMED_WORDS
    return ", ".join(map(repr, distinct[:_NAMED_WORDS])) + (f" and {more:,} more" if more > 0 else "")
