"""Running text as windows of word numbers, and the count model that a neural one has to beat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

PAD, UNKNOWN = "<edge of line>", "<unknown word>"  # no token holds a space


def vocabulary(tokens: Sequence[str], min_count: int) -> list[str]:
    """What a model can predict, commonest first. UNKNOWN stands for all rarer words, and PAD for a line's end."""
    counts = Counter(tokens)
    kept = Counter({word: count for word, count in counts.items() if count >= min_count or word == PAD})
    kept.update({UNKNOWN: counts.total() - kept.total(), PAD: 0})
    return [word for word, _ in kept.most_common()]


def windows(numbers: np.ndarray, width: int, pad: int) -> np.ndarray:
    """For each token, the places of the `width` before it; -1 for any place before the start of its line."""
    places = np.arange(len(numbers), dtype=np.int32)
    line_starts = np.maximum.accumulate(np.where(np.roll(numbers, 1) == pad, places, 0))
    before = places[:, None] + np.arange(-width, 0, dtype=np.int32)
    return np.where(before >= line_starts[:, None], before, -1)


@dataclass(frozen=True)
class _Order:
    """The n-grams of one length. A history is numbered by its place in `histories`."""

    histories: np.ndarray
    """Sorted keys: the number of the history without its first word, times the vocabulary's size, plus that word."""
    grams: np.ndarray
    """Sorted keys: the history's number, times the vocabulary's size, plus the next word."""
    direct: np.ndarray
    """For each n-gram, max(c - D, 0) / c(history)."""
    left_over: np.ndarray
    """For each history, the probability that discounting leaves to the shorter one."""


def _places(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


class KneserNey:
    """Interpolated Kneser-Ney smoothing, down to a uniform distribution over `size` words.

    P(w | h) = max(c(h w) - D, 0) / c(h) + D N(h) / c(h) P(w | h without its first word), where N(h) counts the distinct
    words after h. Below the longest order, c counts the distinct words before an n-gram. Each order has the discount
    D = n₁ / (n₁ + 2 n₂), from the numbers of n-grams with c = 1 and 2. With no context it is a smoothed unigram model.
    """

    def __init__(self, contexts: np.ndarray, targets: np.ndarray, size: int):
        self.size = size
        history = np.zeros(len(targets), np.int64)
        tables = []
        for keys in self._first_words(contexts):
            histories, history = np.unique(history * size + keys, return_inverse=True)
            tables.append((histories, history * size + targets))
        self.orders: list[_Order] = []
        counted = np.arange(len(targets))  # then one token for each distinct n-gram of the next longer order
        for histories, keys in reversed(tables):
            grams, firsts, counts = np.unique(keys[counted], return_index=True, return_counts=True)
            counted = counted[firsts]
            ones, twos = max(np.sum(counts == 1), 1), np.sum(counts == 2)
            discount = ones / (ones + 2 * twos)
            totals = np.bincount(grams // size, counts)
            left_over = discount * np.bincount(grams // size) / totals
            self.orders.insert(0, _Order(histories, grams, (counts - discount) / totals[grams // size], left_over))

    @staticmethod
    def _first_words(contexts: np.ndarray) -> list[np.ndarray]:
        """The first word of the histories of each length, from the empty one up."""
        return [np.zeros(len(contexts), np.int64), *contexts.T[::-1]]

    def _histories(self, contexts: np.ndarray) -> list[np.ndarray]:
        """Each context's history at every order; -1 where it was never seen."""
        found = [np.zeros(len(contexts), np.int64)]
        for order, words in zip(self.orders, self._first_words(contexts), strict=True):
            found.append(_places(order.histories, found[-1] * self.size + words))
        return found[1:]

    def probabilities(self, contexts: np.ndarray, targets: np.ndarray) -> np.ndarray:
        result = np.full(len(targets), 1 / self.size)
        for order, history in zip(self.orders, self._histories(contexts), strict=True):
            gram = _places(order.grams, history * self.size + targets)
            mixed = np.where(gram >= 0, order.direct[gram], 0) + order.left_over[history] * result
            result = np.where(history >= 0, mixed, result)
        return result

    def likeliest(self, contexts: np.ndarray, never: int) -> np.ndarray:
        """For each context the most probable word other than `never`."""
        histories, same = np.unique(np.column_stack(self._histories(contexts)), axis=0, return_inverse=True)
        # In sorted order neighbours share their shorter histories, so each distribution is made once.
        distributions = [np.full(self.size, 1 / self.size)]
        previous: list[int] = []
        best = np.empty(len(histories), np.int64)
        for row, numbers in enumerate(histories.tolist()):
            shared = sum(a == b >= 0 for a, b in zip(numbers, previous, strict=False))
            del distributions[shared + 1 :]
            for order, history in zip(self.orders[shared:], numbers[shared:], strict=True):
                if history >= 0:
                    seen = slice(*np.searchsorted(order.grams, [history * self.size, (history + 1) * self.size]))
                    distributions.append(distributions[-1] * order.left_over[history])
                    distributions[-1][order.grams[seen] % self.size] += order.direct[seen]
            distributions[-1][never] = 0
            best[row], previous = distributions[-1].argmax(), numbers
        return best[same]
