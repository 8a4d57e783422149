"""Word pairs labelled with a relation: reading them, checking splits, and inferring further pairs."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from latentsvo._base.errors import InputError, check_choice
from latentsvo._base.words import fold
from latentsvo.files import tables
from latentsvo.files.columns import Layout
from latentsvo.files.opening import StrPath, reading
from latentsvo.tasks.settings import AUGMENTATIONS, RELATIONS

_CONVERSES = {
    "symmetry": {"synonym": "synonym", "antonym": "antonym"},
    "inversion": {"hypernym": "hyponym", "hyponym": "hypernym"},
}
_ALIASES = {"word1": "left", "word2": "right", "relation": "label"}
_BAKE_OFF_MEMBER = "nlidata/nli_wordentail_bakeoff_data.json"


class Example(NamedTuple):
    left: str
    right: str
    label: str


class Split(NamedTuple):
    train: list[Example]
    dev: list[Example]

    @property
    def edge_overlap(self) -> int:
        """How many ordered pairs are in both parts."""
        train, dev = ({(fold(left), fold(right)) for left, right, _ in part} for part in self)
        return len(train & dev)

    @property
    def vocabulary_overlap(self) -> int:
        """How many words are in both parts."""
        return len(set(words_of(self.train)) & set(words_of(self.dev)))


def words_of(examples: Iterable[Example]) -> list[str]:
    return sorted({fold(word) for example in examples for word in example[:2]})


def read_pairs(path: StrPath) -> list[tuple[str, str]]:
    """The pairs of a table with the columns left and right."""
    table = tables.read_table(path, Layout(("left", "right"), ("label",), _ALIASES))
    return list(zip(table.words("left").to_pylist(), table.words("right").to_pylist(), strict=True))


def read_examples(path: StrPath) -> list[Example]:
    """A table with the columns left, right and label."""
    table = tables.read_table(path, Layout(Example._fields, aliases=_ALIASES))
    lefts, rights, labels = (table.words(name).to_pylist() for name in Example._fields)
    labels = [fold(label) for label in labels]
    table.require("label", np.isin(labels, RELATIONS), " or ".join(RELATIONS))
    return list(map(Example, lefts, rights, labels))


def read_splits(path: StrPath) -> dict[str, Split]:
    """The bake-off's JSON, compressed or not: ``{name: {"train": [[[left, right], label], ...], "dev": [...]}}``."""
    try:
        with reading(path) as file:
            content = json.loads(
                zipfile.ZipFile(path).read(_BAKE_OFF_MEMBER) if zipfile.is_zipfile(path) else file.read()
            )
    except InputError as error:
        if not isinstance(cause := error.__cause__, json.JSONDecodeError):
            raise
        remedy = "Give tables of pairs as the training and the dev set instead."
        raise InputError(f"{path}, line {cause.lineno}: not JSON ({cause.msg}). {remedy}") from cause
    named = content.items() if isinstance(content, dict) else ()
    splits = {
        name: Split(*(_examples(parts.get(part), f"{path}, {name}, {part}") for part in Split._fields))
        for name, parts in named
        if isinstance(parts, dict)
    }
    if not splits:
        raise InputError(f'{path} holds no split. Expected {{"name": {{"train": [...], "dev": [...]}}}}.')
    return splits


def _examples(items: Any, place: str) -> list[Example]:
    if not items or not isinstance(items, list):
        raise InputError(f"{place}: the split is empty. Expected a list of [[left, right], label].")
    examples = []
    for number, item in enumerate(items, 1):
        match item:
            case [[str(left), str(right)], str(label)] if fold(label) in RELATIONS:
                examples.append(Example(left, right, fold(label)))
            case _:
                expected = f"[[left, right], label] with the label {' or '.join(RELATIONS)}"
                raise InputError(f"{place}, item {number}: expected {expected}, found {json.dumps(item)[:80]}.")
    return examples


def word_disjoint_parts(examples: Sequence[Example], seed: int = 0) -> list[Split]:
    """Three splits for choosing settings. Each holds out a third of the words, and drops the pairs that straddle."""
    words = words_of(examples)
    third = dict(zip(words, np.random.default_rng(seed).integers(0, 3, len(words)), strict=True))
    splits = [Split([], []) for _ in range(3)]
    for example in examples:
        thirds = {third[fold(example.left)], third[fold(example.right)]}
        for held, split in enumerate(splits):
            if held not in thirds:
                split.train.append(example)
            elif len(thirds) == 1:
                split.dev.append(example)
    return splits


def augment(examples: Sequence[Example], rules: Collection[str]) -> list[Example]:
    """`examples`, and what follows from them about pairs that they do not label.

    ``symmetry`` turns synonyms and antonyms round, and ``inversion`` swaps hypernym and hyponym. Then ``transitivity``
    joins two hypernym or two hyponym pairs that share a word: once only, as each step may change the word's sense.
    """
    for rule in rules:
        check_choice("augmentation", rule, AUGMENTATIONS)
    converses = {label: converse for rule in rules for label, converse in _CONVERSES.get(rule, {}).items()}
    inferred = [Example(right, left, converses[label]) for left, right, label in examples if label in converses]
    if "transitivity" in rules:
        links = [example for example in (*examples, *inferred) if example.label in ("hypernym", "hyponym")]
        onward = defaultdict(list)
        for left, right, label in links:
            onward[left, label].append(right)
        inferred += [Example(left, end, label) for left, middle, label in links for end in onward[middle, label]]
    new: dict[tuple[str, ...], Example] = {}
    labelled = {example[:2] for example in examples}
    for example in inferred:
        if example.left != example.right and example[:2] not in labelled:
            new.setdefault(example[:2], example)
    return [*examples, *new.values()]
