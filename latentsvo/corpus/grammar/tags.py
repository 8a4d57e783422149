"""What the tags, features and lemmas of words mean to the grammar."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.languages import Language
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
} | dict.fromkeys(["CCONJ", "CONJ", "SCONJ", "INTJ", "NUM", "PART", "PUNCT", "SYM", "X", "SPACE"], grammar.OTHER)

# The tags of the Penn Treebank, of TreeTagger and of the German STTS, for a corpus without universal ones.
_UNIVERSAL = {
    fine: tag
    for tag, listed in {
        "NOUN": "NN NNS NP NPS NNP NNPS NE",
        "VERB": " ".join(f"V{verb}{form}" for verb in "VHBD" for form in ("", "D", "G", "N", "P", "Z"))
        + " VVFIN VVINF VVIZU VVIMP VVPP",
        "AUX": "MD VAFIN VAINF VAPP VMFIN VMINF",
        "ADJ": "JJ JJR JJS ADJA ADJD",
        "ADV": "RB RBR RBS",
        "PRON": "PP PP$ PRP PRP$ WP WP$ WDT DT EX PPER PRF PRELS PDS PIS PWS",
        "ADP": "IN TO APPR APPRART",
        "X": "CC CD UH SENT . ,",
    }.items()
    for fine in listed.split()
} | {tag: tag for tag in _CLASSES}

# A mark comes from universal features, from Penn or STTS tags, or from a lemma of the language. The last two only add
# to the first: they serve parsers that write no features, and tell apart what no label does.
_FEATURES = {
    grammar.RELATIVE: r"PronType=[A-Za-z,]*Rel",
    grammar.PASSIVE: r"Voice=Pass",
    grammar.PARTICIPLE: r"Tense=Past.*VerbForm=Part",
    grammar.REFLEXIVE: r"Reflex=Yes",
    grammar.INFINITIVE: r"VerbForm=Inf",
}
_FINE_TAGS = {
    grammar.RELATIVE: "WDT WP WP$ WRB PRELS PRELAT",
    grammar.PARTICIPLE: "VBN VVN VHN VDN VVPP",
    grammar.REFLEXIVE: "PRF",
}


def is_tag(tag: str) -> bool:
    return tag.strip().upper() in _UNIVERSAL


def universal_tags(types: pa.Table, lemmas: pa.Array) -> pa.Array:
    """Each type's universal tag: its own, or the one that its other tags stand for."""

    def known(column: str) -> pa.Array:
        tags = types[column].combine_chunks().dictionary_encode()
        found = [_UNIVERSAL.get(tag.strip().upper()) for tag in tags.dictionary.to_pylist()]
        return pa.array(found, pa.string()).take(tags.indices)

    tags = pc.coalesce(known("tag"), known("fine_tag"), "X")
    is_copula = pc.and_(pc.equal(lemmas, "be"), pc.not_equal(types["tag"].combine_chunks(), "VERB"))
    return pc.if_else(pc.and_(is_copula, pc.equal(tags, "VERB")), "AUX", tags)


def classes_of(types: pa.Table) -> np.ndarray:
    """Each type's word class, from its universal tag."""
    return np.array(list(_CLASSES.values()), np.int32)[places_in(types["tag"], list(_CLASSES))]


def cases_of(types: pa.Table) -> pa.DictionaryArray:
    """Each type's case, as ``[ins]``, or null."""
    features = types["features"].combine_chunks().dictionary_encode()
    cases = pc.struct_field(pc.extract_regex(features.dictionary, r"(?:^|\|)Case=(?P<case>\w+)"), 0)
    return pc.binary_join_element_wise("[", pc.ascii_lower(cases), "]", "").dictionary_encode().take(features.indices)


def marks_of(types: pa.Table, cases: pa.DictionaryArray, language: Language) -> np.ndarray:
    """Each type's marks. Its lemma is folded."""
    features, lemmas, fine_tags = (
        types["features"].combine_chunks().dictionary_encode(),
        types["lemma"],
        types["fine_tag"],
    )

    def has(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(features.dictionary, pattern))[features.indices.to_numpy()]

    _, or_word, but_word = language.conjunctions.split() or [""] * 3
    by_lemma = {
        grammar.RELATIVE: language.relatives,
        grammar.AGENT_WORD: language.agents,
        grammar.ADVERBIAL_NOUN: language.adverbial_nouns,
        grammar.SUBJECT_CONTROL: language.promises,
        grammar.REFLEXIVE: language.reflexives,
        grammar.OPENS_GAP: language.gap_openers,
        grammar.OR_WORD: or_word,
        grammar.BUT_WORD: but_word,
    }
    marks = _marks_by_string(lemmas, by_lemma)
    marks[has("PronType=Dem") | (places_in(fine_tags, ["DT", "IN"]) >= 0)] &= ~grammar.RELATIVE
    marks |= _marks_by_string(fine_tags, _FINE_TAGS)
    for mark, pattern in _FEATURES.items():
        marks[has(pattern)] |= mark
    marks[has("Voice=(Act|Mid)")] &= ~grammar.PARTICIPLE
    reflexives = np.flatnonzero(marks & grammar.REFLEXIVE)  # those of English are objects: "she hurt herself"
    marks[reflexives[np.asarray(pc.match_substring_regex(types["form"].take(reflexives), "sel(f|ves)$"))]] ^= (
        grammar.REFLEXIVE
    )
    marks[np.asarray(cases.is_valid())] |= grammar.HAS_CASE
    marks[places_in(cases, language.agents.split()) >= 0] |= grammar.AGENT_WORD
    return marks


def places_in(strings: pa.Array, listed: list[str]) -> np.ndarray:
    """The place of each string in a list, or -1."""
    return np.asarray(pc.index_in(strings, pa.array(listed, pa.string())).fill_null(-1))


def _marks_by_string(strings: pa.Array, lists: dict[int, str]) -> np.ndarray:
    marks: dict[str, int] = {}
    for mark, listed in lists.items():
        marks |= {string: marks.get(string, 0) | mark for string in listed.split()}
    return np.array([*marks.values(), 0], np.int32)[places_in(strings, list(marks))]
