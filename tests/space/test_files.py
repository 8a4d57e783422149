import gzip
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from latentsvo import InputError, Space
from latentsvo.files import opening
from latentsvo.space.formats import text, vector_binary, vector_text
from latentsvo.space.formats.writing import FORMATS

ROWS, MATRIX = ["tea", "café"], [[1.5, -2], [0.1, 300]]
LABELS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff"), min_size=1, max_size=5)


def binary(*records, header=None, end=b"\n"):
    body = b"".join(label + b" " + struct.pack("<2f", *vector) + end for label, *vector in records)
    return (header or b"%d 2\n" % len(records)) + body


def load(folder, files):
    """Write files, and open the first."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Space.load(folder / next(iter(files)))


@st.composite
def spaces(draw):
    rows = draw(st.lists(LABELS | st.sampled_from(["1", "2", "nan"]), min_size=1, max_size=5, unique=True))
    columns = draw(st.lists(LABELS, min_size=1, max_size=4, unique=True))
    bits = draw(st.sampled_from([32, 64]))
    numbers = st.floats(allow_nan=False, allow_infinity=False, width=bits) | st.sampled_from([0, 1, 2])
    matrix = draw(arrays(f"float{bits}", (len(rows), len(columns)), elements=numbers))
    return Space(draw(st.sampled_from([np.array, sparse.csr_array]))(matrix), rows, columns)


@pytest.mark.parametrize("format", FORMATS)
@given(space=spaces(), name=st.sampled_from(["v", "v.gz", "v.1.txt"]))
def test_export_loses_nothing(format, space, name):
    if format == "word2vec-binary":
        name, space = "v.bin", Space(space.vectors(space.rows).clip(-3e38, 3e38).astype(np.float32), space.rows)
    with tempfile.TemporaryDirectory() as folder:
        loaded = Space.load(space.export(Path(folder, name), format)[0], space.matrix.dtype)
    assert (loaded.rows, loaded.columns) == (space.rows, space.columns if format in ("sm", "dm") else None)
    np.testing.assert_array_equal(loaded.vectors(loaded.rows), space.vectors(space.rows))


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=60)
@given(edits=st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3), st.binary(max_size=2)), min_size=1, max_size=3))
def test_a_damaged_file_loads_or_is_refused(format, edits):
    with tempfile.TemporaryDirectory() as folder:
        file = Space(MATRIX, ROWS).export(Path(folder, "v"), format)[0]
        content = bytearray(file.read_bytes())
        for start, length, new in edits:
            content[start : start + length] = new
        file.write_bytes(content)
        try:
            outcome = np.isfinite(Space.load(file).matrix.max())
        except InputError as error:
            outcome = folder in str(error)
    assert outcome


@pytest.mark.parametrize(
    "files",
    [
        {"v.txt": "tea 1.5 -2\ncafé 0.1 300\n"},
        {"v.csv": "tea,1.5,-2\n,,\ncafé,0.1,300\n"},
        {"v.csv": "word,0,1\ntea,1.5,-2\ncafé,0.1,300\n"},
        {"v.csv": "word, 0, 1\ntea, 1.5, -2\ncafé, 0.1, 300\n"},
        {"v.csv": ",0,1\ntea,1.5,-2\ncafé,0.1,300\n"},
        {"v.csv": "Unnamed: 0,0,1\ntea,1.5,-2\ncafé,0.1,300\n"},
        {"v.csv": '"","V1","V2"\n"tea",1.5,-2\n"café",0.1,300\n'},
        {"v.tsv": "Token\t0\t1\ntea\t1.5\t-2\ncafé\t0.1\t300\n"},
        {"v.tsv": "entry\tx\ty\ntea\t1.5\t-2\ncafé\t0.1\t300\n"},
        {"v.csv": "tea;1.5;-2\ncafé;0.1;300\n"},
        {"v.tsv": '"tea"\t"1.5"\t"-2"\n"café"\t"0.1"\t"300"\n'},
        {"v.vec": "2 2\ntea 1.5 -2 \ncafé 0.1 300 \n"},
        {"v.bin": "2 2\ntea 1.5 -2\ncafé 0.1 300"},
        {"v.txt": "\ufeff2 2\r\n\r\n tea\t1.5  -2\r\n\t\r\ncafé +.1 3E2"},
        {"v.txt": "2 2\rtea 1.5 -2\rcafé 0.1 300\r"},
        {"V.DM": "café\t0.1\t300\ntea\t1.5\t-2\nstone\t1\t1\n", "V.ROWS": "tea\ncafé 17\n"},
        {"v.sm": "tea x 1\ntea y -2 remark\ncafé  x 0.1\ncafé y 300\ntea x 0.5\n"},
        {
            "v.sm.gz": gzip.compress("tea y -2\ntea z 9\ntea x 1.5\ncafé x .1\ncafé y 300".encode()),
            "v.cols.gz": gzip.compress(b"x\ny"),
        },
    ],
)
@pytest.mark.parametrize("block", [3, 1000])
def test_files_as_people_save_them(tmp_path, monkeypatch, files, block):
    monkeypatch.setattr(opening, "BLOCK", block)
    space = load(tmp_path, files)
    assert (space.rows, space.vectors(ROWS).tolist()) == (ROWS, MATRIX)


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("name", ["v.bin", "vectors"])
def test_binary_records_cross_blocks(tmp_path, monkeypatch, end, name):
    monkeypatch.setattr(vector_binary, "_BLOCK", 7)
    monkeypatch.setattr(vector_binary, "MAX_LABEL_BYTES", 9)
    awkward = struct.unpack("<f", b" \n \n")[0]
    space = load(tmp_path, {name: binary(*[(b"w%d" % row, awkward, row) for row in range(50)], end=end)})
    assert (space.rows[-1], space.matrix.tolist()) == ("w49", [[awkward, row] for row in range(50)])


@pytest.mark.parametrize("format", ["word2vec", "glove"])
def test_labels_with_spaces(tmp_path, format):
    rows = ["new york", ".\xa0.\xa0.", "\x85", "7 seas"]
    assert Space.load(*Space(np.eye(4), rows).export(tmp_path / "v", format)).rows == rows


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"v": "a 1 2\n\nb 3\n"}, "v, line 3: expected 2 numbers, as in 'a 1 2' on line 1, but 'b' has 1"),
        ({"v.dm": "a 1 2\nb 3 4 5\n"}, "line 2: expected 2 numbers, as in 'a 1 2' on line 1, but 'b' has 3"),
        ({"v": "a 1 2 3\nb 3  4\n"}, "line 2: expected 3 numbers"),
        ({"v": "2 3\na 1 2\nb 3 4\n"}, "line 2: expected 3 numbers, as the header says"),
        ({"v": "2 300\na 1\nb 3\n"}, "header"),
        ({"v": "3 2\na 1 2\nb 3 4\n"}, "announces 3 vectors, but there are 2"),
        ({"v": "a 1 2\nb 3 NaN\n"}, "line 2: .* 'b' has NaN in column 2"),
        ({"v": "a 1 2\nb 1e999 4\n"}, "line 2: .* 'b' has inf in column 1"),
        ({"v": "a 1 2\nb 3 NA\n"}, "line 2: expected a number in column 2, found 'NA'"),
        ({"v": "a 1,5 2\nb 3,5 4\n"}, "line 1: .*decimals with a point"),
        ({"v": "my vectors\na 1 2\n"}, "line 1: .*no titles"),
        ({"v.csv": "word,0,1\n"}, "is empty"),
        ({"v.csv": "Vectors,,\nword,0,1\na,1,2\n"}, "line 1: a title"),
        ({"v.csv": ",word,0,1\n0,a,1,2\n"}, "line 2: .*index=False"),
        ({"v": "a 1 2\na 3 4\na 5 6\n"}, "line 2: .*Most labels are repeated"),
        ({"v": "a 1 2\na 3 4\nb nan 6\n"}, "line 3: .* 'b' has NaN"),
        ({"v": "a;1,5;2\n"}, "line 1: .*decimals with a point"),
        ({"v": "a,1,2\nb,,2\n"}, "line 2: expected 2 numbers"),
        ({"v": b"a 1 2\nb 3\xc3 4\n"}, "line 2: expected a number in column 1"),
        ({"v": "a 1 2\n".encode("utf-16")}, "line 1: not UTF-8.*character 1"),
        ({"v": "\n"}, "is empty"),
        ({"v.gz": gzip.compress(b"a 1 2\n")[:-9]}, "v.gz cannot be read"),
        ({"v.pkl": "x"}, "Export it as text"),
        ({"v.bin": binary((b"a", 1, 2), (b"b", np.nan, 4))}, "vector 2 .*'b' has NaN"),
        ({"v.bin": binary((b"a", 1, 2), (b"b", 3, 4))[:-3]}, "vector 2 .*cut short"),
        ({"v.bin": binary((b"a", 1, 2), (b"b", 3, 4), header=b"1 2\n")}, "goes on after the 1 vectors"),
        ({"v.bin": binary((b"a", 1, 2), header=b"99999999999999 2\n")}, "Check the header"),
        ({"v.sm": "a x 1\nb x\n"}, "v.sm, line 2: expected a row, a column and a finite number"),
        ({"v.sm": "a x 1\nb  2\n"}, "v.sm, line 2"),
        ({"v.sm": "a x 1\nb x 1 000\n"}, "v.sm, line 2"),
        ({"v.sm": "a x 1\nb x nan\n"}, "v.sm, line 2"),
        ({"v.sm": "a x 1\n", "v.cols": "x\n\nx\n"}, "v.cols, line 3: duplicate label 'x'"),
        ({"v.sm": "a x 1\n", "v.rows": "b\n"}, "v.rows lists none of the labels"),
        ({"v.dm": "a 1 2\n", "v.cols": "x\n"}, "v.cols lists 1 columns, but .* 2 numbers"),
        ({"v.rows": "a\n", "v.sm": "a x 1\n", "v.dm": "a 1\n"}, "could mean"),
    ],
)
def test_faults_name_the_place(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, files)


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"v": "a 1 2\na 9 9\nb 3 4\n"}, "line 2: the label 'a' is repeated"),
        ({"v": "3 2\na 1 2\nb 3 4\na 9 9\n"}, "line 4: the label 'a' is repeated"),
        ({"v": b"a 1 2\ncaf\xc3 9 9\nb 3 4\n"}, "line 2: the label 'caf?' is empty or not UTF-8"),
        ({"v": "a 1 2\n 0.5 9\nb 3 4\n"}, "line 2: the label '' is empty"),
        ({"v.dm": "b 3 4\na 1 2\na 9 9\n", "v.rows": "a\nb\n"}, "line 3: the label 'a' is repeated"),
        ({"v.bin": binary((b"a", 1, 2), (b"caf\xc3", 9, 9), (b"b", 3, 4))}, "vector 2 (byte 14): the label 'caf?'"),
        ({"v.bin": binary((b"a", 1, 2), (b"a", 9, 9), (b"b", 3, 4))}, "vector 2 (byte 14): the label 'a' is repeated"),
    ],
)
def test_a_row_with_a_repeated_or_broken_label_is_left_out(tmp_path, caplog, files, note):
    space = load(tmp_path, files)
    assert (space.rows, space.matrix.tolist()) == (["a", "b"], [[1, 2], [3, 4]])
    assert note in caplog.text
    assert "Left out 1 of 3 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("a,0,1\nb,1,0\n", ["a", "b"]),
        ("a,1,2,3\nb,1,0,0\n", ["a", "b"]),
        ("a,0,1,2\nb,1,0,0\n", ["b"]),
        ("word,1,2\nb,1,0\n", ["b"]),
    ],
)
def test_a_toy_vector_is_told_from_a_header(tmp_path, content, rows):
    assert load(tmp_path, {"v.csv": content}).rows == rows


def test_a_control_character_as_the_label_leaves_a_text_file_text(tmp_path):
    assert load(tmp_path, {"v": "1 1\n\x1f 2\n"}).matrix.tolist() == [[2]]


@pytest.mark.parametrize(("row", "label"), [("a;b,1,2", "a;b"), ('"a;b",1,2', "a;b"), ("a,b;1;2", "a,b")])
def test_a_label_may_hold_the_other_separator(tmp_path, row, label):
    space = load(tmp_path, {"v.csv": row})
    assert (space.rows, space.matrix.tolist()) == ([label], [[1, 2]])


def test_a_listed_row_without_data_is_zero(tmp_path):
    for files in [{"v.sm": "a x 1\n", "v.rows": "b\na\n"}, {"w.dm": "a 1\n", "w.rows": "b\na\n"}]:
        assert load(tmp_path, files).vectors(["a", "b"]).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("name", "last", "dtype"),
    [
        ("v.txt", "0.00123456789", np.float32),
        ("v.txt", "0.1234567891", np.float64),
        ("v.txt", "123456789", np.float64),
        ("v.txt", "1e-60", np.float64),
        ("v.dm", "0.5", np.float64),
    ],
)
def test_large_files_are_float32_unless_written_more_precisely(tmp_path, monkeypatch, name, last, dtype):
    monkeypatch.setattr(vector_text, "FLOAT32_FROM", 4)
    monkeypatch.setattr(opening, "BLOCK", 8)
    matrix = load(tmp_path, {name: "".join(f"w{row} 0.1\n" for row in range(20)) + f"z {last}"}).matrix
    assert matrix.dtype == dtype
    assert matrix.ravel().tolist() == np.array([0.1] * 20 + [float(last)], dtype).tolist()
    assert Space.load(tmp_path / name, np.float64).matrix[0, 0] == 0.1


def test_a_line_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 8)
    monkeypatch.setattr(text, "MAX_LINE_LENGTH", 20)
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        load(tmp_path, {"v": "a 1\nb" + " 1" * 50})


@pytest.mark.parametrize(
    ("label", "format"),
    [("new york", "dm"), ("a b", "word2vec-binary"), ("route 66", "glove"), ("", "sm"), ("a\nb", "word2vec")],
)
def test_what_cannot_be_read_back_is_not_written(tmp_path, label, format):
    with pytest.raises(InputError, match=r"Row 2: .* could not be read back"):
        Space(np.eye(2), ["a", label]).export(tmp_path / "v", format)
    assert not any(tmp_path.iterdir())


def test_a_failed_export_keeps_the_earlier_file(tmp_path):
    [file] = Space([[1]], "a").export(tmp_path / "v.bin", "word2vec-binary")
    with pytest.raises(InputError, match="'b' has a number too large"):
        Space([[1e300]], "b").export(file, "word2vec-binary")
    assert (Space.load(file).rows, [*tmp_path.iterdir()]) == (["a"], [file])


def test_an_export_never_relabels_another_matrix(tmp_path):
    space = Space(MATRIX, ROWS, "xy")
    space.export(tmp_path / "v", "dm")
    space.svd(1).export(tmp_path / "v", "dm")
    assert Space.load(tmp_path / "v").columns is None
    with pytest.raises(InputError, match="would share"):
        space.export(tmp_path / "v", "sm")


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary"])
def test_gensim_reads_ours_and_we_read_its(tmp_path, format):
    models, is_binary = pytest.importorskip("gensim.models"), format != "word2vec"
    matrix = np.random.default_rng(0).standard_normal((2, 9), np.float32)
    keyed = models.KeyedVectors.load_word2vec_format(
        *Space(matrix, ROWS).export(tmp_path / "a", format), binary=is_binary
    )
    keyed.save_word2vec_format(tmp_path / "b", binary=is_binary)
    space = Space.load(tmp_path / "b", np.float32)
    assert (space.rows, space.matrix.tolist()) == (ROWS, matrix.tolist())


@pytest.mark.parametrize("vector", [[3], list(range(10))])
def test_a_first_row_is_never_written_like_a_header(tmp_path, vector):
    assert Space.load(*Space([vector], ["1"]).export(tmp_path / "v", "glove")).matrix.tolist() == [vector]
