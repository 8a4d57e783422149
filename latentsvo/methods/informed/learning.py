"""Laying out a lexicon and outside vectors by a model's own words. Those of English come with latentsvo."""

import logging
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from latentsvo._base import english, progress
from latentsvo._base.arrays import unit_rows
from latentsvo._base.errors import InputError
from latentsvo._base.words import SUFFIXES, split_class
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.methods.learned import Arrays
from latentsvo.methods.lexicon import read_lexicon
from latentsvo.methods.material import Material
from latentsvo.methods.outside import rows_of
from latentsvo.methods.protocol import RELATIONS
from latentsvo.methods.sense.pairs import pair_arrays
from latentsvo.space.matrices import dense
from latentsvo.space.space import Space

_MORE_NOUNS = 50_000
"""How many uncounted words of a vector file are kept. Such a file lists the commonest first."""
_log = logging.getLogger(__name__)


def learn(material: Material) -> Arrays:
    words, lexicon, space = material.counts.vocabularies(), material.lexicon, material.given_vectors
    with progress.step("Reading the lexicon and the vectors"):
        if material.is_english:
            lexicon = read_lexicon(english.FOLDER / "lexicon.tsv.xz") if lexicon is None else lexicon
            space = _english_vectors() if space is None else space
        if space is None:  # the corpus's own stand in
            vectors = {
                "nouns": material.noun_vectors,
                "verbs": _typical_objects(material),
                "more-nouns": np.zeros(0, np.uint8),
            }
        else:
            vectors = _vectors(space, words.nouns, words.verbs)
        return vectors | _links(lexicon, words.verbs, is_own=material.lexicon is not None)


def _english_vectors() -> Space:
    labels = (english.FOLDER / "vectors.txt").read_text("utf-8").splitlines()
    return Space(np.load(english.FOLDER / "vectors.npy").astype(np.float32), labels)


def _typical_objects(material: Material) -> np.ndarray:
    (verbs, _, objects), counts = material.triples
    table = sparse.csr_array(
        (np.sqrt(counts), (verbs, objects)), (len(material.counts.verbs), len(material.counts.nouns))
    )
    return unit_rows(table @ material.noun_vectors).astype(np.float32)


def _vectors(space: Space, nouns: Vocabulary, verbs: Vocabulary) -> Arrays:
    """Centred and of unit length. A word without a vector has zeros."""

    def matrix(words: list[str], word_class: str) -> np.ndarray:
        rows = rows_of(space, words, word_class)
        found, has = unit_rows(np.asarray(dense(space.matrix[np.maximum(rows, 0)]), np.float32)), rows[:, None] >= 0
        return unit_rows(has * (found - (has * found).sum(axis=0) / max(has.sum(), 1))).astype(np.float32)

    known = {*nouns.words, *nouns.forms.spellings}
    labels = (split_class(nouns.language.fold(row)) for row in space.rows[: 10 * _MORE_NOUNS])
    plain = dict.fromkeys(word for word, suffix in labels if word.isalpha() and suffix in ("", SUFFIXES["noun"]))
    more = list(islice((word for word in plain if word not in known), _MORE_NOUNS))
    spelt = np.frombuffer(" ".join(more).encode(), np.uint8)
    return {"nouns": matrix([*nouns.words, *more], "noun"), "verbs": matrix(verbs.words, "verb"), "more-nouns": spelt}


def _links(lexicon: pa.Table | None, verbs: Vocabulary, is_own: bool) -> Arrays:
    """Each relation, and `related` from the other verb too. Of two weights for one link, the greater stays."""
    if lexicon is None:
        return pair_arrays("lexicon", np.zeros(0), np.zeros(0), 2**31)

    def numbers(column: str) -> np.ndarray:
        words = pc.dictionary_encode(lexicon[column].combine_chunks())
        lemmas = (
            verbs.lemma(split_class(verbs.language.fold(word))[0].replace("_", " "))
            for word in words.dictionary.to_pylist()
        )
        return np.array([-1 if number is None else number for number in lemmas])[np.asarray(words.indices)]

    rows = np.array([numbers("verb"), lexicon["relation"], numbers("other")], np.int64)
    keep = (rows >= 0).all(axis=0) & (rows[0] != rows[2])
    rows, weights = rows[:, keep], np.asarray(lexicon["weight"])[keep]
    if is_own and not keep.any():
        raise InputError(f"The lexicon links none of the corpus's {len(verbs):,} verbs, such as {verbs.words[0]!r}.")
    if is_own:
        _log.info("The lexicon has %s rows that link two of the corpus's verbs.", f"{keep.sum():,}")
    related = rows[1] == RELATIONS.index("related")
    rows, weights = np.hstack([rows, rows[::-1, related] + [[0], [1], [0]]]), np.append(weights, weights[related])
    keys = (rows[0] * (len(RELATIONS) + 1) + rows[1]) * len(verbs) + rows[2]
    order = np.lexsort([-weights, keys])
    keys, first = np.unique(keys[order], return_index=True)
    return pair_arrays("lexicon", keys, weights[order[first]], len(verbs) ** 2 * (len(RELATIONS) + 1))
