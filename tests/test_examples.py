"""`examples`: the sentences that gave a triple."""

import gzip
import json
from dataclasses import replace

import pytest

import corpora
import latentsvo
from latentsvo import InputError
from latentsvo.corpus import scanning
from latentsvo.corpus.inputs import list_triples
from latentsvo.corpus.readers.formats import CUTTINGS, Format
from latentsvo.profiles.examples import find_examples

SENTENCES = corpora.conllu(
    "Chefs:chef/NOUN/2/nsubj beat/VERB/0/root eggs:egg/NOUN/2/obj",
    "Eggs:egg/NOUN/3/nsubj:pass were:be/AUX/3/aux:pass beaten:beat/VERB/0/root",
    "Chefs:chef/NOUN/4/nsubj and/CCONJ/3/cc cooks:cook/NOUN/1/conj beat/VERB/0/root eggs:egg/NOUN/4/obj",
    "She:she/PRON/2/nsubj gave:give/VERB/0/root jobs:job/NOUN/2/obj up/ADP/2/compound:prt",
    "She:she/PRON/2/nsubj gives:give/VERB/0/root jobs:job/NOUN/2/obj",
    "We:we/PRON/2/nsubj analyse/VERB/0/root colour/NOUN/2/obj",
    "We:we/PRON/2/nsubj analyze/VERB/0/root color/NOUN/2/obj",
    "Monks:monk/NOUN/2/nsubj founded:found/VERB/0/root abbeys:abbey/NOUN/2/obj",
    "Monks:monk/NOUN/2/nsubj found:find/VERB/0/root abbeys:abbey/NOUN/2/obj",
    "Police:police/NOUN/2/nsubj find/VERB/0/root them:they/PRON/2/obj",
    "Zorks:zork/NOUN/2/nsubj glorps:glorp/VERB/0/root",
)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.conllu").write_text(SENTENCES)
    return tmp_path / "a.conllu"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setitem(CUTTINGS, Format.CONLLU, replace(CUTTINGS[Format.CONLLU], size=150))


def marked(triple, corpus, **settings):
    return [each.marked() for each in find_examples(triple.split(), corpus, **settings)]


def test_the_rows_of_the_command(file, cli):
    assert json.loads(cli("examples", "_", "beat", "egg", file, "--format", "json", "--top", 3).out) == [
        {"file": str(file), "sentence_id": "1", "sentence": "[Chefs] [beat] [eggs]"},
        {"file": str(file), "sentence_id": "2", "sentence": "[Eggs] were [beaten]"},
        {"file": str(file), "sentence_id": "3", "sentence": "[Chefs] and cooks [beat] [eggs]"},
    ]
    assert latentsvo.examples(None, "beat", None, file)[1][3:] == (((0, 4), (10, 16)), (None, "beat", "egg"))


@pytest.mark.usefixtures("small_blocks")
def test_every_counted_triple_has_as_many_examples_as_its_count(file):
    file.with_name("b.conllu.gz").write_bytes(gzip.compress(SENTENCES.encode()))
    rows = list_triples(file.parent).to_pylist()
    assert len(rows) == 8
    for *triple, count in map(dict.values, rows):
        assert len(latentsvo.examples(*triple, file.parent, top=None)) == count
    places = [(each.file[-3:], each.sentence_id) for each in latentsvo.examples("_", "find", "_", file.parent)]
    assert places == [("llu", "9"), ("llu", "10"), (".gz", "9"), (".gz", "10")]


@pytest.mark.parametrize(
    ("triple", "ids"),
    [
        ("CHEFS Beaten eggs", "1 3"),
        ("she gave_up job-n", "4"),
        ("_ gave _", "5"),
        ("_ analysed colors", "6 7"),
        ("monk found abbey", "8"),
        ("police found them", "10"),
        ("zorks glorped _", "11"),
        ("egg beat _", ""),
    ],
)
def test_typed_words(triple, ids, file):
    assert [each.sentence_id for each in find_examples(triple.split(), file)] == ids.split()


def test_a_particle_is_marked_and_a_second_reading_is_named(file, caplog):
    assert marked("she give_up job", file) == ["[She] [gave] [jobs] [up]"]
    assert marked("_ found _", file) == ["[Monks] [founded] [abbeys]"]
    assert "also be a form of 'find'" in caplog.text


@pytest.mark.usefixtures("small_blocks")
def test_a_form_that_comes_late_finds_the_earlier_ones(tmp_path):
    forms = ["isst"] * 9 + ["aß"]
    text = corpora.conllu(*(f"Eule/NOUN/2/nsubj {form}:essen/VERB/0/root Maus/NOUN/2/obj" for form in forms))
    (tmp_path / "a.conllu").write_text(text, encoding="utf-8")
    assert marked("eule aß maus", tmp_path, language="de") == [f"[Eule] [{form}] [Maus]" for form in forms]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("comment", ["# text = Dámelo, Ana.\n", "# text = Other words\n", ""])
def test_the_text_and_id_of_a_treebank(comment, end, tmp_path):
    lines = [
        "1-3 Dámelo _ _ _ _ _ _ _ SpaceAfter=No",
        "1 Da dar VERB _ _ 0 root _ _",
        "2 me yo PRON _ _ 1 iobj _ _",
        "3 lo él PRON _ _ 1 obj _ _",
        "3.1 x x X _ _ _ _ _ _",
        "4 , , PUNCT _ _ 1 punct _ _",
        "5 Ana Ana PROPN _ _ 1 nsubj _ SpaceAfter=No",
        "6 . . PUNCT _ _ 1 punct _ _",
    ]
    sentence = comment + "\n".join(lines).replace(" ", "\t") + "\n\n"
    (tmp_path / "a.conllu").write_bytes(f"\ufeff# sent_id = es-1\n{sentence}{sentence}".replace("\n", end).encode())
    found = latentsvo.examples("ana", "dar", "_", tmp_path, language="es")
    assert [(each.sentence_id, each.marked()) for each in found] == [(n, "[Dámelo], [Ana].") for n in ("es-1", "2")]


def test_wacky(tmp_path):
    words = "Cats cat NNS 1 2 SBJ\nchase chase VVP 2 0 ROOT\nmice mouse NNS 3 2 OBJ\n".replace(" ", "\t")
    (tmp_path / "a.vrt").write_text(f'<text id="x">\n<s id="s7">\n{words}</s>\n<s>\n{words}</s>\n</text>\n')
    found = latentsvo.examples("cat", "chase", "mouse", tmp_path)
    assert [(each.sentence_id, each.marked()) for each in found] == [(n, "[Cats] [chase] [mice]") for n in ("s7", "2")]


@pytest.mark.usefixtures("small_blocks")
def test_it_stops_when_it_has_enough(file, monkeypatch):
    file.write_text(SENTENCES * 200)
    blocks, read = [], scanning.read_conllu
    monkeypatch.setattr(scanning.environment, "cores", lambda: 2)
    monkeypatch.setattr(scanning, "read_conllu", lambda *given: blocks.append(1) or read(*given))
    assert len(latentsvo.examples("chef", "beat", "egg", file, top=2)) == 2
    assert len(blocks) < 10
    assert [path.name for path in file.parent.iterdir()] == ["a.conllu"]


def test_nothing_found_is_said(file, cli):
    result = cli("examples", "chef", "beat", "eg", file, "--format", "json")
    assert (result.status, json.loads(result.out)) == (0, [])
    assert "None of 11 sentences gives 'chef beat eg'. No object can be 'eg' there." in result.err


def test_what_has_no_sentences_is_refused(counts, tmp_path):
    counts.save(tmp_path / "counts")
    (tmp_path / "a.tsv").write_text("cat\tchase\tmouse\n")
    (tmp_path / "a.conllu").write_text(corpora.conllu("cat/NOUN/_/_ sleep/VERB/_/_"))
    for source in (counts, tmp_path / "counts", tmp_path / "a.tsv", "bundled"):
        with pytest.raises(InputError, match="no sentences"):
            latentsvo.examples("cat", "chase", "mouse", source)
    with pytest.raises(InputError, match="no dependencies"):
        latentsvo.examples("cat", "sleep", "_", tmp_path / "a.conllu")
    with pytest.raises(InputError, match="top must be"):
        latentsvo.examples("cat", "sleep", "_", tmp_path / "a.conllu", top=0)


def test_an_argument_that_count_has_no_word_for_is_not_named(tmp_path):
    (tmp_path / "a.conllu").write_text(corpora.conllu("three/NUM/2/nsubj eat/VERB/0/root soup/NOUN/2/obj"))
    (found,) = latentsvo.examples(None, "eat", "soup", tmp_path / "a.conllu")
    assert (found.triple, found.marked()) == ((None, "eat", "soup"), "three [eat] [soup]")
