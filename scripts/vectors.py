"""Write the bundled word vectors, latentsvo/data/english/vectors.npy and vectors.txt. It needs spaCy and transformers.

    python scripts/vectors.py /usr/share/wordnet en_core_web_lg

They cover the nouns and verbs of the bundled counts, and the commonest other nouns of WordNet. A word has two
vectors side by side: the mean of those of its common forms in en_core_web_lg, and its embedding by all-mpnet-base-v2.
Each is centred within its class; then all are cut to their leading principal components, and rounded to bytes.
"""

import sys
from pathlib import Path

import numpy as np
import spacy
import torch
import wordnet
from transformers import AutoModel, AutoTokenizer

import latentsvo
from latentsvo._base.arrays import groups, runs, unit_rows
from latentsvo._base.words import label

DIMENSIONS = 256
MORE_NOUNS = 20_000
COMMON_FORM = 20
ENCODER, ENCODER_WEIGHT = "sentence-transformers/all-mpnet-base-v2", 0.8


def embedded(texts: list[str]) -> np.ndarray:
    """The mean of each text's last hidden states. Texts of one length go together, so that none is padded."""
    tokens, encoder = AutoTokenizer.from_pretrained(ENCODER)(texts)["input_ids"], AutoModel.from_pretrained(ENCODER)
    vectors = np.empty((len(texts), encoder.config.hidden_size), np.float32)
    with torch.inference_mode():
        for same in groups(np.array(list(map(len, tokens)))):
            for rows in (same[run] for run in runs(len(same), 256)):
                vectors[rows] = encoder(torch.tensor([tokens[row] for row in rows])).last_hidden_state.mean(dim=1)
    return unit_rows(vectors)


def main(folder: str, model: str) -> None:
    known = spacy.load(model, exclude=["tok2vec", "tagger", "parser", "senter", "ner", "lemmatizer"]).vocab
    counted = latentsvo.Counts.load(latentsvo.BUNDLED_COUNTS).vocabularies()
    others = [noun for noun in wordnet.senses(Path(folder), "noun") if noun.isalpha() and noun not in counted.nouns]
    others = sorted(filter(known.has_vector, others), key=lambda noun: known.vectors.find(key=noun))[:MORE_NOUNS]

    def vector(form: str) -> np.ndarray:
        """A name has its capital in these vectors, and a verb with a particle is the mean of its words."""
        words = [next(filter(known.has_vector, (word, word.title(), word.upper())), word) for word in form.split()]
        return unit_rows(np.array([known.get_vector(word) for word in words])).mean(axis=0)

    labels, blocks = [], []
    for vocabulary, more, opening in ((counted.nouns, others, ""), (counted.verbs, [], "to ")):
        forms = [[word] for word in (*vocabulary.words, *more)]
        for form, number, count in vocabulary.forms.rows():
            forms[number] += [form] * (count * COMMON_FORM > vocabulary.frequencies[number])
        block = unit_rows(np.array([np.mean(list(map(vector, each)), axis=0) for each in forms]))
        found = block.any(axis=1, keepdims=True)
        embeddings = embedded([opening + each[0] for each in forms])
        labels += [label(each[0], vocabulary.word_class) for each in forms]
        halves = found * (block - block[found[:, 0]].mean(axis=0)), embeddings - embeddings.mean(axis=0)
        blocks.append(np.hstack([unit_rows(halves[0]), ENCODER_WEIGHT * unit_rows(halves[1])]))
    matrix = np.vstack(blocks)
    matrix = matrix @ np.linalg.eigh(matrix.T @ matrix)[1][:, : -DIMENSIONS - 1 : -1]
    np.save(
        wordnet.ENGLISH / "vectors.npy", np.round(127 * matrix / np.abs(matrix).max(axis=1)[:, None]).astype(np.int8)
    )
    (wordnet.ENGLISH / "vectors.txt").write_text("".join(f"{each}\n" for each in labels), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
