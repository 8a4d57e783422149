"""Where a factorization keeps its arrays and multiplies them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from latentsvo._base.threads import threaded_map
from latentsvo.factorize._products import Array, Block, row_blocks
from latentsvo.factorize.tensor import Tensor

_libraries = cache(ThreadpoolController)  # finding the loaded BLAS libraries takes milliseconds


class Backend:
    """The CPU, with NumPy's arrays and our own kernels. `TorchBackend` overrides each step."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def working(self) -> AbstractContextManager:
        """Surrounds all work. BLAS is held to one thread, so that its sums do not depend on the number of cores."""
        return _libraries().limit(limits=1, user_api="blas")

    def map(self, function: Callable, items: Iterable) -> Iterator:
        return threaded_map(function, items, self.threads)

    def put(self, array: np.ndarray) -> Array:
        return array

    def get(self, array: Array) -> np.ndarray:
        return array

    def blocks(self, X: sparse.csr_array | np.ndarray) -> list[Block]:
        return row_blocks(X)

    def slices(self, X: Tensor, verbs: range, W: Array) -> np.ndarray:
        """Wᵀ X_v W of some verbs, (verbs, K, K). X and W are on the device."""
        return np.array([X.project(verb, W) for verb in verbs])
