"""Applying the grammar to a block of tokens: its words in the spelling that is counted, and how they are linked."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base import english
from latentsvo._base.errors import InputError
from latentsvo._base.languages import Language
from latentsvo.corpus.grammar import _clauses, tags
from latentsvo.corpus.grammar.schemes import Scheme, relation_of
from latentsvo.corpus.readers import _scanner
from latentsvo.corpus.readers.blocks import Block
from latentsvo.corpus.readers.tokens import Tokens
from latentsvo.counts.tally import tally

_NO_LEMMA = pa.array(["_", "", "-pron-", "<unknown>", "--"])


class Analysis(NamedTuple):
    """The block's types are followed by new ones: verbs with their particles, and cases that act as prepositions."""

    forms: pa.StringArray
    lemmas: pa.StringArray
    classes: np.ndarray
    token_types: np.ndarray
    clauses: np.ndarray
    """Rows of verb, subject and object, as token numbers; -1 where there is no such argument."""
    adjuncts: np.ndarray
    """Rows of clause number, the type of the preposition, and the token number of its noun."""
    links: np.ndarray
    """Rows of a noun, a kind of modifier and the modifier; or of a verb, a kind of partner and the partner."""
    parts: np.ndarray
    """Rows of a verb, its particle and its preposition, for the verbs that have either."""
    tree: Tokens
    """The tokens with the heads and relations that the grammar saw, after any rewriting."""

    @property
    def is_nominal(self) -> np.ndarray:
        """Whether each token is a noun or a pronoun. `count` has a word for no other subject or object."""
        return np.isin(self.classes, [_clauses.NOUN, _clauses.PRONOUN])[self.token_types]


def fold_all(words: pa.StringArray, language: Language) -> pa.StringArray:
    """`Language.fold` over an array. Arrow's Unicode rules differ from Python's, so it takes only the ASCII words."""
    if language.has_dotless_i:
        words = pc.replace_substring(words, "I", "ı")
    folded = pc.ascii_lower(pc.ascii_trim_whitespace(words))
    other = pc.invert(pc.string_is_ascii(words).fill_null(True))
    return pc.replace_with_mask(
        folded, other, pa.array(map(language.fold, words.filter(other).to_pylist()), pa.string())
    )


def analyse(tokens: Tokens, block: Block, scheme: Scheme, language: Language) -> Analysis:
    forms, lemmas = (fold_all(tokens.types[name].combine_chunks(), language) for name in ("form", "lemma"))
    lemmas = pc.if_else(pc.is_in(lemmas, _NO_LEMMA), forms, lemmas)
    columns = {"form": forms, "lemma": lemmas, "tag": tags.universal_tags(tokens.types, lemmas)}
    types = pa.table(columns | {name: tokens.types[name] for name in ("fine_tag", "features")})
    tokens = replace(tokens, types=types)
    tokens = scheme.rewrite(tokens) if scheme.rewrite else tokens
    classes, cases = tags.classes_of(types), tags.cases_of(types)
    classes[tags.places_in(lemmas, ["_", ""]) >= 0] = _clauses.OTHER
    lemmas = _mended(forms, lemmas, classes, language)

    verbs, words, fixed = _fixed_prepositions(language)
    keys = tags.places_in(lemmas, verbs) + 1, tags.places_in(lemmas, words) + 2
    of_type = np.column_stack([classes, tags.marks_of(types, cases, language), *keys]).astype(np.int32)
    clauses, adjuncts, links, parts = _extract(tokens, block, of_type, fixed, language.is_english, scheme.marks_agents)

    token_types = tokens.type_ids.copy()
    distinct, places = _distinct_rows(np.where(parts < 0, -1, token_types.take(parts)))
    token_types[parts[:, 0]] = len(classes) + places
    joined = [_joined(each, forms, distinct, language) for each in (forms, lemmas)]
    is_case, noun_types = adjuncts[:, 1] == adjuncts[:, 2], token_types.take(adjuncts[:, 1])
    case_types = len(classes) + len(distinct) + np.asarray(cases.indices.fill_null(0)).take(noun_types, mode="clip")
    adjuncts[:, 1] = np.where(is_case, case_types, noun_types)
    new_classes = np.repeat([_clauses.VERB, _clauses.ADPOSITION], [len(distinct), len(cases.dictionary)])
    forms, lemmas = (pa.concat_arrays([*pair, cases.dictionary]) for pair in zip((forms, lemmas), joined, strict=True))
    classes = np.append(classes, new_classes)
    return Analysis(forms, lemmas, classes, token_types, clauses, adjuncts, links, parts, tokens)


def _mended(forms: pa.Array, lemmas: pa.Array, classes: np.ndarray, language: Language) -> pa.Array:
    """Lemmas without the seams of compounds (*kahvi#kuppi*), and without the known mistakes of English lemmatizers."""
    names = {_clauses.NOUN: "noun", _clauses.VERB: "verb"}
    listed = {number: english.lemmas(name) if language.is_english else {} for number, name in names.items()}
    odd = tags.places_in(forms, [form for each in listed.values() for form in each]) >= 0
    odd |= np.asarray(pc.match_substring(lemmas, "#")) | np.asarray(pc.match_substring(lemmas, "_"))

    def mend(form: str, lemma: str, word_class: int) -> str:
        lemma = lemma[:1] + lemma[1:-1].replace("#", "") + lemma[1:][-1:]
        true = (true for true, mistake in listed.get(word_class, {}).get(form, {}).items() if mistake == lemma)
        return next(true, lemma.replace("_", " ") if word_class == _clauses.VERB else lemma)

    mended = map(mend, forms.filter(odd).to_pylist(), lemmas.filter(odd).to_pylist(), classes[odd].tolist())
    return pc.replace_with_mask(lemmas, pa.array(odd), pa.array(mended, pa.string()))


@cache
def _fixed_prepositions(language: Language) -> tuple[list[str], list[str], np.ndarray]:
    """The verbs and the other words of prepositional verbs, and a table of which go together.

    A verb's key is its place plus 1. Another word's is its place plus 2, and 0 stands for no particle.
    """
    listed = [each.split() for each in english.prepositional_verbs()] if language.is_english else []
    verbs, words = sorted({each[0] for each in listed}), sorted({word for each in listed for word in each[1:]})
    fixed = np.zeros((len(verbs) + 1, len(words) + 2, len(words) + 2), bool)
    for verb, *particle, preposition in listed:
        fixed[verbs.index(verb) + 1, sum(words.index(each) + 2 for each in particle), words.index(preposition) + 2] = 1
    return verbs, words, fixed


def _distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found = tally(rows.T)
    return found.columns.T, found.find(rows.T)


def _joined(words: pa.Array, forms: pa.Array, parts: np.ndarray, language: Language) -> pa.Array:
    """Rows of the types of a verb, its particle and its preposition, each as one word."""
    verbs = words.take(parts[:, 0])
    particles, prepositions = (forms.take(pa.array(column, mask=column < 0)) for column in parts.T[1:])
    particles = pc.if_else(pc.utf8_is_alpha(particles), particles, None)
    if not language.is_prefixing:
        return pc.binary_join_element_wise(verbs, particles, prepositions, " ", null_handling="skip")
    pairs = zip(particles.fill_null("").to_pylist(), verbs.to_pylist(), strict=True)  # some lemmas have it already
    return pa.array([particle + verb.removeprefix(particle).lstrip() for particle, verb in pairs], pa.string())


def _extract(tokens: Tokens, block: Block, of_type: np.ndarray, fixed: np.ndarray, *rules: bool) -> list[np.ndarray]:
    relations = np.array([relation_of(name) for name in tokens.relation_names], np.int32)
    given = tokens.type_ids, of_type, tokens.relations, relations, tokens.heads, tokens.sentence_ends, fixed, *rules
    tree, others = (
        np.empty((_scanner.MAX_WORDS, _clauses.COLUMNS), np.int32),
        np.empty((3, len(tokens.heads), 3), np.int32),
    )
    capacity = len(tokens.heads)
    while True:
        clauses = np.empty((capacity, 3), np.int32)
        *sizes, at_fault = _clauses.extract(*given, tree, clauses, others)
        if at_fault != _clauses.NONE:
            raise InputError(
                f"{block.place(tokens.sentence_offsets[at_fault])}: the coordinations of this sentence multiply "
                f"into more than the limit of {_clauses.MAX_CLAUSES:,} clauses."
            )
        if sizes[0] <= capacity:
            return [rows[:size] for rows, size in zip((clauses, *others), sizes, strict=True)]
        capacity = sizes[0]
