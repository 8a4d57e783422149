"""Cells of CSV and TSV that neither a terminal nor a spreadsheet acts on, and the way back to their text.

A guarded cell starts with an apostrophe, and has its control characters spelled out. Text that merely looks like a
guarded cell is guarded too, so that every word reads back as itself. Other text, such as ``'em``, is left alone.
"""

import re
from typing import Any

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters, line separators, lone surrogates, and the marks that reorder the text after them."""

_SIGN = r"\s*[=+@＝＋＠－-]"  # what starts a formula
_CODE = r"(?:x(?:[0189][0-9a-f]|5c|7f)|u202[89a-e]|u206[6-9])"  # of a backslash, or of a CONTROL that UTF-8 can hold
_HARMLESS = re.compile(r"-|[+-][.,]?\d[\d.,]*([eE][+-]?\d+)?%?")
_FORMULA = re.compile(_SIGN)
_GUARDED = re.compile(rf"'+{_SIGN}|'.*\\{_CODE}", re.DOTALL)
_TO_SPELL = re.compile(rf"(?!\n){CONTROL.pattern}|\\(?={_CODE})")  # a line break is kept, between quotes
_ODD_LINE = re.compile(r"\n([^\w\n].*)")
_SPELLED = re.compile(rf"\\{_CODE}")


def guarded(text: str) -> str:
    """``'=1+1`` for ``=1+1``. A number stays as it is."""
    is_formula = _FORMULA.match(text) and not _HARMLESS.fullmatch(text)
    if is_formula or _GUARDED.match(text) or CONTROL.search(text.replace("\n", "")):
        return "'" + _TO_SPELL.sub(_spell, text)
    return text


def guarded_column(values: list[Any]) -> list[Any]:
    """`values` with each text `guarded`. There may be millions, so they are first searched as one text."""
    try:
        texts, joined = values, "\n".join(values)
    except TypeError:
        texts = [value for value in values if isinstance(value, str)]
        joined = "\n".join(texts)
    if joined.count("\n") < len(texts) and joined.replace("\n", " ").isprintable():
        texts = _ODD_LINE.findall("\n" + joined)
    if changed := {text: cell for text in set(texts) if (cell := guarded(text)) != text}:
        return [changed.get(value, value) if isinstance(value, str) else value for value in values]
    return values


def unguarded(cell: str) -> str:
    """The text of which `cell` is the `guarded` form."""
    if not _GUARDED.match(cell):
        return cell
    return _SPELLED.sub(lambda match: chr(int(match[0][2:], 16)), cell[1:])


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"
