"""Accelerated multiplicative updates for X ≈ ABᵀ under the Kullback-Leibler divergence; docs/nmf.md explains them.

A is W and B is Hᵀ. Both are float32 with zero columns as padding (`new_factor`), and X is scaled to about 1.
They are NumPy's arrays or PyTorch's, as the blocks of X are, and stay on their device throughout.
A *share* is the part of a row's total that one component explains: A[i, k] · Σ_j B[j, k] / Σ_j X[i, j].
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from latentsvo.factorize._nmf_kernel import TINY
from latentsvo.factorize._products import Array, Block, library, new_like

ROUNDING = 2e-7  # how far float32 blurs the loss, as a part of the sum of X
_MOST_MOMENTUM = 1.0  # in logarithms
_GAIN, _KEPT = 2.5, 0.85  # momentum gains so many times a step, and keeps this part of itself
_OPENING_POWER = 8  # of the first step from an even A, which tells the components apart only faintly
_FIRST_BOOST, _BOOST_KEPT = 1.5, 0.8  # later steps are raised to the power 1 + boost, which fades
_FIRST_FLOOR = 0.4  # a floor is the least share, as a part of the component's share of all of X
_LEAST_SHARE = 1e-11  # keeps clear of denormal numbers, which are slow
_CUTS = (0.03, 0.003, 1e-6)  # a cut is the least share that is kept, as a part of the even share 1 / rank
_FOLD_IN_CUT = 0.01
_LONGEST_STEP = 30  # in logarithms, well within float32
_WINDOW = 5  # iterations over which the stopping rule averages
_LAST_ITERATIONS = 3  # before max_iter, in which the floor is taken away
_FOLD_IN_STEPS = 80
_SETTLING_STEPS = 10


class Factor:
    """One factor, beside the blocks of X (for A) or Xᵀ (for B) that update it. `run` maps a function over blocks."""

    def __init__(self, blocks: list[Block], values: Array, run: Callable) -> None:
        self.blocks, self.values, self.run = blocks, values, run
        self.previous = new_like(values)
        self.momentum = new_like(values)

    def update(self, other: Array, floor: Array | float, *, power: float | None, with_loss: bool = False) -> float:
        """Take one step with the other factor fixed: raised to a `power` and with momentum, or else a plain one.

        Returns the loss *before* the step, if asked for.
        """
        sums = _column_sums(other)

        def update_block(block: Block) -> float:
            values, momentum = self.values[block.rows], self.momentum[block.rows]
            step, log_sum = block.product(values, other, with_loss)
            step *= _reciprocal(sums)
            shares = values * sums
            loss = log_sum + _excess(shares, block) if with_loss else 0.0
            if power:
                _accelerate(step, momentum, power)
            else:
                momentum[:] = 0
            shares *= step
            self._store(block, shares, sums, floor)
            return loss

        loss = sum(self.run(update_block, self.blocks))
        self.swap()
        return max(loss, 0.0)

    def cut(self, other: Array, least: float) -> None:
        """Set to zero the entries whose share is under `least`."""
        sums = _column_sums(other)

        def cut_block(block: Block) -> None:
            shares = self.values[block.rows] * sums
            shares *= shares >= least * block.totals
            self._store(block, shares, sums, floor=0.0)

        list(self.run(cut_block, self.blocks))
        self.swap()

    def swap(self) -> None:
        """Exchange the values with those before the last change, which undoes it."""
        self.values, self.previous = self.previous, self.values

    def _store(self, block: Block, shares: Array, sums: Array, floor: Array | float) -> None:
        """Write the next values, scaled so that each row of ABᵀ sums as X's does, which is its best scale."""
        xp = library(shares)
        shares *= _reciprocal(shares.sum(axis=1, keepdims=True))
        xp.clip(shares, floor, None, out=shares)
        shares *= _reciprocal(sums)
        xp.multiply(shares, block.totals, out=self.previous[block.rows])


@dataclass
class Solution:
    A: Array
    B: Array
    losses: list[float]  # after each iteration
    converged: bool


def solve(A: Factor, B: Factor, rank: int, max_iter: int, tol: float, report: Callable[[float], None]) -> Solution:
    """Alternate updates of B and A from a positive start. `report` gets each iteration's loss, which never rises."""
    total = sum(float(block.totals.sum()) for block in A.blocks)
    floor, boost = _FIRST_FLOOR, _FIRST_BOOST
    losses: list[float] = []
    converged = False

    def floors() -> Array:
        masses = _column_sums(A.values) * _column_sums(B.values)
        return (floor * masses / masses.sum()).clip(_LEAST_SHARE, 1)

    def iterate(power: float | None) -> float:
        least = floors()
        B.update(A.values, least, power=power)
        is_last = len(losses) == max_iter - 1
        return A.update(B.values, 0.0 if is_last else least, power=None if is_last else power, with_loss=True)

    # A's update measures the loss that it starts from, so A runs half an iteration ahead of `losses`.
    is_even = bool((A.values[:, :rank] == 1).all())
    A.update(B.values, floors(), power=_OPENING_POWER if is_even else 1)
    measured = new_like(A.values)  # the A of losses[-1]
    while len(losses) < max_iter and not converged:
        loss = iterate(1 + boost)
        if losses and loss > losses[-1] + ROUNDING * total:  # it overshot: go back, and take a plain step
            A.values[:] = measured
            B.swap()
            floor, boost = floor / 4, boost / 4
            loss = iterate(None)
        measured, A.previous = A.previous, measured
        if losses:
            floor = _next_floor(floor, (losses[-1] - loss) / total)
        losses.append(loss)
        boost *= _BOOST_KEPT
        if max_iter - len(losses) <= _LAST_ITERATIONS:
            floor /= 8
        report(loss)
        converged = tol > 0 and len(losses) > _WINDOW and losses[-1 - _WINDOW] - loss <= _WINDOW * tol * loss

    # A last plain step, whose gain is spent on exact zeros: make the deepest cut that it pays for.
    if len(losses) < max_iter:  # otherwise it was just taken
        A.values = measured
        A.update(B.values, 0.0, power=None)
    for least in _CUTS:
        A.cut(B.values, least / rank)
        loss = measure(A, B.values)
        if loss <= losses[-1] + ROUNDING * total or least == _CUTS[-1]:
            break
        A.swap()
    return Solution(A.values, B.values, [*losses[:-1], loss], converged)


def fold_in(A: Factor, B: Array, rank: int) -> Array:
    """Fit A to a fixed B. The schedule is fixed, so that no row's result depends on another row."""
    for floor in np.geomspace(_FIRST_FLOOR, 1e-5, _FOLD_IN_STEPS):
        A.update(B, float(floor) / rank, power=1)
    A.cut(B, _FOLD_IN_CUT / rank)
    for _ in range(_SETTLING_STEPS):
        A.update(B, 0.0, power=None)
    return A.values


def measure(A: Factor, B: Array) -> float:
    """The loss as it stands."""
    sums = _column_sums(B)

    def block_loss(block: Block) -> float:
        values = A.values[block.rows]
        return block.product(values, B, with_loss=True)[1] + _excess(values * sums, block)

    return max(sum(A.run(block_loss, A.blocks)), 0.0)


def _accelerate(step: Array, momentum: Array, power: float) -> None:
    """Lengthen the multiplicative `step` in place, for each entry that keeps moving the same way."""
    xp = library(step)
    xp.log(xp.clip(step, TINY, 1 / TINY, out=step), out=step)
    same_way = momentum * step >= 0
    momentum *= _KEPT
    momentum += _GAIN * step
    momentum *= same_way
    xp.clip(momentum, -_MOST_MOMENTUM, _MOST_MOMENTUM, out=momentum)
    step *= power
    step += momentum
    xp.exp(xp.clip(step, -_LONGEST_STEP, _LONGEST_STEP, out=step), out=step)


def _next_floor(floor: float, gain: float) -> float:
    """Lower the floor, faster when what it may cost is large beside the last `gain` in loss per unit of X."""
    return max(min(0.8 * floor, 2 * gain), 0.5 * floor)


def _column_sums(factor: Array) -> Array:
    return library(factor).ones_like(factor[:, 0]) @ factor


def _reciprocal(values: Array) -> Array:
    """1 / values, and zero for zero."""
    return (values > 0) / values.clip(TINY, np.inf)


def _excess(shares: Array, block: Block) -> float:
    """Σ ABᵀ - Σ X over the block: the part of the loss that needs no product."""
    return float((shares.sum(axis=1, keepdims=True) - block.totals).sum())
