"""Triples as words: those of a corpus, of Counts and of tables."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo._base.languages import Language, language_of
from latentsvo._base.words import SLOTS, in_slot
from latentsvo.corpus.digest import WORD_CLASSES, Digest, word_classes
from latentsvo.corpus.first_pass import check_corpus, digests_folder, read_corpus
from latentsvo.corpus.grammar.analysis import fold_all
from latentsvo.corpus.parsing import parse_raw_text
from latentsvo.corpus.readers.formats import Format
from latentsvo.corpus.readers.triple_table import read_triples
from latentsvo.corpus.runners import Runner
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.counts import ABSENT, FIRST_PRONOUN, UNCOUNTED, Counts
from latentsvo.counts.ranking import commoner_spellings, renamed, sum_by


def triples_of_corpus(files: dict[Path, Format], read: ReadSettings) -> pa.Table:
    """The distinct triples of a corpus, with no cut of the vocabulary."""
    runner = Runner()
    with digests_folder(None) as folder:
        digests, code = read_corpus(files, parse_raw_text(files, folder, runner, read), folder, runner, read)
        check_corpus(digests, list(files), need_dependencies=True)
        table = sum_by(runner.map(lambda path: _triples_of_digest(Digest.load(path)), digests), list(SLOTS))
    return _in_one_spelling(table, language_of(code))


def _in_one_spelling(triples: pa.Table, language: Language) -> pa.Table:
    """English words that occur in both spellings, in the commoner one."""
    columns: dict[str, pa.Array] = {}
    for slots in (["subject", "object"], ["verb"]) if language.is_english else ():
        words = sum_by((triples.select([slot, "count"]).rename_columns(["word", "count"]) for slot in slots), ["word"])
        if spellings := commoner_spellings(words):
            columns |= {slot: renamed(triples[slot], spellings) for slot in slots}
    return (
        sum_by([pa.table({name: columns.get(name, triples[name]) for name in triples.column_names})], list(SLOTS))
        if columns
        else triples
    )


def _triples_of_digest(digest: Digest) -> pa.Table:
    """The clauses whose subject and object are both nouns or pronouns, each with a count of 1."""
    is_argument = np.isin(word_classes(digest.words), [WORD_CLASSES.index("noun"), WORD_CLASSES.index("pronoun")])
    verbs, subjects, objects = digest.words_at(digest.clauses).T
    is_argument = np.append(is_argument, False)
    keep = is_argument[subjects] & is_argument[objects]
    lemmas = pc.utf8_slice_codeunits(digest.words, 1)
    words = {slot: lemmas.take(column[keep]) for slot, column in zip(SLOTS, (subjects, verbs, objects), strict=True)}
    return pa.table(words | {"count": np.ones(keep.sum(), np.int64)})


def triples_of_counts(counts: Counts) -> pa.Table:
    """The clauses whose subject and object are both counted nouns or pronouns."""
    clauses = counts.clauses.where(~np.logical_or(*np.isin(counts.clauses.columns[1:], [ABSENT, UNCOUNTED])))
    arguments = pa.array(counts.nouns.words + counts.pronouns.words, pa.string())
    subjects, objects = (
        arguments.take(np.where(column >= 0, column, len(counts.nouns) + FIRST_PRONOUN - column))
        for column in clauses.columns[1:]
    )
    verbs = pa.array(counts.verbs.words, pa.string()).take(clauses.columns[0])
    return pa.table({"subject": subjects, "verb": verbs, "object": objects, "count": clauses.counts})


def _without_classes(words: pa.ChunkedArray, is_verb: bool) -> pa.StringArray:
    coded = words.combine_chunks().dictionary_encode()
    return pa.array([in_slot(word, is_verb) for word in coded.dictionary.to_pylist()], pa.string()).take(coded.indices)


def triples_of_tables(files: list[Path], read: ReadSettings) -> pa.Table:
    """The distinct rows of tables of triples, in the spelling under which words are counted. An open slot is null."""
    language = language_of(read.language)

    def folded(file: Path) -> pa.Table:
        table = read_triples(file, read.columns)
        words = {slot: fold_all(_without_classes(table[slot], slot == "verb"), language) for slot in SLOTS}
        return pa.table(words | {"verb": pc.replace_substring(words["verb"], "_", " "), "count": table["count"]})

    table = _in_one_spelling(sum_by(map(folded, files), list(SLOTS)), language)
    table = table.filter(pc.field("count") > 0)
    if not len(table):
        raise InputError(f"{files[0]} is empty: it holds no triples.")
    return table
