"""Reading a set's files, and telling which set a user's file is laid out like."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo.evaluation.phrases import MODIFIER, has_suffixes
from latentsvo.evaluation.registry import Dataset, registered
from latentsvo.files.columns import Columns, Layout, column_key, parse_columns, slot_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_table

# Layouts that no registered file has, for the same tasks. They need their header.
_PLAIN = (
    Dataset("", "rated triples", "plausibility", header=(*slot_columns(1), "rating")),
    Dataset("", "rated objects of verbs", "plausibility", header=("verb", "object", "rating")),
    Dataset("", "rated subjects of verbs", "plausibility", header=("subject", "verb", "rating")),
    Dataset(
        "",
        "triples with their substitutes",
        "substitutes",
        header=(*slot_columns(1), "substitutes", "particle"),
        aliases={"gold": "substitutes"},
    ),
    Dataset(
        "", "a substitute a row", "substitutes", header=(*slot_columns(1), "substitute", "particle", "count", "id")
    ),
    Dataset("", "labelled triples", "plausible-or-not", header=(*slot_columns(1), "label")),
)
_ORDER = (
    *slot_columns(1),
    *slot_columns(4),
    "word1",
    "word2",
    "landmark",
    "rating",
    "label",
    "substitutes",
    "substitute",
)
_REMEDY = "Name the columns with --columns, as in subject=agent,verb=action,object=patient,rating=mean."
_ROLE_NAMES = r"(?i)^(ag(ent)?|pat(ient)?|theme|instrument|location|n?subj(ect)?|d?obj(ect)?|arg\d|a[01]|[so])$"


def read_registered(path: StrPath, dataset: Dataset) -> Table:
    return _rows_of(dataset, read_table(path, *_layouts(dataset)))


def read_own(
    path: StrPath, like: Sequence[Dataset] = (), columns: Columns | None = None
) -> list[tuple[Dataset, Table]]:
    """A user's file, as the set whose layout it has, with its rows; or as each such part that it has rows of."""
    candidates = like or [dataset for dataset in (*registered().values(), *_PLAIN) if _can_be_told(dataset)]
    options = [(layout, dataset) for dataset in candidates for layout in _own_layouts(dataset, like)]
    table = read_table(path, *(layout for layout, _ in options), columns=columns)
    _refuse_roles(table)
    if table.has_header or columns:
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
        _refuse_unclear_landmark(dataset, table, parse_columns(columns))
    elif dataset.pos and "pos" not in table:
        cells = table.cells.append_column("pos", pa.repeat(dataset.pos, len(table)))
        table = replace(table, cells=cells, positions={**table.positions, "pos": table.cells.num_columns})
    return [(dataset, table)]


def _refuse_roles(table: Table) -> None:
    """Ratings of a noun as the agent and as the patient must not be taken for ratings in one slot."""
    if "verb" not in table or ("subject" in table and "object" in table) or "landmark" in table:
        return
    for name in table.unused():
        values = pc.unique(pc.utf8_lower(table.cells[name]))
        is_named_so = column_key(name).rpartition("_")[2] in ("role", "slot", "relation", "position", "function")
        if len(values) > 1 and (is_named_so or pc.all(pc.match_substring_regex(values, _ROLE_NAMES)).as_py()):
            raise InputError(
                f"{table.path}: the column {name!r} gives the nouns several roles, and --like or --columns can give "
                "them only one. Make a file for each role, or use the columns subject, verb, object, rating, with _ "
                "in the open slot."
            )


def _refuse_unclear_landmark(dataset: Dataset, table: Table, columns: list[str] | dict[str, str]) -> None:
    """A header that says subj and obj may follow GS2012's, in which verb and landmark have changed places."""
    is_said = bool(columns) and (isinstance(columns, list) or "verb" in map(column_key, columns))
    is_short = {"subj", "obj"} <= set(map(column_key, table.cells.column_names))
    is_whole = table.layout.required == dataset.header
    if is_short and "landmark" in table and not (is_whole if dataset.roles["verb"] == "landmark" else is_said):
        raise InputError(
            f"{table.path}: a header with subj and obj could be read in two ways. Say --like gs2011 if verb holds the "
            "ambiguous verb and landmark its paraphrase, or --like gs2012 if it is the other way round."
        )


def _refuse_misnamed(dataset: Dataset, table: Table) -> None:
    """A file with a misspelt column must not pass for a set that has no such column."""
    if "verb" not in dataset.roles:
        return
    terms = {"agent": "subject", "actor": "subject", "patient": "object", "theme": "object"}
    spellings = Layout((*slot_columns(1), "landmark", "verb2", "substitute"), aliases=terms).spellings
    missing = {spelling: role for spelling, (_, role) in spellings.items() if role not in dataset.roles}
    for name in table.unused():
        if near := get_close_matches(name.casefold(), missing, n=1, cutoff=0.85):
            raise InputError(
                f"{table.path}: the column {name!r} looks like the {missing[near[0]]}, but the header fits only the "
                f"layout of {dataset.title}, which has none. Mend the header, or use --columns."
            )


def _can_be_told(dataset: Dataset) -> bool:
    """A single file is never a set of several files, and is read as a whole set where that is registered."""
    whole, _, part = dataset.name.partition(":")
    return len(dataset.files) < 2 and not dataset.reader and not (part and whole in registered())


def _layouts(dataset: Dataset) -> list[Layout]:
    """The columns that matter, by name; and the whole of the original header, which may then be left out."""
    roles = {"rater": "rater"} | dataset.roles
    spare = [name for role, name in roles.items() if role in ("rater", "pos", "particle", "count", "id")]
    spare += [name for role, name in roles.items() if role.endswith(MODIFIER) and not dataset.where]
    required = [name for name in dataset.header if name in (*roles.values(), *dataset.where) and name not in spare]
    if ":" not in dataset.name:  # parts must share their layout
        required = [roles[role] for role in _ORDER if role in roles]
    aliases = {role: roles[role] for role in ("rater", "rating") if role in roles} | dict(dataset.aliases)
    by_name = Layout(tuple(required), tuple(spare), aliases, headerless=False)
    by_position = Layout(tuple(name for name in dataset.header if name not in dataset.optional), dataset.optional)
    return [by_name, by_position] if dataset.files else [by_name]


def _own_layouts(dataset: Dataset, like: Sequence[Dataset]) -> list[Layout]:
    """A set that the user has named can be told by less: by the names of its roles, or as two words and a rating."""
    by_name, *whole = (replace(layout, remedy=_REMEDY) for layout in _layouts(dataset))
    if len(like) != 1:
        return [by_name, *whole]
    aliases = dataset.roles | dict(by_name.aliases) | ({"verb1": "word1", "verb2": "word2"} if dataset.pos else {})
    bare = [Layout(by_name.required, remedy=_REMEDY)] if "word1" in aliases and not dataset.where else []
    return [replace(by_name, aliases=aliases), *whole, *(each for each in bare if each not in whole)]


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
