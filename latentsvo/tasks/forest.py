"""Many trees as flat arrays, so that a network takes a whole level of a minibatch in one step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from latentsvo._base.arrays import ranges
from latentsvo.tasks.trees import Tree

_NODE = np.dtype([(name, np.int64) for name in ("height", "to_parent", "first_word", "length", "label")])


@dataclass(frozen=True)
class Forest:
    """The words of all the trees in a row, and likewise their nodes, children before parents.

    A node has a `height` (0 for a word), the distance `to_parent` among the nodes (0 for a root), the `first_word`
    and `length` of its phrase, and a `label`.
    """

    codes: np.ndarray
    """Each word as `Embedding.encode` gives it."""
    nodes: np.ndarray
    roots: np.ndarray

    @classmethod
    def of(cls, trees: Sequence[Tree], codes: np.ndarray) -> Forest:
        nodes: list[list[int]] = []
        word = 0
        for tree in trees:
            stack: list[int] = []
            for arity, label in zip(tree.arities, tree.labels, strict=True):
                children = [stack.pop() for _ in range(arity)]
                height = 0
                for child in children:
                    nodes[child][1] = len(nodes) - child
                    height = max(height, nodes[child][0] + 1)
                first = nodes[children[-1]][2] if children else word
                word += not children
                stack.append(len(nodes))
                nodes.append([height, 0, first, word - first, label])
        table = np.array(nodes, np.int64).view(_NODE).ravel()
        return cls(codes, table, np.flatnonzero(table["to_parent"] == 0))

    def __len__(self) -> int:
        return len(self.roots)

    def take(self, numbers: np.ndarray) -> Forest:
        """The forest of some of the trees."""
        roots = self.roots[numbers]
        sizes = roots - np.where(numbers > 0, self.roots[numbers - 1], -1)
        firsts, lengths = self.nodes["first_word"][roots], self.nodes["length"][roots]
        nodes = self.nodes[ranges(roots + 1 - sizes, sizes)]
        nodes["first_word"] += np.repeat(np.cumsum(lengths) - lengths - firsts, sizes)
        return Forest(self.codes[ranges(firsts, lengths)], nodes, np.cumsum(sizes) - 1)

    def batches(self, size: int) -> Iterator[Forest]:
        return map(self.take, np.split(np.arange(len(self)), range(size, len(self), size)))
