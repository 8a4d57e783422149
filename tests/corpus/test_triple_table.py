import pyarrow as pa
import pytest

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers.triple_table import read_triples


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "triples.csv").write_text(text, encoding="utf-8")
        return read_triples(tmp_path / "triples.csv")

    return read


def test_columns_types_and_open_slots(read):
    table = read("Freq,Obj,Verb,Subj\n3, Mouse ,chase,Cat\n2.0,,sleep,null\n1e3,door,open,_\n0,a,b,c\n")
    assert table.schema.types == [pa.string(), pa.string(), pa.string(), pa.int64()]
    assert table.to_pydict() == {
        "subject": ["Cat", "null", None, "c"],
        "verb": ["chase", "sleep", "open", "b"],
        "object": ["Mouse", None, "door", "a"],
        "count": [3, 2, 1000, 0],
    }


def test_header_and_count_are_optional(read):
    assert read("cat chase mouse\ndog bark _\n")["count"].to_pylist() == [1, 1]
    assert read("cat chase mouse 4\n")["count"].to_pylist() == [4]
    assert read("subject,verb,object,sentence id\ncat,chase,mouse,4\n")["count"].to_pylist() == [1]


@pytest.mark.parametrize("count", ["-1", "2.5", "nan", "inf", "1e999", "1e30", "", "many", "1,000", "1.000"])
def test_a_bad_count_names_its_line(read, count):
    with pytest.raises(InputError, match=r"triples\.csv, line 3: expected .* as the count"):
        read(f"a;b;c;1\n\na;b;c;{count}\n")


def test_a_row_needs_a_verb(read):
    with pytest.raises(InputError, match="line 2: expected a word as the verb"):
        read("a,b,c\na,,c\n")


def test_counts_under_another_name_are_not_dropped(read):
    with pytest.raises(InputError, match="'times' holds whole numbers"):
        read("subject,verb,object,times\ncat,chase,mouse,4\n")
