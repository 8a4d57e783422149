"""What the labels of Universal Dependencies and of spaCy's English models mean to the grammar."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo.corpus.grammar import _clauses as grammar

_CLASSES = {
    "NOUN": grammar.NOUN,
    "PROPN": grammar.NOUN,
    "VERB": grammar.VERB,
    "ADJ": grammar.ADJECTIVE,
    "ADV": grammar.ADVERB,
    "PRON": grammar.PRONOUN,
    "DET": grammar.PRONOUN,  # counted only where it is an argument: "this proves it"
    "ADP": grammar.ADPOSITION,
    "AUX": grammar.AUXILIARY,
}

_RELATIONS = {
    name: relation
    for relation, names in {
        grammar.SUBJECT: "nsubj",
        grammar.PASSIVE_SUBJECT: "nsubj:pass nsubjpass",
        grammar.NON_NOUN_SUBJECT: "csubj csubjpass expl",
        grammar.OBJECT: "obj dobj",
        grammar.INDIRECT_OBJECT: "iobj dative",
        grammar.AGENT: "obl:agent nmod:agent agent",
        grammar.OBLIQUE: "obl nmod",
        grammar.PREPOSITION: "prep",
        grammar.PREPOSITION_OBJECT: "pobj",
        grammar.CASE: "case",
        grammar.CONJUNCT: "conj",
        grammar.OPEN_COMPLEMENT: "xcomp",
        grammar.CLOSED_COMPLEMENT: "ccomp",
        grammar.PREDICATE: "acomp attr oprd",
        grammar.RELATIVE_CLAUSE: "acl:relcl advcl:relcl relcl",
        grammar.NOUN_CLAUSE: "acl",
        grammar.PASSIVE_AUXILIARY: "aux:pass auxpass expl:pass",
        grammar.MARKER: "mark aux",
        grammar.ATTRIBUTE: "amod",
        grammar.COMPOUND: "compound",
        grammar.UNUSED: "nsubj:outer csubj:outer expl:pv",
    }.items()
    for name in names.split()
}

# A mark comes from universal features, from Penn or STTS tags, or from an English lemma. The last two only add to
# the first: they serve parsers that write no features, and tell apart what no label does.
_FEATURES = {
    grammar.RELATIVE: r"PronType=[A-Za-z,]*Rel",
    grammar.PASSIVE: r"Voice=Pass",
    grammar.PARTICIPLE: r"Tense=Past.*VerbForm=Part",
}
_FINE_TAGS = {grammar.RELATIVE: "WDT WP WP$ WRB PRELS PRELAT", grammar.PARTICIPLE: "VBN VVN VVPP"}
_LEMMAS = {
    grammar.RELATIVE: "that which who whom whose where when why",
    grammar.AGENT_WORD: "by",
    grammar.ADVERBIAL_NOUN: "way time day night week month year moment reason place",
    grammar.SUBJECT_CONTROL: "promise",
}


def relation_of(name: str) -> int:
    """The grammar's relation for a label. A subtype that means nothing here counts as its main type."""
    name = name.strip().lower()
    return _RELATIONS.get(name, _RELATIONS.get(name.partition(":")[0], grammar.UNUSED))


def classes_of(types: pa.Table) -> np.ndarray:
    """Each type's word class, from its universal tag."""
    tags = types["tag"].combine_chunks().dictionary_encode()
    classes = [_CLASSES.get(tag.strip().upper(), grammar.OTHER) for tag in tags.dictionary.to_pylist()]
    return np.array(classes, np.int32)[tags.indices.to_numpy()]


def marks_of(types: pa.Table, lemmas: pa.Array) -> np.ndarray:
    """Each type's marks. `lemmas` are lower-cased."""
    features = types["features"].combine_chunks().dictionary_encode()

    def has(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(features.dictionary, pattern))[features.indices.to_numpy()]

    fine_tags = types["fine_tag"]
    marks = _marks_by_string(lemmas, _LEMMAS)
    marks[has("PronType=Dem") | np.asarray(pc.is_in(fine_tags, pa.array(["DT", "IN"])))] &= ~grammar.RELATIVE
    marks |= _marks_by_string(fine_tags, _FINE_TAGS)
    for mark, pattern in _FEATURES.items():
        marks[has(pattern)] |= mark
    return marks


def _marks_by_string(strings: pa.Array, lists: dict[int, str]) -> np.ndarray:
    marks = {string: mark for mark, listed in lists.items() for string in listed.split()}
    found = pc.index_in(strings, pa.array(list(marks))).fill_null(len(marks))
    return np.array([*marks.values(), 0], np.int32)[np.asarray(found)]
