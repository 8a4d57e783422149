"""Rows as text, for people and for programs. Standard library only: every query prints through here."""

import csv
import html
import io
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from latentsvo._base.errors import check_choice
from latentsvo.files import latex
from latentsvo.files.cells import Figure, Heading
from latentsvo.files.guards import CONTROL, guarded_column

Columns = dict[str, list[Any]]

_DECIMALS = 3  # in the forms for people
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
FORMATS_WITH_NOTES = ("markdown", "latex")


def render(rows: Sequence[Mapping[str, Any]], format: str = "table", notes: Sequence[str] = ()) -> str:
    """Rows as a ``table``, ``json``, ``csv``, ``tsv``, ``markdown`` or ``latex``, ending in a newline.

    Columns come in the order in which rows first name them. None, NaN and a missing key are null or empty.
    JSON, CSV and TSV keep full precision; the other forms round to three decimals. No rows give ``[]`` in JSON
    and no text otherwise. CSV and TSV have guarded cells, which `read_table` reads back as they were.
    Markdown and LaTeX, which go into documents, have the `notes` under the table.
    """
    names: dict[str, Any] = {}
    for row in rows:
        names.update(row)
    return render_columns({name: [row.get(name) for row in rows] for name in names}, format, notes)


def render_columns(columns: Columns, format: str = "table", notes: Sequence[str] = ()) -> str:
    """`render` for a table that is held as columns of equal length."""
    check_choice("format", format, FORMATS)
    if not columns:
        return "[]\n" if format == "json" else ""
    columns = {name: _plain(values) for name, values in columns.items()}
    under = [list(map(printable, notes))] if format in FORMATS_WITH_NOTES else []
    return _WRITERS[format](columns, *under) + "\n"


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in ``\\x1b``."""
    return CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _plain(values: list[Any]) -> list[Any]:
    """Python's own values for NumPy's, and None for NaN."""
    if set(map(type, values)) <= {str, int, type(None)}:
        return values
    values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    return [None if isinstance(value, float) and math.isnan(value) else value for value in values]


def _json(columns: Columns) -> str:
    def encode(row: tuple[Any, ...]) -> str:
        finite = [None if isinstance(value, float) and math.isinf(value) else value for value in row]
        text = json.dumps(dict(zip(columns, finite, strict=True)), ensure_ascii=False)
        return "  " + CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

    return "[\n" + ",\n".join(map(encode, zip(*columns.values(), strict=True))) + "\n]"


def _csv(columns: Columns) -> str:
    return _delimited(columns, ",")


def _tsv(columns: Columns) -> str:
    return _delimited(columns, "\t")


def _delimited(columns: Columns, separator: str) -> str:
    header, cells = guarded_column(list(columns)), list(map(guarded_column, columns.values()))

    def write(quoting: Any) -> str:
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=quoting)
        writer.writerow(header)
        writer.writerows(zip(*cells, strict=True))
        return stream.getvalue().removesuffix("\n")

    # A spreadsheet may split CSV at semicolons, and so free a formula inside a cell.
    text = write(csv.QUOTE_MINIMAL)
    return write(csv.QUOTE_NONNUMERIC) if separator == "," and ";" in text else text


def _table(columns: Columns) -> str:
    header, *body = _grid(columns, _text_cell)
    rule = ["-" * _width(cell) for cell in header]
    return "\n".join("  ".join(row).rstrip() for row in [header, rule, *body])


def _text_cell(value: Any, starts: set[str]) -> str:
    room = max(map(len, starts)) - len(value.before_point) if isinstance(value, Figure) else 0
    return " " * room + printable(_for_people(value))


def _markdown(columns: Columns, notes: Sequence[str]) -> str:
    header, *body = _grid(columns, _markdown_cell)
    rule = [
        "-" * max(_width(cell) - 1, 2) + (":" if _is_numeric(values) else "-")
        for cell, values in zip(header, columns.values(), strict=True)
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
    return "\n\n".join([table, *(_markdown_cell(note, set()) for note in notes)])


def _markdown_cell(value: Any, starts: set[str]) -> str:
    if isinstance(value, Figure) and value.best:
        return f"**{value.number}**" + _markdown_cell(value.mark + value.rest, starts)
    return _MARKDOWN.sub(r"\\\g<0>", printable(_for_people(value)))


def _latex(columns: Columns, notes: Sequence[str]) -> str:
    names = [
        Heading(name, printable(name.group), printable(name.part)) if isinstance(name, Heading) else name
        for name in columns
    ]
    alignment = "".join("r" if _is_numeric(values) else "l" for values in columns.values())
    return latex.table(names, alignment, _grid(columns, _latex_cell), next(iter(columns.values())), notes)


def _latex_cell(value: Any, starts: set[str]) -> str:
    if isinstance(value, Figure):
        return latex.figure(value, starts)
    escape = latex.number if isinstance(value, int | float) else latex.escape
    return escape(printable(_for_people(value)))


def html_table(rows: Sequence[Mapping[str, Any]], notes: Sequence[str] = ()) -> str:
    """For Jupyter: rows that share their keys, and notes under them. No text is read as HTML or as TeX."""

    def line(tag: str, values: Iterable[Any]) -> str:
        sides = ["left" if isinstance(value, str) else "right" for value in rows[0].values()]
        cells = zip(sides, (html.escape(printable(_for_people(value))) for value in values), strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align: {side}">{text}</{tag}>' for side, text in cells) + "</tr>"

    header = line("th", rows[0]) if rows else ""
    body = "\n".join(line("td", row.values()) for row in rows)
    under = "".join(f"<div><small>{html.escape(printable(note))}</small></div>" for note in notes)
    table = f"<table><thead>{header}</thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{under}</div>'


def _grid(columns: Columns, write: Callable[[Any, set[str]], str]) -> list[tuple[str, ...]]:
    """The header and the rows, each cell padded to its column's width. Numbers go to the right.

    `write` gets a value, and what stands before the decimal point in its column's `Figure`s.
    """
    padded = []
    for name, values in columns.items():
        starts = {value.before_point for value in values if isinstance(value, Figure)}
        cells = [write(value, starts) for value in [name, *values]]
        widths = list(map(_width, cells))
        widest, right = max(widths), _is_numeric(values)
        gaps = (" " * (widest - width) for width in widths)
        padded.append([gap + cell if right else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    return list(zip(*padded, strict=True))


def _for_people(value: Any) -> str:
    if isinstance(value, float):
        would_vanish = 0 < abs(value) < 0.5 * 10**-_DECIMALS
        return f"{value:.1e}" if would_vanish else f"{value:z.{_DECIMALS}f}"
    return "" if value is None else str(value)


def _is_numeric(values: list[Any]) -> bool:
    return set(map(type, values)) <= {int, float, type(None)}


def _width(text: str) -> int:
    """Terminal cells: two for a wide character, none for a combining one."""
    if text.isascii():
        return len(text)
    visible = (c for c in unicodedata.normalize("NFC", text) if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


_WRITERS: dict[str, Callable[..., str]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
    "tsv": _tsv,
    "markdown": _markdown,
    "latex": _latex,
}
FORMATS = tuple(_WRITERS)
