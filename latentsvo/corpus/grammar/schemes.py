"""The schemes of dependency labels, and what each label means to the grammar."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from latentsvo._base.errors import InputError
from latentsvo.corpus.grammar import _clauses as grammar
from latentsvo.corpus.grammar.rewriting import from_tiger, from_wacky
from latentsvo.corpus.readers.tokens import Tokens


class Scheme(NamedTuple):
    labels: str
    """All of them, without subtypes. They tell the schemes apart."""
    rewrite: Callable[[Tokens], Tokens] | None = None
    """Turns its trees into ones whose labels are in `_RELATIONS`."""
    marks_agents: bool = True
    """Whether a preposition that brings the agent of a passive has a label of its own."""
    language: str | None = None


_SHARED = "nsubj csubj ccomp xcomp advcl advmod amod appos aux cc conj det expl mark parataxis "
_ENGLISH = _SHARED + "acomp attr auxpass csubjpass dobj neg npadvmod nsubjpass pcomp pobj poss preconj predet prep prt "
SCHEMES = {
    "Universal Dependencies": Scheme(
        _SHARED + "acl case clf compound cop discourse dislocated fixed flat goeswith iobj list nmod nummod obj obl "
        "orphan reparandum vocative dobj name mwe neg nsubjpass auxpass"
    ),
    "Stanford basic": Scheme(
        _ENGLISH + "cop infmod iobj mwe nn num number partmod possessive quantmod rcmod tmod vmod", marks_agents=False
    ),
    "spaCy's English": Scheme(_ENGLISH + "acl agent case compound dative intj meta nmod nummod oprd quantmod relcl"),
    "TIGER": Scheme(
        "ac adc ag ams app avc cc cd cj cm cp cvc da dm ep ju mnr mo ng nk nmc oa oa2 oc og op par pd pg ph pm pnc "
        "rc re rs sb sbp sp svp uc vo",
        from_tiger,
        language="de",
    ),
    "WaCky": Scheme(
        "adv amod appo cc conj coord dir exp ext gap im iobj lgs loc mnr name nmod obj oprd p pmod posthon prd prn prp "
        "prt sbj sub suffix title tmp vc vmod",
        from_wacky,
    ),
}
"""Of two that fit a file equally well, the first is taken."""

_RELATIONS = {
    name: relation
    for relation, names in {
        grammar.SUBJECT: "nsubj obj:agent iobj:agent",
        grammar.PASSIVE_SUBJECT: "nsubj:pass nsubjpass",
        grammar.NON_NOUN_SUBJECT: "csubj csubjpass expl nsubj:caus",
        grammar.OBJECT: "obj dobj obl:patient",
        grammar.INDIRECT_OBJECT: "iobj dative",
        grammar.AGENT: "obl:agent nmod:agent agent",
        grammar.OBLIQUE: "obl nmod",
        grammar.PREPOSITION: "prep",
        grammar.PREPOSITION_OBJECT: "pobj",
        grammar.PREPOSITION_CLAUSE: "pcomp",
        grammar.CASE: "case",
        grammar.CONJUNCT: "conj",
        grammar.CONJUNCTION: "cc",
        grammar.OPEN_COMPLEMENT: "xcomp",
        grammar.CLOSED_COMPLEMENT: "ccomp",
        grammar.PREDICATE: "acomp attr oprd",
        grammar.RELATIVE_CLAUSE: "acl:relcl advcl:relcl relcl rcmod",
        grammar.NOUN_CLAUSE: "acl partmod infmod vmod",
        grammar.PASSIVE_AUXILIARY: "aux:pass auxpass expl:pass",
        grammar.MARKER: "mark aux",
        grammar.ATTRIBUTE: "amod",
        grammar.COMPOUND: "compound nn",
        grammar.PARTICLE: "compound:prt prt",
        grammar.NAME: "flat name",
        grammar.UNUSED: "nsubj:outer csubj:outer expl:pv expl:comp mark:rel",
    }.items()
    for name in names.split()
}
_IN_ALL = {"root", "punct", "dep", "_", "", "--"}
_SUBJECTS = {"nsubj", "nsubjpass", "sb", "sbj"}


def relation_of(name: str) -> int:
    """The grammar's relation for a label. A subtype that means nothing here counts as its main type."""
    name = name.strip().lower()
    return _RELATIONS.get(name, _RELATIONS.get(_main_type(name), grammar.UNUSED))


def scheme_of(labels: Iterable[str], source: object) -> str:
    """The scheme that has most of these labels. `source` is refused if that lacks half of them.

    Schemes share many labels, so it is also refused if some are unknown and none is the scheme's subject.
    """
    seen: Counter[str] = Counter()
    for name, count in Counter(labels).items():
        seen[_main_type(name.strip().lower())] += count
    seen -= Counter({name: seen[name] for name in _IN_ALL})
    known = {name: sum(seen[label] for label in set(scheme.labels.split())) for name, scheme in SCHEMES.items()}
    best = max(known, key=known.__getitem__)
    has_subject = bool(_SUBJECTS.intersection(seen, SCHEMES[best].labels.split()))
    if (2 if has_subject else 1) * known[best] < seen.total():
        raise InputError(
            f"{source} has relations such as {', '.join(name for name, _ in seen.most_common(4))}, of a scheme that "
            f"is not known. Parse the text with one of these: {', '.join(SCHEMES)}."
        )
    return best


def _main_type(name: str) -> str:
    return name.replace("_", ":").partition(":")[0]
