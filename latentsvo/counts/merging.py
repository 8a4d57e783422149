"""Adding up the Counts of separate corpora."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from latentsvo._base.errors import InputError
from latentsvo._base.languages import language_of
from latentsvo._base.words import SUFFIXES, label
from latentsvo.counts.bundled import located, name_of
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
from latentsvo.counts.ranking import commoner_spellings, renamed, sum_by, with_claims
from latentsvo.counts.settings import CountSettings, Weights, checked_weights
from latentsvo.counts.sources import sources_of
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Forms, Vocabulary, looks_english
from latentsvo.files.opening import StrPath

_WORDS = pa.schema({"word": pa.string(), "count": pa.int64()})
_FREQUENT = 5
_STRETCH = 4
"""A word that an input has _FREQUENT times or more claims _STRETCH times its place there, however small that is."""
_MOST = 2**53
"""Sums of counts pass through float64, which is exact up to here."""
_log = logging.getLogger(__name__)


def merge(sources: Iterable[Counts | StrPath], weights: Weights = None) -> Counts:
    """Add up Counts, Counts folders or ``"bundled"``, word by word. Each counts as many times as its weight says.

    The vocabularies are as large as the largest that was asked for, and keep the frequent words of every input. A word,
    context or phrase that was cut from one corpus's vocabulary gets nothing from that corpus, so its counts are lower
    bounds. If nothing was cut, these are the numbers of one count of all the corpora. Counts that are a part of
    another input already are refused.
    """
    given = named(sources, once=weights is None)
    if not given:
        raise InputError("No Counts were given to merge.")
    factors = checked_weights(weights, len(given))
    inputs = [each if isinstance(each, Counts) else Counts.load(each) for _, each in given]
    return add_up(inputs, [name for name, _ in given], factors)


def named(sources: Counts | StrPath | Iterable[Counts | StrPath], once: bool) -> list[tuple[str, Counts | Path]]:
    """Inputs with what messages call them. With `once`, an input that is named again is left out."""
    listed = [sources] if isinstance(sources, Counts | str | PathLike) else sources
    given = [each if isinstance(each, Counts) else located(each) for each in listed]
    if once:
        distinct = {each if isinstance(each, Counts) else each.resolve(): each for each in given}
        if len(distinct) < len(given):
            _log.info("An input that is named more than once is read once.")
        given = list(distinct.values())
    return [(name_of(each, f"input {place}"), each) for place, each in enumerate(given, 1)]


def add_up(inputs: list[Counts], names: list[str], weights: list[int]) -> Counts:
    """`merge` for inputs that are loaded, and weights that are checked."""
    settings, code = _common_settings(inputs), common_language(inputs, names)
    sources = sources_of(inputs, names, weights)
    corpora = [counts for counts in inputs if not counts.is_table]
    if corpora:
        inputs = [_without_contexts(c, name) if c.is_table else c for c, name in zip(inputs, names, strict=True)]
    words = {name: [_words(counts, name) for counts in inputs] for name in [*settings.class_sizes(), "context"]}
    weighted = {name: list(map(_times, tables, weights)) for name, tables in words.items()}
    spellings = _spellings(weighted) if language_of(code).is_english else {}

    def ranked(name: str, size: int) -> pa.Table:
        spelt = spellings.get(name, {})
        claims = (_claim(counts, table, spelt) for counts, table in zip(inputs, words[name], strict=True))
        return with_claims(_respelt(weighted[name], spelt), size, claims)

    vocabularies = {
        name: _vocabulary(ranked(name, size), [c.vocabulary(name) for c in inputs], weights, spellings.get(name, {}))
        for name, size in settings.class_sizes().items()
    }
    contexts = ranked("context", settings.contexts)["word"].to_pylist()
    recoded = [_Recoded(c, w, vocabularies, contexts, spellings) for c, w in zip(inputs, weights, strict=True)]
    _note_cuts(recoded)

    clauses = _sum(each.clauses() for each in recoded)
    adjuncts = _sum(each.adjuncts() for each in recoded)
    n_rows = sum(len(vocabularies[name]) for name in ("noun", "verb", "adjective"))
    about: dict[str, Any] = {
        "settings": vars(settings),
        "files": [name for counts in inputs for name in counts.about["files"]],
        "parsed": any(counts.about["parsed"] for counts in inputs),
        "merged": len(inputs),
        "sources": sources,
        "language": code,
    }
    if corpora:
        about |= {size: sum(counts.about[size] for counts in corpora) for size in ("tokens", "sentences")}
        about |= {name: value for name, value in corpora[0].about.items() if name == "grammar"}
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


def _without_contexts(table: Counts, name: str) -> Counts:
    _log.warning(
        "%s is a table of triples, so it adds clauses but no context words. Methods that rest on those, such as "
        "latent, learn nothing of a noun that only the table has.",
        name,
    )
    return replace(table, contexts=[], windows=sparse.csr_array((table.windows.shape[0], 0), dtype=np.int64))


def _common_settings(inputs: list[Counts]) -> CountSettings:
    corpora = [counts for counts in inputs if not counts.is_table]
    if len({counts.about.get("grammar") for counts in corpora}) > 1:
        raise InputError(
            "Some of these Counts were made by latentsvo 0.1, which counted `give up` as `give` and `rely on` without "
            "its object, so they do not add up with newer ones. Count their corpus again."
        )
    each = [CountSettings(**counts.about["settings"]) for counts in inputs]
    if len(windows := sorted({counts.about["settings"]["window"] for counts in corpora})) > 1:
        raise InputError(f"These Counts have windows of {windows[0]} and {windows[-1]}. Count all with one --window.")
    largest = {name: max(vars(settings)[name] for settings in each) for name in vars(each[0])}
    largest["window"] = windows[0] if windows else largest["window"]
    if not all(counts.phrases for counts in inputs):
        largest["phrases"] = 0
        if any(counts.phrases for counts in inputs):
            _log.warning("The merged Counts have no phrases, as some of the inputs were counted without --phrases.")
    return CountSettings(**largest)


def common_language(inputs: Sequence[Counts], names: Sequence[str]) -> str | None:
    """The language that some of the inputs name. The others are taken to have it too, unless they plainly do not."""
    codes = sorted({code for counts in inputs if (code := counts.about.get("language"))})
    if len(codes) > 1:
        raise InputError(f"These Counts are in different languages ({', '.join(codes)}), and do not go together.")
    for counts, name in zip(inputs, names, strict=True):
        is_english = None if counts.about.get("language") else looks_english(counts.pronouns, counts.prepositions)
        if is_english and codes and codes != ["en"]:
            raise InputError(
                f"{name} looks like English, by its pronouns and prepositions, and another input is in {codes[0]}. "
                f"If it is in {codes[0]} too, count it with --language {codes[0]}."
            )
        if is_english is False and codes == ["en"]:
            raise InputError(
                f"{name} does not look like English, by its pronouns and prepositions, and another input is English. "
                "If it is English too, count it with --language en."
            )
    return codes[0] if codes else None


def _words(counts: Counts, word_class: str) -> pa.Table:
    """The words of a class, or the contexts, with the numbers by which `count` ranks them."""
    if word_class == "context":
        return pa.table({"word": counts.contexts, "count": counts.windows.sum(axis=0)}, _WORDS)
    known = counts.vocabulary(word_class)
    table = pa.table({"word": known.words, "count": known.frequencies}, _WORDS)
    return table.append_column("as_argument", [counts.argument_counts()]) if word_class == "noun" else table


def _times(words: pa.Table, weight: int) -> pa.Table:
    if weight > 1 and np.asarray(words["count"]).sum(dtype=float) * weight > _MOST:
        raise InputError(f"A weight of {weight:,} makes these counts too large to add up. Choose smaller weights.")
    return pa.table(
        {"word": words["word"]} | {name: pc.multiply(words[name], weight) for name in words.column_names[1:]}
    )


def _claim(counts: Counts, words: pa.Table, spellings: dict[str, str]) -> tuple[pa.Array, np.ndarray]:
    """An input's frequent words, and the places that they claim. Those of an earlier merge are stretched already."""
    places = np.flatnonzero(np.asarray(words["count"]) >= _FREQUENT)
    return renamed(words["word"].take(places), spellings), (places + 1) * (1 if "sources" in counts.about else _STRETCH)


def _spellings(tables: dict[str, list[pa.Table]]) -> dict[str, dict[str, str]]:
    """For each class of words and for the contexts: what those in the rarer of two spellings are counted as."""
    words = {name: pa.concat_tables(tables[name]) for name in ("noun", "verb", "adjective")}
    contexts = pa.concat_tables(tables["context"])
    adverbs = contexts.filter(pc.ends_with(contexts["word"], SUFFIXES["adverb"]))
    words["adverb"] = adverbs.set_column(0, "word", pc.utf8_slice_codeunits(adverbs["word"], 0, -2))
    found = {name: commoner_spellings(table) for name, table in words.items()}
    labels = {label(rarer, name): label(word, name) for name, each in found.items() for rarer, word in each.items()}
    return found | {"context": labels}


def _respelt(tables: list[pa.Table], spellings: dict[str, str]) -> pa.Table:
    return sum_by((table.set_column(0, "word", renamed(table["word"], spellings)) for table in tables), ["word"])


def _vocabulary(words: pa.Table, known: list[Vocabulary], weights: list[int], spellings: dict[str, str]) -> Vocabulary:
    """The chosen `words`, with the forms that the inputs know."""
    ranked = words.to_pydict()
    forms: Counter[tuple[str, int]] = Counter()
    for each, weight in zip(known, weights, strict=True):
        new = _places(each.words, ranked["word"], spellings).tolist()
        for form, number, count in each.forms.rows():
            forms[form, new[number]] += count * weight
    return Vocabulary(ranked["word"], ranked["count"], Forms.of((*key, n) for key, n in forms.items() if key[1] >= 0))


def _places(words: list[str], among: list[str], spellings: dict[str, str]) -> np.ndarray:
    places = {word: place for place, word in enumerate(among)}
    return np.array([places.get(spellings.get(word, word), -1) for word in words], np.int32)


def _sum(tallies: Iterable[Tally]) -> Tally:
    columns, counts = zip(*tallies, strict=True)
    return tally(np.hstack(columns), np.concatenate(counts))


class _Recoded:
    """One input in the numbers of the merged vocabularies. Its rows are not yet sorted or distinct."""

    def __init__(
        self,
        counts: Counts,
        weight: int,
        vocabularies: dict[str, Vocabulary],
        contexts: list[str],
        spellings: dict[str, dict[str, str]],
    ) -> None:
        merged = {name: each.words for name, each in vocabularies.items()} | {"context": contexts}
        own = {name: counts.vocabulary(name).words for name in vocabularies} | {"context": counts.contexts}
        self.counts, self.sizes = counts, {name: len(words) for name, words in merged.items()}
        self.weight = weight
        self.new = {name: _places(own[name], words, spellings.get(name, {})) for name, words in merged.items()}

    def rows(self, columns: Sequence[np.ndarray], counts: np.ndarray, needed: Sequence[int]) -> Tally:
        """The rows that have a word in each of the `needed` columns, weighted."""
        rows = Tally(np.array(columns, np.int32), counts.astype(np.int64, copy=False) * self.weight)
        return rows.where(rows.columns[list(needed)].min(axis=0) >= 0)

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
        return self.rows(self._clause_columns(), self.counts.clauses.counts, [0])

    def adjuncts(self) -> Tally:
        """Each with the three columns of its clause."""
        (clause, preposition, noun), counts = self.counts.adjuncts
        own = [self.new["preposition"][preposition], self.new["noun"][noun]]
        return self.rows([column[clause] for column in self._clause_columns()] + own, counts, [0, 3, 4])

    def modifiers(self) -> Tally:
        (noun, kind, modifier), counts = self.counts.modifiers
        words = np.r_[self.new["adjective"], self.new["noun"]][modifier + (kind > 0) * len(self.new["adjective"])]
        return self.rows([self.new["noun"][noun], kind, words], counts, [0, 2])

    def partners(self) -> Tally:
        (verb, kind, partner), counts = self.counts.partners
        return self.rows([self.new["verb"][verb], kind, self.new["verb"][partner]], counts, [0, 2])

    def windows(self) -> Tally:
        starts = {"noun": 0, "verb": self.sizes["noun"], "adjective": self.sizes["noun"] + self.sizes["verb"]}
        rows = np.hstack([np.where(self.new[name] < 0, -1, start + self.new[name]) for name, start in starts.items()])
        return self.cells(self.counts.windows, rows)

    def cells(self, matrix: Any, rows: np.ndarray) -> Tally:
        (row, context), counts = to_cells(matrix)
        return self.rows([rows[row], self.new["context"][context]], counts, [0, 1])

    def phrase_words(self, kind: str) -> np.ndarray:
        columns = zip(PHRASE_KINDS[kind], self.counts.phrases[kind].words.T, strict=True)
        return np.array([self.new[name][column] for name, column in columns])


def _phrases(recoded: list[_Recoded], kind: str, size: int, n_contexts: int) -> PhraseCounts:
    places = range(len(PHRASE_KINDS[kind]))
    seen = _sum(e.rows(list(e.phrase_words(kind)), e.counts.phrases[kind].frequencies, places) for e in recoded)
    chosen = seen.commonest(size)
    cells = _sum(e.cells(e.counts.phrases[kind].windows, chosen.find(e.phrase_words(kind))) for e in recoded)
    return PhraseCounts.from_tallies(chosen, cells, n_contexts)


def _note_cuts(recoded: list[_Recoded]) -> None:
    """Say how many of the merged words some corpus may have held and cut."""
    notes = []
    for name in ("noun", "verb", "adjective", "context"):
        short = np.zeros(recoded[0].sizes[name], bool)
        for each in recoded:
            if each.counts.is_cut(name):
                short |= ~np.isin(np.arange(len(short)), each.new[name])
        if short.any():
            notes.append(f"{short.sum():,} of {len(short):,} {name}s")
    if notes:
        _log.warning(
            "These may lack the counts of a corpus whose vocabulary left them out: %s. For exact numbers, count the "
            "corpora together.",
            ", ".join(notes),
        )
