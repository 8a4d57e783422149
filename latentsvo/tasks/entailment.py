"""Word entailment: whether the right word of a pair is a synonym, hypernym, hyponym or antonym of the left."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from latentsvo._base import progress
from latentsvo._base.errors import InputError, check_choice
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath
from latentsvo.tasks import classifiers, relations
from latentsvo.tasks.classifiers import Classifier
from latentsvo.tasks.features import Combination, PairFeatures
from latentsvo.tasks.relations import Example, Split
from latentsvo.tasks.settings import DEFAULT_COMBINATIONS, RELATIONS
from latentsvo.tasks.vectors import Vectors, as_vectors

KIND = "entailment model"

_BALANCE = 0.35  # 0 would aim at accuracy, and 1 treat the relations as equally common
_PAIRS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class EntailmentModel:
    """What `train_entailment` returns."""

    features: PairFeatures
    classifier: Any
    weights: np.ndarray
    """What each relation's probability is multiplied by, if the classifier gives probabilities."""

    def predict(self, pairs: Sequence[Sequence[str]]) -> list[str]:
        """The relation of each (left, right) pair."""
        if any(isinstance(pair, str) or len(pair) < 2 for pair in pairs):
            raise InputError("Expected a list of (left, right) pairs.")
        numbers: list[int] = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            features = self.features(pairs[start : start + _PAIRS_AT_ONCE])
            if hasattr(self.classifier, "predict_proba") and hasattr(self.classifier, "classes_"):
                classes = np.asarray(self.classifier.classes_)
                numbers.extend(
                    classes[(self.classifier.predict_proba(features) * self.weights[classes]).argmax(axis=1)]
                )
            else:
                numbers.extend(self.classifier.predict(features))
        return [RELATIONS[number] for number in numbers]

    def save(self, path: StrPath) -> None:
        contents = self.features.contents() | classifiers.contents(self.classifier)
        saving.save(path, KIND, {}, {"class-weights": self.weights, **contents})

    @classmethod
    def load(cls, path: StrPath, *functions: Combination) -> EntailmentModel:
        """Open a saved model. Code is never stored, so pass again any combining `functions` of your own."""
        with storage.opened(path, KIND) as folder:
            features = PairFeatures.stored(folder, functions)
            return cls(features, classifiers.stored(folder), folder.array("class-weights"))


def train_entailment(
    examples: Sequence[tuple[str, str, str]],
    vectors: Vectors = None,
    combine: Combination | Sequence[Combination] = DEFAULT_COMBINATIONS,
    classifier: str | Classifier = "rbf",
    augment: Collection[str] = (),
    cues: bool = True,
    seed: int = 0,
) -> EntailmentModel:
    """Train on (left, right, label) rows. A `classifier` of your own is copied, and sees labels as places in RELATIONS.

    `augment` names rules of `relations.augment`. `cues` adds the words' spelling, and their frequency in the bundled
    counts, to the features. Probabilities are corrected for what augmentation does to the relations' shares, and then
    tilted towards the rare relations.
    """
    given = [Example(*example) for example in examples]
    for example in given:
        check_choice("label", example.label, RELATIONS)
    if len({example.label for example in given}) < 2:
        raise InputError(
            f"Training needs examples of two relations or more; the split has {len(given)} of one or none."
        )
    combinations = [combine] if isinstance(combine, str) or callable(combine) else list(combine)
    features = PairFeatures.fit(as_vectors(vectors), relations.words_of(given), combinations, cues)
    augmented = relations.augment(given, augment)
    labels = np.array([RELATIONS.index(example.label) for example in augmented])
    fitted = classifiers.named(classifier, seed) if isinstance(classifier, str) else copy.deepcopy(classifier)
    with progress.step(f"Training on {len(augmented):,} pairs"):
        fitted.fit(features(augmented), labels)
    before, after = (np.bincount(part, minlength=len(RELATIONS)) + 1 for part in (labels[: len(given)], labels))
    return EntailmentModel(features, fitted, before ** (1 - _BALANCE) / after)


def score(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, Any]:
    """F1 averaged by support and over the relations that occur, and each relation's precision, recall and F1."""
    if not gold:
        raise InputError("The dev split is empty, so there is nothing to score.")
    precision, recall, f1, support = precision_recall_fscore_support(gold, predicted, labels=RELATIONS, zero_division=0)
    occurring = np.isin(RELATIONS, [*gold, *predicted])
    row = {"weighted_f1": float(np.average(f1, weights=support)), "macro_f1": float(f1[occurring].mean())}
    measures = {"precision": precision, "recall": recall, "f1": f1, "support": support.astype(int)}
    return row | {f"{label}_{name}": measures[name][n].item() for n, label in enumerate(RELATIONS) for name in measures}


def run_splits(
    splits: Mapping[str, Split], vectors: Vectors = None, **options: Any
) -> Iterator[tuple[dict[str, Any], EntailmentModel]]:
    """Train and score on each split, and score word_disjoint's model on the balanced dev set too.

    Yields a row of results with its model. `options` are those of `train_entailment`.
    """
    vectors = as_vectors(vectors)
    for name, split in splits.items():
        model = train_entailment(split.train, vectors, **options)
        for scored in splits:
            if scored == name or (name, scored) == ("word_disjoint", "word_disjoint_balanced"):
                pairing = Split(split.train, splits[scored].dev)
                checks = {
                    "coverage": vectors.coverage(relations.words_of(pairing.dev)),
                    "edge_overlap": pairing.edge_overlap,
                    "vocabulary_overlap": pairing.vocabulary_overlap,
                }
                scores = score([example.label for example in pairing.dev], model.predict(pairing.dev))
                yield {"split": scored, "trained_on": name, **checks, **scores}, model


def validate(examples: Sequence[Example], vectors: Vectors = None, **options: Any) -> dict[str, Any]:
    """The scores pooled over three word-disjoint parts of a training split: what to choose settings by."""
    vectors = as_vectors(vectors)
    gold, predicted = [], []
    for train, dev in relations.word_disjoint_parts(examples):
        gold += [example.label for example in dev]
        predicted += train_entailment(train, vectors, **options).predict(dev)
    return {"coverage": vectors.coverage(relations.words_of(examples)), **score(gold, predicted)}
