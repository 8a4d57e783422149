"""Choosing the vocabulary of a corpus, by frequency alone."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.languages import Language
from latentsvo._base.words import SUFFIXES, label
from latentsvo.corpus.digest import WORD_CLASSES, Digest, word_classes
from latentsvo.counts.ranking import commoner_spellings, commonest, renamed, sum_by
from latentsvo.counts.vocabulary import Forms, Vocabulary

_CONTENT_CLASSES = [WORD_CLASSES.index(word_class) for word_class in SUFFIXES]
_RARE_FORM = 1000
"""A form is kept if it makes up more than one in this many of its lemma's tokens."""


def word_table(digest: Digest) -> pa.Table:
    """A digest's words, how often each occurs, and how often as a subject or object."""
    uses = np.bincount(digest.words_at(digest.clauses[:, 1:]).ravel() + 1, minlength=len(digest.words) + 1)[1:]
    return pa.table({"word": digest.words, "count": digest.word_counts, "as_argument": uses})


@dataclass(frozen=True)
class Selection:
    """The words that are kept, with arrays that have one entry for each."""

    words: pa.StringArray
    """The digit of the class, then the lemma."""
    counts: np.ndarray
    classes: np.ndarray
    numbers: np.ndarray
    """The word's number in the vocabulary of its class, or -1 if it is only a context."""
    contexts: np.ndarray
    """The word's number as a context, or -1."""
    spellings: dict[str, str]
    """The word that each word in a rarer spelling is counted as."""

    def find(self, words: pa.StringArray) -> np.ndarray:
        """The entry of each word, or -1."""
        return np.asarray(pc.index_in(renamed(words, self.spellings), self.words).fill_null(-1))

    def lemmas(self, entries: np.ndarray) -> list[str]:
        return list(pc.utf8_slice_codeunits(self.words.take(entries), 1).to_pylist())

    def context_labels(self) -> list[str]:
        entries = np.flatnonzero(self.contexts >= 0)
        pairs = zip(self.lemmas(entries), self.classes[entries], strict=True)
        return [label(lemma, WORD_CLASSES[word_class]) for lemma, word_class in pairs]

    def vocabulary(self, word_class: str, forms: pa.Table | None = None) -> Vocabulary:
        """The vocabulary of one class. `forms` has the columns form, entry and count."""
        keep = (self.classes == WORD_CLASSES.index(word_class)) & (self.numbers >= 0)
        in_order = np.flatnonzero(keep)[np.argsort(self.numbers[keep])]
        lemmas, frequencies = self.lemmas(in_order), self.counts[in_order].tolist()
        if forms is None:
            return Vocabulary(lemmas, frequencies)
        entries = np.asarray(forms["entry"])
        forms = forms.filter(keep[entries] & (np.asarray(forms["count"]) * _RARE_FORM > self.counts[entries]))
        numbers = self.numbers[np.asarray(forms["entry"])].tolist()
        rows = zip(forms["form"].to_pylist(), numbers, forms["count"].to_pylist(), strict=True)
        return Vocabulary(lemmas, frequencies, Forms.of(rows))


def select(words: pa.Table, sizes: dict[str, int], contexts: int, language: Language) -> Selection:
    """Keep the commonest words of each class, and the commonest content words as contexts."""
    words = words.filter(pc.field("count") > 0).combine_chunks()
    spellings = _spellings(words) if language.is_english else {}
    if spellings:
        words = sum_by([words.set_column(0, "word", renamed(words["word"], spellings))], ["word"])
    words = words.append_column("row", pa.array(np.arange(len(words)))).combine_chunks()
    classes, plain = word_classes(words["word"]), words.drop_columns("as_argument")
    numbers, context_numbers = np.full((2, len(words)), -1, np.int32)

    def number(among: pa.Table, size: int, numbers: np.ndarray) -> None:
        rows = np.asarray(commonest(among, size)["row"])
        numbers[rows] = np.arange(len(rows))

    for name, size in sizes.items():
        number((words if name == "noun" else plain).filter(classes == WORD_CLASSES.index(name)), size, numbers)
    number(plain.filter(np.isin(classes, _CONTENT_CLASSES)), contexts, context_numbers)
    keep = np.asarray(commonest(plain.filter((numbers >= 0) | (context_numbers >= 0)), len(words))["row"])
    kept = words.take(keep)
    columns = np.asarray(kept["count"]), classes[keep], numbers[keep], context_numbers[keep]
    return Selection(kept["word"].combine_chunks(), *columns, spellings)


def _spellings(words: pa.Table) -> dict[str, str]:
    lemmas = pa.table({"word": pc.utf8_slice_codeunits(words["word"], 1), "count": words["count"]})
    classes = word_classes(words["word"])
    found = {number: commoner_spellings(lemmas.filter(classes == number)) for number in _CONTENT_CLASSES}
    return {f"{number}{rarer}": f"{number}{word}" for number, each in found.items() for rarer, word in each.items()}
