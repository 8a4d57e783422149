"""Scoring a user's table in bulk: the plausibility of its triples, or the similarity of its pairs of triples."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from latentsvo._base import progress
from latentsvo.files.columns import Columns, Layout, slot_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_table
from latentsvo.methods.protocol import OPEN

if TYPE_CHECKING:
    import pandas as pd

    from latentsvo.model.model import Model

_CHUNK = 1 << 16  # rows that are held as Python objects at a time
_ADDED = ("score", "reason", "read_as")


def read_phrases(path: StrPath, columns: Columns | None = None) -> Table:
    """Read a table with the columns ``subject, verb, object``, or ``subject1`` to ``object2``, and any others."""
    remedy = "Name the columns with --columns, as in subject=agent,verb=action,object=patient."
    return read_table(path, *(Layout(slot_columns(triples), remedy=remedy) for triples in (1, 2)), columns=columns)


def score(
    model: Model, table: StrPath | Table, method: str | None = None, *, columns: Columns | None = None
) -> pd.DataFrame:
    """A table of triples or pairs, with every row and column as text, and three more columns.

    ``score`` is a triple's plausibility or a pair's similarity. It is NaN where the head of a field is unknown, for any
    method, or a composition is all zeros; ``reason`` then says which. ``read_as`` has the words that were scored, where
    they differ from those typed by more than case and inflection. The table's own columns of these names become
    ``input_score`` and so on. `columns` names the file's columns: ``--columns``, a list or a dict.
    """
    table = table if isinstance(table, Table) else read_phrases(table, columns)
    fields = pa.table({name: table.text(name) for name in table.layout.required})
    # Rows with the same verbs share work, so they go together.
    order = np.asarray(pc.sort_indices(fields, [(name, "ascending") for name in fields.column_names[1::3]]))
    scores, (reasons, read_as) = np.empty(len(table)), np.empty((2, len(table)), object)
    with progress.step("Scoring", len(table)) as advance, threadpool_limits(1, "blas"):  # the products are small
        for rows in np.split(order, range(_CHUNK, len(order), _CHUNK)):
            scores[rows], reasons[rows], read_as[rows] = _score_rows(model, fields.take(rows).to_pydict(), method)
            advance(len(rows))
    result = table.cells.rename_columns(_make_room(table.cells.column_names)).to_pandas()
    return result.assign(**dict(zip(_ADDED, (scores, reasons, read_as), strict=True)))


def _score_rows(model: Model, fields: dict[str, list[str]], method: str | None) -> tuple[np.ndarray, ...]:
    names, words = list(fields), list(fields.values())
    sides = [model.reader(method).read(list(zip(*words[at : at + 3], strict=True))) for at in range(0, len(names), 3)]
    scores = model.scores(sides, method)
    unknown, heads = np.hstack([side.unknown for side in sides]), np.hstack([side.phrases.heads for side in sides])
    no_verb = np.zeros_like(unknown)
    # Only a pair can do without verbs, and then it says so with _.
    no_verb[:, 1::3] = np.array(words[1::3], object).T == "" if sides[1:] else heads[:, 1::3] == OPEN
    scores[no_verb.any(axis=1)] = np.nan

    reasons, read_as = np.full((2, len(scores)), None)
    for row in np.flatnonzero(np.isnan(scores)).tolist():
        found = [
            f"unknown {names[at]}: {words[at][row]}" if unknown[row, at] else f"no {names[at]}"
            for at in np.flatnonzero(unknown[row] | no_verb[row])
        ]
        reasons[row] = "; ".join(found) or ("no verb" if OPEN in heads[row, 1::3] else "the composition is all zeros")
    with_modifiers = model.traits(method).adjectives
    for row in np.flatnonzero(np.any([side.altered for side in sides], axis=0) & ~np.isnan(scores)).tolist():
        read_as[row] = " / ".join(model.reader(method).spelt(side.phrases, row, with_modifiers) for side in sides)
    return scores, reasons, read_as


def _make_room(names: list[str]) -> list[str]:
    """Column names with none left that reads as one of those that are added."""
    names = list(names)
    for at, name in enumerate(names):
        if name.casefold() in _ADDED:
            while name in names:
                name = f"input_{name}"
            names[at] = name
    return names
