"""Where the tasks of a count run: on this machine's cores, or on a Dask cluster."""

import logging
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from latentsvo._base import environment
from latentsvo._base.errors import InputError, missing_extra
from latentsvo._base.threads import ordered_map

A = TypeVar("A")
B = TypeVar("B")

_CONNECT_SECONDS = 10
_log = logging.getLogger(__name__)


def require_shared(folder: Path, *corpus: Path) -> None:
    """Refuse to work on a machine that lacks the folder for results, or a file of the corpus."""
    if unseen := next((file for file in corpus if not os.access(file, os.R_OK)), None):
        raise InputError(
            f"A worker cannot see {unseen}. Keep the corpus in place, on a file system that all workers share."
        )
    if not folder.is_dir():
        raise InputError(f"A worker cannot see {folder}. Put the output on a file system that all workers share.")


def in_pairs(values: Iterable[A], add: Callable[[A, A], A]) -> A:
    """Add values up as a balanced tree, holding one sum for each of its levels."""
    sums: list[A] = []
    for number, value in enumerate(values, 1):
        sums.append(value)
        for _ in range((number & -number).bit_length() - 1):  # once for each factor of two
            sums[-2:] = [add(*sums[-2:])]
    while len(sums) > 1:
        sums[-2:] = [add(*sums[-2:])]
    return sums[0]


class Runner:
    """Runs tasks on this machine."""

    def __init__(self) -> None:
        self.workers = environment.cores()
        self._stop = threading.Event()
        self.is_cancelled: Callable[[], bool] = self._stop.is_set
        """What a long task asks now and then, since a thread cannot be stopped from outside."""

    def map(self, task: Callable[[A], B], items: Iterable[A], holds_gil: bool = False) -> Iterator[B]:
        """The result of `task` for each item, in order. Tasks that hold the GIL get processes instead of threads."""
        return self._on_processes(task, items) if holds_gil else self._on_threads(task, items)

    def _on_processes(self, task: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        from joblib import Parallel, delayed

        results = Parallel(self.workers, return_as="generator", batch_size=1)(map(delayed(task), items))
        try:
            while (result := next(results, results)) is not results:  # `yield from` would close them, with a warning
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):
                results.close()  # this ends workers that are still busy

    def _on_threads(self, task: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                yield from ordered_map(pool, task, items, ahead=2 * self.workers)
            except BaseException:
                self._stop.set()
                raise

    def sum(self, task: Callable[[A], B], items: Iterable[A], add: Callable[[B, B], B]) -> B:
        """The sum under `add` of the results of `task`."""
        return in_pairs(self.map(task, items), add)


class DaskRunner(Runner):
    """Runs tasks on a cluster. The scheduler runs those of a lost worker again."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.workers = max(1, sum(client.nthreads().values()))
        self.is_cancelled = bool  # always False, and unlike an event it can be sent to a worker

    def map(self, task: Callable[[A], B], items: Iterable[A], holds_gil: bool = False) -> Iterator[B]:
        return ordered_map(self._client.get_executor(pure=False), task, items, ahead=64 + 4 * self.workers)

    def sum(self, task: Callable[[A], B], items: Iterable[A], add: Callable[[B, B], B]) -> B:
        from dask.delayed import delayed

        # As one graph, the tree is worked through depth first, and only its root comes back.
        total: B = self._client.compute(in_pairs(map(delayed(task), items), delayed(add))).result()
        return total


@contextmanager
def runner_for(scheduler: str | None) -> Iterator[Runner]:
    """A runner on the cluster of the Dask scheduler at this address, or with none on this machine."""
    if scheduler is None:
        yield Runner()
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("--scheduler needs Dask", "cluster") from None
    connect: Any = Client
    try:
        client = connect(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that `dask scheduler` prints."
        ) from error
    with client:
        if not client.nthreads():
            _log.warning("The scheduler has no workers yet. Start some with: dask worker %s", scheduler)
            client.wait_for_workers(1)
        try:
            yield DaskRunner(client)
        except KilledWorker as error:
            raise InputError(f"One task ended several workers, which may lack memory: {error}") from error
        except CancelledError as error:
            raise InputError(f"The scheduler at {scheduler} stopped, or cancelled the count.") from error
