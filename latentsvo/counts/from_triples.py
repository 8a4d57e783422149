"""Counts from a table of triples, which has no tags and no windows."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from latentsvo._base.words import label
from latentsvo.counts.counts import ABSENT, FIRST_PRONOUN, UNCOUNTED, Counts
from latentsvo.counts.ranking import commonest, sum_by
from latentsvo.counts.settings import CountSettings
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Vocabulary

UNTAGGED_PRONOUNS = re.findall(
    r"\w+",
    "i you he she it we they me him her us them this that these those who whom which what myself yourself himself "
    "herself itself ourselves themselves someone something anyone anything everyone everything nobody nothing",
)


def count_triples(table: pa.Table, settings: CountSettings, about: dict[str, Any]) -> Counts:
    """From distinct rows of subject, verb, object and count. A word's contexts are the other words of its triples."""

    def vocabulary(slots: list[str], wanted: Any, size: int) -> Vocabulary:
        words = sum_by((table.select([slot, "count"]).rename_columns(["word", "count"]) for slot in slots), ["word"])
        words = commonest(words.drop_null().filter(wanted), size)
        return Vocabulary(words["word"].to_pylist(), words["count"].to_pylist())

    is_pronoun = pc.field("word").isin(UNTAGGED_PRONOUNS)
    nouns = vocabulary(["subject", "object"], ~is_pronoun, settings.nouns)
    pronouns = vocabulary(["subject", "object"], is_pronoun, len(UNTAGGED_PRONOUNS))
    verbs = vocabulary(["verb"], pc.scalar(True), settings.verbs)

    def numbers(slot: str, vocabulary: Vocabulary) -> np.ndarray:
        found = pc.index_in(table[slot], pa.array(vocabulary.words, pa.string())).fill_null(UNCOUNTED)
        pronoun = np.asarray(pc.index_in(table[slot], pa.array(pronouns.words, pa.string())).fill_null(-1))
        found = np.where((pronoun >= 0) & (slot != "verb"), FIRST_PRONOUN - pronoun, found)
        return np.where(table[slot].is_null(), ABSENT, found)

    columns = [numbers("verb", verbs), numbers("subject", nouns), numbers("object", nouns)]
    clauses = tally(columns, np.asarray(table["count"]))
    clauses = clauses.where(clauses.columns[0] >= 0)
    contexts, windows = own_contexts(clauses, nouns, verbs, settings.contexts)
    no_words, no_rows = Vocabulary([], []), tally(np.zeros((3, 0)))
    return Counts(
        nouns=nouns,
        verbs=verbs,
        adjectives=no_words,
        pronouns=pronouns,
        prepositions=no_words,
        contexts=contexts,
        windows=windows,
        clauses=clauses,
        adjuncts=no_rows,
        modifiers=no_rows,
        partners=no_rows,
        about={"settings": vars(settings), **about, "parsed": True},
    )


def own_contexts(clauses: Tally, nouns: Vocabulary, verbs: Vocabulary, size: int) -> tuple[list[str], sparse.csr_array]:
    """The commonest contexts among: a noun in the same triple, being a verb's subject, and being its object."""
    labels = [label(noun, "noun") for noun in nouns.words]
    labels += [f"{role}-of:{label(verb, 'verb')}" for role in ("subject", "object") for verb in verbs.words]
    verb, subject, object_ = clauses.columns
    verb_row = subject_of = len(nouns) + verb
    object_of = subject_of + len(verbs)
    pairs = [(subject, object_), (object_, subject), (verb_row, subject), (verb_row, object_)]
    rows, columns = np.hstack([*pairs, (subject, subject_of), (object_, object_of)])
    keep = (rows >= 0) & (columns >= 0)
    cells = np.tile(clauses.counts, 6)[keep], (rows[keep], columns[keep])
    windows = sparse.csr_array(cells, (len(nouns) + len(verbs), len(labels)))
    totals = windows.sum(axis=0)
    commonest = np.argsort(-totals, kind="stable")[: min(size, np.count_nonzero(totals))]
    return [labels[column] for column in commonest], windows[:, commonest].sorted_indices()
