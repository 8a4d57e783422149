"""The methods that a Model offers, by name."""

from collections.abc import Iterable
from itertools import chain

from latentsvo._base.errors import check_choice
from latentsvo._base.words import keyword
from latentsvo.methods import implicit, informed, latent, observed, relational, sense, vectors
from latentsvo.methods.learned import ArraySet
from latentsvo.methods.protocol import Method

METHODS: dict[str, type[Method]] = {
    "baseline": vectors.Baseline,
    "additive": vectors.Sum,
    "multiplicative": vectors.Product,
    "categorical": vectors.Categorical,
    "relational": relational.Relational,
    "copy-subject": relational.CopySubject,
    "copy-object": relational.CopyObject,
    "frobenius-add": relational.FrobeniusAdd,
    "frobenius-mult": relational.FrobeniusMult,
    "frobenius-outer": relational.FrobeniusOuter,
    "latent": latent.Latent,
    "implicit": implicit.Implicit,
    "sense": sense.Sense,
    "informed": informed.Informed,
    "weighted-additive": observed.ByWeights,
    "dilation": observed.ByDilation,
    "full-additive": observed.ByMatrices,
    "lexical-function": observed.ByFunctions,
    "practical-lexical-function": observed.ByPracticalFunctions,
}

PAPER_METHODS = ("baseline", "additive", "multiplicative", "categorical", "latent")
DEFAULT_METHODS = (*PAPER_METHODS, "implicit", "sense")
"""What `evaluate` shows of a model that was trained with no choice of methods."""
UNTRAINED_METHODS = tuple(name for name, method in METHODS.items() if method.outside_vectors)
"""The methods that fit no parameters of their own."""
PHRASE_METHODS = tuple(name for name, method in METHODS.items() if method.phrases)
BEYOND_CORPUS = tuple(name for name, method in METHODS.items() if method.beyond_corpus)
"""These are default methods too, wherever a lexicon or outside vectors can be had."""
BEST_FIRST = ("informed", "sense", "latent")
"""A query uses the first of these that the model has."""
CLEAREST = "latent"
"""`explain` and `to_tucker` use this one, if the model has it."""


def needs_of(methods: Iterable[str], with_speeds: bool = False) -> list[ArraySet]:
    wanted = (METHODS[name].needs + METHODS[name].speeds * with_speeds for name in methods)
    return list(dict.fromkeys(chain.from_iterable(wanted)))


def able_to(action: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.can(action)]


def canonical(name: str) -> str:
    """The catalog's spelling of a method's name."""
    check_choice("method", keyword(name), METHODS)
    return keyword(name)
