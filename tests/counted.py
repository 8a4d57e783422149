"""Counts as plain values, to compare."""

from collections import Counter
from dataclasses import replace

from latentsvo._base.languages import ENGLISH
from latentsvo.corpus import pipeline
from latentsvo.corpus.grammar.analysis import analyse
from latentsvo.corpus.grammar.schemes import SCHEMES
from latentsvo.corpus.inputs import list_triples
from latentsvo.corpus.readers import formats
from latentsvo.corpus.readers.conllu import read_conllu


def cells(matrix, rows, columns):
    return {(rows[row], columns[column]): n for (row, column), n in matrix.todok().items()}


def contents(counts):
    """Everything but `about`, and but the order of the contexts."""
    tallies = [
        array.tolist()
        for each in (counts.clauses, counts.adjuncts, counts.modifiers, counts.partners)
        for array in each
    ]
    phrases = {
        kind: (
            list(zip(counts.phrase_labels(kind), each.frequencies.tolist(), strict=True)),
            cells(each.windows, counts.phrase_labels(kind), counts.contexts),
        )
        for kind, each in counts.phrases.items()
    }
    words = counts.nouns, counts.verbs, counts.adjectives, counts.pronouns, counts.prepositions
    return words, Counter(counts.contexts), cells(counts.windows, counts.labels(), counts.contexts), tallies, phrases


def triples_in(source, **options):
    return [tuple(row.values()) for row in list_triples(source, **options).to_pylist()]


def analysis_of(block):
    return analyse(read_conllu(block), block, SCHEMES["Universal Dependencies"], ENGLISH)


def cut_small(monkeypatch, size):
    """Make blocks and tasks so small that a test's corpus has many."""
    for format, cutting in formats.CUTTINGS.items():
        monkeypatch.setitem(formats.CUTTINGS, format, replace(cutting, size=size))
    monkeypatch.setattr(pipeline, "_TASK_SIZE", size // 3)
