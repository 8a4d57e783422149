"""A measure's figures with their bootstrap intervals, paired significance tests, and the raters' agreement.

`values` are (systems x items), each row from the measure's `prepare`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from latentsvo.evaluation.measures import Measure, Ratings

CONFIDENCE = 0.95
MAX_PAIRED_RATERS = 200
"""Agreement between pairs is taken over this many raters at most: those with the most items."""

_MIN_SHARED_ITEMS = 3  # fewer give a correlation of ±1 whatever was rated
_BATCH_CELLS = 1 << 16  # of a weight matrix, so that it stays in the processor's cache
_MIN_BATCH = 16
_ROUNDING = 1e-12  # differences this close are equal


def figures(measure: Measure, values: np.ndarray) -> np.ndarray:
    """The figures on the data itself, as (figures x systems). NaN where one is undefined."""
    return measure.figures(values, np.ones((values.shape[1], 1)))[:, :, 0]


def intervals(measure: Measure, values: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Percentile intervals, as (figures x systems x 2), from resampling items with all their judgments.

    Every system sees the same resamples. Those in which a figure is undefined are left out.
    """
    units, count = measure.units, measure.units.max() + 1
    generator = np.random.default_rng(seed)
    resampled = np.empty((len(measure.names), len(values), resamples))
    for start, size in _batches(resamples, len(units)):
        drawn = generator.integers(count, size=(size, count)) * size + np.arange(size)[:, None]
        draws = np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size).astype(np.float64)
        resampled[:, :, start : start + size] = measure.figures(values, draws[units])

    bounds = np.full((*resampled.shape[:2], 2), np.nan)
    defined = ~np.isnan(resampled).all(axis=2)
    if defined.any():
        bounds[defined] = np.nanquantile(resampled[defined], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=1).T
    return bounds


def p_values(
    measure: Measure, first: np.ndarray, second: np.ndarray, shuffles: int, seed: int, figure: int = 0
) -> np.ndarray:
    """Two-sided tests that each system of `first` has the same `figure` as its partner in `second`.

    Stratified shuffling (Yeh 2000): the two systems trade their values of each item with probability ½. If the gap
    is as large as the real one in k of n shuffles, p = (k + 1) / (n + 1). NaN where the real gap is undefined.
    """
    gap = np.abs(figures(measure, first)[figure] - figures(measure, second)[figure])
    units, twice, both = measure.units, measure.doubled(), np.hstack([first, second])
    generator = np.random.default_rng(seed)
    as_large, defined = np.zeros((2, len(gap)))
    for _, size in _batches(shuffles, 2 * len(units)):
        traded = (generator.random((size, units.max() + 1)) < 0.5).T[units]
        draws = np.vstack([~traded, traded]).astype(np.float64, order="C")
        gaps = np.abs(twice.figures(both, draws)[figure] - twice.figures(both, 1 - draws)[figure])
        as_large += (gaps >= gap[:, None] - _ROUNDING).sum(axis=1)
        defined += (~np.isnan(gaps)).sum(axis=1)
    return np.where(np.isnan(gap), np.nan, (as_large + 1) / (defined + 1))


def agreement(ratings: Ratings) -> tuple[float, float]:
    """Mean ρ between two raters on the items that they share, and between a rater and the mean of the others.

    A rater who rated an item twice counts once, with their mean. NaN where too few items are shared.
    """
    judgments = pd.DataFrame({"item": ratings.item, "rater": ratings.rater, "value": ratings.value})
    judgments = judgments.groupby(["item", "rater"], as_index=False)["value"].mean()

    busiest = judgments["rater"].value_counts().sort_index().nlargest(MAX_PAIRED_RATERS).index
    grid = judgments[judgments["rater"].isin(busiest)].pivot(index="item", columns="rater", values="value")
    pairs = grid.corr(method="spearman", min_periods=_MIN_SHARED_ITEMS).to_numpy()[np.triu_indices(len(busiest), 1)]

    by_item = judgments.groupby("item")["value"]
    others = (by_item.transform("sum") - judgments["value"]) / (by_item.transform("size") - 1)
    shared = judgments.assign(others=others.round(12)).dropna()
    against_others = [
        rows[["value", "others"]].corr(method="spearman", min_periods=_MIN_SHARED_ITEMS).iat[0, 1]
        for _, rows in shared.groupby("rater")
    ]
    return float(pd.Series(pairs, dtype=float).mean()), float(pd.Series(against_others, dtype=float).mean())


def _batches(samples: int, items: int) -> Iterator[tuple[int, int]]:
    """The start and size of each batch of samples."""
    size = max(_MIN_BATCH, _BATCH_CELLS // items)
    return ((start, min(size, samples - start)) for start in range(0, samples, size))
