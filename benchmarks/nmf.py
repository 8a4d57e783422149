"""KL-NMF: a whole fit that ends at or below the least loss of any peer; and the kernel beside the machine."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import latentsvo
from benchmarks.harness import Clock, Peer, Row, Setup

Matrix = np.ndarray | sparse.csr_array
Source = Callable[[], Matrix]


def rows(setup: Setup) -> Iterator[Row]:
    if setup.size != "large":
        nouns, rank = (1_000, 100) if setup.size == "small" else (10_000, 300)
        X = partial(ppmi, setup, nouns)
        dense = Peer("scikit-learn, dense float32", partial(scikit_learn, lambda: X().toarray(), rank, 100))
        # The sample's start costs nothing. Measuring the loss costs it, like a whole fit, one iteration at most.
        sparse_sample = partial(scikit_learn, X, rank, 2, init="random")
        peers = [
            dense,
            Peer("scikit-learn, sparse", sparse_sample, "2 of 100 iterations", scale=101 / 3),
            Peer("MiniBatchNMF, 10 passes", partial(mini_batch, X, rank), shown_only=True),
        ]
        yield fit_row(f"PPMI {nouns:,} x 2,000", X, rank, peers, target=25)
        yield fit_row(f"the same {nouns:,} x 2,000", X, rank, [Peer("torchnmf", partial(torch_nmf, X, rank))], target=2)
        theirs = [Peer("scikit-learn's defaults, dense float32", partial(scikit_learn_defaults, X, rank))]
        yield Row(
            f"KL-NMF with its defaults, PPMI {nouns:,} x 2,000, rank {rank}",
            partial(defaults, X, rank),
            theirs,
            check=both_losses,
        )
        peer = replace(dense, side=partial(scikit_learn, lambda: X().toarray(), 20, 100))
        yield fit_row(f"PPMI {nouns:,} x 2,000", X, 20, [peer], target=2)
        limits = [
            Peer("the same arithmetic in BLAS", partial(arithmetic_limit, X, rank)),
            Peer("only reading B from the L2 cache", partial(cache_limit, X, rank)),
        ]
        yield Row(f"KL-NMF kernel on one core, rank {rank}", partial(kernel, X, rank), limits, check=is_accurate)

    height, iterations = setup.pick(small=(500, 100), usual=(5_000, 100), large=(50_000, 20))
    full = partial(dense_topics, height, 2_000)
    peer = Peer(f"scikit-learn, {iterations} iterations", partial(scikit_learn, full, 100, iterations))
    yield fit_row(f"dense {height:,} x 2,000", full, 100, [peer], target=2)

    height, width = setup.pick(small=(5_000, 4_000), usual=(20_000, 10_000), large=(100_000, 20_000))
    thin = partial(sparse_topics, height, width)
    peer = Peer("scikit-learn, sparse, 20 iterations", partial(scikit_learn, thin, 50, 20))
    yield fit_row(f"1%-dense {height:,} x {width:,}", thin, 50, [peer], target=2)


def fit_row(matrix: str, source: Source, rank: int, peers: list[Peer], target: float) -> Row:
    return Row(f"KL-NMF, {matrix}, rank {rank}", partial(ours, source, rank), peers, check=fits_as_well, target=target)


def ppmi(setup: Setup, nouns: int) -> sparse.csr_array:
    """The commonest nouns of the bundled counts by their 2,000 contexts."""

    def make(path: Path) -> None:
        matrix = latentsvo.Space.from_counts(latentsvo.Counts.load(latentsvo.BUNDLED_COUNTS)).ppmi().matrix
        sparse.save_npz(path, matrix[:10_000, :2_000], compressed=False)

    return sparse.csr_array(sparse.load_npz(setup.cached("noun-ppmi.npz", make)))[:nouns]


def dense_topics(height: int, width: int) -> np.ndarray:
    """60 planted topics under gamma noise."""
    gamma = partial(np.random.default_rng(0).standard_gamma, dtype=np.float32)
    return gamma(0.3, (height, 60)) @ gamma(0.3, (60, width)) * gamma(5, (height, width))


def sparse_topics(height: int, width: int) -> sparse.csr_array:
    """Each row draws 1% of the columns from 5 of 200 planted topics."""
    random, draws = np.random.default_rng(0), width * 41 // 4000  # a few draws fall on the same cell
    topics = random.integers(width, size=(200, width // 10), dtype=np.int32)
    own = random.integers(200, size=(height, 5), dtype=np.int16)[:, np.arange(draws) % 5]
    columns = topics[own, random.integers(width // 10, size=own.shape, dtype=np.int16)].ravel()
    starts = np.arange(height + 1, dtype=np.int32) * draws
    X = sparse.csr_array((random.standard_gamma(2, len(columns), np.float32), columns, starts), (height, width))
    X.sum_duplicates()
    return X


def loss(X: Matrix, W: np.ndarray, H: np.ndarray) -> float:
    """Computed here for every side alike."""
    total = W.sum(axis=0, dtype=float) @ H.sum(axis=1, dtype=float)
    for first in range(0, len(W), 1000):
        part = X[first : first + 1000]
        fitted = W[first : first + 1000] @ H
        if not isinstance(part, np.ndarray):
            cells = part.tocoo()
            part, fitted = cells.data, fitted[cells.coords]
        x = part.astype(float)
        total += np.vdot(x, np.log(x.clip(1e-30) / fitted.clip(1e-30))) - x.sum()
    return float(total)


def fits_as_well(ours: dict[str, Any], theirs: float) -> tuple[bool, str]:
    return ours["loss"] <= theirs, f"loss {ours['loss'] / theirs:.4f} of the peer's, in {ours['iterations']} iterations"


def ours(source: Source, rank: int, clock: Clock) -> dict[str, Any]:
    """Untimed fits find the fewest iterations that reach every peer's loss."""
    X, wanted, model = source(), min(clock.peers.values()), latentsvo.KLNMF(rank, tol=0, random_state=0)
    iterations = next(
        (n for n in range(1, 100) if model.set_params(max_iter=n).fit(X).loss_history_[-1] <= wanted), 100
    )
    W = clock.time(partial(model.set_params(max_iter=iterations).fit_transform, X), repeat=3)
    return {"loss": loss(X, W, model.components_), "iterations": iterations}


def defaults(source: Source, rank: int, clock: Clock) -> float:
    latentsvo.KLNMF(rank, max_iter=1).fit(X := source())  # so that the kernels are loaded
    return _fit(latentsvo.KLNMF(rank, random_state=0), X, clock)


def scikit_learn_defaults(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> float:
    from sklearn.decomposition import NMF

    return _fit(NMF(rank, beta_loss="kullback-leibler", solver="mu", random_state=0), source().toarray(), clock)


def both_losses(ours: float, theirs: float) -> tuple[bool, str]:
    return ours <= theirs, f"loss {ours:,.0f} against {theirs:,.0f}"


def _fit(model: Any, X: Matrix, clock: Clock) -> float:
    warnings.filterwarnings("ignore", "Maximum number of iterations")
    return loss(X, clock.time(lambda: model.fit_transform(X)), model.components_)


def scikit_learn(source: Source, rank: int, iterations: int, clock: Clock, init: str | None = None) -> float:
    from sklearn.decomposition import NMF

    model = NMF(rank, init=init, beta_loss="kullback-leibler", solver="mu", max_iter=iterations, tol=0, random_state=0)
    return _fit(model, source(), clock)


def mini_batch(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> float:
    from sklearn.decomposition import MiniBatchNMF

    model = MiniBatchNMF(
        rank, beta_loss="kullback-leibler", max_iter=10, tol=0, max_no_improvement=None, random_state=0
    )
    return _fit(model, source().toarray(), clock)


def torch_nmf(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> float:
    import torch
    from torchnmf.nmf import NMF

    X = source().toarray()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    model = NMF(X.shape, rank)
    clock.time(lambda: model.fit(torch.from_numpy(X), beta=1, tol=0, max_iter=100))
    return loss(X, model.H.detach().numpy(), model.W.detach().numpy().T)


def kernel(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> float:
    """One product (X / ABᵀ) B. Returns the relative error of its first rows."""
    from latentsvo.factorize._products import padded, row_blocks

    X, random = source(), np.random.default_rng(0)
    A, B = (padded(random.random((length, rank))) for length in X.shape)
    blocks = row_blocks(X)
    first = clock.time(lambda: [block.product(A[block.rows], B, False)[0] for block in blocks], repeat=9)[0]
    expected = X[: len(first)].toarray() / (A[: len(first)].astype(float) @ B.T) @ B
    return float(np.abs(first - expected).max() / expected.max())


def is_accurate(error: float, _: None) -> tuple[bool, str]:
    return error < 1e-4, f"relative error {error:.0e}"


def arithmetic_limit(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> None:
    """A non-zero costs 2 K multiply-adds. This does as many in a large matrix product, the best case for a core."""
    from threadpoolctl import threadpool_limits

    side = round((2 * rank * source().nnz) ** (1 / 3))
    square, out = np.ones((2, side, side), np.float32)
    with threadpool_limits(1):
        clock.time(partial(np.matmul, square, square.copy(), out=out), repeat=9)


def cache_limit(source: Callable[[], sparse.csr_array], rank: int, clock: Clock) -> None:
    """A non-zero reads K floats of a 256 kB tile of B. This reads as many, in order, and only adds them up."""
    import numba

    from latentsvo.factorize._products import new_factor

    @numba.njit
    def read(tile: np.ndarray, times: int) -> int:
        total = 0
        for _ in range(times):
            for at in range(len(tile)):
                total += tile[at]
        return total

    tile = new_factor(2**12, 16).ravel().view(np.int64)
    tile[:] = 1
    clock.time(partial(read, tile, 4 * rank * source().nnz // tile.nbytes), repeat=9)
