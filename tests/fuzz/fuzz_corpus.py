"""Fuzz the CoNLL-U and WaCky readers, the grammar and the counting kernels, with every array access checked.

    python tests/fuzz/fuzz_corpus.py [SECONDS [SEED]]

Random trees, some with damaged bytes, must be counted or refused with InputError, and the scanner must agree with a
plain reader on what it accepts. A failing input is left in the temporary folder. This is not part of the test suite.
"""

import faulthandler
import os
import random
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="latentsvo-fuzz-")  # cached kernels have no checks

import numpy as np

from latentsvo import InputError
from latentsvo._base.languages import ENGLISH
from latentsvo.corpus import phrases
from latentsvo.corpus.digest import make_digest
from latentsvo.corpus.grammar import labels
from latentsvo.corpus.grammar.analysis import analyse
from latentsvo.corpus.grammar.schemes import SCHEMES
from latentsvo.corpus.readers.blocks import Block, padded
from latentsvo.corpus.readers.conllu import read_conllu
from latentsvo.corpus.readers.layouts import CONLLU, WACKY
from latentsvo.corpus.selection import select, word_table
from latentsvo.corpus.totals import Coder, add_totals, collect, to_counts
from latentsvo.counts.settings import CountSettings

WORDS = ["a", "b", "that", "which", "by", "be", "way", "promise", "_", "", "é", "#", "<", "x" * 31, "x" * 70]
TAGS = ["NOUN", "NOUN", "VERB", "VERB", "ADJ", "ADP", "PRON", "AUX", "X"]
FINE_TAGS = ["NN", "NN", "VV", "VVN", "VBN", "VBZ", "VHZ", "MD", "IN", "TO", "JJ", "WDT", "CC", "POS"]
FEATURES = ["_", "_", "PronType=Rel", "Voice=Pass", "Tense=Past|VerbForm=Part"]
RELATIONS = [*labels._RELATIONS, *["conj", "nsubj", "obj"] * 6, "root"]
WACKY_RELATIONS = re.findall(
    r"\w+", "SBJ SBJ OBJ OBJ IOBJ VC VC IM SUB CONJ COORD COORD NMOD NMOD PMOD LGS PRD OPRD ADV"
)
DAMAGE = [
    b"\t",
    b"\n",
    b"\r",
    b"\r\n",
    b" ",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"0",
    b"1",
    b"99999",
    b"-",
    b".",
    b"_",
    b"",
]


def sentence(rng, vertical):
    size = rng.choice([1, 2, 3, 5, 8, 8, 12, 20, 130])
    order = rng.sample(range(1, size + 1), size)
    heads = {word: rng.choice(order[:place][-rng.choice([1, 3, 99]) :] or [0]) for place, word in enumerate(order)}
    lines = ["<s>" if vertical else "# comment"]
    for number in range(1, size + 1):
        form, lemma, fine = rng.choice(WORDS), rng.choice(WORDS), rng.choice(FINE_TAGS)
        if vertical:
            fields = [form, lemma, fine, number, heads[number], rng.choice(WACKY_RELATIONS)]
        else:
            fields = [number, form, lemma, rng.choice(TAGS), fine, rng.choice(FEATURES), heads[number]]
            fields += [rng.choice(RELATIONS), "_", "_"]
        lines.append("\t".join(map(str, fields)))
    return "\n".join([*lines, "</s>\n" if vertical else "\n"])


def document(rng, vertical):
    text = bytearray("".join(sentence(rng, vertical) for _ in range(rng.randint(1, 8))).encode())
    for _ in range(rng.choice([0, 0, 1, 1, 2, 6])):
        at = rng.choice([match.start() for match in re.finditer(rb"[\d\t\n]|$", text)])
        text[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(DAMAGE)
    return bytes(text[: rng.randrange(len(text) + 1)] if rng.random() < 0.1 else text)


def plain_words(text, vertical):
    """The form and the relation of each word line."""
    rows = [line.removeprefix(b"\xef\xbb\xbf").split(b"\t") for line in re.split(rb"[\r\n]", text)]
    number, form, relation = (3, 0, 5) if vertical else (0, 1, 7)
    words = [row for row in rows if len(row) > relation and row[number].isdigit()]
    return [(row[form].decode(errors="replace"), row[relation].decode(errors="replace")) for row in words]


def check(path, vertical, rng):
    text = path.read_bytes()
    block = Block(padded(text), [(0, path, 0)])
    tokens = read_conllu(block, WACKY if vertical else CONLLU)
    forms = tokens.types["form"].to_pylist()
    found = [(forms[t], tokens.relation_names[r]) for t, r in zip(tokens.type_ids, tokens.relations, strict=True)]
    assert found == plain_words(text, vertical)
    size = len(tokens.heads)
    assert [0, *tokens.sentence_ends][-1] == size
    sentences = np.searchsorted(tokens.sentence_ends, np.arange(size), "right")
    assert (sentences[tokens.heads] == sentences)[tokens.heads >= 0].all()
    above = np.append(tokens.heads, -1)
    for _ in range(10):
        above = above[above]
    assert (above == -1).all(), "a cycle"

    part = make_digest(tokens, analyse(tokens, block, rng.choice(list(SCHEMES.values())), ENGLISH))
    assert ((part.clauses == -1) | (sentences[part.clauses] == sentences[part.clauses[:, :1]])).all()
    if len(part.words) and rng.random() < 0.3:
        paths, window = [path.with_suffix(".arrow")], rng.choice([1, 2, 5, 1000])
        with paths[0].open("wb") as stream:
            part.write(stream)
        coder = Coder(select(word_table(part), CountSettings(nouns=rng.choice([1, 99])).class_sizes(), 6, ENGLISH))
        once, other = collect(paths, coder, window), collect(paths, coder, 1)
        counts = to_counts(add_totals(once, other), coder, {})
        assert counts.windows.sum() == once["windows"].counts.sum() + other["windows"].counts.sum()
        phrases.collect_phrase_windows(paths, coder, phrases.collect_phrases(paths, coder), window)


def main(seconds=60, seed=0):
    path = Path(os.environ["NUMBA_CACHE_DIR"], "input.txt")
    print(f"The current input is {path}")
    rng, outcomes, stop = random.Random(seed), Counter(), time.monotonic() + seconds
    while time.monotonic() < stop:
        faulthandler.dump_traceback_later(120, exit=True)  # an endless loop
        vertical = rng.random() < 0.5
        path.write_bytes(document(rng, vertical))
        try:
            check(path, vertical, rng)
            outcomes["counted"] += 1
        except InputError:
            outcomes["refused"] += 1
    shutil.rmtree(path.parent)
    print(dict(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
