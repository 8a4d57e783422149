import tracemalloc

import numpy as np
import pytest
import tensorly
from tensorly.tenalg import multi_mode_dot

from latentsvo._base.errors import InputError
from latentsvo.factorize.core import core_slices
from latentsvo.factorize.tucker import reduce_verbs, to_tucker


def example(verbs=37, nouns=25, rank=7):
    """Noun factors with zeros, and a dense (verb, subject, object) tensor whose first and last verbs are empty."""
    random = np.random.default_rng(0)
    W = random.random((nouns, rank)) * (random.random((nouns, rank)) < 0.5)
    X = random.random((verbs, nouns, nouns)) * (random.random((verbs, nouns, nouns)) < 0.1)
    X[[0, -1]] = 0
    return W.astype(np.float32), X.astype(np.float32)


def entries(X):
    verbs, subjects, objects = X.nonzero()
    return np.searchsorted(verbs, np.arange(len(X) + 1)), subjects.astype(np.int32), objects.astype(np.int32), X[X != 0]


@pytest.mark.parametrize(("verbs", "rank"), [(3, 1), (16, 7), (37, 7), (20, 70)])
def test_core_equals_tensorly_mode_products(verbs, rank):
    W, X = example(verbs, rank=rank)
    core = core_slices(W, *entries(X))
    assert core.dtype == np.float32
    assert core.flags.c_contiguous
    np.testing.assert_allclose(core.transpose(2, 0, 1), multi_mode_dot(X, [W.T, W.T], modes=[1, 2]), rtol=1e-4)


def test_some_verbs_of_longer_read_only_arrays():
    W, X = example()
    starts, *rest = arrays = entries(X)
    for array in W, *arrays:
        array.flags.writeable = False
    np.testing.assert_array_equal(core_slices(W, starts[4:7], *rest), core_slices(W, starts, *rest)[:, :, 4:6])
    assert core_slices(W, starts[:1], *rest).shape == (7, 7, 0)


def test_memory_follows_the_entries_and_not_the_shape():
    W = np.random.default_rng(0).random((15_000, 16), np.float32)
    nouns = np.arange(10, dtype=np.int32) * 1600
    arguments = W, np.arange(10_001) // 1000, nouns, nouns[::-1], np.ones(10, np.float32)
    core_slices(*arguments)  # the compiler's memory is not the core's
    tracemalloc.start()
    core = core_slices(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * core.nbytes
    assert core.any(axis=(0, 1)).sum() == 10
    np.testing.assert_allclose(core[:, :, 999], np.outer(W[0], W[14_400]), rtol=1e-6)


@pytest.mark.parametrize(
    ("starts", "subject", "object_", "weight", "message"),
    [
        ([0, 2], 0, 0, 1, "starts"),
        ([1, 0], 0, 0, 1, "starts"),
        ([0, 1], 3, 0, 1, "subject"),
        ([0, 1], 0, -1, 1, "object"),
        ([0, 1], 0, 0, np.nan, "NaN"),
    ],
)
def test_bad_entries_are_refused(starts, subject, object_, weight, message):
    with pytest.raises(InputError, match=message):
        core_slices(np.ones((3, 2)), starts, [subject], [object_], [weight])


@pytest.mark.parametrize("verb_rank", [1, 5, 37])
def test_reduced_verbs_equal_the_truncated_svd(verb_rank):
    W, X = example()
    core = core_slices(W, *entries(X))
    small, factors = reduce_verbs(core, verb_rank)
    assert (small.shape, factors.shape) == ((7, 7, verb_rank), (37, verb_rank))
    assert small.dtype == factors.dtype == np.float32
    left, strengths, right = np.linalg.svd(core.reshape(49, 37).astype(np.float64), full_matrices=False)
    best = (left[:, :verb_rank] * strengths[:verb_rank]) @ right[:verb_rank]
    np.testing.assert_allclose(small @ factors.T, best.reshape(core.shape), atol=1e-4)


@pytest.mark.parametrize("verb_rank", [0, 6])
def test_verb_rank_out_of_range_names_both_numbers(verb_rank):
    with pytest.raises(InputError, match=f"rank is {verb_rank}, and there are 5 verbs"):
        reduce_verbs(np.ones((3, 3, 5), np.float32), verb_rank)


@pytest.mark.parametrize("verb_rank", [None, 37])
def test_tucker_tensor_rebuilds_the_projected_triples(verb_rank):
    W, X = example()
    core = core_slices(W, *entries(X))
    tucker = to_tucker(W, *reduce_verbs(core, verb_rank)) if verb_rank else to_tucker(W, core)
    projection = W @ np.linalg.pinv(W)
    np.testing.assert_allclose(tensorly.tucker_to_tensor(tucker), projection @ X @ projection, atol=1e-4)


@pytest.mark.parametrize("weight", [0, 2])
def test_nearly_empty_tensor_at_surplus_rank_is_rebuilt(weight):
    W = np.random.default_rng(0).random((4, 8), np.float32)
    W[:, 5] = 0
    X = np.zeros((9, 4, 4), np.float32)
    X[2, 1, 3] = weight
    tucker = to_tucker(W, *reduce_verbs(core_slices(W, *entries(X)), 8))
    np.testing.assert_allclose(tensorly.tucker_to_tensor(tucker), X, atol=1e-4)


def test_core_that_does_not_fit_the_factors_is_refused():
    with pytest.raises(InputError, match=r"\(3, 3, 5\)"):
        to_tucker(np.ones((6, 2)), np.ones((3, 3, 5)))
