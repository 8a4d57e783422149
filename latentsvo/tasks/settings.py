"""The settings of the tasks, and their defaults. Importing this needs neither PyTorch nor scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from latentsvo._base.errors import InputError, check_choice, check_whole

RELATIONS = ("antonym", "hypernym", "hyponym", "synonym")
"""What the right word is to the left: in (dog, animal, hypernym) the right one is the more general."""

COMBINATIONS = ("concatenation", "difference", "product", "average", "cosine")
DEFAULT_COMBINATIONS = ("concatenation", "cosine")
CLASSIFIERS = ("rbf", "mlp", "logistic")
AUGMENTATIONS = ("symmetry", "inversion", "transitivity")

EMBEDDINGS = ("random", "frozen", "tuned")
SUPERVISIONS = ("root", "nodes")

SENTIMENT_MODELS: dict[str, dict[str, Any]] = {
    "bow": {"embeddings": "random", "dropout": 0.0, "embedding_rate": 0.1, "epochs": 30},
    "cbow": {"supervision": "root", "dropout": 0.3, "embedding_rate": 0.005, "epochs": 30},
    "deep-cbow": {"dropout": 0.3, "epochs": 30},
    "rnn": {"learning_rate": 0.001},
    "lstm": {},
    "tree-rnn": {"learning_rate": 0.001},
    "child-sum": {},
    "tree-lstm": {},
    "mv-rnn": {"hidden": 32},
}
"""Each model's departures from the defaults of `SentimentSettings`."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """What both neural tasks have."""

    embeddings: str = "tuned"
    """``random`` (learned from nothing), ``frozen`` or ``tuned``."""
    dimensions: int = 300
    """Of random embeddings."""
    hidden: int = 150
    dropout: float = 0.4
    epochs: int = 15
    patience: int = 3
    batch_size: int = 64
    learning_rate: float = 0.002
    embedding_rate: float = 0.02
    weight_decay: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("embeddings", self.embeddings, EMBEDDINGS)
        check_whole(self, 1, 4096, "dimensions", "hidden")
        check_whole(self, 1, 100_000, "epochs", "patience", "batch_size")
        check_whole(self, 0, 2**32 - 1, "seed")
        for name in ("dropout", "learning_rate", "embedding_rate", "weight_decay"):
            if not 0 <= getattr(self, name) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, not {getattr(self, name)!r}.")


@dataclass(frozen=True, kw_only=True)
class SentimentSettings(Training):
    model: str = "tree-lstm"
    binary: bool = False
    supervision: str = "nodes"
    """Learn from the label of the ``root`` alone, or from those of all ``nodes``."""

    @classmethod
    def of(cls, model: str = "tree-lstm", **changes: Any) -> SentimentSettings:
        """A model's own defaults, with `changes`."""
        return cls(model=model, **SENTIMENT_MODELS.get(model, {}) | changes)

    @property
    def needs_parse(self) -> bool:
        return self.model in ("tree-rnn", "child-sum", "tree-lstm", "mv-rnn")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("model", self.model, SENTIMENT_MODELS)
        check_choice("supervision", self.supervision, SUPERVISIONS)
        if self.model == "bow" and self.embeddings != "random":
            raise InputError("bow learns a score for each word and class, so its embeddings can only be random.")
        if self.model == "mv-rnn":
            check_whole(self, 1, 128, "hidden")  # every node holds a matrix of this size


@dataclass(frozen=True, kw_only=True)
class LanguageSettings(Training):
    window: int = 3
    """How many words the next is predicted from."""
    min_count: int = 2
    """Rarer training words are predicted as one unknown word."""
    hidden: int = 256
    dropout: float = 0.1
    epochs: int = 30
    patience: int = 1
    batch_size: int = 512

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole(self, 1, 20, "window")
        check_whole(self, 1, 10**6, "min_count")
