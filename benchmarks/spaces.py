"""Loading vector files and finding neighbours, beside gensim."""

import json
import sys

import numpy as np

from benchmarks.harness import LATENTSVO, Peer, Row, same

DIMENSIONS = 300
GENSIM_TEXT_ROWS = 20_000  # its text reader takes the same time for each line

GENSIM_COMMAND = """
import json, sys
from gensim.models import KeyedVectors
print(json.dumps([word for word, _ in KeyedVectors.load_word2vec_format(sys.argv[1], binary=True).most_similar("w7")]))
"""


def vectors(count):
    """Random vectors with five decimals, as in published text files."""
    matrix = np.random.default_rng(0).standard_normal((count, DIMENSIONS), np.float32)
    return matrix.round(5, out=matrix), [f"w{number}" for number in range(count)]


def vector_file(setup, count, format):
    from latentsvo import Space

    return setup.cached(f"vectors-{count}.{format}", lambda path: Space(*vectors(count)).export(path, format))


def loading(setup, count, format, peer_count):
    def ours(clock):
        from latentsvo import Space
        from latentsvo.space.formats import reading, vector_text  # noqa: F401  (imports are not timed on either side)

        path = vector_file(setup, count, format)
        space = clock.time(lambda: Space.load(path))
        return space.rows[peer_count - 1], space.matrix[peer_count - 1].astype(np.float32).tolist()

    def gensim(clock):
        from gensim.models import KeyedVectors

        path, binary = vector_file(setup, count, format), format.endswith("binary")
        keyed = clock.time(lambda: KeyedVectors.load_word2vec_format(path, binary=binary, limit=peer_count))
        return keyed.index_to_key[-1], keyed.vectors[-1].tolist()

    sample = f"{peer_count:,} of {count:,} rows" if peer_count < count else ""
    peer = Peer("gensim", gensim, sample=sample, scale=count / peer_count)
    return Row(f"Load {format}, {count:,} x {DIMENSIONS}", ours, [peer], check=same, target=2)


def searching(count, queries, batched):
    words = [f"w{number}" for number in range(queries)]

    def ours(clock):
        from latentsvo import Space

        space = Space(*vectors(count))
        space.neighbours("w0")  # each side measures the rows' lengths on first use
        found = clock.time(lambda: space.all_neighbours(words) if batched else [*map(space.neighbours, words)])
        return [[word for word, _ in each] for each in found]

    def gensim(clock):
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(DIMENSIONS)
        keyed.vectors, keyed.index_to_key = vectors(count)
        keyed.key_to_index = {word: number for number, word in enumerate(keyed.index_to_key)}
        keyed.most_similar("w0")
        return [[word for word, _ in each] for each in clock.time(lambda: [*map(keyed.most_similar, words)])]

    work = f"Neighbours of {queries} words among {count:,}, {'in one call' if batched else 'one at a time'}"
    return Row(work, ours, [Peer("gensim", gensim)], check=same, target=2 if batched else 1)


def rows(setup):
    count = setup.pick(small=10_000, usual=343_000, large=3_430_000)
    text_count = min(count, 1_000_000)  # 2.5 GB of text
    yield loading(setup, text_count, "word2vec", min(count, GENSIM_TEXT_ROWS))
    yield loading(setup, count, "word2vec-binary", count)
    yield searching(count, setup.pick(small=100, usual=100, large=30), batched=True)
    yield searching(count, setup.pick(small=500, usual=50, large=10), batched=False)

    def ours(clock):
        path = vector_file(setup, count, "word2vec-binary")
        found = json.loads(clock.command(LATENTSVO, "space", "neighbours", path, "w7", "--format", "json"))
        return [row["word"] for row in found]

    def gensim(clock):
        path = vector_file(setup, count, "word2vec-binary")
        return json.loads(clock.command(sys.executable, "-c", GENSIM_COMMAND, path))

    yield Row(f"`space neighbours` on a binary file of {count:,}", ours, [Peer("gensim", gensim)], check=same, target=1)
