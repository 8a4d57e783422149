"""The documents of raw text: a plain file is one, and so is a record of JSON Lines or a cell of a table."""

import csv
import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from latentsvo._base.errors import InputError, excerpt
from latentsvo.corpus.readers.blocks import MAX_SENTENCE_BYTES
from latentsvo.corpus.readers.formats import Format
from latentsvo.files.opening import suffix, text_blocks
from latentsvo.files.tables import read_sheet


def documents(path: Path, format: Format, column: str | None) -> Iterator[Iterable[str]]:
    """The lines of each document of a file. Files are streamed, but for a spreadsheet."""
    if format is Format.TEXT:
        return iter([(line for _, text in text_blocks(path, MAX_SENTENCE_BYTES) for line in text.splitlines())])
    if format is Format.JSON_LINES or not column:
        return map(str.splitlines, _records(path, column))
    if suffix(path) == ".xlsx":
        header, *rows = [row for row in read_sheet(path).to_numpy().tolist() if any(row)] or [[]]
        place = _place(path, column, {"": header})[1]
        return (row[place].splitlines() for row in rows)
    return map(str.splitlines, _cells(path, column))


def _lines(path: Path) -> Iterator[str]:
    for _, text in text_blocks(path, MAX_SENTENCE_BYTES):
        yield from (line + "\n" for line in text.removesuffix("\n").split("\n"))


def _records(path: Path, key: str | None) -> Iterator[str]:
    """The text of each line of JSON: an object with a string under `key`. With no key, that is "text", or the line."""
    for number, line in enumerate(map(str.strip, _lines(path)), 1):
        try:
            record = json.loads(line) if line else None
        except (ValueError, RecursionError):
            problem = f"expected one whole JSON value on each line, found {excerpt(line)}"
            raise InputError(f"{path}, line {number}: {problem}.") from None
        text = record.get(key or "text", record) if isinstance(record, dict) else record
        if not isinstance(text, str | None) or (key and isinstance(record, str)):
            found = f"the keys {list(text)!r:.300}" if text is record and isinstance(text, dict) else excerpt(line)
            raise InputError(
                f'{path}, line {number}: expected a string under the key "{key or "text"}", found {found}. '
                "--text-column names the key."
            )
        yield text or ""


def _cells(path: Path, column: str) -> Iterator[str]:
    """A column of CSV or TSV. The whole file is checked first, which is quick beside parsing it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SENTENCE_BYTES))
    header = next(filter(str.strip, _lines(path)), "")
    split = {mark: next(csv.reader([header], delimiter=mark)) for mark in "\t,;|"}
    mark, place = _place(path, column, split)
    width = len(split[mark])
    return (row[place] for row in _rows(path, mark, _quoting(path, mark, width), width))


def _place(path: Path, column: str, split: dict[str, list[str]]) -> tuple[str, int]:
    """From the header as each separator splits it: the separator that shows `column`, and its place."""
    for spell in (str, str.casefold):
        for mark, names in split.items():
            places = [at for at, name in enumerate(names) if spell(name.strip()) == spell(column)]
            if len(places) > 1:
                raise InputError(f"{path} has two columns named {column!r}. Rename one.")
            if places:
                return mark, places[0]
    found = ", ".join(map(excerpt, max(split.values(), key=len)[:50])) or "none"
    raise InputError(f"{path} has no column {column!r}; its first line names {found}. Give one as --text-column.")


def _quoting(path: Path, mark: str, width: int) -> bool:
    """Whether quotes enclose cells. Between tabs they are often just part of the text."""
    try:
        deque(_rows(path, mark, True, width), 0)
    except InputError:
        if mark != "\t":
            raise
        deque(_rows(path, mark, False, width), 0)
        return False
    return True


def _rows(path: Path, mark: str, has_quotes: bool, width: int) -> Iterator[list[str]]:
    """The rows under the header, each of which must be as wide as it."""
    reader = csv.reader(
        _lines(path), delimiter=mark, quotechar='"' if has_quotes else None, skipinitialspace=True, strict=True
    )
    header, line = None, 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                if len(row) < width or any(row[width:]):
                    raise csv.Error(f"expected {width} cells, as in the header, found {len(row)}")
                if row != (header := header or row):  # files that were joined repeat their header
                    yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Put quotes around a cell that holds the separator or a line break, "
            "and double the quotes within it."
        ) from None
