import csv
import gzip
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from xopen import xopen

from latentsvo._base.errors import InputError
from latentsvo.files import opening
from latentsvo.files.columns import Layout
from latentsvo.files.tables import MAX_LINE_LENGTH, read_table

TRIPLE = Layout(("subject", "verb", "object"), ("count",), {"freq": "count"})
PAIR = Layout(("subject1", "verb1", "object1", "subject2", "verb2", "object2"))
ROWS = [("cat", "chase", "mouse"), ("café", "sell", "tea")]


@pytest.fixture
def read(tmp_path):
    def read(content, *layouts):
        path = tmp_path / "table.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, *(layouts or [TRIPLE]))

    return read


def rows(table):
    return list(zip(*(table.column(name).to_pylist() for name in table.layout.required), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "cat\tchase\tmouse\ncafé\tsell\ttea",
        "\ufeffsubject,verb,object\r\ncat,chase,mouse\r\ncafé,sell,tea\r\n",
        "cat;chase;mouse\rcafé;sell;tea\r",
        "cat | chase | mouse\ncafé | sell | tea\n",
        "  cat    chase mouse \n\n \t\ncafé   sell\ttea\n",
        '"Subject","Verb","Object"\n"cat", "chase" ,"mouse"\n"café","sell","tea"\n',
        '"cat" "chase" "mouse"\n"café" "sell" "tea"\n',
        "My triples,,\n,,\nOBJECT, Verb ,subject\nmouse,chase,cat\n,,\ntea,sell,café\u00a0\n",
        "sep=;\n;subject;verb;object;;\n;cat;chase;mouse;;\n;café;sell;tea;;\n",
        "Some good triples\n\nsubject verb object\ncat chase mouse\ncafé sell tea\n",
        "subject,verb,object\ncat,chase,mouse\n\ufeffsubject,verb,object\ncafé,sell,tea\n",
        "| subject | verb | object |\n|---|:--|---|\n| cat | chase | mouse |\n| café | sell | tea |\n",
        "#subject\tverb\tobject\tnote\ncat\tchase\tmouse\ncafé\tsell\ttea\thot\n",
        "cat,chase,mouse,,,\ncafé,sell,tea,,,\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(read, text):
    table = read(text)
    assert rows(table) == ROWS
    assert "count" not in table


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed(tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    with xopen(path, "wt", threads=0) as file:
        file.write("cat chase mouse\ncafé sell tea\n")
    assert rows(read_table(path, TRIPLE)) == ROWS
    whole = path.read_bytes()
    for damaged in (whole[:-12], whole[:10] + b"\xff" * 40):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be read"):
            read_table(path, TRIPLE)


@pytest.mark.parametrize("separator", "\t,;| ")
def test_words_that_other_readers_take_for_something_else(read, separator):
    expected = [
        ("null", "#", "nan") if separator == " " else ("#", "null", "nan"),  # "# null nan" is a comment
        ('"', "NA", "true"),
        ("a", "say", '"'),
        ("b", "say", '"'),
        ('"', "say", '"'),
        ('5"', "be", "007"),
    ]
    assert rows(read("\n".join(map(separator.join, expected)))) == expected


def test_all_columns_and_line_numbers_are_kept(read):
    table = read('Title\n\n,Note,Verb,subject,object,Note\n7,"a, ""b""\n\nc",eat,cat,fish,x\n\n8,,see,dog,",",y\n')
    assert table.cells.to_pydict() == {
        "column 1": ["7", "8"],
        "Note": ['a, "b"\n\nc', ""],
        "Verb": ["eat", "see"],
        "subject": ["cat", "dog"],
        "object": ["fish", ","],
        "Note 6": ["x", "y"],
    }
    assert table.lines.tolist() == [4, 8]


def test_a_line_break_in_the_middle_of_a_wide_row(read):
    assert rows(read('subject\tverb\tobject\tx\ty\na\tb\t"c\nd"\t1\t2\n')) == [("a", "b", "c\nd")]


def test_the_layout_is_chosen_by_header_or_width(read):
    assert read("a b c\n", PAIR, TRIPLE).layout == TRIPLE
    assert read("a b c d e f\n", TRIPLE, PAIR).layout == PAIR
    assert read("Verb 1,subject_1,object1,subject2,verb2,object2\na,b,c,d,e,f", TRIPLE, PAIR).layout == PAIR
    assert rows(read("red car\nold town hall\n", Layout(("phrase",)))) == [("red car",), ("old town hall",)]


def test_numbers(read):
    table = read("subject;verb;object;Freq\na;b;c;2,5\na;b;c;-1e2\na;b;c;+.125\na;b;c;0,125\n")
    assert table.numbers("count").tolist() == [2.5, -100, 0.125, 0.125]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("subject,verb,object\n\n", "no rows"),
        ("a,b,c\n\nd,e\n", "line 3: expected the columns subject, verb, object.*commas; found 2 cells"),
        ("a b c\na b c d e\n", "line 2: .*found 5 cells"),
        ("big dog\tbark\n", "line 1: .*tabs; found 2 cells"),
        ("subject verb object note\na b c\n", "line 2: .*found 3 cells"),
        ("subject,verb,patient\na,b,c\n", "line 1: the header .* lacks object"),
        ("subject,verb,object,Verb\na,b,c,d\n", "line 1: two columns could be the verb"),
        ("a,b,c\nsubject,verb,object\nd,e,f\n", "line 2: this is a header"),
        ("a,b,c\ncafé,b,c\n".encode("latin-1"), "line 2: not UTF-8"),
        ("a,b,c\n".encode("utf-16"), "line 1: not UTF-8"),
        ("a,b,c\n".encode("utf-16-le"), "line 1: not UTF-8"),
        pytest.param(gzip.compress(b"a,b,c\n" + b"x" * (MAX_LINE_LENGTH + 1)), "line 2: longer than", id="long"),
    ],
)
def test_errors_name_the_file_and_line(read, content, message):
    with pytest.raises(InputError, match=rf"table\.txt.*{message}"):
        read(content)


def test_a_missing_file_or_header(read, tmp_path):
    with pytest.raises(InputError, match=r"absent cannot be read"):
        read_table(tmp_path / "absent", TRIPLE)
    with pytest.raises(InputError, match="line 1: expected a header"):
        read("a,b\n", Layout(("verb", "noun"), headerless=False))


def test_lines_are_counted_across_blocks(read, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 7)
    assert read("a,b,c\r\n\r\n" * 9).lines.tolist() == list(range(1, 18, 2))
    with pytest.raises(InputError, match="line 19: not UTF-8"):
        read(b"a,b,c\r\n\r\n" * 9 + b"\xe9")


CELL = st.text("ab\"',;| \né", min_size=1, max_size=5).map(lambda text: f"x{text}".strip())


@given(
    st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=5),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
@example([("x,", "x\n,", "x;")], ",", csv.QUOTE_MINIMAL)
def test_reads_what_the_csv_module_writes(tmp_path_factory, expected, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([TRIPLE.required, *expected])
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    path.write_bytes(text.getvalue().encode())
    assert rows(read_table(path, TRIPLE)) == expected


@given(
    st.text('a1"\t,;| \n\r\u00a0', max_size=30), st.sampled_from(["", "subject,verb,object\n", "subject verb object\n"])
)
def test_any_text_gives_a_table_or_a_clear_error(tmp_path_factory, text, header):
    path = tmp_path_factory.mktemp("any") / "table.txt"
    path.write_bytes((header + text).encode())
    try:
        outcome = read_table(path, TRIPLE).path
    except InputError as error:
        outcome = str(error)
    assert str(path) in outcome


def test_typeset_and_grouped_numbers_in_a_code_fence(tmp_path):
    path = tmp_path / "scores.txt"
    cells = ["−0.25", "１２", "1,250.5", "1.250,5", "1\u00a0250,5", "0,5", "NA", ""]
    path.write_text("```tsv\nword\tscore\n" + "".join(f"w\t{cell}\n" for cell in cells) + "```\n", encoding="utf-8")
    table = read_table(path, Layout(("word", "score")))
    assert table.numbers("score", gaps=True) == pytest.approx(
        [-0.25, 12, 1250.5, 1250.5, 1250.5, 0.5, float("nan"), float("nan")], nan_ok=True
    )
    with pytest.raises(InputError, match="line 9: expected a number"):
        table.numbers("score")


def test_a_separator_in_doubt_is_not_guessed(read):
    with pytest.raises(InputError, match="line 1: commas or semicolons could split these rows"):
        read("1,000;exceed;1,5\n")
