import csv
import io
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers.triple_table import read_triples
from latentsvo.files.cells import Figure
from latentsvo.files.guards import guarded, guarded_column, unguarded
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


@pytest.mark.parametrize("format", FORMATS)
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
    assert lines[:3] == [r"% The preamble needs \usepackage{booktabs}", r"\begin{tabular}{lr}", r"\toprule"]
    assert lines[3].startswith(r"a\_b ")
    assert lines[5] == r"{[}x{]} \textbackslash{}input\{y\} 5\% \& -{}- & 0.500 \\"


FIGURES = [{"x": Figure("-.120", "**")}, {"x": Figure(".500", "*", best=True)}, {"x": Figure("1.000", rest=" [-.1]")}]


def test_figures_are_aligned_at_the_point():
    assert render(FIGURES).splitlines()[2:] == ["-.120**", " .500*", "1.000 [-.1]"]
    assert [line.removesuffix(r"\\").strip() for line in render(FIGURES, "latex").splitlines()[5:8]] == [
        r"\phantom{1}$-$.120$^{**}$",
        r"\phantom{$-$1}\textbf{.500}$^{*}$",
        r"\phantom{$-$}1.000 {[}$-$.1{]}",
    ]


def test_notes_stand_under_a_table_for_a_document():
    notes = ["* p < .05\x1b"]
    assert render(FIGURES, "markdown", notes).endswith("|\n\n" + r"\* p \< .05\\x1b" + "\n")
    assert r"**.500**\*" in render(FIGURES, "markdown")
    assert r"{*} p \textless{} .05\textbackslash{}x1b\par" in render(FIGURES, "latex", notes)
    assert render(FIGURES, "tsv", notes) == render(FIGURES, "tsv")


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_no_cell_is_a_formula(format, separator):
    guarded = {"=1+1": "'=1+1", "@a": "'@a", "-ish": "'-ish", " +x": "' +x", "-1+2": "'-1+2", "＝1": "'＝1"}
    guarded |= {"'=a": "''=a", "\t=1": r"'\x09=1", "a\x1b[2J": r"'a\x1b[2J"}
    plain = ["-3.5", "-1e-05", "-1,234.5", "-", -2, -0.5, 'a,"b"\nc', "'em", r"a\x1b"]
    text = render([{"=w": word} for word in [*guarded, *plain]], format)
    cells = [row[0] for row in csv.reader(io.StringIO(text), delimiter=separator)]
    assert cells == ["'=w", *guarded.values(), *map(str, plain)]


PIECES = ["'", "=", "-", "1", "a", " ", "\\", "x1b", "x5c", "u202e", "\x1b", "\0", "\r", "\n", "\t", "\u202e", "\x85"]


def test_every_short_word_has_a_safe_cell_that_reads_back():
    for word in map("".join, itertools.product([*PIECES, ""], repeat=4)):
        cell = guarded(word)
        assert unguarded(cell) == word
        assert guarded_column(["a", None, word]) == ["a", None, cell]
        assert cell.replace("\n", "").isprintable()
        assert not cell.lstrip().startswith("=")


ODD_WORDS = [
    "=1+1",
    "'=1+1",
    "''@a",
    "'em",
    "'",
    "-ish",
    "-3",
    "'-3",
    "a\x1b[2Jb",
    r"a\x1bb",
    r"'a\x1bb",
    "a\rb",
    "a;=b",
]


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_printed_triples_are_read_as_the_same_words(format, cli, tmp_path):
    rows = [{"subject": word, "verb": "see", "object": "cat", "count": 2} for word in ODD_WORDS]
    path = tmp_path / "triples.txt"
    path.write_text(render(rows, format), encoding="utf-8")
    assert read_triples(path).to_pylist() == rows
    printed = cli("triples", path, "--format", format).out
    path.write_text(printed, encoding="utf-8")
    assert cli("triples", path, "--format", format).out == printed
    assert {"=1+1", "'=1+1", "'em", "-ish"} <= set(read_triples(path)["subject"].to_pylist())


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_scored_rows_are_scored_again_as_they_were(format, cli, model_folder, tmp_path):
    rows = [{"subject": word, "verb": "serve", "object": "meal", "=note": word} for word in ["chef", *ODD_WORDS]]
    path = tmp_path / "rows.txt"
    path.write_text(render(rows, format), encoding="utf-8")
    path.write_text(cli("score", path, "--model", model_folder, "--format", format).out, encoding="utf-8")
    again = json.loads(cli("score", path, "--model", model_folder, "--format", "json").out)
    assert [{name: row[name] for name in rows[0]} for row in again] == rows
    assert float(again[0]["input_score"]) == again[0]["score"]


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
