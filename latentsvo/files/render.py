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

Columns = dict[str, list[Any]]

_DECIMALS = 3  # in the forms for people
# Control characters, line separators, lone surrogates, and the marks that reorder the text after them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",  # after a row's \\, [ and * would be its arguments
        "]": "{]}",
        "*": "{*}",
        "ρ": r"$\rho$",
        "†": r"$^\dagger$",
    }
)


def render(rows: Sequence[Mapping[str, Any]], format: str = "table") -> str:
    """Rows as a ``table``, ``json``, ``csv``, ``tsv``, ``markdown`` or ``latex``, ending in a newline.

    Columns come in the order in which rows first name them. None, NaN and a missing key are null or empty.
    JSON, CSV and TSV keep full precision; the other forms round to three decimals. No rows give ``[]`` in JSON
    and no text otherwise. TSV alone changes no word, so that it reads back the same.
    """
    names: dict[str, Any] = {}
    for row in rows:
        names.update(row)
    return render_columns({name: [row.get(name) for row in rows] for name in names}, format)


def render_columns(columns: Columns, format: str = "table") -> str:
    """`render` for a table that is held as columns of equal length."""
    check_choice("format", format, FORMATS)
    if not columns:
        return "[]\n" if format == "json" else ""
    return _WRITERS[format]({name: _plain(values) for name, values in columns.items()}) + "\n"


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in ``\\x1b``."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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
        return "  " + _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

    return "[\n" + ",\n".join(map(encode, zip(*columns.values(), strict=True))) + "\n]"


def _csv(columns: Columns) -> str:
    guarded = [list(map(_no_formula, [name, *values])) for name, values in columns.items()]
    return _delimited(guarded, ",")


def _no_formula(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = "\n".join(map(printable, value.split("\n"))) if _CONTROL.search(value) else value
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def _tsv(columns: Columns) -> str:
    return _delimited([[name, *values] for name, values in columns.items()], "\t")


def _delimited(columns: list[list[Any]], separator: str) -> str:
    def write(quoting: Any) -> str:
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=quoting)
        writer.writerows(zip(*columns, strict=True))
        return stream.getvalue().removesuffix("\n")

    # The csv module leaves these bare. A spreadsheet may split CSV at semicolons, and so free a formula inside a cell.
    text = write(csv.QUOTE_MINIMAL)
    return write(csv.QUOTE_NONNUMERIC) if "\r" in text or (separator == "," and ";" in text) else text


def _table(columns: Columns) -> str:
    header, *body = _grid(columns, escape=str)
    rule = ["-" * _width(cell) for cell in header]
    return "\n".join("  ".join(row).rstrip() for row in [header, rule, *body])


def _markdown(columns: Columns) -> str:
    header, *body = _grid(columns, escape=lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    rule = [
        "-" * max(_width(cell) - 1, 2) + (":" if _is_numeric(values) else "-")
        for cell, values in zip(header, columns.values(), strict=True)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def _latex(columns: Columns) -> str:
    grid = _grid(columns, escape=lambda text: re.sub("-(?=-)", "-{}", text.translate(_LATEX)))
    header, *body = (" & ".join(row) + r" \\" for row in grid)
    alignment = "".join("r" if _is_numeric(values) else "l" for values in columns.values())
    return "\n".join(
        [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    )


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


def _grid(columns: Columns, escape: Callable[[str], str]) -> list[tuple[str, ...]]:
    """The header and the rows, each cell padded to its column's width. Numbers go to the right."""
    padded = []
    for name, values in columns.items():
        cells = [escape(printable(_for_people(value))) for value in [name, *values]]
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


_WRITERS = {"table": _table, "json": _json, "csv": _csv, "tsv": _tsv, "markdown": _markdown, "latex": _latex}
FORMATS = tuple(_WRITERS)
