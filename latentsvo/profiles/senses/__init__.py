"""A verb's senses, in words. `Model.senses` asks for them, so this package is a layer below `model`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from latentsvo._base.arrays import descending
from latentsvo._base.errors import InputError
from latentsvo._base.words import Triple
from latentsvo.counts.vocabulary import Vocabularies, Vocabulary
from latentsvo.files.opening import StrPath
from latentsvo.methods.protocol import ALL_CLAUSES, Clauses, Method
from latentsvo.profiles.senses import page
from latentsvo.profiles.senses.induction import SUBSTITUTES, Arguments, Partition, strengths

_ANSWERS = 40
_FEW_CLAUSES = 100

MostSimilar = Callable[[Sequence[Triple], int], list[list[tuple[str, float]]]]


class NoSensesError(InputError):
    """The model has no clauses of a verb."""


@dataclass(frozen=True)
class Sense:
    """One sense of a verb. Words come in the order of how typical they are."""

    sense: int
    """Its number, from 1 for the commonest."""
    share: float
    """Its part of the verb's clauses."""
    subjects: dict[str, int]
    """Each noun, with the number of clauses in this sense that have it."""
    objects: dict[str, int]
    paraphrases: list[str]

    def __str__(self) -> str:
        lists = {"subjects": self.subjects, "objects": self.objects, "paraphrases": self.paraphrases}
        words = "; ".join(f"{name} {', '.join(islice(each, 3))}" for name, each in lists.items() if each)
        return f"sense {self.sense} ({page.percent(self.share)}): {words}"

    def row(self) -> dict[str, Any]:
        """As `latentsvo senses` prints it in JSON: without the counts."""
        return vars(self) | {"subjects": [*self.subjects], "objects": [*self.objects]}


class Senses(list[Sense]):
    """The senses of a verb, commonest first. Jupyter shows them as `latentsvo senses --page` does."""

    def __init__(self, inventory: Inventory, topn: int) -> None:
        super().__init__(inventory.sense(number, topn) for number in range(len(inventory.partition.shares)))
        self.inventory, self.verb = inventory, inventory.verb
        self.basis = inventory.basis
        """A sentence that says what the shares and the counts are of."""
        self.sentences: Mapping[int, Sequence[page.Sentence]] | None = None
        """By a sense's number, once `latentsvo.profiles.sense_sentences.add_sentences` has found them."""

    def _repr_html_(self) -> str:
        return page.fragment(self)

    def save(self, path: StrPath) -> None:
        """Write one HTML page that needs no other file."""
        page.save(self, path)


class Inventory:
    """All that is known of one verb's senses. `methods` are those of a model that have clauses, the best first."""

    def __init__(
        self, verb: int, words: Vocabularies, methods: Iterable[Method], most_similar: MostSimilar, is_weighted: bool
    ) -> None:
        self._is_weighted = is_weighted
        self.verb, self.words = words.verbs.words[verb], words
        self._most_similar, self._spelling = most_similar, _plain_spelling(words.verbs, verb)
        method, self._clauses = self._source(verb, methods)
        (closest,) = most_similar([(None, self._spelling, None)], SUBSTITUTES)
        substitutes = [method.clauses(words.verbs.numbers[word]) for word, _ in closest]
        arguments = Arguments(self._clauses, substitutes, method.noun_vectors(), words.nouns)
        self.partition = Partition(arguments, self._paraphrases)

    def _source(self, verb: int, methods: Iterable[Method]) -> tuple[Method, Clauses]:
        """The first method that has clauses with a subject, or else any clauses. No more are opened than that takes."""
        found = []
        for method in methods:
            found.append((method, clauses := method.clauses(verb)))
            if clauses.unit == ALL_CLAUSES or (clauses.nouns[:, 0] >= 0).any():
                break
        if not found:
            raise NoSensesError("This model keeps no clauses to find senses in. Train one with --method sense.")
        if usable := [each for each in found if len(each[1].counts)]:
            return next((each for each in usable if (each[1].nouns[:, 0] >= 0).any()), usable[0])
        raise NoSensesError(f"The model has no {found[0][1].unit} for {self.verb!r}, so it cannot tell its senses.")

    @property
    def basis(self) -> str:
        total = int(self._clauses.counts.sum(dtype=float))
        seen, warning = total, ""
        if self._is_weighted:
            seen = len(self._clauses.counts)
            warning = f" Each counts as often as the weight of its corpus, and {seen:,} are distinct."
        warning += " That is too few to trust." * (seen < _FEW_CLAUSES)
        return f"Shares and counts are of the verb's {self._clauses.unit}: {total:,} in all.{warning}"

    def _paraphrases(self, pairs: np.ndarray) -> np.ndarray:
        """Weights by rank, since each method has its own scale of scores."""
        if len(self.words.verbs) == 1:
            return np.zeros((len(pairs), 1))
        nouns = [[self.words.nouns.words[noun] if noun >= 0 else None for noun in pair] for pair in pairs.tolist()]
        answers = self._most_similar([(subject, self._spelling, object_) for subject, object_ in nouns], _ANSWERS)
        weights = np.zeros((len(pairs), len(self.words.verbs)))
        for row, each in zip(weights, answers, strict=True):
            row[[self.words.verbs.numbers[word] for word, _ in each]] = 1 / (np.arange(len(each)) + 2)
        return weights

    def sense(self, number: int, topn: int) -> Sense:
        """The sense with this place in the partition, which counts from 0."""
        partition, (nouns, counts, _) = self.partition, self._clauses
        places = partition.arguments.of_clauses
        own = partition.senses[places] == number
        typicality = partition.typicality[places[own]]
        subjects, objects = (self._typical(slot, counts[own].astype(float), typicality, topn) for slot in nouns[own].T)
        return Sense(number + 1, float(partition.shares[number]), subjects, objects, self._distinct(number, topn))

    def sense_of(self, subject: int, object_: int) -> Sense:
        """That of a clause with at least one noun."""
        return self.sense(self.partition.place(subject, object_)[0], 5)

    def _typical(self, nouns: np.ndarray, counts: np.ndarray, typicality: np.ndarray, topn: int) -> dict[str, int]:
        vocabulary = self.words.nouns
        seen, weighted = (
            np.bincount(nouns + 1, each, len(vocabulary) + 1)[1:] for each in (counts, counts * typicality)
        )
        scores = strengths(weighted, self.partition.arguments.noun_shares)
        best = filter(vocabulary.is_answer, descending(np.where(scores > 0, scores, np.nan)))
        return {vocabulary.words[noun]: int(seen[noun]) for noun in islice(best, topn)}

    def _distinct(self, number: int, topn: int) -> list[str]:
        """A sense's paraphrases. A verb that suits the other senses too says less of this one."""
        weights = self.partition.paraphrases
        weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
        own = np.where(weights[number] > 0, weights[number], np.nan)
        return [self.words.verbs.words[verb] for verb in islice(descending(own**2 / weights.sum(axis=0)), topn)]


def _plain_spelling(verbs: Vocabulary, verb: int) -> str:
    """A way to type a verb that can mean no other, if there is one: *founded* for *found*."""
    forms = (form for form, number, _ in verbs.forms.rows() if number == verb)
    spellings = (word for some in ([verbs.words[verb]], forms) for word in some)
    return next((word for word in spellings if [*verbs.readings(word)] == [verb]), verbs.words[verb])
