"""The contexts of phrases. One pass over the digests finds the commonest phrases, and another counts around them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from latentsvo.corpus import _totals_kernel
from latentsvo.corpus.digest import WORD_CLASSES, Digest
from latentsvo.corpus.totals import Coder, Totals, first_keys
from latentsvo.counts.counts import PHRASE_KINDS, PhraseCounts
from latentsvo.counts.tally import Tally, tally, tally_keys, unravel


def _occurrences(digest: Digest, entries: np.ndarray, coder: Coder) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each kind, with the tokens and the word numbers (both 2 or 3 by n) of its phrases whose words are all counted."""
    verb, subject, object_ = digest.clauses.T
    noun, _, adjective = digest.links.T
    candidates = [(adjective, noun), (verb, object_), (subject, verb), (subject, verb, object_)]
    for (kind, classes), columns in zip(PHRASE_KINDS.items(), candidates, strict=True):
        tokens, wanted = np.array(columns), [[WORD_CLASSES.index(name)] for name in classes]
        counted = (coder.classes[entries[digest.words_at(tokens)]] == wanted).all(axis=0)
        tokens = tally(tokens.compress(counted, axis=1)).columns  # "cats and dogs eat fish" has one "eat fish"
        yield kind, tokens, coder.numbers[entries[digest.words_at(tokens)]]


def collect_phrases(paths: list[Path], coder: Coder) -> Totals:
    """How often each phrase occurs in some digests."""
    found: dict[str, list[np.ndarray]] = {kind: [] for kind in PHRASE_KINDS}
    for digest in map(Digest.load, paths):
        for kind, _, words in _occurrences(digest, coder.entries(digest), coder):
            found[kind].append(words)
    return {kind: tally(np.hstack(words)) for kind, words in found.items()}


def collect_phrase_windows(paths: list[Path], coder: Coder, chosen: dict[str, Tally], window: int) -> Totals:
    """The keys of the cells (row of `chosen`, context) of each kind in some digests."""
    shapes = {kind: (len(phrases.counts), coder.shape[1]) for kind, phrases in chosen.items()}
    found: dict[str, list[np.ndarray]] = {kind: [] for kind in chosen}
    for digest in map(Digest.load, paths):
        entries, edges = coder.entries(digest), np.append(0, digest.sentence_ends)
        contexts = coder.contexts[entries[digest.type_words]].take(digest.token_types)
        for kind, all_tokens, words in _occurrences(digest, entries, coder):
            rows = chosen[kind].find(words)
            tokens = np.sort(all_tokens.compress(rows >= 0, axis=1).take([0, 1, -1], axis=0), axis=0)
            bounds = edges[np.searchsorted(edges, tokens[0], "right") + np.array([[-1], [0]])]
            rows = first_keys(rows[rows >= 0], shapes[kind])
            keys = np.empty(np.minimum(bounds[1] - bounds[0], 6 * window).sum(), rows.dtype)
            found[kind].append(keys[: _totals_kernel.list_phrase_windows(rows, tokens, bounds, contexts, window, keys)])
    return {kind: tally_keys(np.concatenate(keys)) for kind, keys in found.items()}


def to_phrase_counts(phrases: Tally, keys: Tally, n_contexts: int) -> PhraseCounts:
    return PhraseCounts.from_tallies(phrases, unravel(keys, (len(phrases.counts), n_contexts)), n_contexts)
