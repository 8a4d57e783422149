"""Labelled trees: bracket notation, shift-reduce transitions, and the splits of a sentiment treebank."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.files.opening import StrPath
from latentsvo.tasks import text

SHIFT, REDUCE = "shift", "reduce"
UNLABELLED = -1
SPLITS = ("train", "dev", "test")
MAX_WORDS = 1000

_LABELS = ("0", "1", "2", "3", "4")
_PIECE = re.compile(r"[()]|[^() \t]+")  # a no-break space belongs to its word
_TREE_START = re.compile(r"\(\s*+[^\s()]*+\s*+\(|\(\d [^ ()]+\)$")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")"}


@dataclass(frozen=True)
class Tree:
    """Words, and for each node its number of children and its label. Children come before parents, the root last."""

    words: tuple[str, ...]
    arities: tuple[int, ...]
    labels: tuple[int, ...]

    @classmethod
    def parse(cls, brackets: str, labelled: bool = True) -> Tree:
        """Read ``(3 (2 a) (4 gem))``. If not `labelled`, any tags, such as a parser's ``NP``, are passed over."""
        words: list[str] = []
        nodes: list[tuple[int, int]] = []
        open_nodes: list[tuple[str, int]] = []  # the tag, and the number of children so far
        pieces = _PIECE.findall(brackets)[::-1]
        if not pieces:
            raise InputError("expected a tree such as (3 (2 a) (4 gem)), found nothing.")
        while pieces:
            piece = pieces.pop()
            if nodes and not open_nodes:
                raise InputError(f"found {piece!r} after the end of the tree. Write one tree a line.")
            if piece == "(":
                open_nodes.append((pieces.pop() if pieces and pieces[-1] not in ("(", ")") else "", 0))
                continue
            if piece != ")":
                if not open_nodes or open_nodes[-1][1] or pieces[-1:] not in ([")"], []):
                    raise InputError(f"expected a bracket and a label for each word, as in (2 film), found {piece!r}.")
                words.append(_ESCAPES.get(piece, piece.replace("\\/", "/").replace("\\*", "*")))
                if not pieces:
                    break
                pieces.pop()
            elif not open_nodes or not open_nodes[-1][1]:
                raise InputError("found a ')' with no word or subtree before it. Write a word as (2 film).")
            tag, children = open_nodes.pop()
            if labelled and tag not in _LABELS:
                raise InputError(f"expected a label from 0 to 4, found {repr(tag) if tag else 'none'}.")
            nodes.append((children, int(tag) if labelled else UNLABELLED))
            if open_nodes:
                open_nodes[-1] = (open_nodes[-1][0], open_nodes[-1][1] + 1)
        if open_nodes:
            raise InputError(f"the tree lacks {len(open_nodes)} closing ')'. Write each tree whole on one line.")
        arities, labels = zip(*nodes, strict=True)
        return cls(tuple(words), arities, labels)

    @classmethod
    def flat(cls, words: Sequence[str]) -> Tree:
        """A sentence with no parse: every word is a child of the root."""
        if not words:
            raise InputError("expected a sentence, found no words.")
        return cls(tuple(words), (0,) * len(words) + (len(words),), (UNLABELLED,) * (len(words) + 1))

    @classmethod
    def from_transitions(
        cls, words: Sequence[str], transitions: Sequence[str], labels: Sequence[int] | None = None
    ) -> Tree:
        """SHIFT puts the next word on a stack, and REDUCE joins the top two subtrees. Each makes one node."""
        depth = 0
        for number, transition in enumerate(transitions, 1):
            if transition not in (SHIFT, REDUCE):
                raise InputError(f"Transition {number} should be {SHIFT!r} or {REDUCE!r}, not {transition!r}.")
            depth += 1 if transition == SHIFT else -1
            if depth < 1:
                raise InputError(f"Transition {number} reduces, but the stack holds fewer than two subtrees.")
        if depth != 1 or len(transitions) != 2 * len(words) - 1:
            raise InputError(f"{len(words)} words need as many shifts and one reduce fewer.")
        if labels is not None and len(labels) != len(transitions):
            raise InputError(f"Expected a label for each of the {len(transitions)} transitions, found {len(labels)}.")
        arities = tuple(0 if transition == SHIFT else 2 for transition in transitions)
        return cls(tuple(words), arities, (UNLABELLED,) * len(arities) if labels is None else tuple(labels))

    def __post_init__(self) -> None:
        if len(self.words) > MAX_WORDS:
            raise InputError(f"found {len(self.words):,} words, over the limit of {MAX_WORDS:,}. Give one sentence.")

    def transitions(self) -> list[str]:
        """The shifts and reduces that build `binarized`."""
        return [REDUCE if arity else SHIFT for arity in self.binarized().arities]

    def binarized(self) -> Tree:
        """Wider nodes branch to the right through unlabelled ones; an only child takes its parent's place."""
        arities: list[int] = []
        labels: list[int] = []
        for arity, label in zip(self.arities, self.labels, strict=True):
            added = [2] * (arity - 1) if arity else [0]
            arities += added
            labels += [UNLABELLED] * len(added)
            labels[-1] = label
        return Tree(self.words, tuple(arities), tuple(labels))


def as_tree(item: Tree | str, need_parse: bool) -> Tree:
    """A tree with any tags or, unless `need_parse`, a plain sentence."""
    if isinstance(item, Tree):
        return item
    if _TREE_START.match(item.strip()) or (need_parse and item.lstrip().startswith("(")):
        return Tree.parse(item.strip(), labelled=False)
    if need_parse:
        raise InputError(
            "this model composes along a parse, so it needs a tree such as (S (NP it) (VP works)), not a plain "
            "sentence. Parse the sentence, or use a sequence model such as lstm."
        )
    return Tree.flat(text.tokenize(item))


def read_trees(path: StrPath | zipfile.Path) -> list[Tree]:
    """A file with one labelled tree a line."""
    return text.parse_lines(path, Tree.parse, "one tree a line, such as (3 (2 a) (4 gem))")


def read_treebank(path: StrPath) -> dict[str, list[Tree]]:
    """``train.txt``, ``dev.txt`` and ``test.txt`` from a folder or a zip file, at its top or under ``trees/``."""
    path = Path(path)
    if path.is_dir():
        return _read_splits(path)
    if not zipfile.is_zipfile(path):
        raise InputError(f"{path}: expected a folder or a zip file that holds train.txt, dev.txt and test.txt.")
    with zipfile.ZipFile(path) as archive:
        return _read_splits(zipfile.Path(archive))


def _read_splits(folder: Path | zipfile.Path) -> dict[str, list[Tree]]:
    folder = folder / "trees" if (folder / "trees" / "train.txt").exists() else folder
    for split in SPLITS:
        if not (folder / f"{split}.txt").exists():
            raise InputError(f"{folder} has no {split}.txt. A treebank needs train.txt, dev.txt and test.txt.")
    return {split: read_trees(folder / f"{split}.txt") for split in SPLITS}


def two_way(trees: Iterable[Tree]) -> list[Tree]:
    """The binary task: negative is 0 and positive 1. Neutral sentences go, and neutral phrases lose their label."""
    sides = {0: 0, 1: 0, 2: UNLABELLED, 3: 1, 4: 1, UNLABELLED: UNLABELLED}
    return [Tree(t.words, t.arities, tuple(sides[label] for label in t.labels)) for t in trees if t.labels[-1] != 2]
