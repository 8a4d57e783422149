"""The one reader of tables that people save or type: triples, pairs, ratings, scores and phrase lists.

A caller describes what it expects as one or more `Layout`s, and gets a `Table` of text cells::

    table = read_table(path, Layout(("verb", "noun"), optional=("score",)))
    table.words("verb"), table.numbers("score") if "score" in table else None

Every cell is text until the caller asks for numbers, so ``null``, ``NA``, ``#`` and a lone ``"`` are words.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.words import SLOTS
from latentsvo.files.opening import StrPath, text_blocks

MAX_LINE_LENGTH = 100_000
"""Characters in a line. A longer one is refused without reading on."""

_HEAD = 100  # filled lines that are searched for the header, and that settle the separator
_HEAD_LENGTH = 5 * MAX_LINE_LENGTH  # and their characters at most, as each is split in every way
_MAX_ROW_LINES = 50  # lines that one row may span through quoted line breaks
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NO_NUMBER = ["", "-", "_", "na", "n/a", "#n/a", "nan", "none", "null"]
_THOUSANDS = r"^[+−-]?[1-9]\d?\d?[{marks}]\d\d\d$"


def slot_columns(triples: int) -> tuple[str, ...]:
    """The columns of a row of triples: ``subject, verb, object`` for one, ``subject1`` to ``object2`` for two."""
    return tuple(f"{slot}{number + 1 if triples > 1 else ''}" for number in range(triples) for slot in SLOTS)


def slot_aliases(triples: int) -> dict[str, str]:
    """Other names for `slot_columns`, such as ``subj``; in a pair, ``verb_b``, and ``verb`` beside ``verb2``."""
    shorts = {"subj": "subject", "obj": "object"} | {slot: slot for slot in SLOTS}
    suffixes = {"": ""} if triples == 1 else {"": "1", "1": "1", "_a": "1", "2": "2", "_b": "2"}
    return {short + suffix: slot + number for short, slot in shorts.items() for suffix, number in suffixes.items()}


@dataclass(frozen=True)
class Layout:
    """The columns that a table should have. Names are spelled as in ``adj_subj`` and ``verb1``."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names for columns: ``{"freq": "count"}``."""
    headerless: bool = True
    """Whether the header may be left out. The columns are then `required` and `optional`, in that order."""
    marks_in_words: bool = False
    """Whether spaces may be the separator even where most lines hold a comma, a semicolon or a bar."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.required + self.optional

    def fit(self, cells: Sequence[str], separator: str) -> int:
        """How much `cells` look like a row. With no header, the layout and separator that fit best are taken."""
        return len(cells) >= len(self.required) and not any(cells[len(self.names) :])

    def __str__(self) -> str:
        return ", ".join(self.required) + (f" (and optionally {', '.join(self.optional)})" if self.optional else "")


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

    def slot(self, name: str) -> pa.ChunkedArray:
        """A column of subjects or objects: null where the cell is empty or ``_``."""
        column = self.column(name)
        return pc.if_else(pc.is_in(column, pa.array(["", "_"])), pa.scalar(None, column.type), column)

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
            name = name if _keys([own], Layout(())) == [name] else own
            raise self.error(wrong[0], f"expected {expected} as the {name}, found {found}. {remedy}")

    def error(self, row: int, message: str) -> InputError:
        """An error about a row (from 0), with its file and line."""
        return _error(self.path, self.lines[row], message)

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


@dataclass(frozen=True)
class _Shape:
    """What the first lines tell of a file."""

    layout: Layout
    separator: str
    names: list[str]
    positions: dict[str, int]
    header: int | None  # its index among the lines


def read_table(path: StrPath, *layouts: Layout) -> Table:
    """Read a UTF-8 table, plain or compressed, that has one of the `layouts`.

    Cells are split by tabs, commas, semicolons, bars or runs of spaces, and may be quoted as spreadsheets quote them.
    With a header, columns are found by name, and the layout with the most required columns wins. Without one,
    they go by position, in the layout whose width fits. Empty rows, and title rows above a header, are skipped.
    """
    path = os.fspath(path)
    lines = _read_lines(path)
    unfenced = ~np.asarray(pc.match_substring_regex(lines, r"^```\w*\s*$"))  # a table copied from Markdown
    filled = np.asarray(pc.match_substring_regex(lines, r'[^\s\pZ,;|"]')) & unfenced
    first = np.flatnonzero(filled)[:_HEAD]
    first = first[np.cumsum(pc.utf8_length(lines.take(first)).to_numpy()) <= _HEAD_LENGTH]
    head = {int(index): lines[index].as_py() for index in first}
    if not head:
        raise InputError(f"{path} is empty. Expected a table with the columns {_either(layouts)}.")
    shape = _shape_by_header(path, head, layouts) or _shape_by_position(path, head, layouts)

    wanted = unfenced
    if shape.header is not None:
        wanted &= np.asarray(pc.not_equal(lines, head[shape.header]))  # files that were joined repeat their header
        wanted[: shape.header] = False
    if shape.separator == "|":
        wanted &= ~np.asarray(pc.match_substring_regex(lines, r"^[\s|:]*---[\s|:-]*$"))  # Markdown's rule
    rows, indices = _split_rows(lines, wanted, shape)
    table = _tabulate(path, rows, indices + 1, shape)
    if not len(table):
        raise InputError(f"{path} has a header and no rows. Add rows of {shape.layout} under it.")
    return table


def _read_lines(path: str) -> pa.Array:
    blocks = [text.removesuffix("\n") for _, text in text_blocks(path, MAX_LINE_LENGTH)]
    return pc.split_pattern(pa.array(blocks, pa.large_string()), "\n").flatten()


def _shape_by_header(path: str, head: Mapping[int, str], layouts: Sequence[Layout]) -> _Shape | None:
    for index, line in head.items():
        for separator in _SEPARATORS:
            names = _split_quoted(line, separator)
            for layout in sorted(layouts, key=lambda layout: -len(layout.required)):
                keys = _keys(names, layout)
                if not set(layout.required) <= set(keys):
                    continue
                if twice := [name for name in layout.names if keys.count(name) > 1]:
                    raise _error(path, index + 1, f"two columns could be the {twice[0]}. Rename or remove one.")
                above = [_width(text, separator) for at, text in head.items() if at < index]
                if layout.headerless and index - 1 in head and set(above) == {_width(line, separator)}:
                    message = (
                        "this is a header, but what is above it looks like rows. "
                        "Move the header to the top, or leave an empty line between a title and the header."
                    )
                    raise _error(path, index + 1, message)
                positions = {name: keys.index(name) for name in layout.names if name in keys}
                return _Shape(layout, separator, names, positions, index)
    return None


def _keys(names: Sequence[str], layout: Layout) -> list[str]:
    """A header's names as the layout spells them. An alias gives way to the name itself."""
    keys = [re.sub(r"_(?=\d)", "", re.sub(r"[\s_-]+", "_", name.casefold())).lstrip("#_") for name in names]
    aliases = {alias: name for alias, name in layout.aliases.items() if name not in keys}
    return [aliases.get(key, key) for key in keys]


def _shape_by_position(path: str, head: Mapping[int, str], layouts: Sequence[Layout]) -> _Shape:
    first, line = next(iter(head.items()))
    _refuse_incomplete_header(path, head, layouts)
    candidates = [layout for layout in layouts if layout.headerless]
    if not candidates:
        message = f"expected a header that names the columns {_either(layouts)}, found {excerpt(line)}."
        raise _error(path, first + 1, message)
    common = [mark for mark in "\t,;|" if 2 * sum(mark in text for text in head.values()) > len(head)]

    def fit(shape: _Shape) -> int:
        return sum(shape.layout.fit(_split_quoted(text, shape.separator), shape.separator) for text in head.values())

    candidates.sort(key=lambda layout: len(layout.names))
    choices = [(each, mark) for each in candidates for mark in common or (" " if len(each.names) > 1 else "\t")]
    choices += [(each, " ") for each in candidates if common and each.marks_in_words]
    shapes = [
        _Shape(layout, separator, list(layout.names), {name: at for at, name in enumerate(layout.names)}, None)
        for layout, separator in choices
    ]
    fits = list(map(fit, shapes))
    best = [shape for shape, score in zip(shapes, fits, strict=True) if score == max(fits)]
    if max(fits) and best[0].separator == "," and any(shape.separator == ";" for shape in best):
        raise _error(path, first + 1, f"commas or semicolons could split these rows. Add a header: {best[0].layout}.")
    return best[0]


def _refuse_incomplete_header(path: str, head: Mapping[int, str], layouts: Sequence[Layout]) -> None:
    """A header with a misnamed column must not pass for a row of words."""
    index, line = next(iter(head.items()))
    for separator in _SEPARATORS:
        names = _split_quoted(line, separator)
        layout = max(layouts, key=lambda layout: len(set(layout.names) & set(_keys(names, layout))))
        keys = _keys(names, layout)
        if len(set(layout.names) & set(keys)) >= 2:
            missing = ", ".join(name for name in layout.required if name not in keys)
            message = f"the header {excerpt(line)} lacks {missing}. Name the columns {layout}."
            raise _error(path, index + 1, message)


def _split_rows(lines: pa.Array, wanted: np.ndarray, shape: _Shape) -> tuple[pa.Array, np.ndarray]:
    """The cells of the wanted lines, a list for each row, and the index of the line on which each row starts.

    Arrow splits all lines whose quotes, if any, enclose nothing special. Only the rest pass through Python.
    """
    separator = shape.separator
    hard = np.array(pc.match_substring(lines, '"')) & wanted
    plain = lines
    if hard.any():
        mark = r" \t" if separator == " " else re.escape(separator)
        cell = rf'([^"{mark}]*| *"[^"{mark}]+" *)' if separator == " " else rf'([^"{mark}]*| *"[^"{mark}]*" *)'
        hard &= ~np.asarray(pc.match_substring_regex(lines, rf"^{cell}([{mark}]{cell})*$"))
        plain = pc.replace_substring(lines, '"', "")

    parsed: dict[int, list[str]] = {}
    easy = wanted & ~hard
    end = 0
    for start in np.flatnonzero(hard).tolist():
        if start >= end:
            parsed[start], end = _quoted_row(lines, start, shape)
            easy[start:end] = False

    plain = plain.filter(easy)
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(plain))
    else:
        rows = pc.split_pattern(plain, separator)
    indices = np.flatnonzero(easy)
    if not parsed:
        return rows, indices
    indices = np.concatenate([indices, list(parsed)])
    order = np.argsort(indices, kind="stable")
    return pa.concat_arrays([rows, pa.array(list(parsed.values()), rows.type)]).take(order), indices[order]


def _quoted_row(lines: pa.Array, start: int, shape: _Shape) -> tuple[list[str], int]:
    """The row that starts at a line with quotes, and the index of the line after it.

    A quote is a word where taking it for quoting would swallow cells or rows that the table needs.
    """
    separator = shape.separator
    line = lines[start].as_py()
    if line.count('"') % 2 and separator != " ":
        lone = any((cell[2] or "").strip() == '"' for cell in _cell_pattern(separator).finditer(line))
        spanned = [line]
        for following in lines.slice(start + 1, _MAX_ROW_LINES - 1):
            spanned.append(following.as_py())
            if spanned[-1].count('"') % 2:
                joined = _split_quoted("\n".join(spanned), separator)
                if len(joined) >= _fewest_cells(shape) and not _are_rows(spanned, shape, lone):
                    return joined, start + len(spanned)
                break
    cells = _split_quoted(line, separator)
    unquoted = line.split() if separator == " " else line.split(separator)
    lone_quotes = sum(cell.strip() == '"' for cell in unquoted)
    swallowed = lone_quotes > 1 and len(cells) < len(unquoted) <= len(shape.names)
    return (unquoted if swallowed else cells), start + 1


def _are_rows(spanned: Sequence[str], shape: _Shape, after_lone_quote: bool) -> bool:
    """Whether lines between two quotes are rows with stray quotes in them, and not one row with a line break."""
    if shape.separator != "\t" and not after_lone_quote:
        return False  # a long note may well have commas on every line
    full = _fewest_cells(shape) if shape.header is None or after_lone_quote else len(shape.names)
    return all(text.count(shape.separator) + 1 >= full for text in spanned if text.strip())


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = r" \t" if separator == " " else re.escape(separator)
    after = rf"[{mark}]+" if separator == " " else rf" *+[{mark}]"
    return re.compile(rf'(?: *+"((?:[^"]|"")*+)"|([^{mark}\n]*+))(?:({after})| *+\Z)')


def _split_quoted(text: str, separator: str) -> list[str]:
    """Stripped cells. Quotes count only around a whole cell. No cells if a line break is outside them."""
    pattern = _cell_pattern(separator)
    text = text.strip(" \t") if separator == " " else text
    cells, position = [], 0
    while match := pattern.match(text, position):
        quoted, bare, more = match.groups()
        cells.append((bare if quoted is None else quoted.replace('""', '"')).strip())
        if not more:
            return cells
        position = match.end()
    return []


def _width(line: str, separator: str) -> int:
    return sum(map(bool, _split_quoted(line, separator)))


def _fewest_cells(shape: _Shape) -> int:
    """A row may stop after its last required cell, except between spaces, where a gap would shift the columns."""
    if shape.separator == " " and shape.header is not None:
        return len(shape.names)
    return max(shape.positions[name] for name in shape.layout.required) + 1


def _tabulate(path: str, rows: pa.Array, lines: np.ndarray, shape: _Shape) -> Table:
    """Turn lists of cells into columns, dropping empty rows and checking each row's width."""
    cells = pc.utf8_trim_whitespace(rows.flatten())
    widths = pc.list_value_length(rows).to_numpy()
    starts = np.cumsum(widths, dtype=np.int64) - widths
    has_text = np.asarray(pc.not_equal(cells, ""))
    reach = widths  # how far into each row there is text
    if not has_text.all():
        reach = np.maximum.reduceat(np.arange(1, len(cells) + 1) * has_text, starts) - starts
    kept = reach > 0
    widths, starts, reach, lines = widths[kept], starts[kept], reach[kept], lines[kept]

    wrong = np.flatnonzero((widths < _fewest_cells(shape)) | (reach > len(shape.names)))
    if wrong.size:
        row = wrong[0]
        found = cells.slice(starts[row], reach[row]).to_pylist()
        expected = shape.layout if shape.header is None else ", ".join(filter(None, shape.names))
        remedy = "Quote a cell that holds the separator" if len(found) > len(shape.names) else "Fill or remove the row"
        if shape.header is None:
            remedy += "; a title or other columns need a header"
        message = (
            f"expected the columns {expected}, split by {_SEPARATORS[shape.separator]}; "
            f"found {len(found)} {'cell' if len(found) == 1 else 'cells'}, {excerpt(' | '.join(found))}. {remedy}."
        )
        raise _error(path, lines[row], message)

    known = {at: name for name, at in shape.positions.items()}
    columns: dict[str, pa.Array] = {}
    positions = {}
    for at, name in enumerate(shape.names):
        present = reach > at
        named = name if shape.header is not None else name in shape.layout.required
        if not named and not present.any():
            continue
        column = cells.take(pa.array(starts + at, mask=~present)).fill_null("")
        if not named and not pc.any(pc.not_equal(column, "")).as_py():
            continue
        if at in known:
            positions[known[at]] = len(columns)
        columns[name if name and name not in columns else f"{name or 'column'} {at + 1}"] = column
    return Table(path, shape.layout, pa.table(columns), positions, lines, shape.header is not None)


def _error(path: str, line: int, message: str) -> InputError:
    return InputError(f"{path}, line {line}: {message}")


def _either(layouts: Sequence[Layout]) -> str:
    distinct = list(dict.fromkeys(map(str, layouts)))
    return "; or ".join(distinct) if len(distinct) <= 3 else f"{distinct[0]}; or those of another known layout"
