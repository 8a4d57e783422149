"""Networks from word vectors to phrase vectors.

Each takes the vectors of a forest's words, the forest and the numbers of some of its nodes, and returns a vector of
length `size` for each of those nodes.
"""

from collections import defaultdict

import numpy as np

from latentsvo._base.arrays import ranges
from latentsvo.tasks.forest import Forest
from latentsvo.tasks.neural import Tensor, nn, torch

_MATRIX_RANK = 3
_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


class _Linear(nn.Linear):
    """Sends large products to oneDNN, which uses AVX-512 on processors where PyTorch's BLAS does not."""

    def forward(self, input: Tensor) -> Tensor:
        rows = len(input)
        if not _ONEDNN or input.ndim != 2 or min(rows, self.out_features) < 48:
            return super().forward(input)
        padding = -rows % max(16, 2 ** (rows.bit_length() - 4))  # oneDNN compiles a kernel for each shape
        return super().forward(nn.functional.pad(input, (0, 0, 0, padding)).to_mkldnn()).to_dense()[:rows]


def _rows(matrix: Tensor, numbers: np.ndarray) -> Tensor:
    return matrix.index_select(0, torch.from_numpy(numbers))


def _lstm_state(gates: Tensor, remembered: Tensor | float) -> Tensor:
    """[h; c] from the input gate, output gate and candidate: c = i ⊙ u + what is remembered, h = o ⊙ tanh c."""
    input_gate, output_gate, candidate = gates.chunk(3, dim=1)
    cell = input_gate.sigmoid() * candidate.tanh() + remembered
    return torch.cat([output_gate.sigmoid() * cell.tanh(), cell], dim=1)


class Bag(nn.Module):
    """The sum of a phrase's words, passed through `layers`."""

    def __init__(self, size: int, *layers: nn.Module):
        super().__init__()
        self.size, self.layers = size, nn.Sequential(*layers)

    def forward(self, words: Tensor, forest: Forest, wanted: np.ndarray) -> Tensor:
        firsts, lengths = forest.nodes["first_word"][wanted], forest.nodes["length"][wanted]
        members, starts = torch.from_numpy(ranges(firsts, lengths)), torch.from_numpy(np.cumsum(lengths) - lengths)
        return self.layers(nn.functional.embedding_bag(members, words, starts, mode="sum"))


class Recurrent(nn.Module):
    """The last state after reading a phrase from the left: h = tanh(W x + U h), or an LSTM's.

    W x is computed once a word, and phrases that start at the same word share one run.
    """

    def __init__(self, dimensions: int, size: int, lstm: bool):
        super().__init__()
        self.size, self.lstm = size, lstm
        self.input = _Linear(dimensions, 4 * size if lstm else size)
        self.recurrent = _Linear(size, self.input.out_features, bias=False)

    def step(self, inputs: Tensor, state: Tensor) -> Tensor:
        if not self.lstm:
            return (inputs + self.recurrent(state)).tanh()
        hidden, cell = state.chunk(2, dim=1)
        gates, forget = (inputs + self.recurrent(hidden)).split(3 * self.size, dim=1)
        return _lstm_state(gates, (forget + 1).sigmoid() * cell)

    def forward(self, words: Tensor, forest: Forest, wanted: np.ndarray) -> Tensor:
        firsts, lengths = forest.nodes["first_word"][wanted], forest.nodes["length"][wanted]
        longest = np.zeros(len(words), np.int64)
        np.maximum.at(longest, firsts, lengths)
        runs = np.argsort(-longest, kind="stable")  # by first word; the runs still going are always the first ones
        going = np.cumsum(np.bincount(longest)[::-1])[::-1][1:]
        inputs = self.input(words)
        state = words.new_zeros(going[0], 2 * self.size if self.lstm else self.size)
        hidden = []
        for offset, count in enumerate(going):
            state = self.step(_rows(inputs, runs[:count] + offset), state[:count])
            hidden.append(state[:, : self.size])
        return _rows(torch.cat(hidden), (np.cumsum(going) - going)[lengths - 1] + np.argsort(runs)[firsts])


class Recursive(nn.Module):
    """Composes a forest from the words up, all the nodes of one height at once.

    A node's state is one row, whose first `size` numbers are its vector.
    """

    size: int

    def leaves(self, words: Tensor, codes: np.ndarray) -> Tensor:
        raise NotImplementedError

    def compose(self, children: Tensor, parents: np.ndarray) -> Tensor:
        """The states of some nodes, from those of their children in order. `parents` numbers the nodes from 0."""
        raise NotImplementedError

    def forward(self, words: Tensor, forest: Forest, wanted: np.ndarray) -> Tensor:
        heights = forest.nodes["height"]
        parents = np.arange(len(heights)) + forest.nodes["to_parent"]
        needed_at = np.where(forest.nodes["to_parent"] > 0, heights[parents], 0)
        # Each state is handed straight to the level that needs it. With one table of all states instead, the
        # backward pass would copy that table at every level.
        waiting: dict[int, list[tuple[np.ndarray, Tensor]]] = defaultdict(list)
        levels = np.split(np.argsort(heights, kind="stable"), np.cumsum(np.bincount(heights))[:-1])
        vectors = []
        for height, nodes in enumerate(levels):
            if height == 0 and self.training:
                states = self.leaves(words, forest.codes)
            elif height == 0:  # without dropout, a word's state is the same wherever it stands
                _, firsts, same = np.unique(forest.codes @ [2**32, 1], return_index=True, return_inverse=True)
                states = _rows(self.leaves(_rows(words, firsts), forest.codes[firsts]), same)
            else:
                numbers, pieces = zip(*waiting.pop(height), strict=True)
                children = np.concatenate(numbers)
                order = np.lexsort((children, parents[children]))
                states = self.compose(_rows(torch.cat(pieces), order), np.searchsorted(nodes, parents[children[order]]))
            vectors.append(states[:, : self.size])
            order = np.argsort(needed_at[nodes])
            targets, counts = np.unique(needed_at[nodes], return_counts=True)
            groups = np.split(nodes[order], np.cumsum(counts)[:-1])
            for target, group, piece in zip(targets, groups, _rows(states, order).split(counts.tolist()), strict=True):
                waiting[target].append((group, piece))
        return _rows(torch.cat(vectors), np.argsort(np.concatenate(levels))[wanted])


class TreeRNN(Recursive):
    """The plain recursive network: p = tanh(W [a; b])."""

    def __init__(self, dimensions: int, size: int):
        super().__init__()
        self.size, self.leaf, self.pair = size, _Linear(dimensions, size), _Linear(2 * size, size)

    def leaves(self, words: Tensor, codes: np.ndarray) -> Tensor:
        return self.leaf(words).tanh()

    def compose(self, children: Tensor, parents: np.ndarray) -> Tensor:
        return self.pair(children.view(-1, 2 * self.size)).tanh()


class _TreeLSTM(Recursive):
    def __init__(self, dimensions: int, size: int):
        super().__init__()
        self.size, self.leaf = size, _Linear(dimensions, 3 * size)

    def leaves(self, words: Tensor, codes: np.ndarray) -> Tensor:
        return _lstm_state(self.leaf(words), 0)


class NaryTreeLSTM(_TreeLSTM):
    """Tai, Socher & Manning (2015) with N = 2: every gate, and a forget gate for each child, sees [h_left; h_right]."""

    def __init__(self, dimensions: int, size: int):
        super().__init__(dimensions, size)
        self.pair = _Linear(2 * size, 5 * size)

    def compose(self, children: Tensor, parents: np.ndarray) -> Tensor:
        hidden, cells = children.view(-1, 2, 2, self.size).unbind(2)
        gates, forget = self.pair(hidden.flatten(1)).split(3 * self.size, dim=1)
        return _lstm_state(gates, ((forget + 1).sigmoid().view_as(cells) * cells).sum(1))


class ChildSumTreeLSTM(_TreeLSTM):
    """Tai, Socher & Manning (2015): any number of children, in any order. Gates see Σ h, and a forget gate one h."""

    def __init__(self, dimensions: int, size: int):
        super().__init__(dimensions, size)
        self.gates, self.forget = _Linear(size, 3 * size), _Linear(size, size)

    def compose(self, children: Tensor, parents: np.ndarray) -> Tensor:
        hidden, cells = children.chunk(2, dim=1)
        kept = torch.cat([hidden, (self.forget(hidden) + 1).sigmoid() * cells], dim=1)
        sums = kept.new_zeros(parents[-1] + 1, 2 * self.size).index_add(0, torch.from_numpy(parents), kept)
        hidden_sum, remembered = sums.chunk(2, dim=1)
        return _lstm_state(self.gates(hidden_sum), remembered)


class MatrixVector(Recursive):
    """Socher et al. (2012): children (a, A) and (b, B) give p = tanh(W [Ba; Ab]) and P = W_M [A; B].

    A word's matrix is I + diag(d) + UV, of rank 3 beside the diagonal, and I for a word not seen in training.
    """

    def __init__(self, dimensions: int, size: int, words: int):
        super().__init__()
        self.size, self.leaf, self.pair = size, _Linear(dimensions, size), _Linear(2 * size, size)
        self.factors = nn.Embedding(words + 1, (2 * _MATRIX_RANK + 1) * size, padding_idx=0, sparse=True)
        self.factors.weight.data *= 0.01
        self.mix = nn.Parameter(torch.eye(size).repeat(1, 2) / 2)

    def leaves(self, words: Tensor, codes: np.ndarray) -> Tensor:
        factors = self.factors(torch.tensor(codes[:, 1], device="cpu")).view(len(words), -1, self.size)
        u, v, diagonal = factors.split(_MATRIX_RANK, dim=1)
        matrices = u.mT @ v + torch.diag_embed(1 + diagonal[:, 0])
        return torch.cat([self.leaf(words).tanh(), matrices.flatten(1)], dim=1)

    def compose(self, children: Tensor, parents: np.ndarray) -> Tensor:
        vectors, matrices = children.view(-1, 2, 1 + self.size, self.size).split([1, self.size], dim=2)
        modified = (matrices * vectors.flip(1)).sum(3).flip(1)  # [Ba; Ab]
        matrix = self.mix @ matrices.flatten(1, 2)
        return torch.cat([self.pair(modified.flatten(1)).tanh(), matrix.flatten(1)], dim=1)


def build(model: str, dimensions: int, size: int, words: int) -> Bag | Recurrent | Recursive:
    """The encoder of a sentiment model, for word vectors of these `dimensions` and this many training `words`."""
    match model:
        case "bow" | "cbow":
            return Bag(dimensions)
        case "deep-cbow":
            return Bag(size, _Linear(dimensions, size), nn.Tanh(), _Linear(size, size), nn.Tanh())
        case "rnn" | "lstm":
            return Recurrent(dimensions, size, lstm=model == "lstm")
        case "mv-rnn":
            return MatrixVector(dimensions, size, words)
    return {"tree-rnn": TreeRNN, "child-sum": ChildSumTreeLSTM, "tree-lstm": NaryTreeLSTM}[model](dimensions, size)
