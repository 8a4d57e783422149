"""Write latentsvo/data/english/spellings.tsv: British and American spellings of one word.

    python scripts/spellings.py /usr/share/wordnet

A pair is kept if a rule of spelling links its words and WordNet has them in one synset. WordNet lists the -ise form of
few words, so that rule needs only one of the two.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import wordnet

RULES = [
    ("our", "or"), ("ys(?=e)", "yz"), ("re$", "er"), ("re(?=[a-z]{3})", "er"), ("red$", "ered"), ("ence", "ense"),
    ("ll(?=ed|er|ing|or|ous|en|ery|ist)", "l"), ("l(?=$|ment|ful)", "ll"), ("ae", "e"), ("oe", "e"), ("ogue$", "og"),
    ("mme$", "m"), ("ould", "old"), ("oult", "olt"), ("plough", "plow"), ("grey", "gray"), ("scept", "skept"),
    ("sulph", "sulf"), ("dgement", "dgment"), ("ageing", "aging"), ("^tyre", "tire"), ("pyj", "paj"), ("mous", "mus"),
    ("inium", "inum"), ("practise", "practice"), ("aeroplane", "airplane"), ("artefact", "artifact"), ("cosy", "cozy"),
    ("ellery", "elry"), ("oeuvre", "euver"), ("^yoghurt", "yogurt"), ("^mollusc", "mollusk"), ("^axe$", "ax"),
]  # fmt: skip
DIFFERENT = {"timbre", "marshal", "daemon", "aether"}
"""These share a synset with a word that mostly means something else."""
IZE = re.compile(r"(?<=[a-z]{3}[^aeious])i[sz](?=(e|ed|er|ing|able|ation|ational)$)")


def main(folder: Path) -> None:
    synsets = defaultdict(set)
    for part in ("noun", "verb", "adj", "adv"):
        for word, offsets in wordnet.senses(folder, part).items():
            synsets[word] |= {(part, offset) for offset in offsets}
    words = [word for word in synsets if word.isalpha()]
    pairs = {(IZE.sub("is", word), word) for word in words if IZE.sub("iz", word) == word != IZE.sub("is", word)}
    for word in words:
        others = {re.sub(british, american, word) for british, american in RULES} - {word}
        pairs |= {(word, other) for other in others if synsets.get(other, set()) & synsets[word]}
    # Words of their own that only look like a spelling (merchandise), and words with a third spelling, are left out.
    pairs = {(a, b) for a, b in pairs if a not in synsets or (synsets[a] & synsets[b] and a not in DIFFERENT)}
    uses = [word for pair in pairs for word in pair]
    once = {word for word in uses if uses.count(word) == 1}
    rows = sorted(f"{a}\t{b}\n" for a, b in pairs if a in once and b in once)
    (wordnet.ENGLISH / "spellings.tsv").write_text("british\tamerican\n" + "".join(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
