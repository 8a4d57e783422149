"""The contract that every method keeps, and each one's formula written out plainly."""

import numpy as np
import pytest
import tensorly
from scipy import sparse

import latentsvo
from latentsvo import InputError
from latentsvo.compose import lexical, pairwise
from latentsvo.counts import held_out
from latentsvo.factorize.regression import Ridge
from latentsvo.factorize.tensor import weigh
from latentsvo.methods import catalog, observed
from latentsvo.methods.material import Material
from latentsvo.space.space import Space

FIRST, SECOND = ("athlete", "run", "race"), ("horse", "win", "lap")


def cosine(first, second):
    return np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.fixture(scope="module")
def counts(corpus):
    return latentsvo.count(corpus, phrases=1_000, language="en")


@pytest.fixture(scope="module")
def model(counts):
    return latentsvo.train(counts, rank=6)


@pytest.fixture(scope="module")
def model_folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("methods") / "model"
    model.save(path)
    return path


@pytest.mark.parametrize("method", catalog.METHODS)
class TestContract:
    def test_similarity_is_symmetric_and_greatest_for_the_same_triple(self, model, method):
        same, score, unrelated = model.similarities([FIRST] * 3, [FIRST, SECOND, ("chef", "serve", "soup")], method)
        if method not in ("sense", "informed"):  # these ask whether the second verb fits the first triple
            assert score == pytest.approx(model.similarity(SECOND, FIRST, method))
        assert np.nan_to_num(unrelated, nan=-np.inf) < score <= same + 1e-6

    def test_a_batch_equals_single_pairs(self, model, method):
        others = [SECOND, ("athlete", "zzz", "race"), (None, "win", None), ("they", "finish", "race")]
        scores = model.similarities([FIRST] * 4, others, method)
        assert np.isnan(scores[1])
        assert scores[[0, 2, 3]] == pytest.approx([model.similarity(FIRST, others[i], method) for i in (0, 2, 3)])

    def test_most_similar_is_sorted_and_leaves_the_verb_out(self, model, method):
        verbs, scores = zip(*model.most_similar("chef", "serve", "soup", topn=3, method=method), strict=True)
        assert set(verbs) == {"prepare", "eat", "taste"}
        assert list(scores) == sorted(scores, reverse=True)

    def test_a_saved_model_gives_the_same_answers(self, model, model_folder, method):
        loaded = latentsvo.load(model_folder)
        assert loaded.most_similar(*FIRST, method=method) == model.most_similar(*FIRST, method=method)

    def test_training_for_it_alone_gives_the_same_answers(self, model, counts, method):
        alone = latentsvo.train(counts, method, rank=6)
        assert alone.most_similar(*FIRST) == model.most_similar(*FIRST, method=method)


@pytest.mark.parametrize(
    ("method", "compose"),
    [
        ("baseline", lambda s, v, o: v),
        ("additive", lambda s, v, o: s + v + o),
        ("multiplicative", lambda s, v, o: s * v * o),
        ("categorical", lambda s, v, o: np.outer(v, v) * np.outer(s, o)),
    ],
)
def test_vector_formulas(model, counts, method, compose):
    space = Space.from_counts(counts).ppmi()
    vectors = dict(zip(space.rows, space.matrix.toarray(), strict=True))
    first, second = (compose(vectors[f"{s}-n"], vectors[f"{v}-v"], vectors[f"{o}-n"]) for s, v, o in (FIRST, SECOND))
    assert model.similarity(FIRST, SECOND, method) == pytest.approx(cosine(first, second), abs=1e-6)


def test_ppmi_formula():
    counts = np.array([[4, 0, 1], [1, 3, 0], [0, 0, 0]])
    contexts = counts.sum(axis=0) ** 0.75
    expected = np.log(np.maximum(counts[:2] / counts[:2].sum(axis=1, keepdims=True) / (contexts / contexts.sum()), 1))
    weighted = Space(sparse.csr_array(counts), list("abc"), list("xyz")).ppmi(0.75).matrix.toarray()
    np.testing.assert_allclose(weighted, [*expected, [0, 0, 0]], rtol=1e-5)


def dense_triples(counts, weighting):
    triples = counts.clauses.where((counts.clauses.columns >= 0).all(axis=0))
    X = np.zeros((len(counts.verbs), len(counts.nouns), len(counts.nouns)))
    X[tuple(triples.columns)] = triples.counts
    if weighting == "count":
        return X
    p = X / X.sum()
    independent = np.einsum("v,s,o->vso", p.sum((1, 2)), p.sum((0, 2)), p.sum((0, 1)))
    return np.log(np.maximum(np.divide(p, independent, out=np.zeros_like(p), where=p > 0), 1))


@pytest.mark.parametrize("weighting", ["pmi", "count"])
@pytest.mark.parametrize("candidates", [1, 100], ids=["on demand", "stored"])
def test_latent_formula(counts, weighting, candidates):
    model = latentsvo.train(counts, "latent", rank=6, weighting=weighting, verbs=candidates)
    W = model.arrays["latent-factors"]
    G = tensorly.tenalg.multi_mode_dot(dense_triples(counts, weighting), [W.T, W.T], modes=[1, 2])
    noun, verb = counts.nouns.find, counts.verbs.find
    first, second = (G[verb(v)] * np.outer(W[noun(s)], W[noun(o)]) for s, v, o in (FIRST, SECOND))
    assert model.similarity(FIRST, SECOND) == pytest.approx(cosine(first, second), abs=1e-5)
    assert model.plausibility(*SECOND) == pytest.approx(
        cosine(G[verb("win")], np.outer(W[noun("horse")], W[noun("lap")])), abs=1e-5
    )
    for word, score in model.most_similar(*SECOND):
        assert score == pytest.approx(cosine(second, G[verb(word)]), abs=1e-5)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.fixture(scope="module")
def words(counts):
    return Space.from_counts(counts).ppmi().svd(len(counts.contexts)).normalize()


@pytest.fixture(scope="module")
def vector(words):
    return dict(zip(words.rows, words.matrix.astype(float), strict=True))


RELATIONAL = {
    "relational": lambda s, R, o: R * np.outer(s, o),
    "copy-subject": lambda s, R, o: s * (R @ o),
    "copy-object": lambda s, R, o: o * (R.T @ s),
    "frobenius-add": lambda s, R, o: s * (R @ o) + o * (R.T @ s),
    "frobenius-mult": lambda s, R, o: s * (R @ o) * o * (R.T @ s),
    "frobenius-outer": lambda s, R, o: np.outer(s * (R @ o), o * (R.T @ s)),
}


@pytest.mark.parametrize("method", RELATIONAL)
def test_relational_formulas(model, counts, method):
    N, X = model.arrays["relational-nouns"].astype(float), dense_triples(counts, "pmi")

    def compose(subject, verb, object_):
        weights = X[counts.verbs.find(verb)]
        s = N[counts.nouns.find(subject)] if subject else unit(weights.sum(axis=1) @ N)
        o = N[counts.nouns.find(object_)] if object_ else unit(weights.sum(axis=0) @ N)
        return RELATIONAL[method](s, N.T @ weights @ N, o)

    for other in SECOND, (None, "win", "lap"), (None, "execute", None):
        assert model.similarity(FIRST, other, method) == pytest.approx(
            cosine(compose(*FIRST), compose(*other)), abs=1e-4
        )
    for verb, score in model.most_similar(*FIRST, topn=6, method=method):
        assert score == pytest.approx(cosine(compose(*FIRST), compose("athlete", verb, "race")), abs=1e-4)


def test_relational_vectors_leave_out_the_singular_values(model, counts):
    U, _, _ = np.linalg.svd(Space.from_counts(counts).ppmi().matrix.toarray().astype(float), full_matrices=False)
    expected = np.array([unit(row) for row in U[: len(counts.nouns), :12]])
    nouns = model.arrays["relational-nouns"]
    np.testing.assert_allclose(nouns @ nouns.T, expected @ expected.T, atol=1e-3)


def phrase_examples(counts, words, kind):
    """Each phrase's word labels and then its own, and the phrases' vectors."""
    labels = counts.phrase_labels(kind)
    space = words.peripheral(Space(counts.phrases[kind].windows, labels, counts.contexts))
    return [(*label.split("_"), label) for label in labels], space


@pytest.mark.parametrize(
    ("method", "make"),
    [
        ("weighted-additive", pairwise.WeightedAdditive),
        ("dilation", pairwise.Dilation),
        ("full-additive", lambda: pairwise.FullAdditive(learner=Ridge(observed.LAMBDAS))),
    ],
)
def test_pairwise_formulas(model, counts, words, vector, method, make):
    def rule(kind):
        examples, phrases = phrase_examples(counts, words, kind)
        trained = make().train(examples, words, phrases)
        return lambda left, right: unit(trained.apply([left], [right])[0])

    adjective, subject, object_ = map(rule, ("adjective-noun", "subject-verb", "verb-object"))
    triple = subject(vector["athlete-n"], object_(vector["run-v"], adjective(vector["fast-j"], vector["race-n"])))
    check_slots(
        model,
        method,
        triple,
        subject_verb=subject(vector["horse-n"], vector["win-v"]),
        verb_object=object_(vector["win-v"], vector["lap-n"]),
        verb=vector["win-v"],
        adjective_noun=adjective(vector["fast-j"], vector["lap-n"]),
    )


def check_slots(model, method, triple, **expected):
    """`triple` is the vector of *athlete run fast race*, which is compared with each shape of shorter phrase."""
    shorter = {
        "subject_verb": ("horse", "win", None),
        "verb_object": (None, "win", "lap"),
        "verb": (None, "win", None),
        "adjective_noun": (None, None, "fast lap"),
    }
    scores = model.similarities([("athlete", "run", "fast race")] * 4, list(shorter.values()), method)
    assert scores == pytest.approx([cosine(triple, expected[name]) for name in shorter], abs=1e-4)


def function_of(counts, words, kind, word, learner):
    examples, phrases = phrase_examples(counts, words, kind)
    place = int(kind == "subject-verb")
    own = [example for example in examples if example[place] == word]
    return learner.fit(words.vectors([each[1 - place] for each in own]), phrases.vectors([each[2] for each in own]))


def test_lexical_function_formula(model, counts, words, vector):
    learner = Ridge(observed.LAMBDAS)

    def apply(kind, word, noun):
        return function_of(counts, words, kind, word, learner) @ np.append(vector[noun], 1)

    examples, phrases = phrase_examples(counts, words, "triple")
    tensors = lexical.TransitiveLexicalFunction(learner=learner)
    tensors.train([(v, s, o, label) for s, v, o, label in examples], words, phrases)
    T = tensors.function_space.vectors(["run-v"]).reshape(tensors.function_space.element_shape)
    check_slots(
        model,
        "lexical-function",
        T @ np.append(unit(apply("adjective-noun", "fast-j", "race-n")), 1) @ np.append(vector["athlete-n"], 1),
        subject_verb=apply("subject-verb", "win-v", "horse-n"),
        verb_object=apply("verb-object", "win-v", "lap-n"),
        verb=vector["win-v"],
        adjective_noun=apply("adjective-noun", "fast-j", "lap-n"),
    )


def test_practical_lexical_function_formula(model, counts, words, vector):
    def matrix(kind, word):
        return function_of(counts, words, kind, word, Ridge(observed.LAMBDAS, intercept=False))

    fast_race = unit(vector["fast-j"] + matrix("adjective-noun", "fast-j") @ vector["race-n"])
    arguments = matrix("subject-verb", "run-v") @ vector["athlete-n"] + matrix("verb-object", "run-v") @ fast_race
    check_slots(
        model,
        "practical-lexical-function",
        vector["run-v"] + arguments,
        subject_verb=vector["win-v"] + matrix("subject-verb", "win-v") @ vector["horse-n"],
        verb_object=vector["win-v"] + matrix("verb-object", "win-v") @ vector["lap-n"],
        verb=vector["win-v"],
        adjective_noun=vector["fast-j"] + matrix("adjective-noun", "fast-j") @ vector["lap-n"],
    )


def test_a_verb_with_no_observed_phrase_has_no_lexical_function(corpus):
    few = latentsvo.train(latentsvo.count(corpus, phrases=1), catalog.PHRASE_METHODS)
    triples = [(None, verb, "race") for verb in few.verbs]
    assert np.isfinite(few.similarities(triples, triples, "lexical-function")).sum() == 1
    assert np.isfinite(few.similarities(triples, triples, "practical-lexical-function")).all()


def test_held_out_triples_are_no_examples(counts, monkeypatch):
    monkeypatch.setattr(held_out, "_FEWEST_TRIPLES", 0)
    model = latentsvo.train(counts, "lexical-function")
    labels = [label[:-2] for label in counts.labels()]
    seen = {(labels[s], labels[v], labels[o]) for v, s, o in model.arrays["examples-triple-words"]}
    assert model.triples("held-out")
    assert seen.isdisjoint(model.triples("held-out"))
    assert len(seen) + len(model.triples("held-out")) == len(counts.phrases["triple"].words)


def test_a_default_model_has_more_methods_than_its_table(model, corpus):
    assert model.methods == list(catalog.METHODS)
    assert model.default_methods == [*catalog.DEFAULT_METHODS, "informed"]
    assert set(latentsvo.train(corpus, rank=6).methods) == set(catalog.METHODS) - {*catalog.PHRASE_METHODS, "informed"}


def test_phrases_are_counted_when_a_method_needs_them(model, corpus):
    assert latentsvo.train(corpus, "dilation").most_similar(*FIRST) == model.most_similar(*FIRST, method="dilation")
    with pytest.raises(InputError, match=r"needed for dilation.*latentsvo count CORPUS --phrases"):
        latentsvo.train(latentsvo.count(corpus), ["additive", "dilation"])


class TestOutsideVectors:
    LABELS = ("Athlete", "RUN", "run-v", "Race", "race", "HORSE-N", "win", "lap-v", "lap")
    MATRIX = np.random.default_rng(0).normal(size=(9, 5))

    def test_words_are_matched_by_class_then_spelling_then_any_case(self, cli, corpus, tmp_path):
        Space(self.MATRIX, self.LABELS).export(tmp_path / "vectors.txt", "word2vec")
        result = cli("train", corpus, "-o", tmp_path / "model", "--vectors", tmp_path / "vectors.txt", "--rank", 6)
        assert "cover 4 of 33 nouns, 2 of 11 verbs" in result.err
        assert "not used by latent" in result.err
        model = latentsvo.load(tmp_path / "model")
        expected = cosine(self.MATRIX[[0, 2, 4]].sum(axis=0), self.MATRIX[[5, 6, 8]].sum(axis=0))
        assert model.similarity(FIRST, SECOND, "additive") == pytest.approx(expected, abs=1e-6)
        for method in catalog.UNTRAINED_METHODS[:4]:
            assert np.isnan(model.similarities([FIRST], [("horse", "finish", "lap")], method))

    @pytest.mark.parametrize("dimensions", [3, 300])
    def test_verb_matrices_are_built_from_them(self, counts, dimensions, monkeypatch):
        monkeypatch.setattr(Material, "dimensions", dimensions)
        model = latentsvo.train(counts, "relational", vectors=Space(self.MATRIX, self.LABELS))
        nouns = model.arrays["relational-nouns"]
        assert nouns.shape == (33, min(dimensions, 5))
        assert np.count_nonzero(nouns.any(axis=1)) == 4
        if dimensions > 5:
            np.testing.assert_allclose(nouns[counts.nouns.find("race")], unit(self.MATRIX[4]), rtol=1e-5)

    def test_they_are_refused_where_they_would_change_nothing(self, counts):
        with pytest.raises(InputError, match="no use to latent, dilation"):
            latentsvo.train(counts, ["latent", "dilation"], vectors=Space(self.MATRIX, self.LABELS))
        with pytest.raises(InputError, match=r"none of the corpus's 33 nouns.*found 'a', 'b', 'c'"):
            latentsvo.train(counts, "additive", vectors=Space(self.MATRIX, list("abcdefghi")))


def test_a_triple_below_chance_has_no_weight():
    X = weigh(np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0]]), np.array([1, 9, 9]), 2, "pmi")
    assert (X.starts.tolist(), X.subjects.tolist(), X.objects.tolist()) == ([0, 2, 2], [0, 1], [1, 0])


@pytest.mark.parametrize("verb_rank", [None, 11])
def test_the_tucker_export_projects_the_triples(counts, verb_rank):
    model = latentsvo.train(counts, "latent", rank=6, verb_rank=verb_rank)
    W = model.arrays["latent-factors"].astype(float)
    P = W @ np.linalg.pinv(W)
    np.testing.assert_allclose(model.to_tucker().to_tensor(), P @ dense_triples(counts, "pmi") @ P, atol=2e-3)


def test_a_latent_verb_mode_is_smaller_and_keeps_the_senses(counts, model):
    small = latentsvo.train(counts, "latent", rank=6, verb_rank=3)
    assert small.arrays["latent-core"].nbytes < model.arrays["latent-core"].nbytes / 3
    verb, score = small.most_similar("user", "run", "command")[0]
    assert verb in {"execute", "invoke", "parse"}
    assert score == pytest.approx(small.similarity(("user", "run", "command"), (None, verb, None)), abs=1e-4)
