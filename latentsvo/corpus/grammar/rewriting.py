"""Rewriting the trees of WaCky (CoNLL 2007 and 2008) and of TIGER as spaCy's English trees, which the grammar knows.

In these schemes auxiliaries and *and* are heads, and one relation such as NMOD serves many kinds of dependent.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo.corpus.readers.tokens import Tokens

_PARTICIPLES = "VBN VVN VHN VDN"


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


def _of_head(tokens: Tokens, flags: np.ndarray) -> np.ndarray:
    return np.append(flags, False).take(tokens.heads)


def _has_dependent(tokens: Tokens, flags: np.ndarray) -> np.ndarray:
    found = np.zeros(len(tokens.heads) + 1, bool)
    found[tokens.heads[flags]] = True
    return found[:-1]


def _relabelled(tokens: Tokens, rules: dict[str, np.ndarray]) -> Tokens:
    """Each token gets the first label whose rule applies to it."""
    relations = np.select(list(rules.values()), np.arange(len(rules), dtype=np.int32), np.int32(len(rules)))
    return replace(tokens, relations=relations, relation_names=[*rules, "dep"])


def _lift_content_words(tokens: Tokens, links: np.ndarray) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """In a chain of `links` such as *has been eaten*, give the last word the place and the dependents of the others.

    Also returns which tokens gave way, and the token after each in its chain.
    """
    own, heads = np.arange(len(tokens.heads), dtype=np.int32), tokens.heads
    linked = np.flatnonzero(links & (heads >= 0))
    down, up = own.copy(), own.copy()
    down[heads[linked[::-1]]] = linked[::-1]  # of two rivals, the first stays
    gave_way = down != own
    up[down[gave_way]] = own[gave_way]
    last, first = _chain_ends(down), _chain_ends(up)
    lifted = np.where(gave_way, last, np.append(last, np.int32(-1)).take(heads.take(first)))
    return replace(tokens, heads=lifted, relations=tokens.relations.take(first)), gave_way, down


def from_wacky(tokens: Tokens) -> Tokens:
    tokens, gave_way, following = _lift_content_words(tokens, _related(tokens, "VC IM SUB CONJ"))
    heads, of_head, has_dependent = tokens.heads, partial(_of_head, tokens), partial(_has_dependent, tokens)
    # The tagger often takes a participle for a past tense.
    is_past = _typed(tokens, "fine_tag", f"{_PARTICIPLES} VBD VVD VHD VDD")
    passive = gave_way & _typed(tokens, "lemma", "be get") & is_past.take(following)
    noun, verb, adposition = (_typed(tokens, "tag", tags) for tags in ("NOUN", "VERB AUX", "ADP"))
    subject, object_, modifier = (_related(tokens, name) for name in ("SBJ", "OBJ", "NMOD"))
    before_head, has_subject = np.arange(len(heads)) < heads, has_dependent(subject)
    governed = of_head(adposition) & _related(tokens, "PMOD LGS")
    preposition = adposition & ~_related(tokens, "PRT")
    participle = _typed(tokens, "fine_tag", _PARTICIPLES) & ~has_dependent(gave_way & verb)
    agent = _related(tokens, "LGS") | (_typed(tokens, "lemma", "by") & of_head(has_dependent(passive) | participle))
    last_object = np.full(len(heads) + 1, -1)
    nominal = np.flatnonzero(object_ & ~verb & ~adposition & ~gave_way & ~before_head)
    last_object[heads[nominal]] = nominal

    rules = {
        "auxpass": passive,
        "aux": gave_way & verb,
        "cc": gave_way & _typed(tokens, "fine_tag", "CC"),
        "mark": gave_way | (preposition & before_head & of_head(verb) & ~has_dependent(governed)),
        "prt": _related(tokens, "PRT"),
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
    return _relabelled(tokens, rules)


def from_tiger(tokens: Tokens) -> Tokens:
    verb, adposition = _typed(tokens, "tag", "VERB AUX"), _typed(tokens, "tag", "ADP")
    auxiliary = _typed(tokens, "tag", "AUX") | _typed(tokens, "fine_tag", "VAFIN VAINF VAPP VMFIN VMINF VMPP")
    has_subject = _has_dependent(tokens, _related(tokens, "SB"))
    links = _related(tokens, "OC") & verb & ~has_subject & _of_head(tokens, auxiliary)
    links |= _related(tokens, "CJ") & _of_head(tokens, _related(tokens, "CD"))
    tokens, gave_way, following = _lift_content_words(tokens, links)
    subject, clause = _related(tokens, "SB"), _related(tokens, "OC")
    rules = {
        "auxpass": gave_way & _typed(tokens, "lemma", "werden") & _typed(tokens, "fine_tag", "VVPP").take(following),
        "aux": gave_way & verb,
        "cc": gave_way,
        "prt": _related(tokens, "SVP"),
        "mark": _related(tokens, "CP PM"),
        "pobj": _related(tokens, "NK") & _of_head(tokens, adposition) & _typed(tokens, "tag", "NOUN PROPN PRON"),
        "agent": _related(tokens, "SBP"),
        "prep": adposition & _related(tokens, "MO MNR OP PG CVC"),
        "csubj": (subject & verb) | _related(tokens, "EP"),
        "nsubj": subject,
        "conj": _related(tokens, "CJ CD"),
        "ccomp": clause & _has_dependent(tokens, subject),
        "xcomp": clause,
        "dobj": _related(tokens, "OA"),
        "dative": _related(tokens, "DA"),
        "attr": _related(tokens, "PD"),
        "relcl": _related(tokens, "RC"),
        "amod": _related(tokens, "NK") & _typed(tokens, "tag", "ADJ"),
        "compound": _related(tokens, "PNC"),
    }
    return _relabelled(tokens, rules)
