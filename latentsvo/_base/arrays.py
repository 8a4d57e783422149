"""Small operations on rows of numbers."""

from collections.abc import Iterator

import numpy as np


def cosines(inner: np.ndarray, first_square: np.ndarray | float, second_square: np.ndarray | float) -> np.ndarray:
    """Cosines from inner products and squared lengths. NaN where a length is zero."""
    lengths = np.sqrt(np.asarray(first_square, np.float64) * second_square)
    return np.clip(inner / np.where(lengths > 0, lengths, np.nan), -1, 1)


def row_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def row_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cosines(row_dots(first, second), row_dots(first, first), row_dots(second, second))


def rows_or(matrix: np.ndarray, numbers: np.ndarray, neutral: float | np.ndarray) -> np.ndarray:
    """The rows of `matrix` in float64, with `neutral` in every cell of an open slot."""
    return np.where((numbers >= 0)[:, None], matrix[np.maximum(numbers, 0)].astype(np.float64), neutral)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Each row at unit length. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))[..., None]
    return matrix / np.where(lengths > 0, lengths, 1)


def narrow(numbers: np.ndarray, extreme: int) -> np.ndarray:
    """Whole numbers in the smallest type that holds `extreme`."""
    return numbers.astype(np.min_scalar_type(extreme), order="C")


def groups(*keys: np.ndarray) -> list[np.ndarray]:
    """The places of each distinct combination of `keys`, in ascending order of the last key."""
    order = np.lexsort(keys)
    changes = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    return np.split(order, np.flatnonzero(changes) + 1) if len(order) else []


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, one range after another."""
    return np.repeat(starts + lengths - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def runs(length: int, size: int) -> list[slice]:
    """range(length), cut after every `size` numbers."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def descending(scores: np.ndarray) -> Iterator[int]:
    """The places of the scores that are not NaN, the greatest first. Most are sorted only if they are asked for."""
    places = np.flatnonzero(~np.isnan(scores))
    is_high = scores[places] >= (np.partition(scores[places], -128)[-128] if len(places) > 128 else -np.inf)
    for some in (places[is_high], places[~is_high]):
        yield from some[np.argsort(-scores[some], kind="stable")].tolist()
