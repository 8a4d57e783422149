"""A user's own table of subject, verb, object and optional count."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo._base.words import SLOTS
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Layout, Table, read_table

_OTHER_NAMES = {
    "subject": ("subjects", "subj", "nsubj", "s"),
    "verb": ("verbs", "predicate", "v"),
    "object": ("objects", "obj", "dobj", "o"),
    "count": ("counts", "frequency", "freq", "n"),
}
TRIPLES = Layout(SLOTS, ("count",), {other: name for name, others in _OTHER_NAMES.items() for other in others})


def is_header(line: str) -> bool:
    """Whether a line names the three columns of a triple, and is not a sentence about them."""
    cells = re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " +", line.lower())
    names = [TRIPLES.aliases.get(name, name) for name in (cell.strip('#" ') for cell in cells)]
    return set(SLOTS) <= set(names) and (len(names) <= 4 or not re.search(r"\w,? \w+,? \w+,? \w", line))


def read_triples(path: StrPath, columns: str | None = None) -> pa.Table:
    """Read triples, with or without a header, in any form that `latentsvo.tables.read_table` takes.

    Returns string columns ``subject``, ``verb`` and ``object``, stripped and with their case kept, and an int64
    ``count``, which is 1 where the file has no such column. An empty or ``_`` subject or object is null.
    """
    table = read_table(path, TRIPLES)
    if "count" not in table:
        _refuse_unnamed_counts(table)
    return pa.table(
        {
            "subject": table.slot("subject").cast(pa.string()),
            "verb": table.words("verb").cast(pa.string()),
            "object": table.slot("object").cast(pa.string()),
            "count": table.counts("count") if "count" in table else np.ones(len(table), dtype=np.int64),
        }
    )


def _refuse_unnamed_counts(table: Table) -> None:
    """Counts under a name that we do not know must not silently become ones."""
    after_the_triple = max(table.positions.values()) + 1
    for name in table.cells.column_names[after_the_triple:]:
        identifier = re.search(r"(\b|_)(id|index|row|line|year)$", name, re.IGNORECASE)
        if not identifier and pc.all(pc.ascii_is_decimal(table.cells[name])).as_py():
            raise InputError(
                f"{table.path}: no column is named count, and {name!r} holds whole numbers. "
                "Rename it to count if these are the counts; otherwise remove it."
            )
