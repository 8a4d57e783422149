"""A parsed file's dialect: its columns and its scheme of labels, as its first lines show them.

A file that cannot be counted is so refused before any is read to its end.
"""

from pathlib import Path
from typing import NamedTuple

from latentsvo._base.errors import InputError
from latentsvo._base.threads import threaded_map
from latentsvo.corpus.grammar.schemes import scheme_of
from latentsvo.corpus.grammar.tags import is_tag
from latentsvo.corpus.readers.formats import Format
from latentsvo.corpus.readers.layouts import Layout, layout_of
from latentsvo.counts.counts import NO_DEPENDENCIES
from latentsvo.files.opening import reading

_PEEK_BYTES = 1 << 15


class Dialect(NamedTuple):
    format: Format
    layout: Layout
    scheme: str


def dialects_of(files: dict[Path, Format], columns: str | None) -> dict[Path, Dialect]:
    """The dialect of each file. An untagged one is refused, and so is an unparsed one among parsed ones."""
    found = dict(zip(files, threaded_map(lambda file: _peek(file, files[file], columns), files, 2), strict=True))
    examples = {is_parsed: file for file, (_, is_parsed) in reversed(found.items())}
    if True in examples and False in examples:
        raise InputError(f"{examples[False]} {NO_DEPENDENCIES} Or leave it out: {examples[True]} is parsed.")
    return {file: dialect for file, (dialect, _) in found.items()}


def _peek(path: Path, format: Format, columns: str | None) -> tuple[Dialect, bool | None]:
    """Also says whether the file is parsed, or None if its first lines do not show. Bad lines are the scanner's job."""
    with reading(path) as stream:
        lines = stream.read(_PEEK_BYTES).decode("utf-8-sig", "replace").splitlines()
    layout = layout_of("\n".join(lines), format is Format.WACKY, columns, path)
    size, place = len(layout.columns), layout.columns.index("id")
    rows = [row for line in lines if len(row := line.rstrip(" ").split("\t")) == size and row[place].isdigit()]
    cells = dict(zip(layout.columns, zip(*rows, strict=True), strict=False))
    heads = set(cells.get("head", ()))
    if not rows or not all(head.isdigit() or head in "_" for head in heads):
        return Dialect(format, layout, scheme_of([], path)), None
    if not any(map(is_tag, {*cells.get("upos", ()), *cells.get("xpos", ())})):
        raise InputError(
            f"{path} has no universal tags (NOUN, VERB...) and no Penn tags (NN, VB...). Tag and parse it first, or "
            "name its columns with --columns."
        )
    is_parsed = bool(heads - {"", "_", "0"})
    shows = is_parsed or len(set(cells["id"])) > 1
    return Dialect(format, layout, scheme_of(cells["deprel"] if is_parsed else [], path)), is_parsed if shows else None
