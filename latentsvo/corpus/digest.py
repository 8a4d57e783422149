"""A digest: a block of the corpus after parsing and before any vocabulary is chosen: its words and clauses."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo._base.words import fold
from latentsvo.corpus.grammar import _clauses, labels
from latentsvo.corpus.readers import _scanner
from latentsvo.corpus.readers.blocks import Block
from latentsvo.corpus.readers.tokens import Tokens

WORD_CLASSES = ("noun", "verb", "adjective", "adverb", "pronoun", "preposition")
"""The classes that are counted, by their number in the grammar."""

_CLASS_DIGITS = pa.array([str(number) for number in range(len(WORD_CLASSES))] + [None, None], pa.string())


@dataclass(frozen=True)
class Digest:
    """Words are numbered within the digest; -1 is a token of a class that is not counted."""

    words: pa.StringArray
    """Each word as the digit of its class followed by its lemma."""
    word_counts: np.ndarray
    forms: pa.StringArray
    """Forms that differ from their lemma."""
    form_words: np.ndarray
    form_counts: np.ndarray
    type_words: np.ndarray
    """The word of each type, which is a form with its lemma and tags."""
    token_types: np.ndarray
    sentence_ends: np.ndarray
    clauses: np.ndarray
    """Rows of verb, subject and object, as token numbers; -1 where there is no such argument."""
    adjuncts: np.ndarray
    """Rows of clause number, and the token numbers of preposition and noun."""
    modifiers: np.ndarray
    """Rows of a noun's token number, the kind of modifier, and the modifier's token number."""
    dependencies: np.ndarray
    """One number: how many tokens have a head."""

    def words_at(self, tokens: np.ndarray) -> np.ndarray:
        """The word of each of these tokens. A token of -1 gives -1."""
        return np.where(tokens < 0, -1, self.type_words.take(self.token_types.take(tokens)))

    def sizes(self) -> dict[str, int]:
        return {
            "tokens": len(self.token_types),
            "sentences": len(self.sentence_ends),
            "words": len(self.words),
            "dependencies": int(self.dependencies[0]),
        }

    def write(self, stream: IO[bytes]) -> None:
        """Write the digest as an Arrow file with one row of lists."""
        columns = {}
        for name, value in vars(self).items():
            values = pa.array(value.ravel()) if isinstance(value, np.ndarray) else value
            columns[name] = pa.ListArray.from_arrays([0, len(values)], values)
        batch = pa.record_batch(columns)
        with pa.ipc.new_file(stream, batch.schema) as file:
            file.write_batch(batch)

    @classmethod
    def load(cls, path: Path) -> Digest:
        with pa.memory_map(str(path)) as file:
            batch = pa.ipc.open_file(file).get_batch(0)
        values = {field.name: batch[field.name].values for field in fields(cls)}
        values |= {name: np.asarray(value) for name, value in values.items() if name not in ("words", "forms")}
        values |= {name: values[name].reshape(-1, 3) for name in ("clauses", "adjuncts", "modifiers")}
        return cls(**values)


def make_digest(tokens: Tokens, block: Block) -> Digest:
    """Find the words and clauses of the tokens that were read from `block`."""
    types = tokens.types
    forms, lemmas = fold_all(types["form"].combine_chunks()), fold_all(types["lemma"].combine_chunks())
    lemmas = pc.if_else(pc.is_in(lemmas, pa.array(["_", "", "-pron-"])), forms, lemmas)
    classes = labels.classes_of(types)
    classes[np.asarray(pc.is_in(lemmas, pa.array(["_", ""])))] = _clauses.OTHER
    clauses, adjuncts, modifiers = _extract(tokens, classes, labels.marks_of(types, lemmas), block)

    words = pc.binary_join_element_wise(_CLASS_DIGITS.take(classes), lemmas, "").dictionary_encode()
    type_words = np.asarray(words.indices.fill_null(-1))
    type_counts = np.bincount(tokens.type_ids, minlength=len(types))
    inflected = np.asarray(pc.not_equal(forms, lemmas)) & (type_words >= 0)
    return Digest(
        words=words.dictionary,
        word_counts=np.bincount(type_words + 1, type_counts, len(words.dictionary) + 1)[1:].astype(np.int64),
        forms=forms.filter(inflected),
        form_words=type_words[inflected],
        form_counts=type_counts[inflected],
        type_words=type_words,
        token_types=tokens.type_ids,
        sentence_ends=tokens.sentence_ends,
        clauses=clauses,
        adjuncts=adjuncts,
        modifiers=modifiers,
        dependencies=np.array([np.count_nonzero(tokens.heads >= 0)]),
    )


def word_classes(words: pa.StringArray) -> np.ndarray:
    """The class of each of a digest's words."""
    return np.asarray(pc.utf8_slice_codeunits(words, 0, 1).cast(pa.int8()))


def fold_all(words: pa.StringArray) -> pa.StringArray:
    """`fold` over an array. Arrow's Unicode rules differ from Python's, so it takes only the ASCII words."""
    folded = pc.ascii_lower(pc.ascii_trim_whitespace(words))
    other = pc.invert(pc.string_is_ascii(words).fill_null(True))
    return pc.replace_with_mask(folded, other, pa.array(map(fold, words.filter(other).to_pylist()), pa.string()))


def _extract(
    tokens: Tokens, classes: np.ndarray, marks: np.ndarray, block: Block
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(tokens.heads)
    relations = np.array([labels.relation_of(name) for name in tokens.relation_names], np.int32)
    tree = np.empty((_scanner.MAX_WORDS, _clauses.COLUMNS), np.int32)
    given = tokens.type_ids, np.column_stack([classes, marks]), tokens.relations, relations, tokens.heads
    adjuncts, modifiers = np.empty((2, size, 3), np.int32)
    capacity = size
    while True:
        clauses = np.empty((capacity, 3), np.int32)
        n_clauses, n_adjuncts, n_modifiers, at_fault = _clauses.extract(
            *given, tokens.sentence_ends, tree, clauses, adjuncts, modifiers
        )
        if at_fault != _clauses.NONE:
            raise InputError(
                f"{block.place(tokens.sentence_offsets[at_fault])}: the coordinations of this sentence multiply "
                f"into more than the limit of {_clauses.MAX_CLAUSES:,} clauses."
            )
        if n_clauses <= capacity:
            return clauses[:n_clauses], adjuncts[:n_adjuncts], modifiers[:n_modifiers]
        capacity = n_clauses
