"""A user's table in bulk: the plausibility or the closest verbs of its triples, or the similarity of its pairs."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base import progress
from latentsvo._base.arrays import runs
from latentsvo._base.errors import InputError
from latentsvo._base.threads import one_blas_thread
from latentsvo._base.words import SLOTS
from latentsvo.files.columns import Columns, Layout, column_key, parse_columns, slot_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_lines, read_table
from latentsvo.methods.protocol import OPEN
from latentsvo.model.model import LITTLE, Model

if TYPE_CHECKING:
    import pandas as pd

    from latentsvo.model.lookup import Readings

_log = logging.getLogger(__name__)
Added = dict[str, np.ndarray]

_CHUNK = 1 << 16  # rows that are held as Python objects at a time
_QUERIES_AT_ONCE = 2048
_ANSWER = {"rank": object, "word": object, "score": float}
_NO_ANSWER: Any = (None, None, np.nan)
_SENTENCES = [("sentence",), ("sentence1", "sentence2")]
_SENTENCE_NAME = re.compile("sentence[12]?")
_SENTENCE_REMEDY = "A column of sentences is named sentence, or by --columns, as in sentence=text."


def read_phrases(
    path: StrPath, columns: Columns | None = None, spacy_model: str | None = None, pairs: bool = True
) -> Table:
    """Read a table with the columns ``subject, verb, object``, or ``subject1`` to ``object2``, and any others.

    Failing those, it may have ``sentence``, or ``sentence1`` and ``sentence2``, which `spacy_model` is to parse.
    """
    remedy = "Name the columns with --columns, as in subject=agent,verb=action,object=patient, or sentence=text."
    layouts = [Layout(slot_columns(triples), remedy=remedy) for triples in (1, 2)]
    lines = read_lines(path)
    if _may_hold_sentences(lines[:100].to_pylist(), columns):
        layouts += [Layout(names, headerless=False, remedy=_SENTENCE_REMEDY) for names in _SENTENCES]
    table = read_table(path, *layouts, columns=columns, lines=lines)
    if not pairs and len(table.layout.required) not in (1, 3):
        raise InputError(f"{path} holds pairs, which only score takes. Name one triple's columns with --columns.")
    if table.layout.required in _SENTENCES:
        from latentsvo.corpus.sentences import require_parser

        require_parser(spacy_model)
    elif spacy_model:
        raise InputError(f"{path} holds triples, which need no parser. Leave out --spacy-model. {_SENTENCE_REMEDY}")
    return table


def _may_hold_sentences(lines: list[str], columns: Columns | None) -> bool:
    """Whether `columns` or the first line names a sentence. ``judge,sentence,thief`` above other triples does not."""
    if given := parse_columns(columns):
        return any(_SENTENCE_NAME.fullmatch(column_key(name)) for name in given)
    first, *others = [line for line in lines if line.strip() and not line.startswith("# ")] or [""]
    names = [column_key(cell.strip(' "')) for cell in re.split(r"[\t,;|]", first.strip("| "))]
    could_be_row = len(names) in (3, 6) and not any(re.search(r"\w \S+ \w|\w[.!?。](?!\w)", line) for line in others)
    return any(map(_SENTENCE_NAME.fullmatch, names)) and not could_be_row


def score(
    model: Model,
    table: StrPath | Table,
    method: str | None = None,
    *,
    columns: Columns | None = None,
    spacy_model: str | None = None,
) -> pd.DataFrame:
    """A table of triples or pairs, with every row and column as text, and three more columns.

    ``score`` is a triple's plausibility or a pair's similarity. It is NaN where the head of a field is unknown, for any
    method, or a composition is all zeros; ``reason`` then says which. ``read_as`` has the words that were scored, where
    they differ from those typed by more than case and inflection. The table's own columns of these names become
    ``input_score`` and so on. `columns` names the file's columns: ``--columns``, a list or a dict.

    A table of sentences is parsed by `spacy_model`. It also gets ``triple``, that of the main clause, which is scored,
    and ``other_triples``. For pairs, each of these names ends in 1 and in 2.
    """
    table = table if isinstance(table, Table) else read_phrases(table, columns, spacy_model)
    fields, found = _fields(table, model, spacy_model)
    # Rows with the same verbs share work, so they go together.
    order = np.asarray(pc.sort_indices(fields, [(name, "ascending") for name in fields.column_names[1::3]]))
    scores, (reasons, read_as) = np.empty(len(table)), np.empty((2, len(table)), object)
    with progress.step("Scoring", len(table)) as advance, one_blas_thread():  # the products are small
        for rows in np.split(order, range(_CHUNK, len(order), _CHUNK)):
            words = fields.take(rows).to_pydict()
            sides = _read(model, words, method)
            scores[rows], reasons[rows], read_as[rows] = _remarks(
                model, words, sides, model.scores(sides, method), method
            )
            advance(len(rows))
    return _with_columns(table, found, {"score": scores, "reason": reasons, "read_as": read_as})


def similar(
    model: Model,
    table: StrPath | Table,
    method: str | None = None,
    *,
    topn: int = 10,
    columns: Columns | None = None,
    spacy_model: str | None = None,
) -> pd.DataFrame:
    """A table of triples or sentences as `score` takes it, with each row once for each of its closest verbs.

    It gains ``rank``, ``word``, ``score``, ``relation`` (for a method with a lexicon), ``reason`` and ``read_as``.
    A row with no answers stands once, with its reason.
    """
    table = table if isinstance(table, Table) else read_phrases(table, columns, spacy_model, pairs=False)
    fields, found = _fields(table, model, spacy_model)
    words, answers = fields.to_pydict(), []
    triples: list[Any] = list(zip(*words.values(), strict=True))
    with progress.step("Finding the closest verbs", len(table)) as advance:
        for run in runs(len(triples), _QUERIES_AT_ONCE):
            answers += model.most_similar_many(triples[run], topn, method)
            advance(run.stop - run.start)
    (read,), sizes = _read(model, words, method), np.array([len(each) for each in answers], int)
    _, reasons, read_as = _remarks(model, words, [read], np.where(sizes > 0, 0, np.nan), method)
    if rare := sum(model.words.verbs.frequencies[verb] < LITTLE for verb in read.phrases.heads[sizes > 0, 1].tolist()):
        _log.warning(
            "In %s rows the corpus has the verb under %d times, so it says little about it.", f"{rare:,}", LITTLE
        )
    rows = np.arange(len(table)).repeat(np.maximum(sizes, 1))
    cells = [row for each in answers for row in [(rank, *one) for rank, one in enumerate(each, 1)] or [_NO_ANSWER]]
    added = {name: np.array([row[at] for row in cells], kind) for at, (name, kind) in enumerate(_ANSWER.items())}
    if model.traits(method).beyond_corpus:
        others = np.array([model.words.verbs.numbers.get(word, -1) for word in added["word"]], np.int64)
        has_word, added["relation"] = others >= 0, np.full(len(rows), None)
        added["relation"][has_word] = model.method(method).relations(
            read.phrases.heads[rows[has_word], 1], others[has_word]
        )
    added |= {"reason": reasons[rows], "read_as": read_as[rows]}
    return _with_columns(table, {name: column[rows] for name, column in found.items()}, added, rows)


def _with_columns(table: Table, found: Added, added: Added, rows: np.ndarray | None = None) -> pd.DataFrame:
    for name in reversed(table.layout.required) if found else ():
        added["reason"][~found[name.replace("sentence", "triple")].astype(bool)] = f"no clause in {name}"
    cells = table.cells if rows is None else table.cells.take(rows)
    return cells.rename_columns(_make_room(cells.column_names, found | added)).to_pandas().assign(**found, **added)


def _fields(table: Table, model: Model, spacy_model: str | None) -> tuple[pa.Table, Added]:
    """The fields of each row or of its sentence's main clause, and any columns that show what was found."""
    if table.layout.required not in _SENTENCES:
        return pa.table({name: table.text(name) for name in table.layout.required}), {}
    from latentsvo.corpus.sentences import triples_of, written

    cells = {name.removeprefix("sentence"): table.text(name).to_pylist() for name in table.layout.required}
    texts, triples = list(dict.fromkeys(chain(*cells.values()))), {}
    with progress.step("Parsing", len(texts)) as advance:
        for text, each in zip(texts, triples_of(texts, spacy_model, model.words.verbs.language), strict=True):
            triples[text] = each
            advance()
    fields: dict[str, list[str]] = {}
    shown = {}
    for ending, column in cells.items():
        rows = [triples[text] for text in column]
        fields |= {slot + ending: [(row[0][at] or "") if row else "" for row in rows] for at, slot in enumerate(SLOTS)}
        shown[f"triple{ending}"] = np.array([written(row[0]) if row else None for row in rows], object)
        shown[f"other_triples{ending}"] = np.array(["; ".join(map(written, row[1:])) or None for row in rows], object)
    return pa.table(fields), shown


def _read(model: Model, fields: dict[str, list[str]], method: str | None) -> list[Readings]:
    words: list[Any] = list(fields.values())
    return [model.reader(method).read(list(zip(*words[at : at + 3], strict=True))) for at in range(0, len(words), 3)]


def _remarks(
    model: Model, fields: dict[str, list[str]], sides: list[Readings], scores: np.ndarray, method: str | None
) -> tuple[np.ndarray, ...]:
    """The scores of the rows that can have one, the reasons of the others, and how each was read."""
    names, words = list(fields), list(fields.values())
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


def _make_room(names: list[str], added: Collection[str]) -> list[str]:
    """Column names with none left that reads as one of those that are added."""
    names = list(names)
    for at, name in enumerate(names):
        if name.casefold() in added:
            while name in names or name in added:
                name = f"input_{name}"
            names[at] = name
    return names
