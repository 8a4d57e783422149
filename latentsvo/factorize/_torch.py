"""The back end on PyTorch. X and the factors go to the device once; only losses come back between iterations."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from scipy import sparse

from latentsvo._base.errors import InputError
from latentsvo.factorize._backend import Backend
from latentsvo.factorize._nmf_kernel import TINY
from latentsvo.factorize._products import Array, Block, DenseBlock, split, weighted_log_sum
from latentsvo.factorize.tensor import Tensor

# Large enough to keep a GPU busy, and a bound on scratch memory: a dense tile is 256 MB.
_BLOCK_ROWS = 16_384
_DENSE_TILE_COLUMNS = 4_096


class TorchBackend(Backend):
    def __init__(self, name: str) -> None:
        super().__init__(threads=1)  # PyTorch spreads each step itself
        self.name = name
        if name == "torch-cpu":
            self.device = torch.device("cpu")
            return
        number, found = name.partition(":")[2], torch.cuda.device_count()
        if not torch.cuda.is_available():
            raise InputError(
                f"The device {name} needs a GPU, and PyTorch {torch.__version__} finds none. "
                "Check the driver and that this is a CUDA build of PyTorch, or use the device cpu."
            )
        if number and int(number) >= found:
            raise InputError(f"There is no device {name}: the last GPU that PyTorch finds is cuda:{found - 1}.")
        self.device = torch.device("cuda", int(number) if number else torch.cuda.current_device())

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")
                yield
        except torch.cuda.OutOfMemoryError as error:
            raise InputError(f"The device {self.name} is out of memory. Lower the rank, or use cpu.") from error

    def put(self, array: np.ndarray) -> Array:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def get(self, array: Array) -> np.ndarray:
        return array.cpu().numpy()

    def blocks(self, X: sparse.csr_array | np.ndarray) -> list[Block]:
        parts = split(X.shape[0], _BLOCK_ROWS)
        if isinstance(X, np.ndarray):
            return [DenseBlock(X, rows, _DENSE_TILE_COLUMNS, self.put) for rows in parts]
        return [SampledBlock(X, rows, self) for rows in parts]

    def slices(self, X: Tensor, verbs: range, W: Array) -> np.ndarray:
        slices = W.new_zeros(len(verbs), W.shape[1], W.shape[1])
        for verb, out in zip(verbs, slices, strict=True):
            for start in range(X.starts[verb], X.starts[verb + 1], _BLOCK_ROWS):
                own = slice(start, min(start + _BLOCK_ROWS, X.starts[verb + 1]))
                out += (W[X.subjects[own]].T * X.weights[own]) @ W[X.objects[own]]
        return self.get(slices)


class SampledBlock:
    """Rows of a float32 CSR matrix. ABᵀ is computed at their non-zeros alone."""

    def __init__(self, X: sparse.csr_array, rows: slice, backend: Backend) -> None:
        self.rows, part = rows, X[rows]
        self.totals = backend.put(part.sum(axis=1, dtype=np.float64).astype(np.float32)[:, None])
        starts, columns, x = map(backend.put, (part.indptr, part.indices, part.data))
        self.X = torch.sparse_csr_tensor(starts, columns, x, part.shape, device=x.device, check_invariants=False)

    def product(self, A: Array, B: Array, with_loss: bool) -> tuple[Array, float]:
        x = self.X.values()
        if len(x) == 0:
            return torch.zeros_like(A), 0.0
        quotient = torch.sparse.sampled_addmm(self.X, A, B.T, beta=0)
        ratios = quotient.values()
        torch.div(x, ratios.clamp_(TINY), out=ratios)
        numerator = quotient @ B
        return numerator, weighted_log_sum(x, ratios) if with_loss else 0.0
