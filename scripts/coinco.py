"""Write datasets/coinco-positions.tsv: where the subject, particle and object of CoInCo's verbs stand.

    python scripts/coinco.py

It needs spaCy's en_core_web_sm (3.8.0 made the shipped file). A target is kept if the parser takes it for a verb with a
common noun as its object or passive subject. A position counts the sentence's tokens from 0, and `_` is none.
"""

from pathlib import Path

import spacy
from spacy.tokens import Doc, Token

from latentsvo.evaluation import registered
from latentsvo.evaluation.originals import POSITIONS, coinco_verbs


def position(verb: Token, *relations: str, pos: str | None = "NOUN") -> str:
    """Of two words in one relation, the later: in "deny imports treatment" it is the direct object."""
    found = [each.i for each in verb.children if each.dep_ in relations and pos in (None, each.pos_)]
    return str(found[-1]) if found else "_"


def main() -> None:
    parser = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    targets = [target for part in ("dev", "test") for target in coinco_verbs(registered()[f"coinco:{part}"])]
    sentences = list(dict.fromkeys(tuple(target.tokens) for target in targets))
    parses = dict(zip(sentences, parser.pipe(Doc(parser.vocab, list(each)) for each in sentences), strict=True))
    rows = [("id", "subject", "particle", "object")]
    for target in sorted(targets, key=lambda target: int(target.id)):
        verb = parses[tuple(target.tokens)][target.position]
        if verb.pos_ == "VERB" and (object := position(verb, "dobj", "nsubjpass")) != "_":
            rows.append((target.id, position(verb, "nsubj"), position(verb, "prt", pos=None), object))
    (Path(__file__).parents[1] / "datasets" / POSITIONS).write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
