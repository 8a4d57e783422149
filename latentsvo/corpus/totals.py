"""Adding up digests under a chosen vocabulary."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from latentsvo._base.threads import threaded_map
from latentsvo.corpus import _totals_kernel
from latentsvo.corpus.digest import Digest
from latentsvo.corpus.grammar import _clauses
from latentsvo.corpus.readers import _scanner
from latentsvo.corpus.selection import Selection
from latentsvo.counts.counts import ABSENT, FIRST_PRONOUN, UNCOUNTED, Counts, attach, from_cells
from latentsvo.counts.ranking import sum_by
from latentsvo.counts.tally import Tally, tally, tally_keys, unravel

Totals = dict[str, Any]
"""What a task has counted, by name: tallies (that of windows holds the keys of cells), and the table of forms."""

_FORM_KEYS = ["form", "entry"]


class Coder:
    """Look-up tables from an entry of the selection. Their last entry serves words that were not selected."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.numbers, self.contexts = (np.append(a, np.int32(-1)) for a in (selection.numbers, selection.contexts))
        self.classes = np.where(self.numbers >= 0, np.append(selection.classes, np.int8(-1)), -1)
        self.rows, n_rows = np.full_like(self.numbers, -1), 0
        for word_class in (_clauses.NOUN, _clauses.VERB, _clauses.ADJECTIVE):
            members = self.classes == word_class
            self.rows[members] = n_rows + self.numbers[members]
            n_rows += int(members.sum())
        self.shape = n_rows, int(self.contexts.max()) + 1
        self.arguments = np.select(
            [self.classes == _clauses.NOUN, self.classes == _clauses.PRONOUN],
            [self.numbers, FIRST_PRONOUN - self.numbers],
            UNCOUNTED,
        )

    def entries(self, digest: Digest) -> np.ndarray:
        """The entry of each of a digest's words, and -1 after them."""
        return np.append(self.selection.find(digest.words), np.int32(-1))


def first_keys(rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The key of the first cell of each row, in as few bytes as will do. A negative row gives a negative key."""
    return rows.astype(np.int32 if shape[0] * shape[1] < 2**31 else np.int64) * shape[1]


def collect(paths: list[Path], coder: Coder, window: int) -> Totals:
    """Count the windows, clauses, adjuncts, links and forms of the selected words in some digests."""
    found = defaultdict(list)
    for digest in map(Digest.load, paths):
        entries = coder.entries(digest)
        for name, rows in _tuples(digest, entries.take(digest.type_words), coder).items():
            found[name].append(rows)
        found["windows"].append(_window_keys(digest, entries.take(digest.type_words), coder, window))
        forms = pa.table({"form": digest.forms, "entry": entries[digest.form_words], "count": digest.form_counts})
        found["forms"].append(forms.filter(entries[digest.form_words] >= 0))
    return {
        "forms": sum_by(found.pop("forms"), _FORM_KEYS),
        "windows": tally_keys(np.concatenate(found.pop("windows"))),
        **{name: tally(np.hstack(rows)) for name, rows in found.items()},
    }


def _tuples(digest: Digest, type_entries: np.ndarray, coder: Coder) -> dict[str, np.ndarray]:
    numbers, arguments = coder.numbers.take(type_entries), coder.arguments.take(type_entries)

    def number(tokens: np.ndarray) -> np.ndarray:
        return numbers.take(digest.token_types.take(tokens))

    def argument(tokens: np.ndarray) -> np.ndarray:
        return np.where(tokens < 0, ABSENT, arguments.take(digest.token_types.take(tokens)))

    verb, subject, object_ = digest.clauses.T
    clauses = np.array([number(verb), argument(subject), argument(object_)], np.int32)
    clause, preposition, noun = digest.adjuncts.T
    adjuncts = np.vstack([clauses.take(clause, axis=1), numbers.take(preposition), number(noun)])
    head, kind, word = digest.links.T
    links = np.array([number(head), kind, number(word)], np.int32)
    return {
        "clauses": clauses.compress(clauses[0] >= 0, axis=1),
        "adjuncts": adjuncts.compress(adjuncts[[0, 3, 4]].min(axis=0) >= 0, axis=1),
        "links": links.compress(links.min(axis=0) >= 0, axis=1),
    }


def _window_keys(digest: Digest, type_entries: np.ndarray, coder: Coder, window: int) -> np.ndarray:
    of_type = np.column_stack([first_keys(coder.rows.take(type_entries), coder.shape), coder.contexts[type_entries]])
    lengths = np.diff(digest.sentence_ends, prepend=0).astype(np.int64)
    keys = np.empty(lengths @ np.minimum(lengths, 2 * window) + 1, of_type.dtype)
    scratch = np.empty((2, 3 * _scanner.MAX_WORDS), np.int32)
    return keys[: _totals_kernel.list_windows(digest.token_types, digest.sentence_ends, of_type, window, scratch, keys)]


def add_totals(left: Totals, right: Totals) -> Totals:
    def add(name: str) -> Any:
        return (
            sum_by([left[name], right[name]], _FORM_KEYS) if name == "forms" else add_tallies(left[name], right[name])
        )

    return dict(zip(left, threaded_map(add, left, 2), strict=True))  # the last sums have the cores to themselves


def add_tallies(left: Tally, right: Tally) -> Tally:
    room = len(left.counts) + len(right.counts)
    columns, counts = np.empty((len(left.columns), room), left.columns.dtype), np.empty(room, np.int64)
    size = _totals_kernel.merge(
        *(np.require(array, requirements=["C", "W"]) for array in (*left, *right)), columns, counts
    )
    return Tally(np.ascontiguousarray(columns[:, :size]), counts[:size])


def to_counts(totals: Totals, coder: Coder, about: dict[str, Any]) -> Counts:
    selection, forms, clauses, adjuncts = coder.selection, totals["forms"], totals["clauses"], totals["adjuncts"]
    is_partner = totals["links"].columns[1] >= _clauses.FIRST_PARTNER
    partners = totals["links"].where(is_partner)
    partners.columns[1] -= _clauses.FIRST_PARTNER
    return Counts(
        nouns=selection.vocabulary("noun", forms),
        verbs=selection.vocabulary("verb", forms),
        adjectives=selection.vocabulary("adjective", forms),
        pronouns=selection.vocabulary("pronoun", forms),
        prepositions=selection.vocabulary("preposition"),
        contexts=selection.context_labels(),
        windows=from_cells(unravel(totals["windows"], coder.shape), coder.shape),
        clauses=clauses,
        adjuncts=attach(adjuncts, clauses),
        modifiers=totals["links"].where(~is_partner),
        partners=partners,
        about=about,
    )
