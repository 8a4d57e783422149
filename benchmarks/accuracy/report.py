"""Figures on the report sets. Run these only once the settings are committed, and never choose by them."""

import pandas as pd

import latentsvo
from latentsvo.evaluation import load_sets, summarize
from latentsvo.methods.catalog import PAPER_METHODS

SETS = ["gs2011", "ks2014"]
TRANSFORMER = "sentence-transformers/all-mpnet-base-v2"


def seeds():
    """The paper's table: the mean and standard deviation over five seeds. Only `latent` depends on the seed."""
    counts = latentsvo.Counts.load("bundled")
    models = (latentsvo.train(counts, PAPER_METHODS, seed=seed, verbs=1) for seed in range(5))
    table = pd.concat(latentsvo.evaluate(model, "gs2011", resamples=0) for model in models).dropna(subset="paper")
    return [
        {"method": method, "condition": condition, "ρ": rows["rho_all"].mean(), "sd": rows["rho_all"].std()}
        | {"paper": rows["paper"].iloc[0], "covered": int(rows["covered"].min())}
        for (method, condition), rows in table.groupby(["method", "condition"], sort=False, dropna=False)
    ]


def opposites(model):
    """How often the first answer on CoInCo's test part is a verb that the lexicon lists as an opposite."""
    ((triples,),) = (items.sides for items in load_sets("coinco:test"))
    rows = []
    for method in ("informed", "sense"):
        answers = model.most_similar_many(triples, 1, method)
        firsts = [
            model.relations(triple, [found[0][0]]) for triple, found in zip(triples, answers, strict=True) if found
        ]
        rows.append({"method": method, "opposite first": firsts.count(["opposite"]), "of": len(firsts)})
    return rows


def transformer(model):
    """A sentence transformer as a user's function, beside our methods in the same run."""
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(TRANSFORMER, device="cpu")

    def sentence(triple):
        return " ".join(filter(None, triple))

    sentences = set()  # a first pass collects them, so that they can be encoded in batches
    latentsvo.evaluate(lambda *pair: sentences.update(map(sentence, pair)) or 0, SETS, resamples=0)
    vectors = dict(zip(sorted(sentences), encoder.encode(sorted(sentences), normalize_embeddings=True), strict=True))

    def mpnet(first, second):
        return float(vectors[sentence(first)] @ vectors[sentence(second)])

    methods, scores = ["informed", "sense", "implicit", "latent", "additive"], {"all-mpnet-base-v2": mpnet}
    return summarize(latentsvo.evaluate(model, SETS, methods, scores=scores, against="informed"))[0]
