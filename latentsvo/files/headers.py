"""What the first lines of a table tell: its separator, its header and where each column is."""

import csv
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from latentsvo._base.errors import InputError, excerpt
from latentsvo.files.columns import SKIP, Layout, column_key
from latentsvo.files.guards import unguarded

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_NUMERAL = r"\W*\d"
_TERM = re.compile(
    r"((su[bj]+|ob[jg]+|sogg|ogg)(e[ckt]+[os]?)?|verb[eo]?|pred|arg(ument)?|col(umn)?|word|noun|lemma|entity|field|var|"
    r"agent|actor|doer|act(ion)?|event|rel(ation)?|predicate|patient|theme|target|source|head|tail|recipient|who|did|"
    r"what|whom|id|text|label|[nsvoxe])(\d?|_.*)"
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shape:
    layout: Layout
    separator: str
    names: list[str]
    positions: dict[str, int]
    header: int | None
    """Its index among the lines."""


def line_error(path: str, line: int, message: str) -> InputError:
    return InputError(f"{path}, line {line}: {message}")


def find_shape(path: str, head: Mapping[int, str], layouts: Sequence[Layout], columns: list | dict) -> Shape:
    """`head` is the first filled lines, by their index, and `columns` is from `parse_columns`."""
    rows = {at: line for at, line in head.items() if not re.search(layouts[0].comment, line)}
    if not rows:
        raise InputError(f"{path} is empty. Expected a table with the columns {_either(layouts)}.")
    first, line = next(iter(rows.items()))
    layouts = sorted(layouts, key=lambda layout: -len(layout.required))
    for given in _readings(columns, layouts):
        if shape := _by_header(path, rows | dict(head), layouts, given):
            return shape
    marks = [mark for mark in "\t,;|" if 2 * sum(mark in text for text in rows.values()) > len(rows)]
    remedy = next((layout.remedy for layout in layouts if layout.remedy), "")

    if columns:
        mark = max(marks or " ", key=lambda mark: sum(len(_cells(row, mark)) >= len(columns) for row in rows.values()))
        if isinstance(columns, dict) or not (found := _match(path, first, columns, layouts, {})):
            message = f"--columns does not fit {excerpt(line)}. Write NAME=COLUMN, where each COLUMN is in the header"
            raise line_error(path, first + 1, f"{message} and the NAMEs are {_either(layouts)}.")
        full = next((at for at, row in rows.items() if _width(row, mark) >= len(found[1])), first)
        if _is_header([_cells(row, mark) for at, row in rows.items() if at >= full], layouts):
            logger.warning("%s: line %d, %s, is read as the header.", path, full + 1, excerpt(rows[full]))
            return Shape(found[0], mark, _cells(rows[full], mark), found[1], full)
        shape = Shape(found[0], mark, ["" if name == SKIP else name for name in columns], found[1], None)
    else:
        guess = _by_position(path, rows, [each for each in layouts if each.headerless], marks)
        mark = guess.separator if guess else (marks or " ")[0]
        if not guess or _is_header([_cells(row, mark) for row in rows.values()], layouts, bool(remedy)):
            near = max(reversed(layouts), key=lambda layout: len(layout.places(_cells(line, mark), {})))
            lacks = ", ".join(name for name in near.required if name not in near.places(_cells(line, mark), {}))
            fault = (
                f"the header {excerpt(line)} lacks {lacks}" if guess else f"expected a header, found {excerpt(line)}"
            )
            raise line_error(path, first + 1, f"{fault}. Expected the columns {near}. {remedy}".strip())
        shape = guess
    if remedy and not any(re.match(_NUMERAL, cell) for cell in _cells(line, mark)):
        logger.warning("%s: %s is read as a row. If it is a header, see --columns.", path, excerpt(line))
    return shape


def _readings(columns: list[str] | dict[str, str], layouts: Sequence[Layout]) -> list[dict[str, str]]:
    """The ways in which `columns` can map our names to those of a header."""
    if not columns:
        return [{}]
    if isinstance(columns, dict):
        is_ours = all(any(layout.meaning(name) for layout in layouts) for name in columns)
        return [columns if is_ours else {ours: theirs for theirs, ours in columns.items()}]
    orders = [
        layout.names
        for layout in layouts
        if len(layout.required) <= len(columns) <= len(layout.names) and SKIP not in columns
        if all(layout.meaning(theirs) in (ours, None) for ours, theirs in zip(layout.names, columns, strict=False))
    ]
    if len({names[: len(columns)] for names in orders}) > 1:  # then only the order of a whole triple goes unsaid
        orders = [names for names in orders if names[2:3] in [("object",), ("object1",)]]
    return [dict(zip(names, columns, strict=False)) for names in orders[:1]]


def _match(
    path: str, index: int, names: Sequence[str], layouts: Sequence[Layout], given: Mapping[str, str]
) -> tuple[Layout, dict[str, int]] | None:
    for layout in layouts:
        places = layout.places(names, given)
        if places.keys() >= set(layout.required):
            if twice := [name for name in places if len(places[name]) > 1]:
                raise line_error(path, index + 1, f"two columns could be the {twice[0]}. Rename or remove one.")
            return layout, {name: places[name][0] for name in layout.names if name in places}
    return None


def _by_header(path: str, head: Mapping[int, str], layouts: Sequence[Layout], given: Mapping[str, str]) -> Shape | None:
    """`head` has its comments last. One of them is the header only if it is as wide as the first row."""
    rows = {at: line for at, line in head.items() if not re.search(layouts[0].comment, line)}
    for index, line in head.items():
        for mark in SEPARATORS:
            names = _cells(line if index in rows else line.lstrip("# "), mark)
            is_wide = index in rows or (index < min(rows) and len(names) == len(_cells(rows[min(rows)], mark)))
            if is_wide and (found := _match(path, index, names, layouts, given)):
                above = {_width(text, mark) for at, text in rows.items() if at < index}
                if found[0].headerless and index - 1 in rows and above == {_width(line, mark)}:
                    message = "this is a header, but what is above it looks like rows. Move it to the top"
                    raise line_error(path, index + 1, f"{message}, or leave an empty line under a title.")
                return Shape(found[0], mark, names, found[1], index)
    return None


def _by_position(path: str, rows: Mapping[int, str], layouts: list[Layout], marks: Sequence[str]) -> Shape | None:
    layouts.sort(key=lambda layout: len(layout.names))
    choices = [(each, mark) for each in layouts for mark in marks or (" " if len(each.names) > 1 else "\t")]
    choices += [(each, " ") for each in layouts if marks and each.marks_in_words]
    fits = [sum(layout.fit(_cells(row, mark), mark) for row in rows.values()) for layout, mark in choices]
    if not (best := [choice for choice, fit in zip(choices, fits, strict=True) if fit == max(fits)]):
        return None
    layout, mark = best[0]
    if max(fits) and mark == "," and any(other == ";" for _, other in best):
        raise line_error(path, min(rows) + 1, f"commas or semicolons could split these rows. Add a header: {layout}.")
    return Shape(layout, mark, list(layout.names), {name: at for at, name in enumerate(layout.names)}, None)


def _is_header(rows: list[list[str]], layouts: Sequence[Layout], any_names: bool = True) -> bool:
    """Whether the first row has names of ours, or stands out: by grammatical terms, capitals or words over numbers."""
    first, *others = rows
    keys = [column_key(cell) for cell in first]
    terms = "verb" in keys or sum(bool(_TERM.fullmatch(key)) for key in keys) >= 3
    capitals = all(cell[:1].isupper() for cell in first) and all("".join(row).islower() for row in others)
    over_numbers = any(
        key not in ("", "na", "n/a", "nan", "none", "null") and all(re.match(_NUMERAL, cell) for cell in under)
        for key, *under in zip(keys, *others, strict=False)
    )
    has_numbers = any(re.match(_NUMERAL, key) for key in keys)
    stands_out = terms or (len(others) > 1 and capitals) or (len(others) > 0 and over_numbers)
    stands_out = keys[:3] == ["0", "1", "2"] or (stands_out and not has_numbers)  # pandas numbers its columns
    return any(len(layout.places(first, {})) > 1 for layout in layouts) or (any_names and stands_out)


def _cells(line: str, mark: str) -> list[str]:
    line = line.replace("\t", " ").strip() if mark == " " else line
    rows = csv.reader([line], delimiter=mark, skipinitialspace=True, quotechar=None if line.count('"') % 2 else '"')
    return [unguarded(cell.strip()) for cell in next(rows)]


def _width(line: str, mark: str) -> int:
    return sum(map(bool, _cells(line, mark)))


def _either(layouts: Sequence[Layout]) -> str:
    distinct = list(dict.fromkeys(map(str, layouts)))
    return "; or ".join(distinct) if len(distinct) <= 3 else "of a known layout, such as subject, verb, object, rating"
