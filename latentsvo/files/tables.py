"""The one reader of tables that people save or type: triples, pairs, ratings, scores and phrase lists.

A caller describes what it expects as one or more `Layout`s, and gets a `Table` of text cells::

    table = read_table(path, Layout(("verb", "noun"), optional=("score",)))
    table.words("verb"), table.numbers("score") if "score" in table else None

Every cell is text until the caller asks for numbers or slots, so ``null`` and ``007`` stay as they are.
"""

import csv
import io
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError, excerpt
from latentsvo.files.columns import Columns, Layout, column_key, parse_columns
from latentsvo.files.guards import unguarded
from latentsvo.files.headers import SEPARATORS, Shape, find_shape, line_error
from latentsvo.files.opening import StrPath, reading, suffix, text_blocks

if TYPE_CHECKING:
    import pandas as pd

MAX_LINE_LENGTH = 100_000
"""Characters in a line. A longer one is refused without reading on."""

_HEAD = 100  # filled lines that are searched for the header, and that settle the separator
_HEAD_LENGTH = 5 * MAX_LINE_LENGTH  # and their characters at most, as each is split in every way
_MISSING = ["NA", "None", "NaN", "NULL", "N/A", "#N/A", "<NA>", "-"]
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NO_NUMBER = ["", "_", *map(str.lower, _MISSING)]
_THOUSANDS = r"^[+−-]?[1-9]\d?\d?[{marks}]\d\d\d$"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Table:
    """The rows of a file, as stripped text. An empty cell is ``""``."""

    path: str
    layout: Layout
    """The layout that the file turned out to have."""
    cells: pa.Table
    """Every column, in the file's order and under the file's own names, made distinct (the layout's, if no header)."""
    positions: Mapping[str, int]
    """Where in `cells` each of the layout's columns is. An optional column may be absent."""
    lines: np.ndarray
    """The line on which each row starts, from 1."""
    has_header: bool

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def select(self, wanted: np.ndarray) -> "Table":
        """The rows where `wanted` is true."""
        return replace(self, cells=self.cells.filter(pa.array(wanted)), lines=self.lines[wanted])

    def column(self, name: str) -> pa.ChunkedArray:
        """The cells of one of the layout's columns."""
        return self.cells.column(self.positions[name])

    def words(self, name: str) -> pa.ChunkedArray:
        """A column in which no cell may be empty."""
        self.require(name, pc.not_equal(self.column(name), ""), "a word")
        return self.column(name)

    def missing(self, name: str) -> np.ndarray:
        """Where a cell is exactly ``NA``, ``None``, ``NaN``, ``NULL``, ``N/A``, ``#N/A``, ``<NA>`` or ``-``."""
        return np.asarray(pc.is_in(self.column(name), pa.array(_MISSING)))

    def text(self, name: str) -> pa.ChunkedArray:
        """A column with its `missing` cells empty."""
        return pc.if_else(self.missing(name), "", self.column(name))

    def slot(self, name: str) -> pa.ChunkedArray:
        """A column of subjects or objects: null where the cell is empty, ``_`` or `missing`."""
        return pc.if_else(pc.is_in(self.column(name), pa.array(["", "_", *_MISSING])), None, self.column(name))

    def unused(self) -> list[str]:
        """The names of the columns that are not the layout's."""
        return [name for at, name in enumerate(self.cells.column_names) if at not in self.positions.values()]

    def numbers(self, name: str, gaps: bool = False) -> np.ndarray:
        """A column of finite numbers, as float64. A decimal comma is read, unless it could mark thousands.

        With `gaps`, a cell that is empty or says ``NA``, ``NaN``, ``None`` or the like gives NaN.
        """
        column = self.column(name)
        if gaps:
            missing = np.asarray(pc.is_in(pc.utf8_lower(column), pa.array(_NO_NUMBER)))
            filled = np.full(len(self), np.nan)
            filled[~missing] = self.select(~missing).numbers(name)
            return filled
        if not pc.all(pc.ascii_is_decimal(column)).as_py():
            self._refuse_thousands(name, marks=",")
            column = pc.replace_substring(column, ",", ".")
            if not pc.all(pc.match_substring_regex(column, _NUMBER)).as_py():
                column = _plain_numbers(self.column(name))
            self.require(name, pc.match_substring_regex(column, _NUMBER), "a number")
        values: np.ndarray = column.cast(pa.float64()).to_numpy()
        self.require(name, np.isfinite(values), "a finite number")
        return values

    def counts(self, name: str) -> np.ndarray:
        """A column of whole numbers from 0 to 10¹⁵, as int64. ``3.0`` and ``1e3`` are whole."""
        self._refuse_thousands(name, marks=".")
        values = self.numbers(name)
        self.require(name, (values >= 0) & (values <= 1e15) & (values % 1 == 0), "a whole number from 0 to 10^15")
        return values.astype(np.int64)

    def require(
        self, name: str, valid: np.ndarray | pa.ChunkedArray, expected: str, remedy: str = "Mend or remove the row."
    ) -> None:
        """Raise an `InputError` for the first row that is not `valid`, naming its line and its cell of `name`."""
        wrong = np.flatnonzero(~np.asarray(valid))
        if wrong.size:
            cell = self.column(name)[wrong[0]].as_py()
            found = excerpt(cell) if cell else "an empty cell"
            own = self.cells.column_names[self.positions[name]]
            name = name if column_key(own) == name else own
            raise self.error(wrong[0], f"expected {expected} as the {name}, found {found}. {remedy}")

    def error(self, row: int, message: str) -> InputError:
        """An error about a row (from 0), with its file and line."""
        return line_error(self.path, self.lines[row], message)

    def _refuse_thousands(self, name: str, marks: str) -> None:
        ambiguous = pc.match_substring_regex(self.column(name), _THOUSANDS.format(marks=marks))
        remedy = "Its mark could be for decimals or thousands. Write 1234 with no mark, and a fraction with a point."
        self.require(name, pc.invert(ambiguous), "a plain number", remedy)


def _plain_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers without a typographic minus or full-width digits, nor marks that can only be for thousands."""
    for typeset, plain in zip("−－．０１２３４５６７８９", "--.0123456789", strict=True):
        column = pc.replace_substring(column, typeset, plain)
    for thousands, decimals in [(",", r"\.\d+"), (r"\.", r",\d+"), (r"[\pZ']", r"([.,]\d+)?")]:
        grouped = pc.match_substring_regex(column, rf"^[+-]?[1-9]\d?\d?({thousands}\d\d\d)+{decimals}$")
        column = pc.if_else(grouped, pc.replace_substring_regex(column, thousands, ""), column)
    return pc.replace_substring(column, ",", ".")


def read_lines(path: StrPath) -> pa.Array:
    """The lines of a table's file. Those of a workbook are its rows, with tabs between the cells."""
    path = os.fspath(path)
    blocks = [_sheet(path)] if suffix(Path(path)) == ".xlsx" else [b for _, b in text_blocks(path, MAX_LINE_LENGTH)]
    return pc.split_pattern(pa.array([text.removesuffix("\n") for text in blocks], pa.large_string()), "\n").flatten()


def read_table(path: StrPath, *layouts: Layout, columns: Columns | None = None, lines: pa.Array | None = None) -> Table:
    """Read a UTF-8 table, plain or compressed, or the first sheet of an .xlsx file, that has one of the `layouts`.

    With a header, columns are found by name, and the layout with the most required columns wins. Without one, they
    go by position, in the layout whose width fits. `columns` is the user's own word on that, as for ``--columns``.
    Empty rows, comments, and title rows above a header are skipped. A cell that `render` guarded is its word again.
    A caller that has the `lines` already passes them on, since a pipe can be read only once.
    """
    path, lines = os.fspath(path), read_lines(path) if lines is None else lines
    wanted = ~_matches(lines, r"^[\s\pZ,;|\"]*$|^```\w*\s*$|^[\s:]*\|[\s|:]*---[\s|:-]*$|^[\s:]*---[\s:-]*\|[\s|:-]*$")
    first = np.flatnonzero(wanted)[:_HEAD]
    first = first[np.cumsum(pc.utf8_length(lines.take(first)).to_numpy()) <= _HEAD_LENGTH]
    head = {int(index): lines[index].as_py() for index in first}
    shape = find_shape(path, head, layouts, parse_columns(columns))

    if shape.header is not None:
        wanted &= np.asarray(pc.not_equal(lines, head[shape.header]))  # files that were joined repeat their header
        wanted[: shape.header] = False
    comments = wanted & _matches(lines, shape.layout.comment)
    table = _tabulate(path, lines, wanted & ~comments, shape)
    if not len(table):
        raise InputError(f"{path} has a header and no rows. Add rows of {shape.layout} under it.")
    if comments.any():
        logger.warning("%s: lines that start with # are left out as comments (%d).", path, comments.sum())
    slots = [name for name in table.positions if re.search("subj|obj|^noun", name)]
    if missing := sum(table.missing(name).sum() for name in slots):
        logger.warning("%s: cells such as NA, None and - are read as open slots (%d).", path, missing)
    return table


def read_sheet(path: StrPath) -> "pd.DataFrame":
    """The cells of a workbook's first sheet, as text."""
    import pandas as pd

    with reading(path) as stream, pd.ExcelFile(stream, engine="openpyxl") as book:
        if len(book.sheet_names) > 1:
            logger.warning("%s: only the first sheet, %s, is read.", path, book.sheet_names[0])
        return pd.read_excel(book, header=None, dtype=str, na_filter=False)


def _sheet(path: str) -> str:
    """A workbook's first sheet as tab-separated text, with a line for each of its rows."""
    sheet = read_sheet(path).replace(r"[\r\n]+", " ", regex=True)
    return sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n")


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(cells, pattern))


def _split(path: str, lines: pa.Array, wanted: np.ndarray, shape: Shape) -> tuple[list, np.ndarray, np.ndarray]:
    """The stripped columns, with one more than are named; and for each row, its line's index and its width at most."""
    import pandas as pd

    mark, top = shape.separator, int(np.argmax(wanted))
    if mark == " ":
        lines = pc.ascii_trim_whitespace(pc.replace_substring_regex(lines, r"[ \t]{2,}|\t", " "))
    widths = pc.count_substring(lines, mark).to_numpy() + 1
    quotes = pc.count_substring(lines, '"').to_numpy() * wanted
    # A quote that is left open is part of a word if every line is a whole row. Between commas, it must stand alone.
    opening = rf'(^|[{mark}])"' + (rf"([{mark}]|$)" if mark in ",;" else "")
    full = len(shape.names) if shape.header is not None else len(shape.layout.required)
    odd = np.flatnonzero(quotes % 2)
    opened = odd[_matches(lines.take(odd), rf'(^|[{mark}]) *"')][:1]
    literal = any(quotes[at] == 1 and re.search(opening, lines[at].as_py()) for at in opened)
    literal = literal and bool((widths[wanted] >= full).all())
    text = "\n".join([mark.join("_" * (len(shape.names) + 1)), *lines[top:].to_pylist(), ""])
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=mark,
            usecols=range(len(shape.names) + 1),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        )
    except pd.errors.ParserError:
        line = max(odd.tolist(), default=top) + 1
        raise line_error(path, line, "a quote is opened and never closed. Close or remove it.") from None
    columns = [pa.chunked_array([frame[name].to_numpy()], pa.large_string()) for name in frame]
    spans = np.ones(len(frame), int)
    if len(frame) < len(lines) - top:
        spans += sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
    starts = top + np.cumsum(spans) - spans
    wanted[starts[spans > 1]] = True  # a quote in a skipped line must not hide the rows under it
    return list(map(pc.utf8_trim_whitespace, columns)), starts, np.where(spans > 1, len(columns), widths[starts])


def _unguarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    marked = pc.starts_with(column, "'")
    if not pc.any(marked).as_py():
        return column
    words = pa.array(map(unguarded, column.filter(marked).to_pylist()), column.type)
    return pc.replace_with_mask(column, marked.combine_chunks(), words)


def _tabulate(path: str, lines: pa.Array, wanted: np.ndarray, shape: Shape) -> Table:
    """The wanted rows, with their widths checked. A column with no name and no text is dropped."""
    cells, starts, widths = _split(path, lines, wanted, shape)
    filled = np.array([pc.not_equal(column, "").to_numpy() for column in cells]) & wanted[starts]
    fewest = max(shape.positions[name] for name in shape.layout.required) + 1
    if shape.separator == " " and shape.header is not None:  # between spaces, a gap would shift the columns
        fewest = len(shape.names)
    for row in np.flatnonzero(filled[-1] | ((widths < fewest) & filled.any(axis=0)))[:1]:
        expected = shape.layout if shape.header is None else ", ".join(filter(None, shape.names))
        remedy = "Quote a cell that holds the separator" if filled[-1, row] else "Fill or remove the row"
        remedy += (
            "." if shape.header is not None else f"; a title or other columns need a header. {shape.layout.remedy}"
        )
        found = f"{widths[row]} {'cell' if widths[row] == 1 else 'cells'}, {excerpt(lines[starts[row]].as_py())}"
        message = f"expected the columns {expected}, split by {SEPARATORS[shape.separator]}; found {found}. {remedy}"
        raise line_error(path, starts[row] + 1, message.strip())

    columns: dict[str, pa.ChunkedArray] = {}
    positions: dict[str, int] = {}
    for at, name in enumerate(shape.names):
        roles = [role for role, place in shape.positions.items() if place == at]
        if filled[at].any() or (name and shape.header is not None) or {*roles} & {*shape.layout.required}:
            positions |= dict.fromkeys(roles, len(columns))
            columns[name if name and name not in columns else f"{name or 'column'} {at + 1}"] = _unguarded(cells[at])
    table = Table(path, shape.layout, pa.table(columns), positions, starts + 1, shape.header is not None)
    return table.select(filled.any(axis=0))
