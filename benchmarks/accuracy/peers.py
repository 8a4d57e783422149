"""Other ways to find a verb's substitutes, scored on CoInCo and timed one query at a time, on one thread.

Times are processor time, so that other work on the machine changes them little.

A peer takes a target in its sentence and the target's triple, and returns lemmas of verbs, best first.
"""

import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import latentsvo
from latentsvo._base.english import stems
from latentsvo.evaluation import load_sets, summarize
from latentsvo.evaluation.models import ranking_system
from latentsvo.evaluation.originals import coinco_targets
from latentsvo.evaluation.substitutes import DEPTH, spelling
from scripts import wordnet

BERT = "bert-base-uncased"
WINDOW = 12
"""The words that BERT sees on each side of the target."""
EMBEDDING_WEIGHT = 10


def others(verbs, target, triple):
    """The first distinct verbs that are not the target."""
    seen, found = {spelling(target.lemma), spelling(triple[1])}, []
    for verb in verbs:
        if spelling(verb) not in seen:
            seen.add(spelling(verb))
            found.append(verb)
        if len(found) == DEPTH:
            break
    return found


def thesaurus(folder: Path):
    """Each sense of the verb gives 1 / its rank to its synonyms and hypernyms. Single words come before phrases."""
    senses, words, hypernyms = wordnet.senses(folder, "verb"), {}, {}
    for row in wordnet.rows(folder / "data.verb"):
        end = 4 + 2 * int(row[3], 16)
        words[row[0]] = [word.replace("_", " ").lower() for word in row[4:end:2]]
        hypernyms[row[0]] = [row[at + 1] for at in range(end + 1, end + 1 + 4 * int(row[end]), 4) if row[at] == "@"]

    def peer(target, triple):
        votes = defaultdict(float)
        for rank, sense in enumerate(senses.get(triple[1]) or senses.get(target.lemma, []), 1):
            for word in (word for each in (sense, *hypernyms[sense]) for word in words[each]):
                votes[word] += 1 / rank
        return others(sorted(votes, key=lambda word: (" " in word, -votes[word])), target, triple)

    return peer


def attested_verbs(folder: Path):
    """WordNet's verbs that occur as verbs in its tagged corpus. The rest are mostly nouns, such as *dog*."""
    return [row[0] for row in wordnet.rows(folder / "index.verb") if int(row[-int(row[2]) - 1])]


def nearest(folder: Path, pipeline: str):
    """The verbs whose vectors have the highest cosine with the target's."""
    import spacy

    vocabulary = spacy.load(pipeline).vocab
    verbs = [verb for verb in attested_verbs(folder) if vocabulary.has_vector(verb)]
    vectors = np.array([vocabulary.get_vector(verb) for verb in verbs])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def peer(target, triple):
        if not vocabulary.has_vector(target.lemma):
            return []
        return others((verbs[at] for at in np.argsort(-vectors @ vocabulary.get_vector(target.lemma))), target, triple)

    return peer


class Bert:
    """Reads a text followed by its copy with the verb masked, so that it knows both the verb and its place."""

    def __init__(self, folder: Path):
        import torch
        from transformers import AutoModelForMaskedLM, AutoTokenizer

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(BERT), AutoModelForMaskedLM.from_pretrained(BERT)
        self.embeddings = torch.nn.functional.normalize(self.model.get_input_embeddings().weight)
        verbs = wordnet.senses(folder, "verb")
        irregular = {form: lemma for form, lemma, *_ in wordnet.rows(folder / "verb.exc")}
        lemmas = {
            number: next((each for each in (irregular.get(form), form, *stems(form, "verb")) if each in verbs), None)
            for form, number in sorted(self.tokenizer.get_vocab().items())
        }
        self.numbers, self.lemmas = zip(*(each for each in lemmas.items() if each[1]), strict=True)
        self.numbers = torch.tensor(self.numbers)
        self.verb_embeddings = self.embeddings[self.numbers]

    def triple(self, target, triple, weight=0):
        """*will* and *they* make a sentence of the bare verb."""
        subject, verb, object = triple
        before = f"the {subject} will" if subject else "they"
        after = f"{verb.removeprefix(target.lemma)} the {object} ."
        return others(self._fill(before, target.lemma, after, weight), target, triple)

    def sentence(self, target, triple):
        tokens, at = target.tokens, target.position
        before, after = " ".join(tokens[max(at - WINDOW, 0) : at]), " ".join(tokens[at + 1 : at + 1 + WINDOW])
        return others(self._fill(before, tokens[at], after, EMBEDDING_WEIGHT), target, triple)

    def _fill(self, before, word, after, weight):
        """Lemmas by the mask's score, plus `weight` times the cosine of their input embedding with the word's."""
        tokenizer = self.tokenizer
        text = tokenizer(*(f"{before} {each} {after}" for each in (word, tokenizer.mask_token)), return_tensors="pt")
        state = self.model.bert(**text).last_hidden_state[text["input_ids"] == tokenizer.mask_token_id]
        scores = self.model.cls(state)[0, self.numbers]
        if weight:
            own = self.embeddings[tokenizer(word, add_special_tokens=False)["input_ids"]].mean(0)
            scores += weight * self.verb_embeddings @ (own / own.norm())
        return (self.lemmas[at] for at in scores.argsort(descending=True).tolist())


def study(sets, folder: Path, pipeline: str, model=None):
    """A row for each peer and set; and with a model, for its `informed` and `sense`. Tests are against BERT."""
    sets, bert = load_sets(sets), Bert(folder)
    peers = {
        "WordNet": thesaurus(folder),
        "nearest vector": nearest(folder, pipeline),
        "BERT, triple": bert.triple,
        "BERT, triple and embeddings": partial(bert.triple, weight=EMBEDDING_WEIGHT),
        "BERT, sentence": bert.sentence,
    }

    def ours(method, target, triple):
        return [verb for verb, _ in model.most_similar_many([triple], DEPTH, method)[0]]

    peers |= {name: partial(ours, name) for name in ("informed", "sense") if model and name in model.methods}
    queries = [coinco_targets(items.dataset) for items in sets]
    distinct = {target.id: (target, triple) for each in queries for target, triple in each}
    answers, times = {}, {}
    with threadpool_limits(1):
        for name, peer in peers.items():
            peer(*queries[0][0])  # what is loaded on first use is not timed
            start = time.process_time()
            answers[name] = {id: peer(*query) for id, query in distinct.items()}
            times[name] = (time.process_time() - start) / len(distinct)

    rows = []
    for items, asked in zip(sets, queries, strict=True):
        ranked = {name: [answers[name][target.id] for target, _ in asked] for name in peers}
        systems = [ranking_system(name, lambda _, lists=lists: lists) for name, lists in ranked.items()]
        for row in summarize(latentsvo.evaluate(None, items, scores=systems, against="BERT, sentence"))[0]:
            shown = {name: row[name] for name in ("method", "covered", "first", "top 3", "recall 10", "GAP")}
            time_taken = {"ms a query": 1000 * times[row["method"]]}
            rows.append({"set": items.dataset.name, **shown, "p against BERT, sentence": row["p"], **time_taken})
    return rows
