"""A user's own table of subject, verb, object and optional count."""

import logging
import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.words import SLOTS
from latentsvo.files.columns import SKIP, Columns, Layout, parse_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_table

TRIPLES = Layout(
    SLOTS,
    ("count",),
    remedy="Name the columns with --columns, as in subject=agent,verb=action,object=patient or "
    "count,subject,verb,object. If one of them holds text to parse, name it with --text-column.",
)
_NO_WORDS = {"numbers": r"^[+-]?\d[\d.,:/ -]*$", "sentences": r"\S \S+ .*[.!?]\W?$|[。！？]|(\S+ ){4}"}
_WHOLE = r"^(0|[1-9]\d*([.,\pZ']\d\d\d)*)([.,]0+)?$|^[\d.]+[eE]\+?\d+$"
_IDENTIFIER = r"(?i)(\b|_)(?<!per[ _])(id|index|row|line|year|item|rank|sentence)\.?$|^unnamed: 0$"
_NUMBERING = r"(?i)(\b|_)(no|nr)\.?$|^(column 1|#|x)$"
"""The names of a column that numbers the rows if it rises, and otherwise may count them."""

logger = logging.getLogger(__name__)


def is_header(line: str) -> bool:
    """Whether a line names the three columns of a triple, and is not a sentence about them."""
    cells = re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " +", line)
    names = {TRIPLES.meaning(cell.strip('" ')) for cell in cells}
    return set(SLOTS) <= names and (len(cells) <= 4 or not re.search(r"\w,? \w+,? \w+,? \w", line))


def read_triples(path: StrPath, columns: Columns | None = None) -> pa.Table:
    """Read triples, with or without a header, in any form that `latentsvo.files.tables.read_table` takes.

    Returns string columns ``subject``, ``verb`` and ``object``, stripped and with their case kept, and an int64
    ``count``, which is 1 where the file has no such column. An open subject or object is null.
    """
    table = read_table(path, TRIPLES, columns=columns)
    _refuse_other_content(table)
    given = parse_columns(columns)
    if "count" not in table and SKIP not in (given.values() if isinstance(given, dict) else given):
        _refuse_unnamed_counts(table)
    if (no_verb := table.missing("verb")).any():
        logger.warning("%s: rows with a verb such as NA or - are left out (%d).", table.path, no_verb.sum())
        table = table.select(~no_verb)
    return pa.table(
        {
            "subject": table.slot("subject").cast(pa.string()),
            "verb": table.words("verb").cast(pa.string()),
            "object": table.slot("object").cast(pa.string()),
            "count": table.counts("count") if "count" in table else np.ones(len(table), dtype=np.int64),
        }
    )


def _mostly(column: pa.ChunkedArray, pattern: str) -> bool:
    """Whether most of a column's first filled cells match."""
    cells = column[:1000].filter(pc.not_equal(column[:1000], ""))
    return 2 * sum(pc.match_substring_regex(cells, pattern).to_pylist()) > len(cells)


def _refuse_other_content(table: Table) -> None:
    for kind, pattern in _NO_WORDS.items():
        for slot in SLOTS:
            if _mostly(table.column(slot), pattern):
                row = pc.index(pc.match_substring_regex(table.column(slot), pattern), True).as_py()
                found = f"its {slot}s would be {kind}, such as {excerpt(table.column(slot)[row].as_py())}"
                raise table.error(row, f"this is no table of triples: {found}. {TRIPLES.remedy}")
    for slot in SLOTS:
        table.require(slot, pc.invert(pc.match_substring(table.column(slot), "\n")), "one line", "Mend its quotes.")


def _refuse_unnamed_counts(table: Table) -> None:
    """Counts under a name that we do not know must not silently become ones."""
    for name in table.unused():
        rises = all(a < b for a, b in pairwise((len(cell), cell) for cell in table.cells[name][:1000].to_pylist()))
        is_label = re.search(_IDENTIFIER, name) or (rises and re.search(_NUMBERING, name))
        if not is_label and _mostly(table.cells[name], _WHOLE):
            raise InputError(
                f"{table.path}: no column is named count, and {name!r} holds whole numbers. "
                f"Add count={name} to --columns if these are the counts, or count=_ to count each row once."
            )
    if table.unused():
        logger.warning("%s: each row counts once. Columns not used: %s.", table.path, ", ".join(table.unused()))
