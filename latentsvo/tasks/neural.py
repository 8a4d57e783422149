"""What the neural tasks share: word embeddings, the training loop and the way of saving."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from latentsvo._base import progress
from latentsvo._base.errors import InputError, missing_extra
from latentsvo._base.words import fold
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath
from latentsvo.tasks.settings import Training
from latentsvo.tasks.vectors import WordVectors

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    raise missing_extra("This task needs PyTorch", "torch") from error

__all__ = ["Embedding", "Tensor", "dropout", "fit", "nn", "restore", "save", "seeded", "sized_for", "torch"]

_ELEMENT_SIZE = 0.4  # the root mean square of an embedding's elements; about that of GloVe's
_STEPS_BETWEEN_AVERAGES = 10
_LARGE_STEP = 256


class Embedding(nn.Module):
    """A word's pretrained vector, if it has one, plus a learned offset, if it is among the training `words`.

    Only the offsets are parameters, and their gradients are sparse. If `frozen`, words that have a pretrained vector
    take no offset. A word with neither is all zeros.
    """

    scale: Tensor

    def __init__(self, words: Sequence[str], vectors: WordVectors | None, dimensions: int, frozen: bool = False):
        super().__init__()
        self.words, self.vectors, self.frozen = list(words), vectors, frozen
        self.numbers = {word: number for number, word in enumerate(words, 1)}
        self.dimensions = vectors.dimensions if vectors else dimensions
        self.offsets = nn.Embedding(len(words) + 1, self.dimensions, padding_idx=0, sparse=True)
        self.offsets.weight.data *= _ELEMENT_SIZE / 4
        scale = 1.0
        if vectors:
            rows = vectors.find(words)
            self.offsets.weight.data[1:][torch.from_numpy(rows >= 0)] = 0
            if (known := vectors.take(rows[rows >= 0])).any():
                scale = _ELEMENT_SIZE / math.sqrt(np.square(known, dtype=np.float64).mean())
        self.register_buffer("scale", torch.tensor([scale]))

    def encode(self, words: Sequence[str], unknown: int = 0) -> np.ndarray:
        """For each word its pretrained row (or -1) and its number among the training words (or `unknown`)."""
        numbers = {word: self.numbers.get(fold(word), unknown) for word in set(words)}
        rows = self.vectors.find(words) if self.vectors else np.full(len(words), -1)
        return np.column_stack([rows, np.array([numbers[word] for word in words], np.int64)])

    def coverage(self, words: Sequence[str]) -> float:
        """The share of `words` with a pretrained vector or, if embeddings are random, with a learned one."""
        return self.vectors.coverage(words) if self.vectors else float(np.mean(self.encode(words)[:, 1] > 0))

    def forward(self, codes: np.ndarray) -> Tensor:
        """From `encode`'s codes, of shape (..., 2), to vectors of shape (..., dimensions)."""
        rows, numbers = codes[..., 0], codes[..., 1]
        pretrained = torch.from_numpy(self.vectors.take(rows)) * self.scale if self.vectors else 0
        numbers = np.where(rows >= 0, 0, numbers) if self.frozen else numbers
        return pretrained + self.offsets(torch.tensor(numbers, device="cpu"))


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """As PyTorch's own, whose Bernoulli draws are several times slower on a CPU."""
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate) if training and rate else values


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Inside the block, new tensors are on the CPU and random numbers are repeatable. Nothing else changes."""
    on_cpu = nullcontext() if torch.empty(0).is_cpu else torch.device("cpu")  # which slows every operation a little
    with on_cpu, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would seed every GPU as well
        yield


@contextmanager
def sized_for(rows: int) -> Iterator[None]:
    """Set PyTorch up for steps that multiply matrices of about this many `rows`, and afterwards set it back.

    Small steps get one thread: more would gain little, and would stall whenever another program holds a core.
    Large steps of a fixed shape may use oneDNN's faster products, which some processors do in bfloat16.
    """
    with _one_thread() if rows < _LARGE_STEP else _fast_products():
        yield


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _fast_products() -> Iterator[None]:
    """Only the CPU's setting is touched, where PyTorch has one. Its older, global one raises if the two are mixed."""
    products = getattr(torch.backends.mkldnn, "matmul", None)
    before = products.fp32_precision if products else torch.get_float32_matmul_precision()
    if products:
        products.fp32_precision = "bf16"
    else:
        torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        if products:
            products.fp32_precision = "none"  # a value that was inherited from a wider setting is inherited again
            if products.fp32_precision != before:
                products.fp32_precision = before
        else:
            torch.set_float32_matmul_precision(before)


def fit(
    network: nn.Module, size: int, loss: Callable[[np.ndarray], Tensor], score: Callable[[], float], settings: Training
) -> list[float]:
    """Train on `size` examples, of which `loss` gets a minibatch's numbers. Returns `score` after each epoch.

    Dense weights follow AdamW and embeddings AdaGrad. What is scored is the mean of the weights over the epoch, which
    is steadier than the last step's. Training stops after `settings.patience` epochs with no higher score, and the
    network is left with the weights that scored highest: the later ones in a tie.
    """
    tables = [module.weight for module in network.modules() if isinstance(module, nn.Embedding)]
    dense = [weight for weight in network.parameters() if not any(weight is table for table in tables)]
    optimizers = [
        torch.optim.AdamW(dense, settings.learning_rate, weight_decay=settings.weight_decay, fused=True),
        torch.optim.Adagrad(tables, settings.embedding_rate),
    ]
    weights = network.state_dict()  # views of the live weights
    steps = math.ceil(size / settings.batch_size)
    scores: list[float] = []
    best = weights
    with (
        sized_for(settings.batch_size),
        progress.step("Training", settings.epochs * steps) as advance,
        torch.sparse.check_sparse_tensor_invariants(False),
    ):
        for epoch in range(settings.epochs):
            network.train()
            mean = {name: weight.clone() for name, weight in weights.items()}
            for step, batch in enumerate(np.array_split(torch.randperm(size).numpy(), steps)):
                network.zero_grad()
                loss(batch).backward()
                for optimizer in optimizers:
                    optimizer.step()
                if (steps - 1 - step) % _STEPS_BETWEEN_AVERAGES == 0:
                    for name, weight in weights.items():
                        mean[name].lerp_(weight, 2 / (step // _STEPS_BETWEEN_AVERAGES + 2))  # later steps count more
                advance()
            last = {name: weight.clone() for name, weight in weights.items()}
            network.load_state_dict(mean)
            network.eval()
            with torch.no_grad():
                scores.append(score())
            if not all(weight.isfinite().all() for weight in mean.values()):
                raise InputError("Training diverged. Lower the learning rate.")
            best_epoch = int(np.argmax(scores))
            best = mean if scores[-1] == scores[best_epoch] else best
            advance(0, f"epoch {epoch + 1}; best on dev: {abs(scores[best_epoch]):.4g} in epoch {best_epoch + 1}")
            if epoch - best_epoch >= settings.patience:
                break
            network.load_state_dict(last)
    network.load_state_dict(best)
    return scores


def save(path: StrPath, kind: str, about: Mapping[str, Any], network: nn.Module, embedding: Embedding) -> None:
    """Write a network's weights as arrays, with its training words and all of its pretrained vectors."""
    weights = {name.replace(".", "-"): weight.numpy() for name, weight in network.state_dict().items()}
    vectors = embedding.vectors.contents() if embedding.vectors else {}
    saving.save(path, kind, about, {"words": embedding.words, **vectors, **weights})


def restore(folder: storage.Folder, build: Callable[[list[str], WordVectors | None], nn.Module]) -> Any:
    """Build a network from the stored words and vectors, and give it the stored weights."""
    with seeded(0):
        network = build(folder.json("words"), WordVectors.stored(folder) if "vectors" in folder else None)
    for name, weight in network.state_dict().items():
        stored = folder.array(name.replace(".", "-"))
        if stored.shape != weight.shape:
            raise ValueError(f"{name} has the shape {stored.shape}")
        weight.copy_(torch.tensor(stored, device="cpu"))
    return network.eval()
