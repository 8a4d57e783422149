"""Scoring a user's table in bulk: the plausibility of its triples, or the similarity of its pairs of triples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from latentsvo._base import progress
from latentsvo._base.errors import InputError
from latentsvo._base.words import SLOTS, Triple
from latentsvo.files.columns import Columns, Layout, slot_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_table
from latentsvo.methods.protocol import OPEN, UNKNOWN

if TYPE_CHECKING:
    import pandas as pd

    from latentsvo.model.model import Model

_CHUNK = 1 << 16  # rows that are held as Python objects at a time


@dataclass(frozen=True)
class _Column:
    """A column of words, each distinct one looked up once."""

    words: np.ndarray
    codes: np.ndarray
    """Each row's place in `words`."""
    numbers: np.ndarray
    """Each row's number in the model's vocabulary, OPEN or UNKNOWN."""
    reasons: np.ndarray
    """Why each of `words` cannot be scored, or ``""``."""


def read_phrases(path: StrPath, columns: Columns | None = None) -> Table:
    """Read a table with the columns ``subject, verb, object``, or ``subject1`` to ``object2``, and any others."""
    remedy = "Name the columns with --columns, as in subject=agent,verb=action,object=patient."
    return read_table(path, *(Layout(slot_columns(triples), remedy=remedy) for triples in (1, 2)), columns=columns)


def score(
    model: Model, table: StrPath | Table, method: str | None = None, *, columns: Columns | None = None
) -> pd.DataFrame:
    """A table of triples or pairs, with every row and column as text, and two more columns.

    ``score`` is a triple's plausibility or a pair's similarity. It is NaN where the head of a field is unknown, for any
    method, or a composition is all zeros; ``reason`` then says which. The table's own columns of these names become
    ``input_score`` and ``input_reason``. `columns` names the file's columns: ``--columns``, a list or a dict.
    """
    table = table if isinstance(table, Table) else read_phrases(table, columns)
    fields = [_look_up(model, table, name) for name in table.layout.required]
    reasons = np.full(len(table), "", object)
    for column in fields:
        rows = np.flatnonzero(column.reasons.astype(bool)[column.codes])
        reasons[rows] += np.where(reasons[rows] == "", "", "; ") + column.reasons[column.codes[rows]]

    usable = reasons == ""
    scores = _scores(model, fields, np.flatnonzero(usable), method)
    has_verbs = np.all([column.numbers != OPEN for column in fields[1::3]], axis=0)
    reasons[usable & np.isnan(scores)] = "the composition is all zeros"
    reasons[usable & np.isnan(scores) & ~has_verbs] = "no verb"

    result = table.cells.rename_columns(_make_room(table.cells.column_names)).to_pandas()
    return result.assign(score=scores, reason=np.where(reasons == "", None, reasons))  # type: ignore[call-overload]


def _look_up(model: Model, table: Table, name: str) -> _Column:
    slot = name.rstrip("12")
    encoded = pc.dictionary_encode(table.text(name).combine_chunks())
    words, codes = encoded.dictionary.to_numpy(zero_copy_only=False), encoded.indices.to_numpy()
    chunks = np.split(words, range(_CHUNK, len(words), _CHUNK))
    numbers = np.concatenate([_numbers(model, chunk, SLOTS.index(slot)) for chunk in chunks])
    reasons = np.full(len(words), "", object)
    reasons[numbers == UNKNOWN] = f"unknown {name}: " + words[numbers == UNKNOWN]
    if slot == "verb":  # only a pair can do without verbs, and then it says so with _
        reasons[(words == "") if name != slot else (numbers == OPEN)] = f"no {name}"
    return _Column(words, codes, numbers[codes], reasons)


def _numbers(model: Model, words: np.ndarray, place: int) -> np.ndarray:
    """The numbers of fields in one place of a triple. A field that the model refuses, for its length, is unknown."""
    triples = np.full((len(words), 3), None)
    triples[:, place] = words
    try:
        return model.reader.encode(triples.tolist()).heads[:, place]
    except InputError:
        if len(words) == 1:
            return np.array([UNKNOWN])
        return np.concatenate([_numbers(model, half, place) for half in np.array_split(words, 2)])


def _scores(model: Model, columns: list[_Column], rows: np.ndarray, method: str | None) -> np.ndarray:
    """The scores of `rows`, and NaN for the others. Rows with the same verbs share work, so they go together."""
    rows = rows[np.lexsort([column.numbers[rows] for column in reversed(columns[1::3])])]
    scores = np.full(len(columns[0].codes), np.nan)
    with progress.step("Scoring", len(rows)) as advance, threadpool_limits(1, "blas"):  # the products are small
        for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
            fields = [column.words[column.codes[chunk]].tolist() for column in columns]
            first: list[Triple] = list(zip(*fields[:3], strict=True))
            if len(fields) == 3:
                scores[chunk] = model.plausibilities(first, method)
            else:
                scores[chunk] = model.similarities(first, list(zip(*fields[3:], strict=True)), method)
            advance(len(chunk))
    return scores


def _make_room(names: list[str]) -> list[str]:
    """Column names with none left that reads as ``score`` or ``reason``."""
    names = list(names)
    for at, name in enumerate(names):
        if name.casefold() in ("score", "reason"):
            while name in names:
                name = f"input_{name}"
            names[at] = name
    return names
