"""Each composition model against its formula."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from latentsvo import InputError, Space
from latentsvo.compose import (
    Dilation,
    FullAdditive,
    LeastSquares,
    LexicalFunction,
    Multiplicative,
    PracticalLexicalFunction,
    Ridge,
    TransitiveLexicalFunction,
    WeightedAdditive,
    load_composition,
)

NOUNS = ["fox", "hen", "owl", "vole", "crow", "toad"]


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


@pytest.fixture
def nouns():
    return Space(normal(6, 3), NOUNS)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (WeightedAdditive, lambda u, v: 0.3 * u - 2 * v),
        (Multiplicative, lambda u, v: u * v),
        (Dilation, lambda u, v: (u @ u) * v + 4 * (u @ v) * u),
        (FullAdditive, lambda u, v: normal(2, 3) @ u + normal(2, 3) ** 2 @ v + [1, 2]),
    ],
)
def test_training_recovers_the_rule(model, formula):
    U, V = normal(2, 20, 3)
    P = np.array(list(map(formula, U, V)))
    np.testing.assert_allclose(model().fit(U[:10], V[:10], P[:10]).apply(U[10:], V[10:]), P[10:], atol=1e-10)


def test_each_word_is_looked_up_in_its_own_space():
    first, second = Space([[1, 2]], ["fly"]), Space([[10, 20]], ["fly"])
    assert WeightedAdditive(1, 2).compose([("fly", "fly", "p")], (first, second)).matrix.tolist() == [[21, 42]]
    model = FullAdditive([[1, 1]], [[1, 0, 1]])
    assert model.compose([("fly", "fly", "p")], (first, Space([[4, 5, 6]], ["fly"]))).matrix.tolist() == [[13]]


def test_accents_match_however_stored_and_letter_case_is_pointed_out(caplog):
    space = Space([[2], [3]], ["caf\u00e9", "the\u0301"])
    composed = Multiplicative().compose([("cafe\u0301", "th\u00e9", "p"), ("Caf\u00e9", "th\u00e9", "q")], space)
    assert composed.matrix.tolist() == [[6]]
    assert "It has 'caf\u00e9' in another letter case." in caplog.text


@pytest.mark.parametrize("model", [WeightedAdditive(), Multiplicative(), Dilation()])
def test_a_wide_sparse_space_stays_sparse(model):
    space = Space(sparse.eye_array(2000, 10**7), map(str, range(2000)))
    examples = [(word, word, word) for word in space.rows]
    assert model.train(examples, space, space).compose(examples, space).matrix.nnz == 2000


@pytest.mark.parametrize("model", [FullAdditive(), LexicalFunction()])
def test_matrices_that_cannot_fit_in_memory_are_refused(model):
    space = Space(sparse.eye_array(2000, 10**7), map(str, range(2000)))
    with pytest.raises(InputError, match="Reduce the spaces"):
        model.train([(word, word, word) for word in space.rows], space, space)


def test_mismatched_dimensions_in_training(nouns):
    with pytest.raises(InputError, match="the phrase space has 2, but the argument space has 3"):
        Dilation().train([("fox", "hen", "p")], nouns, Space([[1, 2]], ["p"]))
    with pytest.raises(InputError, match="P has 2, but U has 1"):
        WeightedAdditive().fit([[1]], [[1]], [[1, 2]])


@pytest.mark.parametrize("model", [FullAdditive, LexicalFunction, TransitiveLexicalFunction, PracticalLexicalFunction])
def test_an_untrained_model_says_so(model, nouns, tmp_path):
    with pytest.raises(InputError, match="has no parameters yet"):
        model().compose([("fox", "hen", "p")], nouns)
    with pytest.raises(InputError, match="has no parameters yet"):
        model().save(tmp_path / "model")


def test_exports_lose_nothing(tmp_path):
    WeightedAdditive(1, 1 / 3).export(tmp_path / "p")
    assert (tmp_path / "p").read_text() == "alpha\t1.000000\nbeta\t0.3333333333333333"
    model = FullAdditive().fit(*normal(3, 5, 40))
    model.export(tmp_path / "p")
    lines = (tmp_path / "p").read_text().splitlines()
    assert lines[::41] == ["A", "B", "Intercept"]
    np.testing.assert_array_equal(np.loadtxt(lines, comments=["A", "B", "I"]), np.vstack([model.A, model.B, model.c]))


def test_lexical_functions_are_a_space_and_apply_recursively(nouns):
    A = normal(3, 3)
    examples = [(word, noun, f"{word}_{noun}") for word in ("sly", "shy") for noun in NOUNS]
    images = nouns.matrix @ A.T + 1
    model = LexicalFunction().train(examples, nouns, Space(np.vstack([images, -images]), [e[2] for e in examples]))
    assert (model.function_space.rows, model.function_space.element_shape) == (["shy", "sly"], (3, 4))
    assert model.function_space.similarity("sly", "shy") == pytest.approx(-1)
    twice = model.compose([("shy", "sly_fox", "p")], model.compose(examples, nouns))
    np.testing.assert_allclose(twice.matrix[0], -(A @ images[0] + 1))


def test_rare_function_words_are_named(nouns, caplog):
    examples = [("sly", "fox", "fox"), ("shy", "hen", "hen"), ("sly", "owl", "owl")]
    assert LexicalFunction(min_samples=2).train(examples, nouns, nouns).function_space.rows == ["sly"]
    assert caplog.messages == ["Not learned, with fewer than 2 examples: 'shy'."]


@pytest.mark.parametrize("intercept", [False, True])
def test_two_steps_recover_a_verb_tensor(nouns, intercept):
    objects = Space(normal(6, 4), NOUNS)
    tensor = normal(2, 3 + intercept, 4 + intercept)
    examples = [("watch", s, o, f"{s}_watch_{o}") for s, o in itertools.product(NOUNS, NOUNS)]
    S, Ob = (np.column_stack([space.matrix, np.ones((6, int(intercept)))]) for space in (nouns, objects))
    sentences = Space(np.einsum("kij,si,oj->sok", tensor, S, Ob).reshape(36, 2), [row[3] for row in examples])
    model = TransitiveLexicalFunction(learner=LeastSquares(intercept))
    model.train([row for row in examples if "toad" not in row], (nouns, objects), sentences)
    np.testing.assert_allclose(model.function_space.matrix.reshape(tensor.shape), tensor, atol=1e-9)
    np.testing.assert_allclose(model.compose(examples, (nouns, objects)).matrix, sentences.matrix, atol=1e-9)


def test_the_practical_lexical_function_adds_a_product_for_each_slot(nouns, tmp_path):
    verbs, (subject_matrix, object_matrix) = Space([[1, 2, 3]], ["watch"]), normal(2, 3, 3)
    model = PracticalLexicalFunction(("subject", "object"), learner=Ridge(0, intercept=False))
    examples = [("watch", noun, noun) for noun in NOUNS]
    model.train(examples, (verbs, nouns), Space(nouns.matrix @ object_matrix.T, NOUNS), slot="object")
    with pytest.raises(InputError, match="'subject' has not been trained"):
        model.compose([("watch", "fox", "hen", "p")], (verbs, nouns))
    model.train(examples, (verbs, nouns), Space(nouns.matrix @ subject_matrix.T, NOUNS), slot="subject")
    model.save(tmp_path)
    model, (fox, hen) = load_composition(tmp_path), nouns.matrix[:2]
    verb_phrase = verbs.matrix[0] + object_matrix @ hen
    np.testing.assert_allclose(model.compose([("watch", "hen", "p")], (verbs, nouns), "object").matrix[0], verb_phrase)
    sentence = model.compose([("watch", "fox", "hen", "p")], (verbs, nouns))
    np.testing.assert_allclose(sentence.matrix[0], verb_phrase + subject_matrix @ fox)


def test_a_model_saved_in_format_1_opens():
    model = load_composition(Path(__file__).parent.parent / "samples" / "composition-1")
    composed = model.compose([("tall", "mast", "tall_mast")], Space([[10, 100]], ["mast"], ["high", "wide"]))
    np.testing.assert_allclose(composed.matrix, [[21, 50]])
    assert (composed.columns, model.learner) == (["high", "wide"], Ridge(0))


def test_the_commands_are_light_to_import():
    code = "import sys, latentsvo.cli.composition; print({'scipy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
