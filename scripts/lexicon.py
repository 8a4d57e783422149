"""Write latentsvo/data/english/lexicon.tsv.xz, from WordNet and the Moby Thesaurus.

    python scripts/lexicon.py /usr/share/wordnet mthesaur.txt

A link of WordNet weighs √(p(sense | verb) p(sense | other)), summed over the senses that it joins. Moby has no senses
and no word classes: each pair of verbs that it lists is `related`, with weight 1.
"""

import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import wordnet

import latentsvo

POINTERS = {"@": "more general", "~": "more specific", "!": "opposite", "$": "similar", "^": "similar"}
OPENING_WORDS = re.compile(r"(?:^|; |, | or |to )(?=(?:to )?(\w+)(?: (\w+))?)")
MOST_SIBLINGS = 15
"""The children of a very general verb, such as *change*, have little in common."""


def sense_shares(folder: Path) -> dict[str, dict[str, float]]:
    """p(synset | verb), from the tagged counts, and from the order of the senses where those are few."""
    counts, shares = wordnet.sense_counts(folder), {}
    for verb, synsets in wordnet.senses(folder, "verb").items():
        weights = [counts.get((verb, sense), 0) + 2 / sense for sense in range(1, len(synsets) + 1)]
        shares[verb] = {synset: weight / sum(weights) for synset, weight in zip(synsets, weights, strict=True)}
    return shares


def wordnet_links(folder: Path, verbs: set[str]) -> Iterator[tuple[str, str, str, float]]:
    shares, synsets = sense_shares(folder), wordnet.verb_synsets(folder)
    for verb in verbs & shares.keys():
        for synset, share in shares[verb].items():
            _, pointers, definition = synsets[synset]
            linked = [("synonym", synset), *((POINTERS[symbol], to) for symbol, to in pointers if symbol in POINTERS)]
            for parent in (to for symbol, to in pointers if symbol == "@"):
                siblings = [to for symbol, to in synsets[parent][1] if symbol == "~" and to != synset]
                linked += [("sibling", to) for to in siblings if len(siblings) <= MOST_SIBLINGS]
            for relation, to in linked:
                yield from ((verb, other, relation, (share * shares[other][to]) ** 0.5) for other in synsets[to][0])
            for first, second in OPENING_WORDS.findall(definition):
                other = f"{first} {second}" if f"{first} {second}" in shares else first
                if other in shares:
                    yield verb, other, "definition", share**0.5


def main(folder: Path, moby: Path) -> None:
    counted = latentsvo.Counts.load(latentsvo.BUNDLED_COUNTS).vocabularies().verbs
    answers = {word for number, word in enumerate(counted.words) if counted.is_answer(number)}
    verbs = answers | wordnet.senses(folder, "verb").keys()
    weights = Counter()
    for verb, other, relation, weight in wordnet_links(folder, verbs):
        weights[verb, relation, other] += weight
    # A word that is mostly a noun has mostly nouns beside it in Moby, so only verbs that a corpus used are taken.
    used = {word for word in verbs if (number := counted.find(word)) is not None and counted.is_answer(number)}
    for verb, *others in (line.split(",") for line in moby.read_text().splitlines()):
        weights.update({(verb, "related", other): 1 for other in others if verb in used and other in used})
    rows = [
        f"{verb}\t{other}\t{relation}\t{min(weight, 1):.2g}\n"
        for (verb, relation, other), weight in sorted(weights.items())
        if other in verbs and other != verb
    ]
    with lzma.open(wordnet.ENGLISH / "lexicon.tsv.xz", "wt", encoding="utf-8") as file:
        file.writelines(["verb\tother\trelation\tweight\n", *rows])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
