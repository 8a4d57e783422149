"""Lexical functions: a word such as an adjective or a verb is a linear map on its argument."""

import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from latentsvo._base import progress
from latentsvo._base.arrays import groups
from latentsvo._base.environment import cores
from latentsvo._base.errors import InputError, check_whole
from latentsvo._base.threads import threaded_map
from latentsvo.compose.composition import Composition, Named, Spaces, as_space, named_spaces, phrase_space
from latentsvo.compose.phrase_list import Examples, PhraseList, Rows, listed
from latentsvo.factorize.regression import (
    Learner,
    LeastSquares,
    Ridge,
    Solution,
    predict,
    require_room,
    solve_in_two_steps,
)
from latentsvo.files.opening import StrPath
from latentsvo.files.storage import Folder
from latentsvo.space.labels import Axes
from latentsvo.space.matrices import dense
from latentsvo.space.space import Space

logger = logging.getLogger(__name__)

FUNCTIONS = "the model's functions"


def fit_functions(
    owners: np.ndarray, solve: Callable[[np.ndarray], Solution], outputs: int, inputs: int
) -> tuple[np.ndarray, np.ndarray]:
    """One regression for each distinct number in `owners`, in ascending order, on all cores.

    `solve` gets the places of one owner's examples. Returns the coefficients (owners, outputs, inputs), and each λ.
    """
    by_owner = groups(owners)
    shape = len(by_owner), outputs, inputs
    require_room(*shape)
    coefficients, lambdas = np.empty(shape), np.empty(len(by_owner))

    def fit(at: int) -> None:
        coefficients[at], lambdas[at] = solve(by_owner[at])

    threads = max(min(cores(), len(by_owner)), 1)
    blas_threads = 1 if threads > 1 else None  # small decompositions gain more from a thread for each word
    with progress.step("Fitting lexical functions", len(by_owner)) as advance, threadpool_limits(blas_threads, "blas"):
        for _ in threaded_map(fit, range(len(by_owner)), threads):
            advance()
    return coefficients, lambdas


def apply_functions(coefficients: np.ndarray, owners: np.ndarray, X: np.ndarray | Rows) -> np.ndarray:
    """Row i is ``coefficients[owners[i]]`` applied to ``X[i]``. Each function is read once for all its arguments."""
    result = np.empty((len(owners), coefficients.shape[1]))
    for group in groups(owners):
        result[group] = predict(coefficients[owners[group[0]]], X[group])
    return result


class LexicalFunction(Composition):
    """p = Uv (+ c), with a matrix U for each function word (Baroni & Zamparelli 2010).

    Examples are (function word, argument, phrase). Only the argument is looked up in the argument space.

    `function_space` has a row for each function word: a tensor of shape (phrase shape..., argument dimensions), with
    one more last column under an `intercept`. Composing uses up the last axis, so a result may be a function again.
    Words with fewer than `min_samples` usable examples are not learned.
    """

    learner: Learner

    def __init__(
        self,
        function_space: Space | None = None,
        intercept: bool = False,
        *,
        learner: Learner | None = None,
        min_samples: int = 1,
    ) -> None:
        if function_space is None and intercept:
            raise InputError("`intercept` describes a given function space. For training, set it on the learner.")
        if function_space is not None and len(as_space(function_space, "The function space").element_shape) < 2:
            raise InputError(
                "The rows of a function space must be matrices or tensors. Give their shape, as in "
                "Space(space.matrix, space.rows, element_shape=(outputs, inputs))."
            )
        self._functions = function_space
        self.intercept = intercept
        self.learner = learner or LeastSquares()
        self.min_samples = min_samples
        check_whole(self, 1, 10**9, "min_samples")
        self.lambdas: dict[str, float] = {}
        """The λ that training used for each function word."""

    @property
    def function_space(self) -> Space:
        if self._functions is None:
            raise self._untrained()
        return self._functions

    def train(self, examples: Examples, arguments: Spaces, phrases: Space) -> Self:
        (space,) = named_spaces(arguments, 1)
        kept, (X, Y) = PhraseList.of(examples).look_up((1, *space), (2, *phrase_space(phrases)))
        used = np.flatnonzero(self._enough(kept.columns[0], kept.name))
        self._learn(kept.columns[0], used, lambda rows: self.learner.solve(X[rows], Y[rows]), Y, X)
        self.phrase_columns, self.argument_columns = phrases.columns, [space[0].columns]
        return self

    def compose(self, examples: Examples, arguments: Spaces) -> Space:
        (space,) = named_spaces(arguments, 1)
        self._check_argument(space)
        wanted = (0, self.function_space, FUNCTIONS), (1, *space)
        kept, (functions, X) = PhraseList.of(examples).look_up_distinct(*wanted)
        matrix = apply_functions(self._matrices(), functions.numbers, X)
        return Space(matrix, kept.labels, self.phrase_columns, self._shape[:-1])

    def export(self, path: StrPath) -> None:
        """Write the function space as ``PATH.dm`` and ``PATH.rows``."""
        self.function_space.export(f"{os.fspath(path)}.dm", "dm")

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.function_space.element_shape

    def _matrices(self) -> np.ndarray:
        """The functions as (words, outputs, inputs [+ 1])."""
        return dense(self.function_space.matrix).reshape(-1, math.prod(self._shape[:-1]), self._shape[-1])

    def _check_argument(self, space: Named, order: int = 0) -> None:
        """Check the space of the argument that is taken first (0) or second (1)."""
        width = self._shape[-1 - order] - self.intercept
        Axes(f"the input of {FUNCTIONS}", width, self.argument_columns[order]).require(space.axes)

    def _enough(self, words: Sequence[str], source: str) -> np.ndarray:
        """Marks the examples of the words that have `min_samples` of them."""
        sizes = Counter(words)
        if (most := max(sizes.values())) < self.min_samples:
            raise InputError(
                f"{source} has no function word with {self.min_samples:,} usable examples; the most is {most:,}. "
                "Add examples, or lower min_samples."
            )
        if rare := sorted(word for word, size in sizes.items() if size < self.min_samples):
            logger.warning("Not learned, with fewer than %d examples: %s.", self.min_samples, listed(rare))
        return np.array([sizes[word] >= self.min_samples for word in words])

    def _learn(
        self, words: list[str], used: np.ndarray, solve: Callable[[np.ndarray], Solution], Y: Rows, *arguments: Rows
    ) -> None:
        """Give a function to each of the `words` of the `used` examples. `solve` gets the numbers of its examples."""
        labels, owners = _numbered([words[row] for row in used])
        shape = (*Y.space.element_shape, *(X.shape[1] + self.learner.intercept for X in arguments))
        coefficients, lambdas = fit_functions(owners, lambda own: solve(used[own]), math.prod(shape[:-1]), shape[-1])
        self._functions = Space(coefficients.reshape(len(labels), -1), labels, element_shape=shape)
        self.intercept = self.learner.intercept
        self.lambdas = dict(zip(labels, lambdas.tolist(), strict=True))

    def _contents(self, prefix: str = "") -> dict[str, Any]:
        parameters = {
            "words": list(self.function_space.rows),
            "intercept": bool(self.intercept),
            "min_samples": self.min_samples,
            "lambdas": self.lambdas,
        }
        return {f"{prefix}functions": self._matrices().reshape(-1, *self._shape), f"{prefix}parameters": parameters}

    @classmethod
    def _from_contents(cls, folder: Folder, prefix: str = "") -> Self:
        tensors, parameters = folder.array(f"{prefix}functions"), folder.json(f"{prefix}parameters")
        space = Space(tensors.reshape(len(tensors), -1), parameters["words"], element_shape=tensors.shape[1:])
        model = cls(space, parameters["intercept"], min_samples=parameters["min_samples"])
        model.lambdas = parameters["lambdas"]
        return model


class TransitiveLexicalFunction(LexicalFunction):
    """p = (T × object) × subject, with a tensor T of axes (output, subject, object) for each verb.

    Examples are (verb, subject, object, sentence). Training takes two steps (Grefenstette et al. 2013): a matrix for
    each verb and object, from subjects to sentences; then a tensor for each verb, from objects to those matrices.
    `min_samples` holds in both. Two argument spaces are those of the subjects and the objects.
    """

    fields = ("verb", "subject", "object", "sentence")

    def train(self, examples: Examples, arguments: Spaces, phrases: Space) -> Self:
        subjects, objects = named_spaces(arguments, 2)
        wanted = (1, *subjects), (2, *objects), (3, *phrase_space(phrases))
        kept, (S, V, Y) = PhraseList.of(examples, self.fields).look_up(*wanted)
        pairs = list(zip(kept.columns[0], kept.columns[2], strict=True))
        distinct = list(dict.fromkeys(compress(pairs, self._enough(list(map("\t".join, pairs)), kept.name))))
        learned = set(compress(distinct, self._enough([verb for verb, _ in distinct], kept.name)))

        def solve(rows: np.ndarray) -> Solution:
            return solve_in_two_steps(self.learner, S[rows], V[rows], V.numbers[rows], Y[rows])

        self._learn(kept.columns[0], np.flatnonzero([pair in learned for pair in pairs]), solve, Y, S, V)
        self.phrase_columns = phrases.columns
        self.argument_columns = [objects[0].columns, subjects[0].columns]
        return self

    def compose(self, examples: Examples, arguments: Spaces) -> Space:
        subjects, objects = named_spaces(arguments, 2)
        if len(self._shape) < 3:
            raise InputError(f"A transitive verb needs a tensor of three axes, not one of shape {self._shape}.")
        self._check_argument(objects, 0)
        self._check_argument(subjects, 1)
        wanted = (0, self.function_space, FUNCTIONS), (1, *subjects), (2, *objects)
        kept, (verbs, subject_rows, object_rows) = PhraseList.of(examples, self.fields).look_up_distinct(*wanted)
        tensors = self._matrices()
        result = np.empty((len(kept), math.prod(self._shape[:-2])))
        for group in groups(verbs.numbers):
            # Blocks keep the verb-object matrices, which are far larger than the result, from piling up.
            for block in np.array_split(group, math.ceil(len(group) / 256)):
                matrices = predict(tensors[verbs.numbers[block[0]]], object_rows[block])
                matrices = matrices.reshape(len(block), -1, self._shape[-2])
                result[block] = apply_functions(matrices, np.arange(len(block)), subject_rows[block])
        return Space(result, kept.labels, self.phrase_columns, self._shape[:-2])


class PracticalLexicalFunction(Composition):
    """p = w + Σ Wₛaₛ: a word's own vector, and a matrix for each of its argument `slots` (Paperno et al. 2014).

    Each matrix is regressed from arguments onto the observed phrases of the word with that argument alone, by
    default with cross-validated ridge and no intercept. For a transitive verb::

        model = PracticalLexicalFunction(slots=("subject", "object"))
        model.train([("chase", "dog", "dog_chase"), ...], words, phrases, slot="subject")
        model.train([("chase", "cat", "chase_cat"), ...], words, phrases, slot="object")
        model.compose([("chase", "dog", "cat", "dog_chase_cat")], words)

    Two argument spaces are those of the function words and of the arguments.
    """

    learner: Learner

    def __init__(
        self, slots: Sequence[str] = ("argument",), *, learner: Learner | None = None, min_samples: int = 1
    ) -> None:
        self.slots = (slots,) if isinstance(slots, str) else tuple(slots)
        if not self.slots or len(set(self.slots)) < len(self.slots) or not all(map(str.isidentifier, self.slots)):
            raise InputError(f"Slots need distinct, plain names such as ('subject', 'object'), not {slots!r}.")
        self.learner = learner or Ridge(intercept=False)
        self.min_samples = min_samples
        check_whole(self, 1, 10**9, "min_samples")
        self.functions: dict[str, LexicalFunction] = {}
        """The matrices of each slot that has been trained."""

    def train(self, examples: Examples, arguments: Spaces, phrases: Space, slot: str | None = None) -> Self:
        """Learn one slot from (function word, argument, phrase). With a single slot, it need not be named."""
        slot = self.slots[0] if slot is None and len(self.slots) == 1 else slot
        if slot is None or slot not in self.slots:
            raise InputError(f"Say which slot the examples fill: `slot` is one of {listed(self.slots)}, not {slot!r}.")
        words, (argument_space, _) = named_spaces(arguments, 2)
        words.axes.require(phrase_space(phrases).axes)
        function = LexicalFunction(learner=self.learner, min_samples=self.min_samples)
        self.functions[slot] = function.train(examples, argument_space, phrases)
        return self

    def compose(self, examples: Examples, arguments: Spaces, slots: Sequence[str] | None = None) -> Space:
        """Examples are (function word, an argument for each of `slots`..., phrase). By default all slots are filled."""
        slots = self.slots if slots is None else (slots,) if isinstance(slots, str) else tuple(slots)
        words, argument_space = named_spaces(arguments, 2)
        functions = [self._function(slot) for slot in slots]
        wanted = [(0, *words)]
        for position, (slot, function) in enumerate(zip(slots, functions, strict=True), 1):
            function._check_argument(argument_space)
            outputs = function._matrices().shape[1]
            Axes(f"the output of {FUNCTIONS}", outputs, function.phrase_columns).require(words.axes)
            wanted += [(0, function.function_space, f"{FUNCTIONS} for the {slot}"), (position, *argument_space)]
        fields = self.fields if len(slots) == 1 else ("word", *slots, "phrase")
        kept, (own, *rows) = PhraseList.of(examples, fields).look_up_distinct(*wanted)
        result = own[:]
        for function, owners, X in zip(functions, rows[::2], rows[1::2], strict=True):
            result += apply_functions(function._matrices(), owners.numbers, X)
        return Space(result, kept.labels, words[0].columns)

    def export(self, path: StrPath) -> None:
        """Write each slot's function space as ``PATH.SLOT.dm`` and ``PATH.SLOT.rows``."""
        for slot, function in self._trained().items():
            function.export(f"{os.fspath(path)}.{slot}")

    def _function(self, slot: str) -> LexicalFunction:
        if slot not in self._trained():
            raise InputError(f"The slot {slot!r} has not been trained, only {listed(self.functions)}. Train it first.")
        return self.functions[slot]

    def _trained(self) -> dict[str, LexicalFunction]:
        if not self.functions:
            raise self._untrained()
        return self.functions

    def _contents(self) -> dict[str, Any]:
        contents: dict[str, Any] = {}
        columns = {}
        for slot, function in self._trained().items():
            contents |= function._contents(f"slot{self.slots.index(slot)}-")
            columns[slot] = [function.phrase_columns, function.argument_columns]
        return contents | {"parameters": {"slots": self.slots, "min_samples": self.min_samples, "columns": columns}}

    @classmethod
    def _from_contents(cls, folder: Folder) -> Self:
        parameters = folder.json("parameters")
        model = cls(parameters["slots"], min_samples=parameters["min_samples"])
        for slot, columns in parameters["columns"].items():
            function = LexicalFunction._from_contents(folder, f"slot{model.slots.index(slot)}-")
            function.phrase_columns, function.argument_columns = columns
            model.functions[slot] = function
        return model


def _numbered(words: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct words in sorted order, and the number of each word among them."""
    labels = sorted(set(words))
    numbers = {word: number for number, word in enumerate(labels)}
    return labels, np.array([numbers[word] for word in words])
