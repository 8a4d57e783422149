"""From a data set's name or a user's file to its items and what people said of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.words import Triple, fold
from latentsvo.evaluation.fetching import fetch
from latentsvo.evaluation.layouts import read_own, read_registered
from latentsvo.evaluation.measures import Choices, Labels, Measure, Ratings
from latentsvo.evaluation.originals import READERS
from latentsvo.evaluation.phrases import MODIFIER, key, read_sides
from latentsvo.evaluation.registry import Dataset, named, registered, set_names
from latentsvo.evaluation.substitutes import Substitutes, read_entries, tally
from latentsvo.files.columns import Columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table

HELD_OUT = "held-out"
_LABELS = dict.fromkeys(("1", "1.0", "true", "yes", "plausible"), True)
_LABELS |= dict.fromkeys(("0", "0.0", "false", "no", "implausible"), False)


@dataclass(frozen=True)
class Items:
    """A data set as its scorer sees it."""

    dataset: Dataset
    """For a user's file, the set whose layout it has, under the file's name and with no credit or published figures."""
    sides: list[list[Triple]]
    """The first triple of every item, then the second, and so on."""
    measure: Measure
    has_modifiers: bool = False
    remarks: tuple[str, ...] = ()
    """On how a user's file was read."""


def load_items(source: StrPath, like: str | None = None, columns: Columns | None = None) -> list[Items]:
    """Read a registered set by its name, or a file that is laid out like one: like the set `like`, if that is given.

    A set with parts gives one entry for each.
    """
    patterns = named(like) if like else []
    if like and not patterns:
        raise InputError(f"Expected a registered set for a file to be like, found {like!r}. {_known(like)}")
    if patterns and patterns[0].reader:
        raise InputError(
            f"No other file is read like those of {patterns[0].title}. Leave out --like, and give yours a header such "
            "as subject, verb, object, and rating or substitutes."
        )
    if isinstance(source, str) and (datasets := named(source)):
        return list(map(_registered_items, datasets))
    if not Path(source).exists():
        raise InputError(f"{source} is neither a file nor a known data set. {_known(str(source))}")
    if Path(source).is_dir():
        return _folder_items(Path(source))
    if len(patterns) == 1 and len(patterns[0].files) > 1:
        raise InputError(f"{patterns[0].title} has several files. Name their folder, or add a label column of 1 and 0.")
    return [_own_items(str(source), dataset, [table]) for dataset, table in read_own(source, patterns, columns)]


def _registered_items(dataset: Dataset) -> Items:
    if dataset.reader:
        return Items(dataset, *READERS[dataset.reader](dataset))
    return _items(dataset, [read_registered(fetch(file), dataset) for file in dataset.files])


def _known(name: str) -> str:
    whole = name.strip().lower().partition(":")[0]
    if parts := [part for part in registered() if part.startswith(f"{whole}:")]:
        return f"The parts of {whole} are {', '.join(parts)}."
    return f"The sets are {', '.join(set_names())} and {HELD_OUT}."


def _folder_items(folder: Path) -> list[Items]:
    """A folder with files that are named like those of a registered set."""
    found = []
    for dataset in (dataset for name in set_names() for dataset in named(name) if not dataset.reader):
        paths = [folder / Path(file.path).name for file in dataset.files]
        if all(path.is_file() for path in paths):
            tables = [read_registered(path, dataset) for path in paths]
            found += [_own_items(str(folder), dataset, tables)] if all(map(len, tables)) else []
    if not found:
        raise InputError(f"The folder {folder} has no files named like a registered set's. Name a file in it.")
    return found


def _own_items(path: str, dataset: Dataset, tables: Sequence[Table]) -> Items:
    table = tables[0]
    remarks = []
    if dataset.roles.get("verb") == "landmark":
        remarks.append("There the column landmark holds the ambiguous verb, and verb its paraphrase.")
    if "word1" in table and "pos" not in table:
        remarks.append("With no pos column, a word is a verb if it ends in -v, and otherwise a noun or adjective.")
    if ignored := table.unused():
        remarks.append(f"Columns not used: {', '.join(ignored)}.")
    if (gaps := _gaps(dataset, table)).any() and not gaps.all():
        remarks.append(f"Rows left out for a missing rating or word: {gaps.sum()}, from line {table.lines[gaps][0]}.")
        tables = [table.select(~gaps)]
    name = path + "".join(dataset.name.partition(":")[1:])
    dataset = replace(dataset, name=name, use="", credit="", plain_triples=False, paper="", figures={})
    return replace(_items(dataset, tables), remarks=tuple(remarks))


def _gaps(dataset: Dataset, table: Table) -> np.ndarray:
    """The rows that lack their rating or label, or a word that no item can do without."""
    gaps = np.zeros(len(table), bool)
    for role, name in dataset.roles.items():
        if role == "rating":
            gaps |= np.isnan(table.numbers(name, gaps=True))
        elif role.startswith(("verb", "word", "landmark", "label")) and not dataset.files[1:]:
            gaps |= table.missing(name)
        elif role.startswith("substitute"):
            gaps |= np.array([not cell for cell in table.slot(name).to_pylist()])
    return gaps


def _items(dataset: Dataset, tables: Sequence[Table]) -> Items:
    """Rows with the same words, whatever their letter case, are one item. In a choice set every row is one."""
    table = tables[0]
    roles = {role: name for role, name in ({"rater": "rater"} | dataset.roles).items() if name in table}
    keys = [key(row) for row in _rows(tables, roles)]
    if dataset.plain_triples:
        roles = {role: name for role, name in roles.items() if not role.endswith(MODIFIER)}

    measure: Measure
    if "rating" in roles:
        item, chosen = _number(keys)
        raters = [(fold(name),) for name in table.words(roles["rater"]).to_pylist()] if "rater" in roles else None
        measure = Ratings(item, table.numbers(roles["rating"]), _number(raters)[0] if raters else None)
    elif dataset.task == "substitutes":
        measure, chosen = _substitutes(table, keys)
    elif dataset.task == "plausible-or-not":
        labels = _labels(dataset, tables)
        chosen = _number((*words, str(label)) for words, label in zip(keys, labels, strict=True))[1]
        measure = Labels(labels[chosen])
    else:
        chosen = np.argsort(_number(keys)[0], kind="stable")
        measure = Choices(np.arange(len(keys)))
    rows = _rows(tables, roles)
    sides = [list(side) for side in zip(*(rows[row] for row in chosen), strict=True)]
    return Items(dataset, sides, measure, has_modifiers=any(role.endswith(MODIFIER) for role in roles))


def _rows(tables: Sequence[Table], roles: dict[str, str]) -> list[tuple[Triple, ...]]:
    return [row for table in tables for row in zip(*read_sides(table, roles), strict=True)]


def _substitutes(table: Table, keys: list[tuple[str, ...]]) -> tuple[Substitutes, np.ndarray]:
    """A row with a list of substitutes is an item. Rows of one each are joined by their words and their id."""
    name = "substitutes" if "substitutes" in table else "substitute"
    if "count" in table:
        table.require("count", table.numbers("count") > 0, "a number above 0")
    rows = read_entries(table, name, "count")
    is_counted = [bool(row) and all(0 < count < np.inf for _, count in row) for row in rows]
    table.require(name, np.array(is_counted), "verbs with counts above 0")
    if name == "substitutes":
        ids = [f"{sorted(row)} {number}" for number, row in enumerate(rows)]
    else:
        ids = table.column("id").to_pylist() if "id" in table else [""] * len(rows)
    item, chosen = _number((*words, id) for words, id in zip(keys, ids, strict=True))
    joined: list[list[tuple[str, float]]] = [[] for _ in chosen]
    for number, row in zip(item, rows, strict=True):
        joined[number] += row
    return Substitutes(list(map(tally, joined))), chosen


def _labels(dataset: Dataset, tables: Sequence[Table]) -> np.ndarray:
    if dataset.files:
        return np.repeat([bool(file.label) for file in dataset.files], list(map(len, tables)))
    table = tables[0]
    cells = [fold(cell) for cell in table.column("label").to_pylist()]
    table.require("label", np.array([cell in _LABELS for cell in cells]), "1 for plausible or 0 for implausible")
    labels = np.array([_LABELS[cell] for cell in cells])
    if labels.all() or not labels.any():
        raise InputError(f"{table.path}: every label is {cells[0]}. Accuracy needs plausible and implausible triples.")
    return labels


def _number(keys: Iterable[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """Each key's number, and each number's first row. In sorted order, so that the rows' order changes no resample."""
    rows = list(keys)
    numbers = {each: number for number, each in enumerate(sorted(set(rows)))}
    numbered = np.array([numbers[each] for each in rows])
    return numbered, np.unique(numbered, return_index=True)[1]
