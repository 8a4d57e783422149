"""The triples of sentences that a user types, by the grammar of `count`."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from latentsvo._base.arrays import runs
from latentsvo._base.errors import InputError, excerpt
from latentsvo._base.languages import Language, language_of
from latentsvo._base.words import Triple
from latentsvo.corpus.dialects import Dialect
from latentsvo.corpus.grammar import _clauses
from latentsvo.corpus.grammar.schemes import relation_of
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.blocks import Block, padded
from latentsvo.corpus.readers.formats import Format
from latentsvo.corpus.readers.layouts import CONLLU
from latentsvo.corpus.readers.passages import passages
from latentsvo.corpus.runners import Runner
from latentsvo.corpus.scanning import Scanned, scan_block

_BATCH = 2000
"""The texts that are parsed as one task."""

_log = logging.getLogger(__name__)


def require_parser(spacy_model: str | None) -> None:
    """Refuse to go on without spaCy or its model. Call it before long work."""
    text.model_version(text.model_name(spacy_model), "A whole sentence")


def written(triple: Triple) -> str:
    """A triple as it would be typed: ``she give_up _``."""
    return " ".join((word or "_").replace(" ", "_") for word in triple)


def main_triple(sentence: str, spacy_model: str | None = None, language: Language | None = None) -> Triple:
    """The triple of a sentence's main clause. A note says which it is, and names any others."""
    found = next(triples_of([sentence], spacy_model, language))
    if not found:
        raise InputError(
            f"The parser finds no clause in {excerpt(sentence)}. A clause needs a verb other than an auxiliary or "
            "the 'is' of 'the sky is blue'. Reword it, or give three arguments: SUBJECT VERB OBJECT."
        )
    _log.warning("Found the triple: %s", written(found[0]))
    if others := found[1:]:
        listed = "; ".join(map(written, others[:10])) + "; ..." * (len(others) > 10)
        _log.warning("The text has several. To ask about another, give its three words: %s", listed)
    return found[0]


def triples_of(
    texts: Sequence[str], spacy_model: str | None = None, language: Language | None = None
) -> Iterator[list[Triple]]:
    """The distinct triples of each text, as lemmas, that of the main clause first.

    An argument is None if it is absent, or neither a noun nor a pronoun. `language` is that of the model that will
    be asked. A parser for another one is refused.
    """
    require_parser(spacy_model)
    model, code = text.model_name(spacy_model), text.model_language(spacy_model)
    if language and code and code != language.code and (language.code or not spacy_model):
        raise InputError(
            f"The parser {model} is for {code}, and the model is for {language.code or 'another language'}. "
            "Name a --spacy-model for the model's language."
        )
    task = partial(_parse, model=model, language=language if language and language.code else language_of(code))
    batches = [texts[run] for run in runs(len(texts), _BATCH)]
    for found in Runner().map(task, batches, holds_gil=True) if batches[1:] else map(task, batches):
        yield from found


def _parse(texts: Sequence[str], model: str, language: Language) -> list[list[Triple]]:
    from latentsvo.corpus.readers.parser import load_parser

    plain = [list(passages([each], partial(text.is_word, model))) for each in texts]
    parser = load_parser(model, text.model_version(model))
    parses = parser.sentences([piece for each in plain for piece in each])
    owners = np.repeat(np.repeat(np.arange(len(texts)), list(map(len, plain))), np.array(list(map(len, parses)), int))
    found: list[dict[Triple, None]] = [{} for _ in texts]
    if len(owners):
        block = Block(padded("".join(map("".join, parses)).encode()), [(0, Path(model), 0)])
        scanned = scan_block(block, Dialect(Format.CONLLU, CONLLU, parser.scheme), language)
        for sentence, triple in _main_first(scanned):
            found[owners[sentence]][triple] = None
    return list(map(list, found))


def _main_first(scanned: Scanned) -> Iterator[tuple[int, Triple]]:
    """Each clause with its sentence. In a sentence, those nearest to the root of the tree come first.

    A verb with no object gives way to the verb that completes it: *wants* to *eat*.
    """
    _, _, tokens, analysis = scanned
    verbs, subjects, objects = analysis.clauses.T
    heads, relations = analysis.tree.heads, list(map(relation_of, analysis.tree.relation_names))
    completes = np.array(relations)[analysis.tree.relations] == _clauses.OPEN_COMPLEMENT
    leads_on = np.isin(np.arange(len(heads)), np.setdiff1d(heads[verbs[completes[verbs]]], verbs[objects >= 0]))
    depths, at = np.zeros(len(verbs), int), verbs
    while (has_head := heads[at] >= 0).any():
        depths += has_head & ~(completes[at] & leads_on[heads[at]])
        at = np.where(has_head, heads[at], at)
    sentences = np.asarray(np.searchsorted(tokens.sentence_ends, verbs, "right"))
    lemmas = np.array([*analysis.lemmas.to_pylist(), None], object)
    for at, form in enumerate(tokens.types["form"].to_pylist()):
        if analysis.classes[at] == _clauses.NOUN and len(form) > 1 and form.isupper():
            lemmas[at] = form  # *US* is no pronoun
    nouns = lemmas[np.append(np.where(analysis.is_nominal, analysis.token_types, -1), -1)]
    for row in np.lexsort((leads_on[verbs], depths, sentences)):
        yield sentences[row], (nouns[subjects[row]], lemmas[analysis.token_types[verbs[row]]], nouns[objects[row]])
