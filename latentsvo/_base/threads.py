"""Running functions that release the GIL on several cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from latentsvo._base import environment
from latentsvo._base.arrays import runs

A = TypeVar("A")
B = TypeVar("B")

_LOCK = Lock()
_limits: list[Any] = []
_MOST_BATCHES = 4
"""More threads than this would mostly wait for the GIL."""


def ordered_map(executor: Executor, function: Callable[[A], B], items: Iterable[A], ahead: int) -> Iterator[B]:
    """Like `map`, in order, on an executor. It reads only `ahead` items ahead, so memory stays bounded."""
    pending: deque[Future[B]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def threaded_map(function: Callable[[A], B], items: Iterable[A], threads: int) -> Iterator[B]:
    """`ordered_map` on threads."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from ordered_map(pool, function, items, 2 * threads)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is the whole process's, so the last of several threads to leave lifts it."""
    from threadpoolctl import threadpool_limits

    with _LOCK:
        _limits.append(_limits[0] if _limits else threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _LOCK:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


def in_batches(work: Callable[[np.ndarray], object], rows: np.ndarray, size: int) -> None:
    """Work through some rows, at most `size` at a time. Several batches share the cores, and then BLAS uses one."""
    batches = [rows[run] for run in runs(len(rows), size)]
    if len(batches) < 2:
        deque(map(work, batches), 0)
        return
    with one_blas_thread():
        deque(threaded_map(work, batches, min(environment.cores(), _MOST_BATCHES)), 0)
