"""Counts: everything that training needs from a corpus, and how it is stored."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from mmap import mmap
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from scipy import sparse

from latentsvo._base.errors import InputError
from latentsvo._base.threads import threaded_map
from latentsvo._base.words import label
from latentsvo.counts.bundled import located
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Forms, Vocabularies, Vocabulary
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath

# What stands in a subject or object slot instead of a noun's number. Pronoun p is FIRST_PRONOUN - p.
ABSENT, UNCOUNTED, FIRST_PRONOUN = -1, -2, -3
MODIFIER_KINDS = ("adjective", "compound", "conjunct", "prepositional")
PARTNER_KINDS = ("and", "or", "but", "close and", "close or", "close but")
PHRASE_KINDS = {
    "adjective-noun": ("adjective", "noun"),
    "verb-object": ("verb", "noun"),
    "subject-verb": ("noun", "verb"),
    "triple": ("noun", "verb", "noun"),
}
"""The word classes of each kind of phrase."""
GRAMMAR = 2
"""Which rules made the words and clauses of a corpus. Counts that were made by other rules do not add up."""
NO_DEPENDENCIES = "has no dependencies (its HEAD column is empty), so it gives no triples. Parse it first."

_WORDS = pa.schema(
    {"vocabulary": pa.string(), "word": pa.string()} | dict.fromkeys(("number", "frequency", "count"), pa.int64())
)
_OFFSETS = {"subject": 256, "object": 256}  # added to stored values, as negative ones compress badly
_COLUMNS = {
    "windows": ("word", "context"),
    "clauses": ("verb", "subject", "object"),
    "adjuncts": ("clause", "preposition", "noun"),
    "modifiers": ("noun", "kind", "modifier"),
    "partners": ("verb", "kind", "partner"),
}


class PhraseCounts(NamedTuple):
    """The phrases of one kind, commonest first."""

    words: np.ndarray
    """int32, shape (phrases, 2 or 3): numbers in the vocabularies that PHRASE_KINDS names."""
    frequencies: np.ndarray
    windows: sparse.csr_array
    """How often each context stands within the window of any word of each phrase, its own words left out."""

    @classmethod
    def from_tallies(cls, phrases: Tally, cells: Tally, n_contexts: int) -> PhraseCounts:
        """From the words of phrases, and cells of a row of `phrases` and a context."""
        counts = cls(phrases.columns.T, phrases.counts, from_cells(cells, (len(phrases.counts), n_contexts)))
        return counts.take(np.argsort(-phrases.counts, kind="stable"))

    def take(self, rows: np.ndarray) -> PhraseCounts:
        return PhraseCounts(self.words[rows], self.frequencies[rows], self.windows[rows])


@dataclass(frozen=True, repr=False, eq=False)
class Counts:
    """What `latentsvo.count` returns. Words are numbers into the vocabularies."""

    nouns: Vocabulary
    verbs: Vocabulary
    adjectives: Vocabulary
    pronouns: Vocabulary
    prepositions: Vocabulary
    contexts: list[str]
    """The labels of the context words, commonest first. For a table of triples, its own nouns and verbs."""
    windows: sparse.csr_array
    """How often each context stands near each word. Its rows are the nouns, then the verbs, then the adjectives."""
    clauses: Tally
    """Verb, subject and object. A negative argument is ABSENT, UNCOUNTED or a pronoun."""
    adjuncts: Tally
    """A row of `clauses`, a preposition and its noun."""
    modifiers: Tally
    """A noun, a place in MODIFIER_KINDS, and an adjective (for the first kind) or a noun."""
    partners: Tally
    """A verb, a place in PARTNER_KINDS, and the verb that it is coordinated with: *raise or lower*."""
    about: dict[str, Any]
    """The settings, the input files and their size. After a merge, its ``sources`` too."""
    phrases: dict[str, PhraseCounts] = field(default_factory=dict)
    """Every kind in PHRASE_KINDS if phrases were counted, and otherwise none."""

    def __repr__(self) -> str:
        return f"<Counts: {self.summary()}>"

    def summary(self) -> str:
        _, subjects, objects = self.clauses.columns
        nouns = (subjects >= 0).astype(np.int8) + (objects >= 0)
        return (
            f"{len(self.nouns):,} nouns, {len(self.verbs):,} verbs, {len(self.contexts):,} contexts; "
            f"{self.clauses.counts[nouns == 2].sum():,} noun-verb-noun triples, "
            f"{self.clauses.counts[nouns == 1].sum():,} clauses with one noun, {self.adjuncts.counts.sum():,} adjuncts"
        )

    @property
    def is_table(self) -> bool:
        """Whether these were made of a table of triples, and so have no windows of text."""
        return "tokens" not in self.about

    def argument_counts(self) -> np.ndarray:
        """How often each noun is a subject or an object."""
        nouns = np.maximum(self.clauses.columns[1:], -1).ravel() + 1
        return np.bincount(nouns, np.tile(self.clauses.counts, 2), len(self.nouns) + 1)[1:]

    def is_cut(self, word_class: str) -> bool:
        """Whether the vocabulary of "noun", "verb", "adjective" or "context" is full, so that it may lack words."""
        return bool(len(getattr(self, f"{word_class}s")) >= self.about["settings"][f"{word_class}s"])

    def require_dependencies(self) -> None:
        if not self.about["parsed"]:
            raise InputError(f"The corpus {NO_DEPENDENCIES}")

    def labels(self) -> list[str]:
        """The rows of `windows` as labels such as ``race-n`` and ``run-v``."""
        return [label(word, name) for name in ("noun", "verb", "adjective") for word in self.vocabulary(name).words]

    def phrase_labels(self, kind: str) -> list[str]:
        """The phrases of one kind as labels such as ``red-j_car-n``."""
        labels = [[label(word, name) for word in self.vocabulary(name).words] for name in PHRASE_KINDS[kind]]
        return ["_".join(map(list.__getitem__, labels, numbers)) for numbers in self.phrases[kind].words.tolist()]

    def vocabularies(self) -> Vocabularies:
        """All of them, with the rules of the corpus's language for finding a word."""
        return Vocabularies.in_language(
            [getattr(self, name) for name in Vocabularies._fields], self.about.get("language")
        )

    def vocabulary(self, word_class: str) -> Vocabulary:
        """The vocabulary of "noun", "verb", "adjective", "pronoun" or "preposition"."""
        vocabulary: Vocabulary = getattr(self, f"{word_class}s")
        return vocabulary

    def top(self, nouns: int | None, contexts: int | None) -> Counts:
        """These counts with only the commonest nouns and contexts. None keeps them all."""
        counts = self
        if contexts is not None and contexts < len(self.contexts):
            phrases = {kind: each._replace(windows=each.windows[:, :contexts]) for kind, each in self.phrases.items()}
            counts = replace(
                counts, contexts=self.contexts[:contexts], windows=self.windows[:, :contexts], phrases=phrases
            )
        if nouns is None or nouns >= len(self.nouns):
            return counts
        columns = self.clauses.columns.copy()
        columns[1:][columns[1:] >= nouns] = UNCOUNTED
        clauses = tally(columns, self.clauses.counts)
        clause, preposition, noun = self.adjuncts.columns
        adjuncts = tally([clauses.find(columns[:, clause]), preposition, noun], self.adjuncts.counts)
        head, kind, modifier = self.modifiers.columns
        return replace(
            counts,
            nouns=self.nouns.top(nouns),
            windows=counts.windows[np.r_[:nouns, len(self.nouns) : self.windows.shape[0]]],
            clauses=clauses,
            adjuncts=adjuncts.where(adjuncts.columns[2] < nouns),
            modifiers=self.modifiers.where((head < nouns) & ((kind == 0) | (modifier < nouns))),
            phrases={
                kind: each.take(each.words[:, np.array(PHRASE_KINDS[kind]) == "noun"].max(axis=1) < nouns)
                for kind, each in counts.phrases.items()
            },
        )

    def save(self, path: StrPath) -> None:
        """Write a Counts folder. An earlier one at `path` is replaced only once the new one is whole."""
        tallies = {name: getattr(self, name) for name in _COLUMNS}
        tallies["windows"] = to_cells(self.windows)
        vocabularies = {name: getattr(self, name) for name in Vocabularies._fields}
        words = _to_words(vocabularies | {"contexts": Vocabulary(self.contexts, self.windows.sum(axis=0).tolist())})
        tables = threaded_map(lambda name: _to_gaps(tallies[name], _COLUMNS[name]), _COLUMNS, 2)
        contents = {"words": words, **dict(zip(_COLUMNS, tables, strict=True))}
        for kind, each in self.phrases.items():
            columns = {f"word_{place}": column for place, column in enumerate(each.words.T, 1)}
            contents[kind] = pa.table(columns | {"count": each.frequencies})
            contents[f"{kind}-windows"] = _to_gaps(to_cells(each.windows), ("phrase", "context"))
        saving.save(path, "counts", {"about": self.about}, contents)

    @classmethod
    def load(cls, path: StrPath) -> Counts:
        """Open a Counts folder, or the bundled counts by the word ``bundled``."""
        with storage.opened(located(path), "counts") as folder:
            words = folder.read("words", _read_table)
            vocabularies = {name: _from_words(words, name) for name in Vocabularies._fields}
            contexts = _from_words(words, "contexts").words
            stored = [name for name in _COLUMNS if name != "partners" or folder.manifest["format_version"] > 1]
            read = dict(zip(stored, threaded_map(lambda name: folder.read(name, _from_gaps), stored, 2), strict=True))
            cells, clauses, adjuncts, modifiers, partners = (
                read.get(name, tally(np.zeros((3, 0)))) for name in _COLUMNS
            )
            nouns, verbs, adjectives, pronouns, prepositions = map(len, vocabularies.values())
            argument = (FIRST_PRONOUN - pronouns + 1, nouns)
            _check_range(clauses, (0, verbs), argument, argument)
            _check_range(adjuncts, (0, len(clauses.counts)), (0, prepositions), (0, nouns))
            _check_range(modifiers, (0, nouns), (0, len(MODIFIER_KINDS)), (0, max(nouns, adjectives)))
            _check_range(partners, (0, verbs), (0, len(PARTNER_KINDS)), (0, verbs))
            shape = (nouns + verbs + adjectives, len(contexts))
            sizes = {"noun": nouns, "verb": verbs, "adjective": adjectives, "context": len(contexts)}
            return cls(
                **vocabularies,
                contexts=contexts,
                windows=from_cells(cells, shape),
                clauses=clauses,
                adjuncts=adjuncts,
                modifiers=modifiers,
                partners=partners,
                about=folder.manifest["about"],
                phrases={kind: _read_phrases(folder, kind, sizes) for kind in PHRASE_KINDS if kind in folder},
            )


def stored_vocabulary(path: StrPath, word_class: str) -> Vocabulary:
    """One vocabulary of a Counts folder, without the wait for all the rest."""
    with storage.opened(path, "counts") as folder:
        return _from_words(folder.read("words", _read_table), f"{word_class}s")


def attach(adjuncts: Tally, clauses: Tally) -> Tally:
    """Adjuncts that start with the three columns of their clause, with its row of `clauses` instead."""
    return Tally(np.vstack([clauses.find(adjuncts.columns[:3]), adjuncts.columns[3:]]), adjuncts.counts)


def to_cells(matrix: sparse.csr_array) -> Tally:
    """The row and column of each stored cell, with its value."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    return Tally(np.array([rows, matrix.indices], np.int32), matrix.data)


def from_cells(cells: Tally, shape: tuple[int, int]) -> sparse.csr_array:
    _check_range(cells, (0, shape[0]), (0, shape[1]))
    rows, columns = cells.columns
    starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=np.int32))
    return sparse.csr_array((cells.counts, columns, starts.astype(np.int32 if len(rows) < 2**31 else np.int64)), shape)


def _read_phrases(folder: storage.Folder, kind: str, sizes: dict[str, int]) -> PhraseCounts:
    *columns, frequencies = (column.to_numpy() for column in folder.read(kind, _read_table).columns)
    _check_range(Tally(np.array(columns), frequencies), *((0, sizes[name]) for name in PHRASE_KINDS[kind]))
    windows = from_cells(folder.read(f"{kind}-windows", _from_gaps), (len(frequencies), sizes["context"]))
    return PhraseCounts(np.column_stack(columns), frequencies, windows)


def _check_range(rows: Tally, *ranges: tuple[int, int]) -> None:
    """Kernels index with these numbers unchecked."""
    for column, (low, stop) in zip(rows.columns, ranges, strict=True):
        if len(column) and not low <= column.min() <= column.max() < stop:
            raise ValueError("a word number is out of range")


def _read_table(content: mmap) -> pa.Table:
    with pyarrow.parquet.ParquetFile(pa.BufferReader(content), page_checksum_verification=True) as parquet:
        return parquet.read()


def _to_words(vocabularies: dict[str, Vocabulary]) -> pa.Table:
    """A row for each lemma and for each of its forms. A lemma has a frequency, and a form a count."""
    tables = []
    for name, vocabulary in vocabularies.items():
        numbers = range(len(vocabulary))
        lemmas: dict[str, Any] = {"word": vocabulary.words, "number": numbers, "frequency": vocabulary.frequencies}
        forms: dict[str, Any] = dict(zip(("word", "number", "count"), vocabulary.forms, strict=True))
        for columns in (lemmas, forms):
            size = len(columns["word"])
            blank = {"vocabulary": pa.repeat(name, size), "frequency": pa.nulls(size), "count": pa.nulls(size)}
            table = pa.table(blank | columns, _WORDS)
            tables.append(table.sort_by([("number", "ascending"), ("word", "ascending")]))
    return pa.concat_tables(tables)


def _from_words(table: pa.Table, name: str) -> Vocabulary:
    table = table.filter(pc.equal(table["vocabulary"], name))
    is_form = table["frequency"].is_null()
    lemmas, forms = table.filter(pc.invert(is_form)).to_pydict(), table.filter(is_form).to_pydict()
    if "count" not in forms:
        return Vocabulary.from_format_1(
            lemmas["word"], lemmas["frequency"], dict(zip(forms["word"], forms["number"], strict=True))
        )
    return Vocabulary(
        lemmas["word"], lemmas["frequency"], Forms.of(zip(forms["word"], forms["number"], forms["count"], strict=True))
    )


def _to_gaps(rows: Tally, names: tuple[str, ...]) -> pa.Table:
    """Store a value as its step from the row above wherever the columns to its left are unchanged.

    Sorted rows then turn into small positive numbers, which compress well.
    """
    table = {}
    same = np.arange(len(rows.counts)) > 0
    for name, column in zip(names, rows.columns, strict=True):
        steps = np.diff(column, prepend=np.int32(0))
        table[f"{name}_gap"] = np.where(same, steps, column + _OFFSETS.get(name, 0))
        same &= steps == 0
    narrow = rows.counts.max(initial=0) < 2**31
    return pa.table(table | {"count": rows.counts.astype(np.int32 if narrow else np.int64, copy=False)})


def _from_gaps(content: mmap) -> Tally:
    table = _read_table(content)
    *gap_columns, counts = (column.to_numpy() for column in table.columns)
    columns = np.empty((len(gap_columns), len(counts)), np.int32)
    same = np.arange(len(counts)) > 0
    for column, gaps, name in zip(columns, gap_columns, table.column_names, strict=False):
        offset = _OFFSETS.get(name.removesuffix("_gap"), 0)
        np.cumsum(gaps, out=column)  # an overflow cancels out below
        restarts = np.flatnonzero(~same)
        column -= np.repeat(column[restarts] - gaps[restarts] + offset, np.diff(restarts, append=len(gaps)))
        same &= gaps == 0
    return Tally(columns, counts.astype(np.int64))
