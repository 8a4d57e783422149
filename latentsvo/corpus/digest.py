"""A digest: a block of the corpus after parsing and before any vocabulary is chosen: its words and clauses."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo.corpus.grammar.analysis import Analysis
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
    """These three are those of an `Analysis`."""
    adjuncts: np.ndarray
    links: np.ndarray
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
        values |= {name: values[name].reshape(-1, 3) for name in ("clauses", "adjuncts", "links")}
        return cls(**values)


def make_digest(tokens: Tokens, analysis: Analysis) -> Digest:
    forms, lemmas, classes, token_types, clauses, adjuncts, links, *_ = analysis
    words = pc.binary_join_element_wise(_CLASS_DIGITS.take(classes), lemmas, "").dictionary_encode()
    type_words = np.asarray(words.indices.fill_null(-1))
    type_counts = np.bincount(token_types, minlength=len(classes))
    cases = np.bincount(adjuncts[:, 1], minlength=len(classes))  # these are in no token's place
    type_counts = np.where(type_counts > 0, type_counts, cases)
    inflected = np.asarray(pc.not_equal(forms, lemmas)) & (type_words >= 0) & (type_counts > 0)
    return Digest(
        words=words.dictionary,
        word_counts=np.bincount(type_words + 1, type_counts, len(words.dictionary) + 1)[1:].astype(np.int64),
        forms=forms.filter(inflected),
        form_words=type_words[inflected],
        form_counts=type_counts[inflected],
        type_words=type_words,
        token_types=token_types,
        sentence_ends=tokens.sentence_ends,
        clauses=clauses,
        adjuncts=adjuncts,
        links=links,
        dependencies=np.array([np.count_nonzero(tokens.heads >= 0)]),
    )


def word_classes(words: pa.StringArray) -> np.ndarray:
    """The class of each of a digest's words."""
    return np.asarray(pc.utf8_slice_codeunits(words, 0, 1).cast(pa.int8()))
