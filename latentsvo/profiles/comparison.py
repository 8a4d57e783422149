"""How two corpora differ: in the verbs that they use, and in what one verb takes as its subject and object."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from latentsvo._base import english
from latentsvo._base.errors import InputError, UnknownWordError, either, excerpt, whole
from latentsvo.corpus.inputs import Source, is_counted, parts_of, to_counts
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.counts import UNCOUNTED, Counts
from latentsvo.counts.merging import common_language
from latentsvo.counts.settings import is_weighted
from latentsvo.files.render import html_table
from latentsvo.model.fields import FieldReader

_SLOTS = ("subject", "object")
_CHANCE = 0.05
"""How often a comparison of two samples of one corpus may find anything at all."""
_DAMPING = 5
"""Whole, the G² of a verb's frequency is several times that of its nouns, and would alone decide the order."""
_UNCUT = {"nouns": 200_000, "verbs": 50_000}
"""The vocabularies with which a corpus is counted here, so that few words are cut."""
_log = logging.getLogger(__name__)


class Comparison(list[dict[str, Any]]):
    """Rows of ``word``, ``slot``, ``count_a``, ``count_b`` and ``keyness``, which Jupyter shows as a table."""

    names: tuple[str, str] = ("A", "B")
    verb: str | None = None
    """The verb as it was read, if one was given."""

    def _repr_html_(self) -> str:
        return html_table(self, ["Positive keyness: {}. Negative: {}.".format(*self.names)])


def compare(
    a: Source, b: Source, verb: str | None = None, *, topn: int = 10, min_keyness: float | None = None, **options: Any
) -> Comparison:
    """How two corpora differ. Each is corpus files, Counts, tables of triples or ``"bundled"``.

    With a `verb`, the `topn` subjects and objects most typical of each side. Their keyness is the log-likelihood G²
    (Dunning 1993) of the noun's share of that slot, positive where the share is larger in `a`.

    With none, the `topn` verbs whose use differs most. A verb's keyness adds up the G² of its subjects and objects and
    of its frequency, of those that reach `min_keyness`. So that use leads, that of the frequency counts as at most
    5√G². The sum is positive where the verb is commoner in `a`.

    By default `min_keyness` is what chance reaches anywhere in one comparison of twenty. The other keywords are the
    fields of `latentsvo.corpus.settings.ReadSettings`, such as ``language``.
    """
    topn = whole("The number of answers", topn, 1)
    if min_keyness is not None and not 0 <= min_keyness < np.inf:
        raise InputError(f"The least keyness must be a number of 0 or more, not {min_keyness!r}.")
    pair = _Pair.of(a, b, ReadSettings(**options))
    if verb is None:
        result = Comparison(_verbs(pair, topn, min_keyness))
    else:
        number = pair.find(verb)
        result = Comparison(_arguments(pair, number, topn, min_keyness))
        result.verb = pair.words["verb"][number]
    result.names = pair.names
    return result


def log_likelihood(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Signed G² = 2 Σ O ln(O / E) over the four cells: a word and all others, on each side. Shapes are (2, n)."""
    observed = np.array([counts, totals - counts], float)
    expected = observed.sum(axis=1, keepdims=True) * totals / np.maximum(totals.sum(axis=0), 1)
    return 2 * np.maximum(special.kl_div(observed, expected).sum(axis=(0, 1)), 0) * _side(counts, totals)


def _side(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    shares = counts / np.maximum(totals, 1)
    return np.where(shares[0] >= shares[1], 1, -1)


class _Cells(NamedTuple):
    """Things that are compared: verbs, or the pairs of a verb and a noun in one slot."""

    verbs: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    """(2, n), as are the next two."""
    totals: np.ndarray
    """What each count is a share of."""
    unseen: np.ndarray
    """The most that a count can be if its side cut the word, and otherwise 0."""

    def keyness(self) -> np.ndarray:
        """A word that one side cut is given the count there that makes the least difference."""
        alike = self.counts[::-1] / np.maximum(self.totals[::-1], 1) * self.totals
        return log_likelihood(self.counts + np.minimum(self.unseen, alike), self.totals)

    def n_tests(self) -> int:
        """How many are common enough that they could show a difference."""
        lopsided = np.minimum(self.counts.sum(axis=0), self.totals) * (self.totals == self.totals.min(axis=0))
        lopsided[1] *= lopsided[0] == 0
        return int((np.abs(log_likelihood(lopsided, self.totals)) >= special.chdtri(1, _CHANCE)).sum())

    def row(self, place: int, word: str, slot: str, keyness: float) -> dict[str, Any]:
        count_a, count_b = map(int, self.counts[:, place])
        return {"word": word, "slot": slot, "count_a": count_a, "count_b": count_b, "keyness": float(keyness)}


@dataclass
class _Pair:
    """Two Counts, with one list of nouns and one of verbs for both."""

    sides: list[Counts]
    names: tuple[str, str]

    @classmethod
    def of(cls, a: Source, b: Source, read: ReadSettings) -> _Pair:
        given = [parts_of(source) for source in (a, b)]
        paths = [[part for _, part in parts] for parts in given]
        if absent := [part for parts in paths for part in parts if not isinstance(part, Counts) and not part.exists()]:
            raise InputError(f"{absent[0]}: no such file or folder. The order is A B VERB.")
        is_read = [not all(map(is_counted, parts)) for parts in paths]
        sides = [
            to_counts(parts, read if flag or not any(is_read) else None, None, **_UNCUT)
            for parts, flag in zip(paths, is_read, strict=True)
        ]
        first, second = (
            parts[0][0] if len(parts) == 1 and not isinstance(parts[0][1], Counts) else letter
            for parts, letter in zip(given, "AB", strict=True)
        )
        for counts, name in zip(sides, (first, second), strict=True):
            counts.require_dependencies()
            if not len(counts.clauses.counts):
                raise InputError(f"{name} has no verb, so there is nothing to compare.")
            if is_weighted(counts.about):
                _log.warning("%s was merged with weights, which make its counts and the keyness too large.", name)
        common_language(sides, (first, second))
        if len({counts.about.get("grammar") for counts in sides if not counts.is_table}) > 1:
            _log.warning("One side was counted by latentsvo 0.1, with `give up` as `give`. Count its corpus again.")
        return cls(sides, (first, second))

    @cached_property
    def _spelt(self) -> dict[str, list[list[str]]]:
        """Each side's own words, in the spelling that is the commoner on both sides together."""
        is_english, spelt = all(side.vocabularies().verbs.language.is_english for side in self.sides), {}
        for name in ("noun", "verb"):
            known = [side.vocabulary(name) for side in self.sides]
            counted = (pair for each in known for pair in zip(each.words, each.frequencies, strict=True))
            spellings = english.commoner_spellings(counted) if is_english else {}
            spelt[name] = [[spellings.get(word, word) for word in each.words] for each in known]
        return spelt

    @cached_property
    def words(self) -> dict[str, list[str]]:
        return {name: sorted({*first, *second}) for name, (first, second) in self._spelt.items()}

    @cached_property
    def numbers(self) -> dict[str, list[np.ndarray]]:
        """For each side, the places of its own words in `words`."""
        places = {name: {word: place for place, word in enumerate(words)} for name, words in self.words.items()}
        return {
            name: [np.array([places[name][word] for word in own], np.intp) for own in sides]
            for name, sides in self._spelt.items()
        }

    @cached_property
    def ceilings(self) -> dict[str, np.ndarray]:
        """(2, words): for a word that a side cut, the count of the last word that it kept. For others, 0."""
        found = {name: np.zeros((2, len(words))) for name, words in self.words.items()}
        for name, ceilings in found.items():
            for side, own, row in zip(self.sides, self.numbers[name], ceilings, strict=True):
                if side.is_cut(name):
                    row[:] = max(1, (side.argument_counts() if name == "noun" else side.verbs.frequencies)[-1])
                    row[own] = 0
        return found

    def find(self, verb: str) -> int:
        """The usual reading of a typed verb, over both sides."""
        readings: Counter[int] = Counter()
        for side, numbers in zip(self.sides, self.numbers["verb"], strict=True):
            field = FieldReader(side.vocabularies(), lambda: None).read(verb, is_verb=True)
            if field.is_plain:
                readings.update({int(numbers[own]): n for own, n in field.readings.items() if own >= 0})
        if not readings:
            near = list(dict.fromkeys(word for side in self.sides for word in side.verbs.near(verb)))[:3]
            hint = f" Did you mean {either(near)}?" if near else ""
            raise UnknownWordError(f"Unknown verb {excerpt(verb)}: neither {' nor '.join(self.names)} has it.{hint}")
        number = readings.most_common(1)[0][0]
        if (lemma := self.words["verb"][number]) != verb.lower():
            _log.log(logging.WARNING if len(readings) > 1 else logging.INFO, "Reading %r as %r.", verb, lemma)
        return number

    @cached_property
    def verbs(self) -> _Cells:
        """Each verb's clauses, among all clauses."""
        every = np.arange(len(self.words["verb"]))
        counts = self._by_verb([side.clauses.counts for side in self.sides])
        totals = np.broadcast_to(counts.sum(axis=1, keepdims=True), counts.shape)
        return _Cells(every, every, counts, totals, self.ceilings["verb"])

    def arguments(self, slot: str, verb: int | None = None) -> _Cells:
        """Each noun's count in this slot of a verb, or of every verb, among the slot's words other than pronouns."""
        column, shape = 1 + _SLOTS.index(slot), (len(self.words["verb"]), len(self.words["noun"]))
        tables = []
        for side, verbs, nouns in zip(self.sides, self.numbers["verb"], self.numbers["noun"], strict=True):
            own, counts = side.clauses
            keep = (own[column] >= 0) & (verb is None or verbs[own[0]] == verb)
            tables.append(sparse.csr_array((counts[keep], (verbs[own[0, keep]], nouns[own[column, keep]])), shape))
        rows, columns = (tables[0] + tables[1]).tocoo().coords
        counts = np.array([table[rows, columns] for table in tables]) if len(rows) else np.zeros((2, 0))
        others = self._by_verb([s.clauses.counts * (s.clauses.columns[column] == UNCOUNTED) for s in self.sides])
        totals = others + [table.sum(axis=1) for table in tables]
        totals = np.where(totals > 0, totals, self.verbs.counts)  # a side that never fills the slot differs too
        unseen = np.minimum(self.ceilings["noun"][:, columns], others[:, rows])
        return _Cells(rows, columns, counts, totals[:, rows], unseen)

    def _by_verb(self, amounts: list[np.ndarray]) -> np.ndarray:
        each = zip(self.sides, self.numbers["verb"], amounts, strict=True)
        return np.array(
            [np.bincount(new[side.clauses.columns[0]], n, len(self.words["verb"])) for side, new, n in each]
        )


def _threshold(groups: list[_Cells], given: float | None) -> float:
    """Bonferroni's bound for that many tests, on the χ² of one degree of freedom that G² follows."""
    return given if given is not None else float(special.chdtri(1, _CHANCE / max(sum(g.n_tests() for g in groups), 1)))


def _verbs(pair: _Pair, topn: int, min_keyness: float | None) -> list[dict[str, Any]]:
    verbs, groups = pair.verbs, [pair.verbs, *map(pair.arguments, _SLOTS)]
    least, sums, found = _threshold(groups, min_keyness), *np.zeros((2, len(verbs.words)))
    for cells in groups:
        sizes = np.abs(cells.keyness())
        passes = sizes >= least
        if cells is verbs:
            sizes = np.minimum(sizes, _DAMPING * np.sqrt(sizes))
        sums += np.bincount(cells.verbs, sizes * passes, len(sums))
        found[cells.verbs[passes]] = True
    differing = np.flatnonzero(found * verbs.counts.any(axis=0))
    best = differing[np.argsort(-sums[differing], kind="stable")[:topn]]
    signed = sums * _side(verbs.counts, verbs.totals)
    _note_found(f"{len(differing):,} of {len(sums):,} verbs", len(differing), least)
    _note_cuts(pair, "verb", best)
    return [verbs.row(verb, pair.words["verb"][verb], "verb", signed[verb]) for verb in best]


def _arguments(pair: _Pair, verb: int, topn: int, min_keyness: float | None) -> list[dict[str, Any]]:
    lemma, uses = pair.words["verb"][verb], pair.verbs.counts[:, verb]
    _log.info(
        "%r has %s clauses in %s and %s in %s.",
        lemma,
        *(x for n, name in zip(uses, pair.names, strict=True) for x in (f"{n:,.0f}", name)),
    )
    if not uses.all():
        side = int(uses.argmin())
        reason = "is not among the verbs that were kept of" if pair.ceilings["verb"][side, verb] else "is not in"
        _log.warning("%r %s %s, so there are no two uses to compare.", lemma, reason, pair.names[side])
        return []
    groups = [pair.arguments(slot, verb) for slot in _SLOTS]
    least, rows, shown, found = _threshold(groups, min_keyness), [], [], 0
    for slot, cells in zip(_SLOTS, groups, strict=True):
        keyness = cells.keyness()
        for is_side in (keyness >= 0, keyness < 0):
            places = np.flatnonzero(is_side & (np.abs(keyness) >= least))
            found += len(places)
            for place in places[np.argsort(-np.abs(keyness[places]), kind="stable")[:topn]]:
                rows.append(cells.row(place, pair.words["noun"][cells.words[place]], slot, keyness[place]))
                shown.append(cells.words[place])
    _note_found(f"{found:,} of {sum(len(cells.words) for cells in groups):,} subjects and objects", found, least)
    _note_cuts(pair, "noun", np.array(shown, np.intp))
    return rows


def _note_found(share: str, found: int, least: float) -> None:
    hint = "" if found or not least else " To see smaller differences, which may be chance, lower --min-keyness."
    _log.log(
        logging.INFO if found else logging.WARNING, "%s differ by a keyness of %.1f or more.%s", share, least, hint
    )


def _note_cuts(pair: _Pair, word_class: str, shown: np.ndarray) -> None:
    for name, ceilings in zip(pair.names, pair.ceilings[word_class], strict=True):
        if cut := list(dict.fromkeys(pair.words[word_class][word] for word in shown if ceilings[word])):
            _log.warning(
                "The vocabulary of %s lacks %s. There a count of 0 may be up to %d, which the keyness allows for.",
                name,
                ", ".join(cut),
                ceilings.max(),
            )
