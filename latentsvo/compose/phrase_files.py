"""Files of phrases: DISSECT's lines of words, or a table with the same columns."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latentsvo.files.columns import Layout
from latentsvo.files.tables import Table, read_table

logger = logging.getLogger(__name__)

_ALIASES = {
    "word1": "element1",
    "word2": "element2",
    "function": "element1",
    "functor": "element1",
    "argument": "element2",
    "composed_phrase": "phrase",
}
_MOST_CELLS = 12


@dataclass(frozen=True)
class _Phrases(Layout):
    """Rows that begin with `fields`. Their labels may hold a table's separators, as ``red|JJ`` and ``1,000`` do."""

    marks_in_words: bool = True
    comment: str = "^$"  # DISSECT has none, and # may be a label
    fields: tuple[str, ...] = ()

    def fit(self, cells: Sequence[str], separator: str) -> int:
        """A split at the wrong mark leaves spaces inside words, and a last label that is not made of the others."""
        fits = super().fit(cells, separator)
        if not fits or len(cells) < len(self.fields):
            return fits
        *words, label = (cell.replace(" ", "_") for cell in cells[: len(self.fields)])
        whole_words = separator == "\t" or not any(" " in cell for cell in cells[: len(self.fields)])
        return 2 + whole_words + 2 * all(word in label for word in words)

    def __str__(self) -> str:
        return ", ".join(self.fields)


def read_phrases(path: str, fields: tuple[str, ...]) -> tuple[list[list[str]], np.ndarray]:
    """The words of each field, and the line of each row."""
    exact = _Phrases(fields, aliases=_ALIASES, fields=fields)
    # DISSECT allows further cells on a line, and both tabs and spaces between its words.
    cells = tuple(f"cell{number}" for number in range(1, _MOST_CELLS + 1))
    table = read_table(path, exact, _Phrases(cells[:1], cells[1:], fields=fields))
    if table.layout == exact:
        columns = [table.words(name).to_pylist() for name in fields]
    else:
        rows = zip(*(table.column(name).to_pylist() for name in cells if name in table), strict=True)
        words = [_words(table, number, row, len(fields)) for number, row in enumerate(rows)]
        columns = list(map(list, zip(*words, strict=True)))
    if table.cells.num_columns > len(fields):
        logger.warning("%s has %d columns; only %s are read.", path, table.cells.num_columns, exact)
    return columns, table.lines


def _words(table: Table, number: int, cells: tuple[str, ...], count: int) -> list[str]:
    filled = [cell for cell in cells if cell]
    if len(filled) >= count and all(cells[:count]):
        return filled[:count]
    words = [word for cell in filled for word in cell.split(" ") if word]
    has_gap = not all(cells[: len(filled)])  # then spaces inside a cell do not stand for the missing word
    if len(words) != count or (has_gap and words != filled):
        found = " | ".join(filled)[:80]
        raise table.error(number, f"expected the {count} words {table.layout}, found {found!r}. Mend or remove it.")
    return words
