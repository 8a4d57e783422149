"""Which files of a folder are read, and what is said of them."""

import gzip
import re

import pytest
from counted import triples_in

from latentsvo import InputError
from latentsvo.corpus.readers.formats import Format, find_files

PROSE = "Cats chase mice. Owls eat voles.\n"
PARSE = "".join(
    f"{number}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
    for number, word, tag, head, relation in [
        (1, "bee", "NOUN", 2, "nsubj"),
        (2, "make", "VERB", 0, "root"),
        (3, "wax", "NOUN", 2, "obj"),
    ]
)
SOURCES = "file,author,year\na,Ames,unknown\n"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    return folder


@pytest.mark.parametrize(
    ("files", "read"),
    [
        ({"a.conllu": PARSE, "a.conllu.gz": PARSE}, ["a.conllu"]),
        ({"a.conllu": PARSE, "a.txt": PROSE, "README.txt": PROSE, "sources.csv": SOURCES}, ["a.conllu"]),
        ({"a.conllup": PARSE, "b/c.conll": PARSE, ".old/d.conllu": PARSE}, ["a.conllup", "b/c.conll"]),
        ({"a.txt": PROSE, "empty.txt": "", "metadata.csv": SOURCES, "b.pdf": "%PDF"}, ["a.txt"]),
        ({"a.csv": "bee,make,wax\n", "metadata.csv": SOURCES}, ["a.csv"]),
        ({"a.xlsx": "PK\0"}, ["a.xlsx"]),
    ],
)
def test_what_is_read_and_what_is_said_to_be_left(files, read, tmp_path, caplog):
    assert list(find_files(fill(tmp_path, files))) == [tmp_path / name for name in read]
    left = re.split(r"[,:]? ", " ".join(message for message in caplog.messages if message.startswith("Left out")))
    assert [name for name in files if str(tmp_path / name.split("/")[0]) not in left] == read


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.conllu": PARSE, "a.conllu.gz": PARSE + "\n" + PARSE}, "a.conllu.gz looks like a copy of .* but differs"),
        ({"parse.conllu": PARSE, "a.txt": PROSE}, "a.txt is raw text .*--spacy-model"),
        ({"a.csv": "subject,verb,object\nbee,make,wax\n", "sources.csv": SOURCES}, "sources.csv has no header"),
        ({"a.txt": "bee\tmake\twax\n", "sources.csv": SOURCES}, "sources.csv has no header"),
        ({"a.txt": PROSE, "b.tsv": "bee\tmake\twax\n"}, "one kind of file at a time"),
        ({"metadata.csv": SOURCES}, "holds no corpus files"),
    ],
)
def test_a_folder_in_doubt_is_refused(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        find_files(fill(tmp_path, files))


def test_asking_for_text_leaves_the_parse(tmp_path):
    fill(tmp_path, {"parse.conllu": PARSE, "a.txt": PROSE, "sources.csv": SOURCES})
    assert find_files(tmp_path, keeps_parse=True) == {tmp_path / "a.txt": Format.TEXT}


def test_links_are_followed_once(tmp_path):
    fill(tmp_path, {"corpus/a.conllu": PARSE, "elsewhere/b.conllu": PARSE, "outside.conllu": PARSE})
    links = {"more": "elsewhere", "again": "elsewhere", "loop": "corpus", "up": ".", "c.conllu": "corpus/a.conllu"}
    for name, target in (links | {"gone": "nothing"}).items():
        (tmp_path / "corpus" / name).symlink_to(tmp_path / target)
    assert triples_in(tmp_path / "corpus") == [("bee", "make", "wax", 2)]


def test_count_gives_a_short_account_of_many_files(tmp_path, cli):
    folder = fill(tmp_path / "corpus", {f"{number:03}.conllu": PARSE for number in range(200)} | {"notes.md": "x"})
    told = [line for line in cli("count", folder, "-o", tmp_path / "counts").err.splitlines() if str(folder) in line]
    assert len(told) == 2
    assert "000.conllu" in told[0]
    assert "and 195 more" in told[0]
    assert "Left out" in told[1]
    assert "notes.md" in told[1]
