"""Adding up the Counts of separate corpora."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo._base.languages import language_of
from latentsvo._base.words import SUFFIXES, label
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
from latentsvo.counts.ranking import commoner_spellings, commonest, renamed, sum_by
from latentsvo.counts.settings import CountSettings
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Forms, Vocabulary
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
    code = _common_language(inputs)
    totals = sum_by((pa.table({"word": c.contexts, "count": c.windows.sum(axis=0)}, _WORDS) for c in inputs), ["word"])
    spellings = _spellings(inputs, totals) if language_of(code).is_english else {}
    vocabularies = {
        name: _vocabulary(inputs, name, size, spellings.get(name, {})) for name, size in settings.class_sizes().items()
    }
    contexts = commonest(_respelt([totals], spellings.get("context", {})), settings.contexts)["word"].to_pylist()
    recoded = [_Recoded(counts, vocabularies, contexts, spellings) for counts in inputs]
    _note_cuts(recoded)

    clauses = _sum(each.clauses() for each in recoded)
    adjuncts = _sum(each.adjuncts() for each in recoded)
    n_rows = sum(len(vocabularies[name]) for name in ("noun", "verb", "adjective"))
    about: dict[str, Any] = {
        "settings": vars(settings),
        "files": [name for counts in inputs for name in counts.about["files"]],
        "parsed": any(counts.about["parsed"] for counts in inputs),
        "merged": len(inputs),
        "language": code,
    }
    about |= {size: sum(c.about[size] for c in inputs) for size in ("tokens", "sentences") if size in inputs[0].about}
    about |= {name: value for name, value in inputs[0].about.items() if name == "grammar"}
    return Counts(
        **{f"{name}s": vocabulary for name, vocabulary in vocabularies.items()},
        contexts=contexts,
        windows=from_cells(_sum(each.windows() for each in recoded), (n_rows, len(contexts))),
        clauses=clauses,
        adjuncts=attach(adjuncts, clauses),
        modifiers=_sum(each.modifiers() for each in recoded),
        partners=_sum(each.partners() for each in recoded),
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
    if len({counts.about.get("grammar") for counts in inputs}) > 1:
        raise InputError(
            "Some of these Counts were made by latentsvo 0.1, which counted `give up` as `give` and `rely on` without "
            "its object, so they do not add up with newer ones. Count their corpus again."
        )
    each = [CountSettings(**counts.about["settings"]) for counts in inputs]
    if len(windows := sorted({settings.window for settings in each})) > 1:
        raise InputError(f"These Counts have windows of {windows[0]} and {windows[-1]}. Count all with one --window.")
    largest = {name: max(vars(settings)[name] for settings in each) for name in vars(each[0])}
    if not all(counts.phrases for counts in inputs):
        largest["phrases"] = 0
        if any(counts.phrases for counts in inputs):
            _log.warning("The merged Counts have no phrases, as some of the inputs were counted without --phrases.")
    return CountSettings(**largest)


def _common_language(inputs: list[Counts]) -> str | None:
    codes = sorted({code for counts in inputs if (code := counts.about.get("language"))})
    if len(codes) > 1:
        raise InputError(f"These Counts are in different languages ({', '.join(codes)}), and do not add up.")
    return codes[0] if codes else None


def _word_tables(inputs: list[Counts], word_class: str) -> list[pa.Table]:
    known = [counts.vocabulary(word_class) for counts in inputs]
    return [pa.table({"word": each.words, "count": each.frequencies}, _WORDS) for each in known]


def _spellings(inputs: list[Counts], contexts: pa.Table) -> dict[str, dict[str, str]]:
    """For each class of words and for the contexts: what those in the rarer of two spellings are counted as."""
    words = {name: pa.concat_tables(_word_tables(inputs, name)) for name in ("noun", "verb", "adjective")}
    adverbs = contexts.filter(pc.ends_with(contexts["word"], SUFFIXES["adverb"]))
    words["adverb"] = adverbs.set_column(0, "word", pc.utf8_slice_codeunits(adverbs["word"], 0, -2))
    found = {name: commoner_spellings(table) for name, table in words.items()}
    labels = {label(rarer, name): label(word, name) for name, each in found.items() for rarer, word in each.items()}
    return found | {"context": labels}


def _respelt(tables: list[pa.Table], spellings: dict[str, str]) -> pa.Table:
    return sum_by((table.set_column(0, "word", renamed(table["word"], spellings)) for table in tables), ["word"])


def _argument_counts(counts: Counts) -> np.ndarray:
    nouns = np.maximum(counts.clauses.columns[1:], -1).ravel() + 1
    return np.bincount(nouns, np.tile(counts.clauses.counts, 2), len(counts.nouns) + 1)[1:]


def _vocabulary(inputs: list[Counts], word_class: str, size: int, spellings: dict[str, str]) -> Vocabulary:
    """The commonest words of a class, ranked as `count` ranks them."""
    tables = _word_tables(inputs, word_class)
    if word_class == "noun":
        tables = [t.append_column("as_argument", [_argument_counts(c)]) for t, c in zip(tables, inputs, strict=True)]
    ranked = commonest(_respelt(tables, spellings), size).to_pydict()
    forms: Counter[tuple[str, int]] = Counter()
    for known in (counts.vocabulary(word_class) for counts in inputs):
        new = _places(known.words, ranked["word"], spellings).tolist()
        for form, number, count in known.forms.rows():
            forms[form, new[number]] += count
    return Vocabulary(ranked["word"], ranked["count"], Forms.of((*key, n) for key, n in forms.items() if key[1] >= 0))


def _places(words: list[str], among: list[str], spellings: dict[str, str]) -> np.ndarray:
    places = {word: place for place, word in enumerate(among)}
    return np.array([places.get(spellings.get(word, word), -1) for word in words], np.int32)


def _rows(columns: Sequence[np.ndarray], counts: np.ndarray, needed: Sequence[int]) -> Tally:
    """The rows that have a word in each of the `needed` columns."""
    rows = Tally(np.array(columns, np.int32), counts)
    return rows.where(rows.columns[list(needed)].min(axis=0) >= 0)


def _sum(tallies: Iterable[Tally]) -> Tally:
    columns, counts = zip(*tallies, strict=True)
    return tally(np.hstack(columns), np.concatenate(counts))


class _Recoded:
    """One input in the numbers of the merged vocabularies. Its rows are not yet sorted or distinct."""

    def __init__(
        self,
        counts: Counts,
        vocabularies: dict[str, Vocabulary],
        contexts: list[str],
        spellings: dict[str, dict[str, str]],
    ) -> None:
        merged = {name: each.words for name, each in vocabularies.items()} | {"context": contexts}
        own = {name: counts.vocabulary(name).words for name in vocabularies} | {"context": counts.contexts}
        self.counts, self.sizes = counts, {name: len(words) for name, words in merged.items()}
        self.new = {name: _places(own[name], words, spellings.get(name, {})) for name, words in merged.items()}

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

    def partners(self) -> Tally:
        (verb, kind, partner), counts = self.counts.partners
        return _rows([self.new["verb"][verb], kind, self.new["verb"][partner]], counts, [0, 2])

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
