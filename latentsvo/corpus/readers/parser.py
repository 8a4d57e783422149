"""A spaCy pipeline, set up for speed, that writes CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import spacy
from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler, Lemmatizer
from spacy.tokens import Doc, Token
from thinc.api import use_ops

from latentsvo._base.errors import InputError
from latentsvo.corpus.grammar.schemes import scheme_of

_UNUSED = ["ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel", "spancat"]
_BATCH_WORDS = 1500
"""Words in a batch of the first component, the encoder, whose arrays then stay in the cache."""
_BATCH_PASSAGES = 128
"""A batch of the others: the parser takes one step for a whole batch at a time."""
_MOST_WORDS = 500_000
"""When this many distinct words are known, the pipeline is loaded anew, as its vocabulary only grows."""
_STATE: list[Any] = ["ORTH", "NORM", "TAG", "DEP", "POS", "MORPH", "LEMMA"]
_OF_ONE_TOKEN = {*_STATE, "TEXT", "LOWER", "SHAPE", "IS_SPACE", "IS_PUNCT", "IS_DIGIT", "IS_ALPHA", "LIKE_NUM"}


class _Word(NamedTuple):
    fields: str
    """From FORM to FEATS."""
    relation: str
    opens: int
    """A bit for each rule of several tokens that this could be the first token of."""
    continues: int
    """Likewise for the second token."""


@lru_cache(maxsize=1)
def load_parser(model: str, version: str) -> Parser:
    """The parser of this process. `version` only keeps a changed model from being mistaken for the loaded one."""
    return Parser(model)


class Parser:
    """The attribute ruler and the lemmatizer at the end of a pipeline take a third of its time, and mostly look at one
    token. So they see each distinct token once, and a whole passage only if a rule of several tokens may match.
    """

    def __init__(self, model: str) -> None:
        self._model = model
        self._load()

    def _load(self) -> None:
        try:
            with use_ops("numpy", use_blis=False):  # NumPy's BLAS is several times faster than the bundled BLIS
                self._nlp = spacy.load(self._model, exclude=_UNUSED)
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"The spaCy model {self._model} cannot be loaded: {error}") from error
        scheme_of(self._nlp.pipe_labels.get("parser", ()), f"The spaCy model {self._model}")
        self._known: dict[tuple[int, ...], _Word] = {}
        self._first: list[Any] = [component for _, component in self._nlp.pipeline]
        self._last: list[Any] = []
        for fits in (_is_plain_lemmatizer, _is_plain_ruler):
            if self._first and fits(self._first[-1]):
                self._last.insert(0, self._first.pop())
        for lemmatizer in filter(_is_plain_lemmatizer, self._last):
            index = lemmatizer.lookups.get_table("lemma_index", {})
            for tag, lemmas in list(index.items()):
                index[tag] = dict.fromkeys(lemmas)  # spaCy searches these lists from the start for every new word
        self._openings = Matcher(self._nlp.vocab)
        self._for_tokens = [self._split(each) if isinstance(each, AttributeRuler) else each for each in self._last]

    def _split(self, ruler: Any) -> AttributeRuler:
        """A ruler of only the rules of one token. `_openings` gets the first two tokens of each other rule."""
        short = AttributeRuler(self._nlp.vocab)
        for rule in ruler.patterns:
            short.add([pattern for pattern in rule["patterns"] if len(pattern) == 1], rule["attrs"], rule["index"])
        longer = [pattern for rule in ruler.patterns for pattern in rule["patterns"] if len(pattern) > 1]
        for number, pattern in enumerate(longer):
            for place in (0, 1):
                self._openings.add(f"{place} {number}", [[pattern[place]]])
        return short

    def sentences(self, passages: list[str]) -> list[list[str]]:
        """The sentences of each passage, in CoNLL-U with their text."""
        if len(self._known) > _MOST_WORDS:
            self._load()
        docs = self._parsed(passages)
        states = [list(map(tuple, doc.to_array(_STATE).tolist())) for doc in docs]
        self._learn([state for state in dict.fromkeys(chain(*states)) if state not in self._known])
        parses = []
        for doc, doc_states in zip(docs, states, strict=True):
            words = [self._known[state] for state in doc_states]
            if any(word.opens & following.continues for word, following in pairwise(words)):
                words = [_word(token) for token in _through(doc, self._last)]
            parses.append(list(_sentences(doc, words)))
        return parses

    def _parsed(self, passages: list[str]) -> list[Doc]:
        docs = list(map(self._nlp.make_doc, passages))
        size = max(1, _BATCH_WORDS * len(docs) // max(1, sum(map(len, docs))))
        for component in self._first:
            docs = list(component.pipe(docs, batch_size=size) if hasattr(component, "pipe") else map(component, docs))
            size = max(size, _BATCH_PASSAGES)
        return docs

    def _learn(self, states: list[tuple[int, ...]]) -> None:
        if not states:
            return
        strings = self._nlp.vocab.strings
        doc = Doc(self._nlp.vocab, words=[strings[state[0]] for state in states])
        values: Any = np.array(states, np.uint64)[:, 1:]
        doc.from_array(_STATE[1:], values)
        rules = [[0, 0] for _ in states]
        for name, i, _ in self._openings(doc, allow_missing=True) if len(self._openings) else []:
            place, number = map(int, strings[name].split())
            rules[i][place] |= 1 << number
        for state, token, own in zip(states, _through(doc, self._for_tokens), rules, strict=True):
            self._known[state] = _word(token, *own)


def _is_plain_lemmatizer(component: Any) -> bool:
    return isinstance(component, Lemmatizer) and component.mode in ("rule", "lookup")


def _is_plain_ruler(component: Any) -> bool:
    """Whether this is an attribute ruler whose patterns have no operators, and ask only about the tokens themselves."""
    if type(component) is not AttributeRuler:
        return False
    rules: list[Any] = component.patterns
    return all(set(token) <= _OF_ONE_TOKEN for rule in rules for pattern in rule["patterns"] for token in pattern)


def _through(doc: Doc, components: list[Any]) -> Doc:
    for component in components:
        doc = component(doc)
    return doc


def _word(token: Token, opens: int = 0, continues: int = 0) -> _Word:
    fields = token.text, token.lemma_, token.pos_, token.tag_, str(token.morph)
    return _Word("\t".join(" ".join(field.split()) or "_" for field in fields), token.dep_ or "_", opens, continues)


def _sentences(doc: Doc, words: list[_Word]) -> Iterator[str]:
    steps, text = doc.to_array("HEAD").view(np.int64).tolist(), doc.text
    for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
        lines = "".join(
            f"{number}\t{words[i].fields}\t{number + steps[i] if steps[i] else 0}\t{words[i].relation}\t_\t_\n"
            for number, i in enumerate(range(sentence.start, sentence.end), 1)
        )
        yield f"# text = {text[sentence.start_char : sentence.end_char]}\n{lines}\n"
