"""Sentence sentiment: train a composition model on labelled trees, score it, and apply it."""

from __future__ import annotations

import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.words import fold
from latentsvo.files import storage
from latentsvo.files.opening import StrPath
from latentsvo.tasks import encoders, neural
from latentsvo.tasks.forest import Forest
from latentsvo.tasks.neural import Tensor, nn, torch
from latentsvo.tasks.settings import SentimentSettings
from latentsvo.tasks.trees import UNLABELLED, Tree, as_tree, two_way
from latentsvo.tasks.vectors import Vectors, WordVectors, as_vectors

KIND = "sentiment model"
FIVE_WAY = ("very negative", "negative", "neutral", "positive", "very positive")
TWO_WAY = ("negative", "positive")

_TREES_AT_ONCE = 256


class SentimentModel(nn.Module):
    """Embeddings, an encoder and a linear classifier. `train_sentiment` makes one."""

    def __init__(self, settings: SentimentSettings, words: Sequence[str], vectors: WordVectors | None):
        super().__init__()
        self.settings = settings
        self.classes = TWO_WAY if settings.binary else FIVE_WAY
        dimensions = len(self.classes) if settings.model == "bow" else settings.dimensions
        self.embedding = neural.Embedding(words, vectors, dimensions, settings.embeddings == "frozen")
        self.encoder = encoders.build(settings.model, self.embedding.dimensions, settings.hidden, len(words))
        self.output = nn.Linear(self.encoder.size, len(self.classes))
        self.dev_scores: list[float] = []

    def forest(self, trees: Sequence[Tree]) -> Forest:
        if self.settings.needs_parse and self.settings.model != "child-sum":
            trees = [tree.binarized() for tree in trees]
        return Forest.of(trees, self.embedding.encode([word for tree in trees for word in tree.words]))

    def forward(self, forest: Forest, wanted: np.ndarray) -> Tensor:
        """The logits of the `wanted` nodes."""
        words = neural.dropout(self.embedding(forest.codes), self.settings.dropout, self.training)
        phrases = self.encoder(words, forest, wanted)
        return self.output(neural.dropout(phrases, self.settings.dropout / 2, self.training))

    def loss(self, forest: Forest) -> Tensor:
        labels = forest.nodes["label"]
        wanted = forest.roots if self.settings.supervision == "root" else np.flatnonzero(labels != UNLABELLED)
        return nn.functional.cross_entropy(self(forest, wanted), torch.from_numpy(labels[wanted]))

    @torch.no_grad()
    def _probabilities(self, forest: Forest) -> np.ndarray:
        return torch.cat([self(batch, batch.roots) for batch in forest.batches(_TREES_AT_ONCE)]).softmax(1).numpy()

    def probabilities(self, sentences: Sequence[Tree | str]) -> np.ndarray:
        """A row over `classes` for each tree, tree in brackets or, unless the model needs a parse, sentence."""
        if isinstance(sentences, str | Tree):
            raise InputError("Expected a list of sentences or trees. Put a single one in a list.")
        if not sentences:
            return np.empty((0, len(self.classes)), np.float32)
        return self._probabilities(self.forest([as_tree(item, self.settings.needs_parse) for item in sentences]))

    def predict(self, sentences: Sequence[Tree | str]) -> list[str]:
        return [self.classes[best] for best in self.probabilities(sentences).argmax(axis=1)]

    def accuracy(self, trees: Sequence[Tree]) -> float:
        """The share of sentences labelled rightly, given trees with five-way labels."""
        return self._accuracy(self.forest(_examples(trees, self.settings, "scored")))

    def _accuracy(self, forest: Forest) -> float:
        return float(np.mean(self._probabilities(forest).argmax(axis=1) == forest.nodes["label"][forest.roots]))

    def save(self, path: StrPath) -> None:
        neural.save(path, KIND, {"settings": asdict(self.settings)}, self, self.embedding)

    @classmethod
    def load(cls, path: StrPath) -> SentimentModel:
        with storage.opened(path, KIND) as folder:
            settings = SentimentSettings(**folder.manifest["settings"])
            return neural.restore(folder, lambda words, vectors: cls(settings, words, vectors))


def train_sentiment(
    train: Sequence[Tree], dev: Sequence[Tree], model: str = "tree-lstm", vectors: Vectors = None, **changes: Any
) -> SentimentModel:
    """Train on trees with five-way labels, and keep the epoch that labels most of `dev`'s sentences rightly.

    `changes` are fields of `SentimentSettings`. Random embeddings make no use of `vectors`.
    """
    settings = SentimentSettings.of(model, **changes)
    train, dev = _examples(train, settings, "training"), _examples(dev, settings, "dev")
    words = sorted({fold(word) for word in {word for tree in train for word in tree.words}})
    with neural.seeded(settings.seed):
        network = SentimentModel(settings, words, None if settings.embeddings == "random" else as_vectors(vectors))
        forest, dev_forest = network.forest(train), network.forest(dev)
        network.dev_scores = neural.fit(
            network,
            len(forest),
            lambda batch: network.loss(forest.take(batch)),
            lambda: network._accuracy(dev_forest),
            settings,
        )
    return network


def compare(
    splits: Mapping[str, Sequence[Tree]],
    models: Sequence[SentimentSettings],
    vectors: Vectors,
    seeds: range,
    test: bool,
) -> tuple[list[dict[str, Any]], SentimentModel]:
    """A row for each model, averaged over the `seeds`, and the run that was best on dev. `test` scores that split."""
    vectors = as_vectors(vectors) if any(each.embeddings != "random" for each in models) else None
    dev_words, rows, best = [word for tree in splits["dev"] for word in tree.words], [], None
    for each in models:
        started, devs, tests = time.process_time(), [], []
        for seed in seeds:
            changes = asdict(replace(each, seed=seed))
            trained = train_sentiment(splits["train"], splits["dev"], vectors=vectors, **changes)
            devs.append(max(trained.dev_scores))
            tests.append(trained.accuracy(splits["test"]) if test else float("nan"))
            best = trained if best is None or devs[-1] > max(best.dev_scores) else best
        rows.append(
            {
                "model": each.model,
                "classes": len(trained.classes),
                "embeddings": each.embeddings,
                "supervision": each.supervision,
                "coverage": trained.embedding.coverage(dev_words),
                "seeds": len(seeds),
                "dev_accuracy": statistics.fmean(devs),
                "test_accuracy": statistics.fmean(tests),
                "test_deviation": statistics.stdev(tests) if test and len(seeds) > 1 else None,
                "cpu_seconds": round((time.process_time() - started) / len(seeds)),
            }
        )
    return rows, best or trained


def _examples(trees: Sequence[Tree], settings: SentimentSettings, role: str) -> Sequence[Tree]:
    for number, tree in enumerate(trees, 1):
        if tree.labels[-1] == UNLABELLED or not UNLABELLED <= min(tree.labels) <= max(tree.labels) < len(FIVE_WAY):
            raise InputError(f"Tree {number} of the {role} split needs labels from 0 to 4, and one at its root.")
    examples = two_way(trees) if settings.binary else trees
    if not examples:
        raise InputError(f"The {role} split is empty" + (" once its neutral sentences are left out." if trees else "."))
    return examples
