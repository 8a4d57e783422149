"""Window co-occurrence, and the sum of two tallies. A cell is listed by its key: row x columns + column."""

import numpy as np
from numpy import uint32, uint64

from latentsvo._base.kernels import index, kernel


@kernel
def list_windows(
    types: np.ndarray, ends: np.ndarray, of_type: np.ndarray, width: int, scratch: np.ndarray, keys: np.ndarray
) -> int:
    """List in `keys` each counted token with each context within `width` tokens of it, inside its sentence.

    `of_type` (types, 2) has the key of each type's first cell, and its column; either may be -1. `scratch` is
    (2, three times the longest sentence). `keys` has room for one more than all neighbours. Returns their number.
    What is not wanted is written and then overwritten, which is faster than a branch.
    """
    near, counted = scratch[0], scratch[1]
    size = first = index(0)
    for stop in ends:
        length = stop - first
        reach, n_counted = min(width, length - 1), 0
        for i in range(reach):
            near[i] = near[reach + length + i] = -1
        for i in range(length):
            kind = uint32(types[uint64(first + i)])
            near[uint64(reach + i)], counted[uint64(n_counted)] = of_type[kind, 1], i
            n_counted += of_type[kind, 0] >= 0
        for at in range(n_counted):
            i = index(counted[at])
            row = of_type[uint32(types[uint64(first + i)]), 0]
            for step in range(reach):
                for column in (near[uint64(i + step)], near[uint64(i + reach + 1 + step)]):
                    keys[uint64(size)] = row + column
                    size += column >= 0
        first = index(stop)
    return size


@kernel
def list_phrase_windows(
    rows: np.ndarray, tokens: np.ndarray, bounds: np.ndarray, contexts: np.ndarray, width: int, keys: np.ndarray
) -> int:
    """List in `keys` each phrase with each context within `width` of any of its tokens, but for those tokens.

    `rows` has the key of each phrase's first cell, `tokens` (3, phrases) its tokens in order (a pair repeats one),
    and `bounds` (2, phrases) the start and end of its sentence. Returns the number of keys.
    """
    size = 0
    for i in range(len(rows)):
        own, reached = (tokens[0, i], tokens[1, i], tokens[2, i]), index(bounds[0, i])
        for centre in own:
            start, reached = max(reached, centre - width), min(bounds[1, i], centre + width + 1)
            for j in range(start, reached):
                if contexts[j] >= 0 and j != own[0] and j != own[1] and j != own[2]:
                    keys[size] = rows[i] + contexts[j]
                    size += 1
    return size


@kernel
def merge(
    left: np.ndarray,
    left_counts: np.ndarray,
    right: np.ndarray,
    right_counts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Merge two tallies into `columns` and `counts`, which have room for both. Returns the number of rows."""
    i = j = size = uint64(0)
    n_left, n_right = uint64(len(left_counts)), uint64(len(right_counts))
    while i < n_left and j < n_right:
        at = 0
        while at < len(left) - 1 and left[at, i] == right[at, j]:
            columns[at, size] = left[at, i]
            at += 1
        from_left, from_right = left[at, i] <= right[at, j], left[at, i] >= right[at, j]
        columns[at, size] = min(left[at, i], right[at, j])
        for column in range(at + 1, len(left)):
            columns[column, size] = left[column, i] if from_left else right[column, j]
        counts[size] = left_counts[i] * from_left + right_counts[j] * from_right
        i, j, size = i + uint64(from_left), j + uint64(from_right), size + uint64(1)
    rest, rest_counts, start = (left, left_counts, i) if i < n_left else (right, right_counts, j)
    for row in range(index(start), len(rest_counts)):
        for column in range(len(rest)):
            columns[column, size] = rest[column, row]
        counts[size] = rest_counts[row]
        size += uint64(1)
    return index(size)
