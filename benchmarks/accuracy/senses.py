"""How well `senses` finds senses that are known: those of pseudo-verbs, and those of RAW-C's verbs.

A *pseudo-verb* is two to four unrelated verbs, its *sources*, merged in the counts under one name. A model is trained
on those counts, so that it knows the sources no more than a real model knows a real verb's senses.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from latentsvo import Counts, Model
from latentsvo.counts.tally import Tally, tally
from latentsvo.counts.vocabulary import Vocabulary

LOTS = {"dev": slice(0, None, 3), "report": np.arange(300) % 3 > 0}
"""Of 300 pseudo-verbs that share no source: 100 to settle the settings on, and 200 to report."""
_LIGHT, _SOURCES = 50, 1200
"""Sources are the verbs with the most objects, apart from the first few, which have many senses of their own."""
_RELATED = 50


def draw(counts: Counts, model: Model) -> list[list[int]]:
    """The sources of 300 pseudo-verbs. Those of one are about as common, and none is among another's closest verbs."""
    (verbs, _, objects), seen = counts.clauses
    ranks = np.argsort(-np.bincount(verbs, seen * (objects >= 0)), kind="stable")
    pool = [verb for verb in ranks.tolist() if model.words.verbs.is_answer(verb)][_LIGHT : _LIGHT + _SOURCES]
    answers = model.most_similar_many([(None, model.verbs[verb], None) for verb in pool], _RELATED, "sense")
    close = {verb: {counts.verbs.numbers[word] for word, _ in each} for verb, each in zip(pool, answers, strict=True)}
    random, drawn = np.random.default_rng(0), []
    for size in random.integers(2, 5, 300):
        sources = [pool.pop(0)]
        while len(sources) < size:
            unrelated = [verb for verb in pool if not any(verb in close[s] or s in close[verb] for s in sources)]
            sources.append(unrelated[random.integers(100)])
            pool.remove(sources[-1])
        drawn.append(sources)
    return drawn


def name_of(counts: Counts, sources: list[int]) -> str:
    return "".join(counts.verbs.words[verb].replace(" ", "") for verb in sources)


def merged(counts: Counts, pseudo_verbs: list[list[int]]) -> Counts:
    """The counts with each pseudo-verb in place of its sources."""
    words, into = list(counts.verbs.words), np.arange(len(counts.verbs))
    for sources in pseudo_verbs:
        words[sources[0]], into[sources] = name_of(counts, sources), sources[0]
    kept, numbers = np.unique(into, return_inverse=True)
    frequencies = np.bincount(numbers, counts.verbs.frequencies).astype(int).tolist()
    columns = np.vstack([numbers[counts.clauses.columns[0]], counts.clauses.columns[1:]])
    clauses = tally(columns, counts.clauses.counts)
    (rows, *adjuncts), (verbs, kinds, partners) = counts.adjuncts.columns, counts.partners.columns
    one_each = sparse.csr_array((np.ones(len(numbers), counts.windows.dtype), (numbers, np.arange(len(numbers)))))
    nouns, adjectives = (sparse.eye_array(len(each), dtype=one_each.dtype) for each in (counts.nouns, counts.adjectives))
    return replace(
        counts,
        verbs=Vocabulary([words[verb] for verb in kept], frequencies),
        windows=sparse.csr_array(sparse.block_diag([nouns, one_each, adjectives], "csr") @ counts.windows),
        clauses=clauses,
        adjuncts=tally([clauses.find(columns)[rows], *adjuncts], counts.adjuncts.counts),
        partners=tally([numbers[verbs], kinds, numbers[partners]], counts.partners.counts),
    )
