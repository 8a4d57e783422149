import bz2
import gzip
import lzma

import pytest
from counted import analysis_of, cut_small, triples_in
from hypothesis import given
from hypothesis import strategies as st

import latentsvo
from corpora import conllu, topical
from latentsvo import InputError
from latentsvo.corpus.readers import blocks
from latentsvo.corpus.readers.blocks import Block, padded

CAT = conllu("Cats:cat/NOUN/2/nsubj chase/VERB/0/root mice:mouse/NOUN/2/obj")
OWL = conllu("owl/NOUN/2/nsubj eat/VERB/0/root vole/NOUN/2/obj")
BOTH = [("cat", "chase", "mouse", 1), ("owl", "eat", "vole", 1)]
EMPTY_FIELDS = "\t_" * 8


def triples(tmp_path, content, name="a.conllu"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return triples_in(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        (CAT + OWL).replace("\n", "\r\n"),
        (CAT + OWL).replace("\n", "\r"),
        "\ufeff" + CAT + "\ufeff" + OWL,
        (CAT + OWL).rstrip(),
        CAT.rstrip() + "\n" + OWL,
        (CAT + OWL).replace("\n\n", "\n\t \n"),
        "\n\n# sent_id = 1\n" + CAT + "\n\n# text = a\tb\n" + OWL,
        (CAT + OWL).replace("2\tchase", f"2-3\tx{EMPTY_FIELDS}\n2\tchase"),
        f"0.1\tx{EMPTY_FIELDS}\n" + (CAT + OWL).replace("3\tvole", f"2.1\tx{EMPTY_FIELDS}\n3\tvole"),
        (CAT + OWL).replace("3\tvole", f"3-3\tx{EMPTY_FIELDS}\n2.1\tx{EMPTY_FIELDS}\n3\tvole"),
        (CAT + OWL).replace("NOUN\t_\t_", "NOUN\t_\t =|=x| "),
        (CAT + OWL).replace("\towl\towl\t", "\tOwl\t_\t"),
        (CAT + OWL).replace("\t0\troot", "\t2\tROOT"),
        (CAT + OWL).replace("3\tvole", "7\tvole"),
        (CAT + OWL).replace("NOUN", "noun").replace("nsubj", "NSUBJ"),
        (CAT + OWL).replace("_\t_\n", "_\t" + "Long=" * 60 + "\t\n"),
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    assert triples(tmp_path, text) == BOTH


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(suffix, module, tmp_path):
    packed = module.compress((CAT + OWL).encode())
    assert triples(tmp_path, packed, f"a.conllu.{suffix}") == BOTH
    with pytest.raises(InputError, match=rf"b\.conllu\.{suffix} cannot be read"):
        triples(tmp_path, packed[:-12], f"b.conllu.{suffix}")


def test_conllu_is_known_by_its_lines_under_any_name(tmp_path):
    assert triples(tmp_path, "# a comment\n" + CAT + OWL, "parsed.txt") == BOTH


def test_an_underscore_or_a_space_is_no_noun(tmp_path):
    assert triples(tmp_path, CAT.replace("Cats\tcat", "_\t_") + OWL.replace("vole\tvole", " \t ")) == []


def test_unicode_spellings_are_one_word(tmp_path):
    text = OWL.replace("owl", "CAFE\u0301") + OWL.replace("owl", "café")
    assert triples(tmp_path, text) == [("café", "eat", "vole", 2)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (OWL.replace("\teat\teat", "\teat"), "line 6: expected CoNLL-U's 10 tab-separated fields .*, found 9"),
        (OWL.replace("\t", " "), "line 5: expected CoNLL-U's 10"),
        (OWL.replace("2\tobj", "9\tobj"), "line 7: expected a HEAD .* found '9'"),
        (OWL.replace("2\tobj", "-1\tobj"), "line 7: expected a HEAD"),
        (OWL.replace("3\tvole", "x\tvole"), "line 7: expected a word ID"),
        (OWL.replace("3\tvole", "2\tvole"), "line 7: expected a word ID"),
        (OWL.replace("3\tvole", "3.0\tvole"), "line 7: expected a word ID"),
        (OWL.replace("0\troot", "1\tconj"), "line 5: the heads of this sentence form a cycle"),
        (OWL.replace("vole", "caf\udce9"), "line 7: this is not UTF-8"),
        (conllu("a/NOUN/0/root " * 10_001), "line 10005: this sentence is over the limit of 10,000 words"),
        (
            conllu("a/NOUN/3/nsubj b/NOUN/3/obj c/VERB/0/root " + "d/NOUN/1/conj " * 400 + "e/NOUN/2/conj " * 400)
            .replace("\t3\tnsubj", "\t804\tnsubj")
            .replace("\t3\tobj", "\t804\tobj")[:-1]
            + "804\tf\tf\tVERB\t_\t_\t0\troot\t_\t_\n",
            "line 5: .* more than the limit of 100,000 clauses",
        ),
    ],
    ids=lambda value: value[:24] if value.startswith("line") else "",
)
def test_bad_input_names_file_and_line(bad, message, tmp_path):
    (tmp_path / "0.conllu").write_text(OWL)
    (tmp_path / "a.conllu").write_bytes((CAT + bad).encode(errors="surrogateescape"))
    with pytest.raises(InputError, match=rf"a\.conllu, {message}"):
        latentsvo.count(tmp_path)


@pytest.mark.parametrize("name", ["a.conllu", "a.conllu.gz"])
def test_blocks_change_neither_triples_nor_line_numbers(name, tmp_path, monkeypatch):
    text = topical()
    pack = gzip.compress if name.endswith("gz") else bytes
    whole = triples(tmp_path, pack(text.encode()), name)
    cut_small(monkeypatch, 9_000)
    monkeypatch.setattr(blocks, "_PEEK_BYTES", 64)
    assert triples(tmp_path, pack(text.encode()), name) == whole
    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1}:"):
        triples(tmp_path, pack(text.encode() + b"junk\n"), name)


def test_more_types_than_the_first_table_holds(tmp_path):
    text = conllu(*(f"{n}/NOUN/2/nsubj eat/VERB/0/root b/NOUN/2/obj" for n in range(3000)))
    assert len(triples(tmp_path, text)) == 3000


@given(st.data())
def test_any_tree_parses_or_is_refused(tmp_path_factory, data):
    size = data.draw(st.integers(1, 9))
    word = st.tuples(
        st.sampled_from(["that", "by", "a"]),
        st.sampled_from(["NOUN", "VERB", "ADP", "PRON", "AUX"]),
        st.integers(0, size).map(str),
        st.sampled_from("nsubj obj conj xcomp relcl acl agent pobj prep obl case nsubj:pass".split()),  # noqa: SIM905
    )
    path = tmp_path_factory.mktemp("tree") / "a.conllu"
    path.write_text(conllu(" ".join("/".join(data.draw(word)) for _ in range(size))))
    block = Block(padded(path.read_bytes()), [(0, path, 0)])
    try:
        outcome = analysis_of(block).clauses
    except InputError as error:
        outcome = str(error)
    assert "cycle" in outcome if isinstance(outcome, str) else ((outcome >= -1) & (outcome < size)).all()
