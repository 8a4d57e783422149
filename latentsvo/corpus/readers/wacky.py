"""Reading the parsed WaCky corpora (PukWaC, WaCkypedia): TreeTagger's tags, and the relations of CoNLL 2007 or 2008.

In their trees auxiliaries, and in the later scheme *to*, *that* and *and*, are heads, and one relation such as NMOD
serves many kinds of dependent. They are rewritten as spaCy's English trees, which the grammar knows.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo.corpus.readers.blocks import Block
from latentsvo.corpus.readers.conllu import read_conllu
from latentsvo.corpus.readers.tokens import Tokens

_UNIVERSAL_TAGS = {
    "NOUN": "NN NNS NP NPS NNP NNPS",
    "VERB": " ".join(f"V{verb}{form}" for verb in "VHBD" for form in ("", "D", "G", "N", "P", "Z")),
    "AUX": "MD",
    "ADJ": "JJ JJR JJS",
    "ADV": "RB RBR RBS",
    "PRON": "PP PP$ PRP PRP$ WP WP$ WDT DT EX",
    "ADP": "IN TO",
}


def read_wacky(block: Block) -> Tokens:
    """Parse lines of word, lemma, tag, index, head and relation, between lines of markup such as ``<s>``."""
    tokens = read_conllu(block, vertical=True)
    tokens = replace(tokens, types=_with_universal_tags(tokens.types))
    return _relabel(*_lift_content_words(tokens))


def _with_universal_tags(types: pa.Table) -> pa.Table:
    universal = {fine: tag for tag, listed in _UNIVERSAL_TAGS.items() for fine in listed.split()}
    fine_tags = pc.ascii_upper(pc.ascii_trim_whitespace(types["fine_tag"]))
    tags = pa.array(universal.values()).take(pc.index_in(fine_tags, pa.array(universal))).fill_null("X")
    lemmas = pc.if_else(pc.equal(types["lemma"], "<unknown>"), "_", types["lemma"])
    tags = pc.if_else(pc.and_(pc.equal(tags, "VERB"), pc.equal(pc.ascii_lower(lemmas), "be")), "AUX", tags)
    fine_tags = pc.replace_substring_regex(fine_tags, "^V[VHD]", "VB")  # as in the Penn Treebank
    features = pa.repeat("_", len(types))
    return pa.table({"form": types["form"], "lemma": lemmas, "tag": tags, "fine_tag": fine_tags, "features": features})


def _typed(tokens: Tokens, column: str, values: str) -> np.ndarray:
    """Whether each token has one of the `values` in a column of its type."""
    found = pc.is_in(pc.ascii_lower(tokens.types[column]), pa.array(values.lower().split()))
    return np.asarray(found, bool).take(tokens.type_ids)


def _related(tokens: Tokens, names: str) -> np.ndarray:
    """Whether each token has one of these relations to its head."""
    wanted = names.split()
    return np.array([name.strip().upper() in wanted for name in tokens.relation_names], bool).take(tokens.relations)


def _chain_ends(steps: np.ndarray) -> np.ndarray:
    """Where each token ends up by following `steps`, in which the end of a chain points at itself."""
    while not np.array_equal(steps, further := steps.take(steps)):
        steps = further
    return steps


def _lift_content_words(tokens: Tokens) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """In a chain such as *has been eaten*, give the last word the place and the dependents of all the others.

    Also returns which tokens gave way, and which of those make a passive.
    """
    own, heads = np.arange(len(tokens.heads), dtype=np.int32), tokens.heads
    linked = np.flatnonzero(_related(tokens, "VC IM SUB CONJ") & (heads >= 0))
    down, up = own.copy(), own.copy()
    down[heads[linked[::-1]]] = linked[::-1]  # of two rivals, the first stays
    gave_way = down != own
    up[down[gave_way]] = own[gave_way]
    last, first = _chain_ends(down), _chain_ends(up)
    lifted = np.where(gave_way, last, np.append(last, np.int32(-1)).take(heads.take(first)))
    # The tagger often takes a participle for a past tense.
    passive = gave_way & _typed(tokens, "lemma", "be get") & _typed(tokens, "fine_tag", "VBN VBD").take(down)
    return replace(tokens, heads=lifted, relations=tokens.relations.take(first)), gave_way, passive


def _relabel(tokens: Tokens, gave_way: np.ndarray, passive: np.ndarray) -> Tokens:
    heads = tokens.heads

    def of_head(flags: np.ndarray) -> np.ndarray:
        return np.append(flags, False).take(heads)

    def has_dependent(flags: np.ndarray) -> np.ndarray:
        found = np.zeros(len(heads) + 1, bool)
        found[heads[flags]] = True
        return found[:-1]

    noun, verb, adposition = (_typed(tokens, "tag", tags) for tags in ("NOUN", "VERB AUX", "ADP"))
    subject, object_, modifier = (_related(tokens, name) for name in ("SBJ", "OBJ", "NMOD"))
    before_head, has_subject = np.arange(len(heads)) < heads, has_dependent(subject)
    governed = of_head(adposition) & _related(tokens, "PMOD LGS")
    preposition = adposition & ~_related(tokens, "PRT")
    participle = _typed(tokens, "fine_tag", "VBN") & ~has_dependent(gave_way & verb)
    agent = _related(tokens, "LGS") | (_typed(tokens, "lemma", "by") & of_head(has_dependent(passive) | participle))
    last_object = np.full(len(heads) + 1, -1)
    nominal = np.flatnonzero(object_ & ~verb & ~adposition & ~gave_way & ~before_head)
    last_object[heads[nominal]] = nominal

    rules = {  # the first that applies
        "auxpass": passive,
        "aux": gave_way & verb,
        "cc": gave_way & _typed(tokens, "fine_tag", "CC"),
        "mark": gave_way | (preposition & before_head & of_head(verb) & ~has_dependent(governed)),
        "pobj": governed,
        "agent": preposition & agent,
        "prep": preposition,
        "csubj": subject & verb,
        "nsubj": subject,
        "conj": _related(tokens, "COORD CONJ VC"),
        "ccomp": verb & has_subject & _related(tokens, "OBJ OPRD PRD"),
        "xcomp": verb & _related(tokens, "OBJ OPRD PRD"),
        "dative": _related(tokens, "IOBJ") | (object_ & ~before_head & (last_object[heads] > np.arange(len(heads)))),
        "dobj": object_,
        "attr": _related(tokens, "PRD OPRD"),
        "amod": modifier & (_typed(tokens, "tag", "ADJ") | (verb & before_head)),
        "relcl": modifier & verb & has_subject,
        "acl": verb & _related(tokens, "NMOD APPO"),
        "compound": modifier & noun & before_head & ~has_dependent(_typed(tokens, "fine_tag", "POS")),
    }
    relations = np.select(list(rules.values()), np.arange(len(rules), dtype=np.int32), np.int32(len(rules)))
    return replace(tokens, relations=relations, relation_names=[*rules, "dep"])
