"""What people said of a set's items, and how a system's scores are measured against it.

A resample is never built. It is a weight for each item, the times that it was drawn, and ranks follow from the
weights: a value with total weight b below it and t tied with it has the mean rank b + (t + 1) / 2.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from scipy.sparse import csc_array, csr_array


class Measure(Protocol):
    names: ClassVar[tuple[str, ...]]
    """Its figures. The first is its headline."""

    @property
    def units(self) -> np.ndarray:
        """For each item, the unit with which it is resampled, numbered from 0 without gaps."""

    def prepare(self, scores: np.ndarray) -> np.ndarray:
        """One system's scores (NaN for none) as the values that `figures` takes, on a scale that all systems share."""

    def figures(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """(figures x systems x samples), for `values` (systems x items) under `draws` (items x samples)."""

    def doubled(self) -> Measure:
        """The measure of the same items listed twice."""


@dataclass(frozen=True)
class Ratings:
    """Ratings on a scale, measured by Spearman's ρ on all judgments and on item means. One entry per judgment."""

    names: ClassVar[tuple[str, ...]] = ("rho_all", "rho_mean")
    item: np.ndarray
    """What was rated, numbered from 0 without gaps."""
    value: np.ndarray
    rater: np.ndarray | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of judgments of each item."""
        return np.bincount(self.item)

    @cached_property
    def means(self) -> np.ndarray:
        """Each item's mean, rounded so that the order of a sum cannot break a tie."""
        return np.round(np.bincount(self.item, self.value) / self.counts, 12)

    @cached_property
    def _histogram(self) -> csr_array:
        """(items x distinct ratings): how often each item got each rating."""
        return csr_array((np.ones(len(self.item)), (self.item, np.unique(self.value, return_inverse=True)[1])))

    @property
    def units(self) -> np.ndarray:
        return np.arange(len(self.counts))

    def prepare(self, scores: np.ndarray) -> np.ndarray:
        return _standings(fill_uncovered(scores))

    def figures(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        tied = self._histogram.T @ draws
        ranks = _ranks_of_levels(tied)
        # An item's judgments share its score, so the covariance needs only the sum of their ranks.
        summed_ranks = draws * (self._histogram @ ranks)
        on_all = _spearman(values, draws * self.counts[:, None], summed_ranks, _dot(tied * ranks, ranks))
        if self.counts.max() == 1:
            return np.array([on_all, on_all])
        ranks = _ranks(self.means, draws)
        return np.array([on_all, _spearman(values, draws, draws * ranks, _dot(draws * ranks, ranks))])

    def doubled(self) -> Ratings:
        return Ratings(np.concatenate([self.item, self.item + len(self.counts)]), np.tile(self.value, 2))


@dataclass(frozen=True)
class Choices:
    """Items with a right and a wrong option. A score is the right one's lead; a tie or no score counts a half."""

    names: ClassVar[tuple[str, ...]] = ("accuracy",)
    units: np.ndarray

    def prepare(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray((np.sign(np.nan_to_num(scores)) + 1) / 2)

    def figures(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        return np.array([np.einsum("mi,is->ms", values, draws) / draws.sum(axis=0)])

    def doubled(self) -> Choices:
        return Choices(np.tile(self.units, 2))


@dataclass(frozen=True)
class Labels:
    """Items that are good or bad. Every good one meets every bad one as a choice, so accuracy is the ROC's area."""

    names: ClassVar[tuple[str, ...]] = ("accuracy",)
    good: np.ndarray

    @property
    def units(self) -> np.ndarray:
        return np.arange(len(self.good))

    def prepare(self, scores: np.ndarray) -> np.ndarray:
        return _standings(scores)

    def figures(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        good, bad = draws * self.good[:, None], draws * ~self.good[:, None]
        leads = np.zeros((len(values), draws.shape[1]))
        for system, scores in enumerate(values):
            if (covered := ~np.isnan(scores)).any():
                # A centred rank among the bad items is half of the wins less the losses against them.
                leads[system] = _dot(good[covered], _ranks(scores[covered], bad[covered]))
        with np.errstate(invalid="ignore"):
            return np.array([0.5 + leads / (good.sum(axis=0) * bad.sum(axis=0))])

    def doubled(self) -> Labels:
        return Labels(np.tile(self.good, 2))


def fill_uncovered(scores: np.ndarray) -> np.ndarray:
    """Give each NaN the median of the other scores. With no score at all, every item gets the same."""
    scores = np.clip(scores, -1e300, 1e300)  # an infinite score keeps its rank, and the median stays a number
    covered = ~np.isnan(scores)
    return np.where(covered, scores, np.median(scores[covered]) if covered.any() else 0.0)


def _standings(scores: np.ndarray) -> np.ndarray:
    """Centred ranks over the number of scores, from -½ to ½. NaN stays."""
    covered = ~np.isnan(scores)
    standings = np.full(len(scores), np.nan)
    if count := np.count_nonzero(covered):
        standings[covered] = _ranks(scores[covered], np.ones((count, 1)))[:, 0] / count
    return standings


def _spearman(values: np.ndarray, weights: np.ndarray, summed_ranks: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """ρ of each system against people's centred ranks, given as their sum for each item and their sum of squares."""
    rho = np.empty((len(values), weights.shape[1]))
    for system, scores in enumerate(values):
        ranks = _ranks(scores, weights)
        with np.errstate(invalid="ignore"):
            rho[system] = _dot(ranks, summed_ranks) / np.sqrt(_dot(weights * ranks, ranks) * spread)
    return rho


def _ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mean ranks of `values` (n), centred on zero, under each column of `weights` (n x samples)."""
    level = np.unique(values, return_inverse=True)[1]
    membership = csc_array((np.ones(len(level)), level, np.arange(len(level) + 1)))
    return np.asarray(_ranks_of_levels(membership @ weights)[level])


def _ranks_of_levels(tied: np.ndarray) -> np.ndarray:
    """Centred mean ranks of distinct values in rising order, from the weight of each (values x samples)."""
    up_to = np.cumsum(tied, axis=0)
    return np.asarray(up_to - (tied + up_to[-1]) / 2)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("is,is->s", first, second))
