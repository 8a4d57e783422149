import openpyxl
import pyarrow as pa
import pytest

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers.triple_table import read_triples


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None):
        (tmp_path / "triples.csv").write_text(text, encoding="utf-8")
        return read_triples(tmp_path / "triples.csv", columns)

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


@pytest.mark.parametrize("name", ["x", "No.", "#", "times per year"])
def test_a_name_that_could_number_the_rows_hides_no_counts(read, name):
    with pytest.raises(InputError, match="holds whole numbers"):
        read(f"subject,verb,object,{name}\nowl,hunt,vole,40\nfox,dig,den,7\n")
    assert read("No.,subject,verb,object\n9,owl,hunt,vole\n10,fox,dig,den\n")["count"].to_pylist() == [1, 1]


def test_counts_under_another_name_are_not_dropped(read):
    with pytest.raises(InputError, match="'times' holds whole numbers"):
        read("subject,verb,object,times\ncat,chase,mouse,4\n")


@pytest.mark.parametrize(
    "text",
    [
        "subject,verb,object,seen\nowl,hunt,vole,500.0\nfox,dig,den,3.0\n",
        "seen,subject,verb,object\n500,owl,hunt,vole\n3,fox,dig,den\n",
        'subject,seen,verb,object\nowl,5e2,hunt,vole\nfox,"3",dig,den\n',
    ],
)
def test_counts_under_any_name_are_read_or_refused(read, text):
    with pytest.raises(InputError, match=r"'seen' holds whole numbers\. Add count=seen to --columns"):
        read(text)
    assert read(text, "count=seen")["count"].to_pylist() == [500, 3]
    assert read(text, "subject,verb,object,seen")["count"].to_pylist() == [500, 3]
    assert read(text, "count=_")["count"].to_pylist() == [1, 1]


@pytest.mark.parametrize(
    "text",
    [
        'id,text,label\n1,The bus came late.,bad\n2,"Our room, at least, was warm.",good\n',
        "nr;review;stars\n1;The bus came late.;2\n",
        "ann,The bus came late.,bad\nbob,Our room was warm.,good\n",
        "title,body,mood\nlate,the bus never turned up,bad\nwarm,our room had a stove,good\n",
        "0.5\t1.5\t2\n3\t4\t5\n",
        "    500 owl hunt vole\n      3 fox dig den\n",
    ],
)
def test_what_is_no_table_of_triples_is_refused(read, text):
    with pytest.raises(InputError, match=r"line \d: .*--columns.*--text-column"):
        read(text)


@pytest.mark.parametrize(
    "header",
    ["actor,action,theme", "head,relation,tail", "Subjekt,Verb,Objekt", "V1,V2,V3", "0,1,2", "Wer,Tut,Was"],
)
def test_an_unknown_header_is_never_a_triple(read, header):
    text = f"{header}\nowl,hunt,vole\nfox,dig,den\n"
    with pytest.raises(InputError, match=r"line 1: the header .*--columns"):
        read(text)
    for columns in (header, "subject,verb,object"):
        assert read(text, columns)["subject"].to_pylist() == ["owl", "fox"]


@pytest.mark.parametrize("first", ["agent,treat,patient", "college,collect,subsidy", "actor,read,text"])
def test_words_that_could_name_columns_are_a_row_with_a_note(read, first, caplog):
    assert len(read(f"{first}\nowl,hunt,vole\nfox,dig,den\n")) == 3
    assert f"'{first}' is read as a row" in caplog.text


@pytest.mark.parametrize(
    "columns",
    [
        "subject=eater,verb=deed,object=Eaten Thing,count=times",
        "Subj = eater, verb=deed, object=eaten_thing,count=times",
        "eater=subject,deed=verb,eaten thing=object,times=count",
        "subject=eater verb=deed object=eaten_thing count=times",
        "eater,deed,eaten thing,times",
        "count,_,object,verb,subject",
        ["count", "_", "object", "verb", "subject"],
        {"subject": "eater", "verb": "deed", "object": "eaten thing", "count": "times"},
    ],
)
def test_every_way_of_naming_the_columns(read, columns):
    table = read("Diets\n\ntimes,place,Eaten thing,deed,eater\n7,wood,vole,hunt,owl\n2,lake,fly,catch,frog\n", columns)
    assert table.to_pylist()[0] == {"subject": "owl", "verb": "hunt", "object": "vole", "count": 7}
    assert len(table) == 2


def test_columns_without_a_header(read):
    assert read("  500 owl hunt vole\n    3 fox dig den\n", "count,subject,verb,object")["count"].to_pylist() == [
        500,
        3,
    ]


@pytest.mark.parametrize("columns", ["subject=eatr", "sbject=eater", "subject,verb", "subject=eater,verb", "a,b,c"])
def test_columns_that_do_not_fit_are_refused(read, columns):
    with pytest.raises(InputError, match="--columns"):
        read("eater,verb,object\nowl,hunt,vole\n", columns)


def test_missing_cells_are_open_slots_with_one_note(read, caplog):
    cells = ["NA", "None", "NaN", "NULL", "N/A", "-", "", "null", "nan", "none"]
    rows = "".join(f'"{row}","owl","see",{cell},2\n' for row, cell in enumerate(cells))
    table = read('"","subject","verb","object","n"\n' + rows)
    assert table["object"].to_pylist() == [None] * 7 + ["null", "nan", "none"]
    assert [message.rpartition(": ")[2] for message in caplog.messages] == [
        "cells such as NA, None and - are read as open slots (6)."
    ]
    assert read("owl,NA,vole\nfox,dig,den\n")["verb"].to_pylist() == ["dig"]


def test_a_workbook_through_the_command(cli, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Diets"], [], ["Eater", "Verb", "Object", "Freq"], ["owl", "hunt", "vole", 1250.0]]:
        book.active.append(row)
    book.create_sheet("Notes")
    book.save(tmp_path / "diets.xlsx")
    done = cli("triples", tmp_path / "diets.xlsx", "--columns", "subject=eater")
    assert done.out.splitlines()[1:] == ["owl\thunt\tvole\t1250"]
    assert "only the first sheet" in done.err
    book.active.append(["fox", "dig", "den", "many"])
    book.save(tmp_path / "diets.xlsx")
    assert "line 5: expected a number" in cli("triples", tmp_path / "diets.xlsx", "--columns", "subject=eater").err
    (tmp_path / "diets.xlsx").write_text("owl,hunt,vole\n")
    assert "diets.xlsx cannot be read" in cli("triples", tmp_path / "diets.xlsx").err


def test_stray_quotes_swallow_no_rows(read):
    with pytest.raises(InputError, match="line 2: a quote is opened and never closed"):
        read('owl,hunt,vole\nfox,dig,"den\nfrog,catch,fly\n')
    with pytest.raises(InputError, match="line 1: expected one line as the object"):
        read('owl,hunt,"vole\nfox,dig,"den\n')
