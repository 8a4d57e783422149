"""Which lemmas a typed word means, in a corpus whose vocabulary is not known until it has been read."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo import BUNDLED_COUNTS
from latentsvo._base import english
from latentsvo._base.languages import ENGLISH, Language
from latentsvo._base.words import in_slot
from latentsvo.corpus.grammar import _clauses
from latentsvo.corpus.grammar.analysis import Analysis
from latentsvo.counts.counts import _from_words, _read_table
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.files import storage


@cache
def _bundled(word_class: str) -> Vocabulary:
    """One vocabulary of the bundled counts. Loading all of them would take longer than a search."""
    with storage.opened(BUNDLED_COUNTS, "counts") as folder:
        vocabulary = _from_words(folder.read("words", _read_table), f"{word_class}s")
    return replace(vocabulary, word_class=word_class, language=ENGLISH)


class Wanted:
    """A word for one slot. It is taken as a lemma wherever it can be one, so that any counted triple finds itself.

    The bundled counts tell English lemmas from inflected forms. For other words the corpus tells, once it shows them.
    """

    def __init__(self, typed: str, is_verb: bool, language: Language) -> None:
        word = language.fold(" ".join(typed.split()))
        self._readings: set[str] = set()
        bare = in_slot(word, is_verb)
        self._typed = {word, bare, bare.replace("_", " ")}
        self._classes = [_clauses.VERB] if is_verb else [_clauses.NOUN, _clauses.PRONOUN]
        self._language, self._seen = language, set[str]()
        self.lemmas, self._others = self._spelt(self._typed), set[str]()
        self._is_settled = False
        if language.is_english:
            self._ask_bundled(bare.replace("_", " ") if is_verb else bare, is_verb, typed.isupper())

    def _ask_bundled(self, word: str, is_verb: bool, is_name: bool) -> None:
        head, space, rest = word.partition(" ") if is_verb else (word, "", "")
        vocabulary = _bundled("verb" if is_verb else "noun")
        if not is_verb and _bundled("pronoun").frequency(word) > vocabulary.frequency(word):
            vocabulary = vocabulary if is_name and len(word) > 1 else _bundled("pronoun")
        self._readings = {vocabulary.words[number] + space + rest for number in vocabulary.readings(head)}
        known = self._spelt(self._readings)
        stems = self._spelt({stem + space + rest for stem in english.stems(head, vocabulary.word_class)})
        self._is_settled, self._others = bool(known), self.lemmas | (known or stems)
        if known and word not in known:
            self.lemmas = known

    def _spelt(self, lemmas: set[str]) -> set[str]:
        others = map(english.other_spelling, lemmas) if self._language.is_english else ()
        return lemmas | set(filter(None, others))

    def learn(self, analysis: Analysis) -> bool:
        """Note what a block says of the word. Returns whether that gave it more lemmas."""
        self._others |= (of_form := self._spelt(self._lemmas_where(analysis, analysis.forms, self._typed)))
        self._seen |= self._lemmas_where(analysis, analysis.lemmas, self.lemmas | self._others)
        is_inflected = bool(of_form) and not self._is_settled and not self._seen & self.lemmas
        self._is_settled |= bool(of_form or self._seen & self.lemmas)
        if is_inflected:
            self.lemmas |= of_form
        return is_inflected

    def widen(self) -> bool:
        """Take the word's other readings too: *find* for *found*. Returns whether the corpus has any of them."""
        more = (self._others & self._seen) - self.lemmas
        self.lemmas |= more
        return bool(more)

    @property
    def passed_over(self) -> list[str]:
        """The usual lemmas that the word is also a form of, and that are not looked for."""
        return sorted(self._readings - self.lemmas)

    @property
    def was_seen(self) -> bool:
        return bool(self._seen)

    def types(self, analysis: Analysis) -> np.ndarray:
        """Whether each type of a block is this word."""
        return self._among(analysis, analysis.lemmas, self.lemmas)

    def _among(self, analysis: Analysis, words: pa.StringArray, wanted: set[str]) -> np.ndarray:
        listed = pa.array([word.encode(errors="replace") for word in wanted], pa.string())
        return np.asarray(pc.is_in(words, listed)) & np.isin(analysis.classes, self._classes)

    def _lemmas_where(self, analysis: Analysis, words: pa.StringArray, wanted: set[str]) -> set[str]:
        return set(analysis.lemmas.filter(self._among(analysis, words, wanted)).to_pylist())
