"""Locks between processes, where the file system has them."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(file: Path, if_busy: Callable[[], None] = lambda: None) -> Iterator[bool]:
    """Hold a lock. If another process has it, call `if_busy`, which may raise, and then wait.

    Gives False, and holds nothing, in a folder that cannot be written or whose file system has no locks.
    """
    from filelock import FileLock, Timeout

    trial = file.with_name(f".trial-{os.urandom(4).hex()}")  # nobody else has this one, so a failure is not a rival
    has_locks = False
    with suppress(OSError, NotImplementedError), FileLock(trial, timeout=0):
        has_locks = True
    with suppress(OSError):
        trial.unlink()
    with ExitStack() as stack:
        if has_locks:
            lock = FileLock(file)
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except Timeout:
                if_busy()
                stack.enter_context(lock)
        yield has_locks
