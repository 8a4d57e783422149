"""Next-word prediction with a feed-forward network over a window of word vectors (Bengio et al. 2003)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.words import fold
from latentsvo.files import storage
from latentsvo.files.opening import StrPath
from latentsvo.tasks import neural, ngrams, text
from latentsvo.tasks.neural import Tensor, nn, torch
from latentsvo.tasks.ngrams import PAD, UNKNOWN
from latentsvo.tasks.settings import LanguageSettings
from latentsvo.tasks.vectors import Vectors, WordVectors, as_vectors

KIND = "language model"

_MIN_TOKENS = 50
_MAX_DEV_TOKENS = 20_000
_STEPS_AN_EPOCH = 100  # at least: a short text gets smaller minibatches
_SOFTMAX_TIERS = (1000, 5000, 15_000)
_CELLS_AT_ONCE = 2**22


def read_text(path: StrPath) -> list[str]:
    """The lower-case tokens of a text file, with PAD at the end of each line."""
    lines = text.parse_lines(path, lambda line: [*text.tokenize(fold(line)), PAD], "running text")
    return [token for line in lines for token in line]


@dataclass(frozen=True)
class Examples:
    """Each token of a text, with the window before it."""

    codes: np.ndarray
    """Each token as `Embedding.encode` gives it, and then PAD."""
    places: np.ndarray
    """For each example, the rows of `codes` in its window."""
    targets: np.ndarray
    """For each example, the number of the next word in the vocabulary."""

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, which: slice | np.ndarray) -> Examples:
        return Examples(self.codes, self.places[which], self.targets[which])

    @property
    def contexts(self) -> np.ndarray:
        """The windows as numbers in the vocabulary."""
        return self.codes[self.places, 1] - 1


class LanguageModel(nn.Module):
    """log P(next word) = log softmax(U relu(W [x₁; ...; xₙ])). `train_language_model` makes one.

    A word outside the vocabulary is predicted as UNKNOWN. In a window it is the learned vector of UNKNOWN, plus its own
    pretrained vector if it has one. Past 1,000 words the softmax is adaptive (Grave et al. 2017): rarer words share
    narrower layers, and the probabilities still sum to 1.
    """

    def __init__(self, settings: LanguageSettings, words: Sequence[str], vectors: WordVectors | None):
        super().__init__()
        self.settings, self.words = settings, list(words)
        self.pad, self.unknown = words.index(PAD), words.index(UNKNOWN)
        self.embedding = neural.Embedding(words, vectors, settings.dimensions, settings.embeddings == "frozen")
        self.hidden = nn.Linear(settings.window * self.embedding.dimensions, settings.hidden)
        tiers = [tier for tier in _SOFTMAX_TIERS if tier < len(words)] or [len(words) - 1]  # a tier of one is exact
        narrowing = 2.0 if settings.hidden >= 64 else 1.0
        self.output = nn.AdaptiveLogSoftmaxWithLoss(settings.hidden, len(words), tiers, narrowing, head_bias=True)

    def examples(self, tokens: Sequence[str]) -> Examples:
        codes = self.embedding.encode([*tokens, PAD], unknown=self.unknown + 1)
        targets = codes[:-1, 1] - 1
        return Examples(codes, ngrams.windows(targets, self.settings.window, self.pad), targets)

    def _states(self, examples: Examples) -> Tensor:
        window = self.embedding(examples.codes[examples.places]).flatten(1)
        return neural.dropout(self.hidden(window).relu(), self.settings.dropout, self.training)

    def forward(self, examples: Examples) -> Tensor:
        """The log-probability of each example's next word."""
        return self.output(self._states(examples), torch.from_numpy(examples.targets)).output

    def _batches(self, examples: Examples) -> Iterator[Examples]:
        size = max(_CELLS_AT_ONCE // max(len(self.words), self.hidden.in_features), 1)
        return (examples[start : start + size] for start in range(0, len(examples), size))

    @torch.no_grad()
    def log_probabilities(self, examples: Examples) -> np.ndarray:
        return torch.cat([self(batch) for batch in self._batches(examples)]).double().numpy()

    @torch.no_grad()
    def likeliest(self, examples: Examples) -> np.ndarray:
        """For each example the most probable word other than UNKNOWN."""
        best = []
        for batch in self._batches(examples):
            scores = self.output.log_prob(self._states(batch)).numpy()
            scores[:, self.unknown] = -np.inf
            best.append(scores.argmax(axis=1))
        return np.concatenate(best)

    @torch.no_grad()
    def predict(self, prefix: str, topn: int = 5) -> list[tuple[str, float]]:
        """The likeliest words after the start of a line, with their probabilities."""
        last = self.examples([*text.tokenize(fold(prefix)), PAD])[-1:]
        scores = self.output.log_prob(self._states(last))[0].exp().numpy()
        ranked = [number for number in np.argsort(-scores) if number != self.unknown]
        return [(self.words[number], float(scores[number])) for number in ranked[:topn]]

    def save(self, path: StrPath) -> None:
        neural.save(path, KIND, {"settings": asdict(self.settings)}, self, self.embedding)

    @classmethod
    def load(cls, path: StrPath) -> LanguageModel:
        with storage.opened(path, KIND) as folder:
            settings = LanguageSettings(**folder.manifest["settings"])
            return neural.restore(folder, lambda words, vectors: cls(settings, words, vectors))


def training_size(tokens: Sequence[str]) -> int:
    """How many tokens come before the last tenth, which is held out."""
    if len(tokens) < _MIN_TOKENS:
        raise InputError(f"The text has {len(tokens)} tokens. At least {_MIN_TOKENS} are needed to hold some out.")
    return len(tokens) * 9 // 10


def train_language_model(tokens: Sequence[str], vectors: Vectors = None, **changes: Any) -> LanguageModel:
    """Train on all but the last tenth of `read_text`'s tokens. `changes` are fields of `LanguageSettings`.

    The last tenth of the training part in turn, at most 20,000 tokens, serves only to choose the epoch.
    """
    size = training_size(tokens)
    fitted = size - min(size // 10, _MAX_DEV_TOKENS)
    changes.setdefault("batch_size", min(LanguageSettings.batch_size, max(fitted // _STEPS_AN_EPOCH, 16)))
    settings = LanguageSettings(**changes)
    words = ngrams.vocabulary(tokens[:size], settings.min_count)
    with neural.seeded(settings.seed):
        model = LanguageModel(settings, words, None if settings.embeddings == "random" else as_vectors(vectors))
        examples = model.examples(tokens[:size])
        neural.fit(
            model,
            fitted,
            lambda batch: -model(examples[batch]).mean(),
            lambda: -float(np.exp(-model.log_probabilities(examples[fitted:]).mean())),
            settings,
        )
    return model


def compare(model: LanguageModel, tokens: Sequence[str]) -> list[dict[str, Any]]:
    """Perplexity and accuracy on the last tenth of the training text: a unigram model, Kneser-Ney and `model`.

    All three have the same vocabulary, the last two the same window. An unknown word always counts as a wrong guess.
    """
    size, examples = training_size(tokens), model.examples(tokens)
    train, test = examples[:size], examples[size:]
    window = model.settings.window
    coverage = model.embedding.coverage([token for token in tokens[size:] if token != PAD] or [PAD])
    results = {}
    for name, start in (("unigram", window), (f"Kneser-Ney {window + 1}-gram", 0)):
        counts = ngrams.KneserNey(train.contexts[:, start:], train.targets, len(model.words))
        contexts = test.contexts[:, start:]
        results[name] = np.log(counts.probabilities(contexts, test.targets)), counts.likeliest(contexts, model.unknown)
    results["feed-forward"] = model.log_probabilities(test), model.likeliest(test)
    return [
        {
            "model": name,
            "perplexity": float(np.exp(-log_probabilities.mean())),
            "accuracy": float(np.mean(guesses == test.targets)),
            "correct": int(np.sum(guesses == test.targets)),
            "tokens": len(test),
            "unknown": int(np.sum(test.targets == model.unknown)),
            "coverage": coverage if name == "feed-forward" else None,
        }
        for name, (log_probabilities, guesses) in results.items()
    ]
