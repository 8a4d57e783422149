import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers.triple_table import read_triples
from latentsvo.files.render import FORMATS, render

ROWS = [{"word": "run", "score": 1 / 3}, {"word": "走る", "score": np.nan}, {"word": "e\u0301", "score": np.int64(12)}]


def test_table_aligns_wide_and_combining_characters():
    assert render(ROWS, "table").splitlines() == [
        "word  score",
        "----  -----",
        "run   0.333",
        "走る",
        "e\u0301        12",
    ]


def test_json_and_csv_keep_precision_and_nulls():
    assert [row["score"] for row in json.loads(render(ROWS, "json"))] == [1 / 3, None, 12]
    assert [row["score"] for row in csv.DictReader(io.StringIO(render(ROWS, "csv")))] == [repr(1 / 3), "", "12"]


def test_columns_are_the_union_of_the_rows():
    assert render([{"a": 1}, {"b": None, "a": 2}], "csv") == "a,b\n1,\n2,\n"


def test_no_rows_and_unknown_format():
    assert (render([], "json"), render([], "table")) == ("[]\n", "")
    with pytest.raises(InputError, match="markdown"):
        render(ROWS, "html")


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"tsv"}))
def test_control_characters_do_not_reach_the_terminal(format):
    text = render([{"\x1b[1m": "a\x1b[2J\x9b\r\u202eb"}], format)
    assert not set(text) & set("\x1b\x9b\r\u202e")


def test_markdown():
    assert render([{"rho_all": "a|*b* <i> _c_", "n": 100}], "markdown").splitlines() == [
        "| rho_all              |   n |",
        "| -------------------- | --: |",
        r"| a\|\*b\* \<i\> \_c\_ | 100 |",
    ]


def test_latex():
    lines = render([{"a_b": r"[x] \input{y} 5% & --", "n": 0.5}], "latex").splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[2].startswith(r"a\_b ")
    assert lines[4] == r"{[}x{]} \textbackslash{}input\{y\} 5\% \& -{}- & 0.500 \\"


def test_csv_holds_no_formula():
    words = ["=1+1", "@a", "-ish", " +x", "-3.5", -2, 'a,"b"\nc']
    cells = [row[0] for row in csv.reader(io.StringIO(render([{"=w": word} for word in words], "csv")))]
    assert cells == ["'=w", "'=1+1", "'@a", "'-ish", "' +x", "-3.5", "-2", 'a,"b"\nc']


WORD = st.text("a\"'=#,;| \té\\", min_size=1, max_size=4).map(str.strip).filter(bool)


@given(st.lists(st.tuples(st.none() | WORD, WORD, st.none() | WORD, st.integers(0, 10**12)), min_size=1, max_size=5))
@example([('"', "null", '"', 1), ("subject", "verb", "object", 2), (None, "a\tb", None, 3)])
def test_tsv_reads_back_the_same(tmp_path_factory, triples):
    rows = [dict(zip(("subject", "verb", "object", "count"), triple, strict=True)) for triple in triples]
    path = tmp_path_factory.mktemp("tsv") / "triples.tsv"
    path.write_text(render(rows, "tsv"), encoding="utf-8")
    assert read_triples(path).to_pylist() == rows


def test_a_table_needs_only_the_standard_library():
    code = "import sys; from latentsvo.files.render import render; render([{'a': 1.5}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "pyarrow", "rich"} & set(loaded)
