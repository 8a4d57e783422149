"""One scorer for each kind of task: it puts a set's items to one method of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from latentsvo._base.words import Triple
from latentsvo.evaluation.models import System

Sides = Sequence[Sequence[Triple]]
"""The first triple of every item, then the second of every item, and so on."""
Scores = dict[str | None, np.ndarray]
"""A score for each item, under each condition."""


def score_landmarks(system: System, sides: Sides) -> Scores:
    """How close a verb, with its subject and object, is to a landmark verb that has the same arguments or none."""
    targets, landmarks = sides
    in_context = system.score(targets, landmarks)
    if not system.conditions:
        return {None: in_context}
    alone = system.score(targets, [(None, verb, None) for _, verb, _ in landmarks])
    return {"contextualized": in_context, "non-contextualized": alone}


def score_directly(system: System, sides: Sides) -> Scores:
    """The plausibility of each item's one triple, or the similarity of its two."""
    return {None: system.score(*sides)}


def score_choices(system: System, sides: Sides) -> Scores:
    """By how much each item's first option, which is the right one, leads its second."""
    half = len(sides) // 2
    right, wrong = system.score(*sides[:half]), system.score(*sides[half:])
    tied = np.isclose(right, wrong, rtol=1e-12, atol=0)  # rounding must not decide between two cosines of 1
    return {None: np.subtract(right, wrong, out=np.zeros(len(right)), where=~tied)}


def score_answers(system: System, sides: Sides) -> Scores:
    """Each item's list of verbs, best first, or None."""
    return {None: np.fromiter((answers or None for answers in system.rank(sides[0])), object)} if system.rank else {}


@dataclass(frozen=True)
class Task:
    scorer: Callable[[System, Sides], Scores]
    arity: int
    """The triples in one question to a system: 1 for a plausibility or a ranking, 2 for a similarity."""
    accuracy: str = ""
    """What its accuracy is a share of."""

    def suits(self, system: System) -> bool:
        return system.rank is not None if self.scorer is score_answers else self.arity in system.arities


TASKS = {
    "landmark": Task(score_landmarks, 2),
    "similarity": Task(score_directly, 2),
    "plausibility": Task(score_directly, 1),
    "plausible-or-not": Task(score_directly, 1, "how often a plausible triple scores above an implausible one"),
    "closer-pair": Task(score_choices, 2, "how often the first pair of triples scores above the second"),
    "likelier-triple": Task(score_choices, 1, "how often a triple scores above the same with one word swapped"),
    "role-reversal": Task(score_choices, 1, "how often a triple scores above the same with its nouns exchanged"),
    "substitutes": Task(score_answers, 1),
}
