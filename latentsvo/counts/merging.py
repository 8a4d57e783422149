"""Adding up the Counts of separate corpora."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from latentsvo._base.errors import InputError
from latentsvo.counts.counts import (
    ABSENT,
    FIRST_PRONOUN,
    PHRASE_KINDS,
    UNCOUNTED,
    Counts,
    PhraseCounts,
    attach,
    from_cells,
    to_cells,
)
from latentsvo.counts.ranking import commonest, sum_by
from latentsvo.counts.settings import CountSettings
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.files.opening import StrPath

_WORDS = pa.schema({"word": pa.string(), "count": pa.int64()})
_log = logging.getLogger(__name__)


def merge(sources: Iterable[Counts | StrPath]) -> Counts:
    """Add up Counts, or Counts folders, word by word. The vocabularies are as large as the largest that was asked for.

    A word, context or phrase that was cut from one corpus's vocabulary gets nothing from that corpus, so its counts
    are lower bounds. If nothing was cut, these are the numbers of one count of all the corpora.
    """
    inputs = _load(sources)
    settings = _common_settings(inputs)
    vocabularies = {name: _vocabulary(inputs, name, size) for name, size in settings.class_sizes().items()}
    totals = (pa.table({"word": counts.contexts, "count": counts.windows.sum(axis=0)}, _WORDS) for counts in inputs)
    contexts = commonest(sum_by(totals, ["word"]), settings.contexts)["word"].to_pylist()
    recoded = [_Recoded(counts, vocabularies, contexts) for counts in inputs]
    _note_cuts(recoded)

    clauses = _sum(each.clauses() for each in recoded)
    adjuncts = _sum(each.adjuncts() for each in recoded)
    n_rows = sum(len(vocabularies[name]) for name in ("noun", "verb", "adjective"))
    about: dict[str, Any] = {
        "settings": vars(settings),
        "files": [name for counts in inputs for name in counts.about["files"]],
        "parsed": any(counts.about["parsed"] for counts in inputs),
        "merged": len(inputs),
    }
    about |= {size: sum(c.about[size] for c in inputs) for size in ("tokens", "sentences") if size in inputs[0].about}
    return Counts(
        **{f"{name}s": vocabulary for name, vocabulary in vocabularies.items()},
        contexts=contexts,
        windows=from_cells(_sum(each.windows() for each in recoded), (n_rows, len(contexts))),
        clauses=clauses,
        adjuncts=attach(adjuncts, clauses),
        modifiers=_sum(each.modifiers() for each in recoded),
        about=about,
        phrases={k: _phrases(recoded, k, settings.phrases, len(contexts)) for k in PHRASE_KINDS if settings.phrases},
    )


def _load(sources: Iterable[Counts | StrPath]) -> list[Counts]:
    given = [each if isinstance(each, Counts) else Path(each).expanduser() for each in sources]
    if not given:
        raise InputError("No Counts were given to merge.")
    once = {each if isinstance(each, Counts) else each.resolve(): each for each in given}
    return [each if isinstance(each, Counts) else Counts.load(each) for each in once.values()]


def _common_settings(inputs: list[Counts]) -> CountSettings:
    if len({"tokens" in counts.about for counts in inputs}) > 1:
        raise InputError("The Counts of a table of triples and of a corpus have different contexts, and do not add up.")
    each = [CountSettings(**counts.about["settings"]) for counts in inputs]
    if len(windows := sorted({settings.window for settings in each})) > 1:
        raise InputError(f"These Counts have windows of {windows[0]} and {windows[-1]}. Count all with one --window.")
    largest = {name: max(vars(settings)[name] for settings in each) for name in vars(each[0])}
    if not all(counts.phrases for counts in inputs):
        largest["phrases"] = 0
        if any(counts.phrases for counts in inputs):
            _log.warning("The merged Counts have no phrases, as some of the inputs were counted without --phrases.")
    return CountSettings(**largest)


def _argument_counts(counts: Counts) -> np.ndarray:
    nouns = np.maximum(counts.clauses.columns[1:], -1).ravel() + 1
    return np.bincount(nouns, np.tile(counts.clauses.counts, 2), len(counts.nouns) + 1)[1:]


def _vocabulary(inputs: list[Counts], word_class: str, size: int) -> Vocabulary:
    """The commonest words of a class, ranked as `count` ranks them."""
    known = [counts.vocabulary(word_class) for counts in inputs]
    tables = [pa.table({"word": each.words, "count": each.frequencies}, _WORDS) for each in known]
    if word_class == "noun":
        tables = [t.append_column("as_argument", [_argument_counts(c)]) for t, c in zip(tables, inputs, strict=True)]
    ranked = commonest(sum_by(tables, ["word"]), size)
    words = ranked["word"].to_pylist()
    numbers = {word: number for number, word in enumerate(words)}
    lemmas = {word for each in known for word in each.words if word not in each.forms}
    readings = [(form, numbers.get(each.words[number], -1)) for each in known for form, number in each.forms.items()]
    # A form stays itself if it is so anywhere. Otherwise its commonest lemma comes last, and stays.
    forms = {form: number for form, number in sorted(readings, reverse=True) if number >= 0 and form not in lemmas}
    return Vocabulary(words, ranked["count"].to_pylist(), forms)


def _places(words: list[str], among: list[str]) -> np.ndarray:
    places = {word: place for place, word in enumerate(among)}
    return np.array([places.get(word, -1) for word in words], np.int32)


def _rows(columns: Sequence[np.ndarray], counts: np.ndarray, needed: Sequence[int]) -> Tally:
    """The rows that have a word in each of the `needed` columns."""
    rows = Tally(np.array(columns, np.int32), counts)
    return rows.where(rows.columns[list(needed)].min(axis=0) >= 0)


def _sum(tallies: Iterable[Tally]) -> Tally:
    columns, counts = zip(*tallies, strict=True)
    return tally(np.hstack(columns), np.concatenate(counts))


class _Recoded:
    """One input in the numbers of the merged vocabularies. Its rows are not yet sorted or distinct."""

    def __init__(self, counts: Counts, vocabularies: dict[str, Vocabulary], contexts: list[str]) -> None:
        self.counts, self.sizes = counts, {name: len(merged) for name, merged in vocabularies.items()}
        self.new = {name: _places(counts.vocabulary(name).words, each.words) for name, each in vocabularies.items()}
        self.new["context"], self.sizes["context"] = _places(counts.contexts, contexts), len(contexts)

    def _clause_columns(self) -> list[np.ndarray]:
        nouns, pronouns = self.new["noun"], self.new["pronoun"][::-1]
        arguments = np.r_[  # negative numbers count from the end
            np.where(nouns < 0, UNCOUNTED, nouns),
            np.where(pronouns < 0, UNCOUNTED, FIRST_PRONOUN - pronouns),
            UNCOUNTED,
            ABSENT,
        ]
        verb, subject, object_ = self.counts.clauses.columns
        return [self.new["verb"][verb], arguments[subject], arguments[object_]]

    def clauses(self) -> Tally:
        return _rows(self._clause_columns(), self.counts.clauses.counts, [0])

    def adjuncts(self) -> Tally:
        """Each with the three columns of its clause."""
        (clause, preposition, noun), counts = self.counts.adjuncts
        own = [self.new["preposition"][preposition], self.new["noun"][noun]]
        return _rows([column[clause] for column in self._clause_columns()] + own, counts, [0, 3, 4])

    def modifiers(self) -> Tally:
        (noun, kind, modifier), counts = self.counts.modifiers
        words = np.r_[self.new["adjective"], self.new["noun"]][modifier + (kind > 0) * len(self.new["adjective"])]
        return _rows([self.new["noun"][noun], kind, words], counts, [0, 2])

    def windows(self) -> Tally:
        starts = {"noun": 0, "verb": self.sizes["noun"], "adjective": self.sizes["noun"] + self.sizes["verb"]}
        rows = np.hstack([np.where(self.new[name] < 0, -1, start + self.new[name]) for name, start in starts.items()])
        return self.cells(self.counts.windows, rows)

    def cells(self, matrix: Any, rows: np.ndarray) -> Tally:
        (row, context), counts = to_cells(matrix)
        return _rows([rows[row], self.new["context"][context]], counts, [0, 1])

    def phrase_words(self, kind: str) -> np.ndarray:
        columns = zip(PHRASE_KINDS[kind], self.counts.phrases[kind].words.T, strict=True)
        return np.array([self.new[name][column] for name, column in columns])


def _phrases(recoded: list[_Recoded], kind: str, size: int, n_contexts: int) -> PhraseCounts:
    places = range(len(PHRASE_KINDS[kind]))
    seen = _sum(_rows(list(e.phrase_words(kind)), e.counts.phrases[kind].frequencies, places) for e in recoded)
    chosen = seen.commonest(size)
    cells = _sum(e.cells(e.counts.phrases[kind].windows, chosen.find(e.phrase_words(kind))) for e in recoded)
    return PhraseCounts.from_tallies(chosen, cells, n_contexts)


def _note_cuts(recoded: list[_Recoded]) -> None:
    """Say how many of the merged words some corpus may have held and cut."""
    notes = []
    for name in ("noun", "verb", "adjective", "context"):
        short = np.zeros(recoded[0].sizes[name], bool)
        for each in recoded:
            if len(each.new[name]) >= each.counts.about["settings"][f"{name}s"]:
                short |= ~np.isin(np.arange(len(short)), each.new[name])
        if short.any():
            notes.append(f"{short.sum():,} of {len(short):,} {name}s")
    if notes:
        _log.warning(
            "These may lack the counts of a corpus whose vocabulary left them out: %s. For exact numbers, count the "
            "corpora together.",
            ", ".join(notes),
        )
