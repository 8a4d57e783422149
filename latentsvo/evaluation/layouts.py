"""Reading a set's files, and telling which set a user's file is laid out like."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo.evaluation.phrases import MODIFIER, has_suffixes
from latentsvo.evaluation.registry import Dataset, registered
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Layout, Table, read_table, slot_aliases, slot_columns

# Layouts that no registered file has, for the same tasks. They need their header.
_PLAIN = (
    Dataset("", "rated triples", "plausibility", header=(*slot_columns(1), "rating")),
    Dataset("", "rated objects of verbs", "plausibility", header=("verb", "object", "rating")),
    Dataset("", "rated subjects of verbs", "plausibility", header=("subject", "verb", "rating")),
    Dataset("", "labelled triples", "plausible-or-not", header=(*slot_columns(1), "label")),
)


def read_registered(path: StrPath, dataset: Dataset) -> Table:
    return _rows_of(dataset, read_table(path, *_layouts(dataset)))


def read_own(path: StrPath, like: Sequence[Dataset] = ()) -> list[tuple[Dataset, Table]]:
    """A user's file, as the set whose layout it has, with its rows; or as each such part that it has rows of."""
    candidates = like or [dataset for dataset in (*registered().values(), *_PLAIN) if _can_be_told(dataset)]
    options = [(layout, dataset) for dataset in candidates for layout in _layouts(dataset)]
    table = read_table(path, *(layout for layout, _ in options))
    if table.has_header:
        readings = [(dataset, table) for layout, dataset in options if layout == table.layout]
    else:
        places = table.positions.values()
        readings = [
            (dataset, replace(table, layout=layout, positions=dict(zip(layout.names, places, strict=False))))
            for layout, dataset in options
            if layout.headerless and len(layout.names) == len(table.layout.names)
        ]
    parts = [(dataset, each) for dataset, each in readings if dataset.where]
    if parts and (len(parts) == len(readings) or any(len(_rows_of(*part)) for part in parts)):
        return _split(parts, whole_file=not like or len(like) > 1)
    dataset, table = _choose([(dataset, each) for dataset, each in readings if not dataset.where])
    if not like:
        _refuse_misnamed(dataset, table)
    return [(dataset, table)]


def unused_columns(table: Table) -> list[str]:
    return [name for at, name in enumerate(table.cells.column_names) if at not in table.positions.values()]


def _refuse_misnamed(dataset: Dataset, table: Table) -> None:
    """A file with a misspelt column must not pass for a set that has no such column."""
    if "verb" not in dataset.roles:
        return
    spellings = slot_aliases(1) | {"landmark": "landmark", "verb2": "verb2"}
    missing = {spelling: role for spelling, role in spellings.items() if role not in dataset.roles}
    for name in unused_columns(table):
        if near := get_close_matches(name.casefold(), missing, n=1, cutoff=0.85):
            raise InputError(
                f"{table.path}: the column {name!r} looks like the {missing[near[0]]}, but the header fits only the "
                f"layout of {dataset.title}, which has none. Mend the header, or remove the column."
            )


def _can_be_told(dataset: Dataset) -> bool:
    """A single file is never a set of several files, and is read as a whole set where that is registered."""
    whole, _, part = dataset.name.partition(":")
    return len(dataset.files) < 2 and not (part and whole in registered())


def _layouts(dataset: Dataset) -> list[Layout]:
    """The columns that matter, by name; and the whole of the original header, which may then be left out."""
    roles = {"rater": "rater"} | dataset.roles
    spare = [name for role, name in roles.items() if role in ("rater", "pos")]
    spare += [name for role, name in roles.items() if role.endswith(MODIFIER) and not dataset.where]
    required = [name for name in dataset.header if name in (*roles.values(), *dataset.where) and name not in spare]
    aliases = dict.fromkeys(("rater", "annotator", "participant"), roles["rater"]) | dict(dataset.aliases)
    if "rating" in roles:
        aliases |= dict.fromkeys(("rating", "score"), roles["rating"])
    by_name = Layout(tuple(required), tuple(spare), aliases, headerless=False)
    by_position = Layout(tuple(name for name in dataset.header if name not in dataset.optional), dataset.optional)
    return [by_name, by_position] if dataset.files else [by_name]


def _belongs(dataset: Dataset, table: Table) -> np.ndarray:
    belongs = np.ones(len(table), bool)
    for name, value in dataset.where.items():
        belongs &= np.asarray(pc.equal(pc.utf8_lower(table.words(name)), value))
    return belongs


def _rows_of(dataset: Dataset, table: Table) -> Table:
    return table.select(_belongs(dataset, table))


def _split(parts: Sequence[tuple[Dataset, Table]], whole_file: bool) -> list[tuple[Dataset, Table]]:
    """The parts that have rows. With `whole_file`, every row must belong to one."""
    first, table = parts[0]
    found = [(dataset, rows) for dataset, _ in parts if len(rows := _rows_of(dataset, table))]
    if whole_file or not found:
        name = next(iter(first.where))
        expected = " or ".join(dataset.where[name] for dataset, _ in parts)
        table.require(name, np.any([_belongs(*part) for part in parts], axis=0), expected)
    return found


def _choose(readings: Sequence[tuple[Dataset, Table]]) -> tuple[Dataset, Table]:
    """The one way to read a file, by its columns, its words or its name."""
    first, table = readings[0]
    used = [{role: name for role, name in dataset.roles.items() if name in each} for dataset, each in readings]
    if all(roles == used[0] for roles in used):
        return first, table
    for dataset, each in readings:
        is_named_so = Path(table.path).name in [Path(file.path).name for file in dataset.files]
        if is_named_so or ("word1" in each and has_suffixes(each, "word1")):
            return dataset, each
    choices = " or ".join(f"--like {dataset.name}" for dataset, _ in readings)
    raise InputError(
        f"{table.path}: its columns could be read in several ways. Say which with {choices}, or name them in a header "
        "such as: verb, object, score; subject, verb, score; word1, word2, score; or subject, verb, object, label."
    )
