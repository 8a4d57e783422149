from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from latentsvo import InputError, Space, UnknownWordError
from latentsvo.space import reduction, similarity

LAYOUTS = pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
COUNTS = np.random.default_rng(0).poisson(1.5, (30, 12)).astype(float)
PIPELINES = {
    "ppmi": lambda space: space.ppmi(0.75, 1.2).select(8).svd(4).normalize(),
    "epmi": lambda space: space.epmi().normalize("sum"),
    "plmi": lambda space: space.plmi().select(5, "length").normalize_all(),
    "plog": lambda space: space.plog().normalize_all("length"),
}


def space_of(matrix, name="w"):
    height, width = matrix.shape
    return Space(matrix, [f"{name}{row}" for row in range(height)], [f"c{column}" for column in range(width)])


def whole(space):
    return space.vectors(space.rows)


@LAYOUTS
def test_smoothed_and_shifted_ppmi(layout):
    contexts = COUNTS.sum(axis=0) ** 0.75
    ratio = COUNTS / COUNTS.sum(axis=1, keepdims=True) / (contexts / contexts.sum())
    np.testing.assert_allclose(whole(space_of(layout(COUNTS)).ppmi(0.75, 2)), np.log(np.maximum(ratio / 2, 1)))


def test_corpus_counts_give_float32_without_stored_zeros(counts):
    matrix = Space.from_counts(counts).ppmi().matrix
    assert matrix.dtype == np.float32
    assert matrix.data.all()


@LAYOUTS
@pytest.mark.parametrize(("by", "columns"), [("sum", ["c2", "c0"]), ("length", ["c1", "c2"])])
def test_selection_ranks_columns(layout, by, columns):
    selected = space_of(layout([[3.0, 5, 4], [3, 0, 3]])).select(2, by)
    assert selected.columns == columns
    assert whole(selected)[0].tolist() == [{"c0": 3, "c1": 5, "c2": 4}[column] for column in columns]


@LAYOUTS
@pytest.mark.parametrize("limits", [(10**6, 0), (0, 100), (0, 0)], ids=["direct", "gram", "randomized"])
@pytest.mark.parametrize("matrix", [COUNTS, COUNTS.T], ids=["tall", "wide"])
def test_every_svd_is_lapacks(monkeypatch, layout, limits, matrix):
    monkeypatch.setattr(reduction, "_DIRECT_UP_TO_CELLS", limits[0])
    monkeypatch.setattr(reduction, "_GRAM_UP_TO_SIDE", limits[1])
    U, S, Vt = np.linalg.svd(matrix, full_matrices=False)
    signs = np.sign(Vt[np.arange(len(S)), np.abs(Vt).argmax(axis=1)])
    reduced = space_of(layout(matrix)).svd(5)
    np.testing.assert_allclose(reduced.matrix, (U * S * signs)[:, :5], atol=1e-8)
    assert reduced.columns is None
    assert space_of(layout(matrix[:, :3] @ matrix[:3])).svd(50).element_shape == (3,)


@pytest.mark.parametrize("loss", ["kl", "frobenius"])
def test_nmf_recovers_parts_and_folds_rows_in_after_loading(tmp_path, loss):
    parts = np.kron(np.eye(2), [1.0, 2, 3])
    raw = space_of(np.array([[1, 0], [0, 2], [3, 1], [1, 1]]) @ parts)
    raw.nmf(2, loss=loss).save(tmp_path / "space")
    core = Space.load(tmp_path / "space")
    np.testing.assert_allclose(core.matrix @ core.steps[0].learned, raw.matrix, atol=0.05)
    np.testing.assert_allclose(core.peripheral(raw).matrix, core.matrix, atol=0.05)


@LAYOUTS
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_core_rows_come_out_the_same_as_peripheral_rows(tmp_path, layout, pipeline):
    raw = space_of(layout(COUNTS))
    core = PIPELINES[pipeline](raw)
    core.save(tmp_path / "core")
    loaded = Space.load(tmp_path / "core")
    # A few rows, with their columns in another order and one that the core never had.
    few = Space(layout(np.c_[COUNTS[:3, ::-1], [7, 7, 7]]), "abc", [*raw.columns[::-1], "new"])
    peripheral = loaded.peripheral(few)
    np.testing.assert_allclose(whole(peripheral), whole(core)[:3], atol=1e-12)
    np.testing.assert_allclose(whole(core), whole(PIPELINES[pipeline](space_of(COUNTS))), atol=1e-12)
    np.testing.assert_array_equal(whole(raw), COUNTS)
    stacked = loaded.stack(peripheral)
    assert (stacked.rows, stacked.columns, len(stacked.steps)) == ([*raw.rows, *"abc"], core.columns, len(core.steps))


def test_a_stack_of_unlike_spaces_has_no_steps():
    assert space_of(COUNTS).ppmi().stack(space_of(sparse.csr_array(COUNTS[:9]), "x").ppmi()).steps == ()


def plain_similarity(u, v, measure):
    if measure == "cos":
        return u @ v / (np.linalg.norm(u) * np.linalg.norm(v) or np.inf)
    if measure == "lin":
        return sum(a + b for a, b in zip(u, v, strict=True) if a * b > 0) / (u.sum() + v.sum() or np.inf)
    return u @ v if measure == "dot" else 1 / (1 + np.linalg.norm(u - v))


@LAYOUTS
@pytest.mark.parametrize("measure", similarity.MEASURES)
@given(
    matrix=arrays(float, st.tuples(st.integers(1, 40), st.integers(1, 4)), elements=st.integers(-3, 3)),
    topn=st.integers(1, 5),
)
def test_neighbours_are_the_most_similar_rows(layout, measure, matrix, topn):
    space = space_of(layout(matrix))
    for row, found in enumerate(space.all_neighbours(space.rows[:3], topn, measure)):
        scores = {label: plain_similarity(matrix[row], v, measure) for label, v in zip(space.rows, matrix, strict=True)}
        assert space.similarities([f"w{row}"] * len(space), space.rows, measure) == pytest.approx([*scores.values()])
        del scores[f"w{row}"]
        assert [score for _, score in found] == pytest.approx(sorted(scores.values(), reverse=True)[:topn])
        assert [score for _, score in found] == pytest.approx([scores[label] for label, _ in found])


def test_ties_keep_row_order_across_batches(monkeypatch):
    monkeypatch.setattr(similarity, "_SCORES_AT_ONCE", 1)
    space = space_of(np.ones((200, 2)))
    found = space.all_neighbours(["w1", "w150"], 3)
    assert [[label for label, _ in each] for each in found] == [["w0", "w2", "w3"], ["w0", "w1", "w2"]]
    assert space.neighbours("w0", 1, include_self=True) == [("w0", pytest.approx(1))]


def test_a_second_space_and_a_step_after_a_search():
    words, phrases = Space([[2, 0], [0, 1]], "ab"), Space([[3, 4], [1, 0]], ["b", "a"])
    assert words.neighbours("a", other=phrases) == [("a", 1), ("b", 0.6)]
    assert words.similarity("a", "b", "dot_prod", phrases) == 6
    assert phrases.normalize().neighbours("a", measure="dot") == [("b", 0.6)]


def test_words_find_labels():
    space = Space(np.eye(6), ["car-n", "run-n", "run-v", "red-j_car-n", "Paris", "paris"])
    assert [*map(space.resolve, ["car", " CAR-N", "red car", "Paris"])] == ["car-n", "car-n", "red-j_car-n", "Paris"]
    assert space.find(["car", "run-v"]).tolist() == [-1, 2]
    for word, message in [("run", "'run-n' or 'run-v'"), ("carr", "Did you mean 'car-n'"), ("zzz", "look like")]:
        with pytest.raises(UnknownWordError, match=message):
            space.vectors([word])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Space([[1, 2], [3]], "ab"), "row 2: expected 2 numbers"),
        (lambda: Space(np.eye(3), "aba"), "row 3: duplicate label 'a', first seen at row 1"),
        (lambda: Space(np.eye(2), "ab", "xx"), "column 2: duplicate label 'x'"),
        (lambda: Space([[1, 2], [3, np.nan]], "ab"), "row 2: .* 'b' has NaN in column 2"),
        (lambda: Space(sparse.csr_array([[0, 0], [np.inf, 0]]), "ab", "xy"), "'b' has inf in column 'x'"),
        (lambda: Space(np.eye(2), "abc"), "2 rows, but there are 3"),
        (lambda: Space(np.eye(2), "ab", "x"), "2 columns, but there are 1"),
        (lambda: Space(np.eye(2), "ab", element_shape=(2, 2)), "cannot have the shape"),
        (lambda: Space(np.eye(2), ["a", 1]), "row 2: expected a string"),
        (lambda: Space([1, 2], "ab"), "2-D matrix"),
        (lambda: Space([[1, -2]], "a").nmf(1), "'a' has -2.0 in column 2"),
        (lambda: space_of(COUNTS).nmf(13), "Rank 13"),
        (lambda: space_of(COUNTS).svd(0), "rank must be"),
        (lambda: space_of(COUNTS).ppmi(float("nan")), "smoothing must be"),
        (lambda: space_of(COUNTS).vectors("w1"), "list of words"),
        (lambda: space_of(COUNTS).stack(space_of(COUNTS)), "space 2, row 1: duplicate label 'w0'"),
        (lambda: space_of(COUNTS).stack(space_of(COUNTS.T)), "dimensions: space 2 of the stack has 30"),
        (lambda: Space([[1]], "a", "x").neighbours("a", other=Space([[1]], "a", "y")), "column 1 is 'y'"),
        (lambda: space_of(COUNTS).svd(2).peripheral(Space(np.eye(2), "ab")), "2 columns, but .* from 12"),
        (lambda: space_of(COUNTS).peripheral(Space([[1]], "a", "x")), "share no column"),
        (lambda: space_of(COUNTS).peripheral(space_of(COUNTS).ppmi()), "must be raw"),
    ],
)
def test_mistakes_name_the_place(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_folder_keeps_labels_and_shape(tmp_path):
    rows = ["two words\n", "", "\ud800"]
    Space(np.arange(18, dtype=np.float32).reshape(3, 6), rows, element_shape=(2, 3)).save(tmp_path / "space")
    space = Space.load(tmp_path / "space")
    assert (space.rows, space.columns, space.element_shape) == (rows, None, (2, 3))
    assert (space.matrix.dtype, Space.load(tmp_path / "space", np.float64).matrix.dtype) == (np.float32, np.float64)


def test_the_sample_of_format_1_opens():
    """Made by ``Space(csr_array([[4., 1, 0], [0, 2, 3], [1, 1, 1]]), rows, columns).ppmi().select(2)``."""
    space = Space.load(Path(__file__).parents[1] / "samples" / "space-1")
    assert (space.rows, space.columns) == (["tea-n", "stone-n", "pour-v"], ["heavy-j", "hot-j"])
    np.testing.assert_allclose(space.vectors(["tea"]), [[0, np.log(4 / 5 * 13 / 5)]])
    phrase = space.peripheral(Space([[3, 1]], ["iron-n"], ["heavy-j", "cold-j"]))
    np.testing.assert_allclose(phrase.vectors(["iron"]), [[np.log(3 / 4 * 13 / 4), 0]])


@pytest.mark.parametrize("sizes", [[3, 2, 1], [1e30, 1e28, 1e26]])
def test_float32_keeps_small_singular_values(monkeypatch, sizes):
    monkeypatch.setattr(reduction, "_DIRECT_UP_TO_CELLS", 0)
    U, _, Vt = np.linalg.svd(COUNTS[:, :3], full_matrices=False)
    reduced = space_of((U * sizes @ Vt).astype(np.float32)).svd(3).matrix
    assert reduced.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(reduced.astype(float), axis=0), sizes, rtol=2e-3)
