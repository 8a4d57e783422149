"""Core slices, Wᵀ X_v W, of the bundled triples under the factors of a trained model."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

import latentsvo
from benchmarks.harness import Clock, Peer, Row, Setup
from latentsvo._base.environment import cores
from latentsvo.factorize.tensor import Tensor

_CAP_GB = 4


def rows(setup: Setup) -> Iterator[Row]:
    verbs, rank, copies = setup.pick(small=(100, 30, 1), usual=(1_000, 300, 1), large=(1_000, 300, 10))
    problem = setup, verbs, rank
    sample = f"{verbs:,} verbs" if copies > 1 else ""
    peers = [Peer("SciPy on threads", partial(scipy_loop, *problem), sample, scale=copies)]
    if copies == 1:
        peers += [
            Peer("TensorLy, sparse", partial(tensorly_modes, *problem), cap_gb=_CAP_GB, shown_only=True),
            Peer("pyttb", partial(pyttb_modes, *problem), cap_gb=_CAP_GB, shown_only=True),
        ]
    work = f"Core of {verbs * copies:,} verbs, rank {rank}"
    yield Row(work, partial(ours, *problem, copies), peers, check=agree)


def inputs(setup: Setup, verbs: int, rank: int) -> tuple[np.ndarray, Tensor]:
    arrays = latentsvo.load(setup.model("--method", "latent")).arrays
    starts = np.array(arrays["latent-starts"][: verbs + 1])
    entries = (np.array(arrays[f"latent-{name}"][: starts[-1]]) for name in Tensor._fields[1:])
    return np.array(arrays["latent-factors"][:, :rank]), Tensor(starts, *entries)


def probes(slices: np.ndarray | list[np.ndarray]) -> list[float]:
    """aᵀ G_v b for each verb, with fixed random a and b."""
    left, right = np.random.default_rng(0).random((2, len(slices[0]))) ** 4
    return [left @ one @ right for one in slices]


def agree(ours: list[float], theirs: list[float]) -> tuple[bool, str]:
    error = np.max(np.abs(np.subtract(ours, theirs)) / np.maximum(theirs, 1e-30))
    return error < 1e-4, f"relative difference {error:.0e}"


def ours(setup: Setup, verbs: int, rank: int, copies: int, clock: Clock) -> list[float]:
    from latentsvo.factorize.core import core_slices

    W, X = inputs(setup, verbs, rank)
    core_slices(W, X.starts[-2:], *X[1:])  # loads SciPy
    X = Tensor(np.append(0, np.tile(np.diff(X.starts), copies).cumsum()), *(np.tile(part, copies) for part in X[1:]))
    return probes(clock.time(lambda: core_slices(W, *X, order="F")).transpose(2, 0, 1)[-verbs:])


def scipy_loop(setup: Setup, verbs: int, rank: int, clock: Clock) -> list[float]:
    """Only the rows of X_v that are in use are multiplied, on a thread for each core."""
    from concurrent.futures import ThreadPoolExecutor

    from scipy import sparse
    from threadpoolctl import threadpool_limits

    W, X = inputs(setup, verbs, rank)
    matrices = [
        sparse.csr_array((X.weights[a:b], (X.subjects[a:b], X.objects[a:b])), (len(W), len(W)))
        for a, b in pairwise(X.starts)
    ]

    def project(matrix: sparse.csr_array) -> np.ndarray:
        used = np.flatnonzero(np.diff(matrix.indptr))
        return W[used].T @ (matrix[used] @ W)

    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        return probes(clock.time(lambda: list(pool.map(project, matrices))))


def _coordinates(X: Tensor) -> np.ndarray:
    return np.array([np.repeat(np.arange(len(X.starts) - 1), np.diff(X.starts)), X.subjects, X.objects])


def tensorly_modes(setup: Setup, verbs: int, rank: int, clock: Clock) -> list[float]:
    import sparse
    from tensorly.contrib.sparse.tenalg import multi_mode_dot

    W, X = inputs(setup, verbs, rank)
    tensor = sparse.COO(_coordinates(X), X.weights, (verbs, len(W), len(W)))
    multi_mode_dot(tensor[-2:], [W.T[:2], W.T[:2]], modes=[1, 2])  # compiles its kernels
    return probes(clock.time(lambda: multi_mode_dot(tensor, [W.T, W.T], modes=[1, 2])))


def pyttb_modes(setup: Setup, verbs: int, rank: int, clock: Clock) -> list[float]:
    import pyttb

    W, X = inputs(setup, verbs, rank)
    tensor = pyttb.sptensor(_coordinates(X).T, X.weights[:, None], (verbs, len(W), len(W)))
    return probes(clock.time(lambda: tensor.ttm([W.T, W.T], dims=[1, 2])).double())
