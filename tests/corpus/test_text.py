"""Raw text: telling it from triples, finding it in a column, and parsing it."""

import gzip
import json
import shutil
import textwrap

import pandas as pd
import pytest
from counted import contents, triples_in

import latentsvo
from latentsvo import InputError
from latentsvo.corpus import parsing, pipeline
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.documents import documents
from latentsvo.corpus.readers.formats import Format, find_files

PROSE = "Cats chase mice. Owls eat voles.\n"
BOTH = [("cat", "chase", "mouse", 1), ("owl", "eat", "vole", 1)]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folder of a pipeline whose parser has learned that a sentence is subject, verb, object and full stop."""
    spacy = pytest.importorskip("spacy")
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 16, "depth": 1, "embed_size": 100}
    encoder |= {"window_size": 1, "maxout_pieces": 2, "subword_features": False, "pretrained_vectors": None}
    nlp.add_pipe("parser", config={"min_action_freq": 1, "model": {"tok2vec": encoder}})
    clauses = ["Cats chase mice .", "Owls eat voles ."]
    examples = [
        Example.from_dict(
            nlp.make_doc(" ".join(chosen)),
            {
                "heads": [4 * (i // 4) + 1 for i in range(4 * len(chosen))],
                "deps": ["nsubj", "ROOT", "dobj", "punct"] * len(chosen),
            },
        )
        for chosen in (clauses[:1], clauses[1:], clauses, clauses[::-1])
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"DEP": "ROOT"}]], {"POS": "VERB"})
    for form, lemma in {"cats": "cat", "mice": "mouse", "owls": "owl", "voles": "vole"}.items():
        ruler.add([[{"LOWER": form}]], {"POS": "NOUN", "LEMMA": lemma})
    ruler.add([[{"LOWER": "owls"}, {"LOWER": "chase"}]], {"LEMMA": "hunt"}, index=1)
    folder = tmp_path_factory.mktemp("spacy") / "tiny"
    nlp.to_disk(folder)
    return folder


@pytest.mark.parametrize(
    ("content", "format", "is_told"),
    [
        (PROSE, Format.TEXT, False),
        ("Cats chase mice.\nOwls eat voles.\n", Format.TEXT, False),
        ("Well, yes, quite so.\nNo, sir, never!\n", Format.TEXT, False),
        ("A title\n\nthe cat chased the mouse\nand the owl ate the vole\n", Format.TEXT, False),
        ("We name the subject, verb, object, and so on.\n", Format.TEXT, False),
        ("1\tThe cat chased the mouse.\n2\tThe owl ate a vole.\n", Format.TEXT, False),
        ("The old cat\nchased a\nmouse. Then\nan owl ate\nthe vole.\n", Format.TEXT, False),
        ("猫がネズミを追う。\n", Format.TEXT, False),
        ("cat\tchase\tmouse\nowl\teat\tvole\n", Format.TABLE, False),
        ("subject verb object\ncat chase mouse\n", Format.TABLE, False),
        ("My triples.\n\nSubject,Verb,Object,Sentence\ncat,chase,mouse,The cat chased a mouse.\n", Format.TABLE, False),
        ("cat chase mouse 4\nowl eat vole 1\n", Format.TABLE, True),
        ("cat chase mouse\nowl eat vole\n", Format.TABLE, True),
        ("tom cat, run after, field mouse\n", Format.TABLE, True),
        ('{"text": "Cats chase mice."}\n', Format.JSON_LINES, False),
        ("1 Cats cat NOUN NNS _ 2 nsubj _ _\n", Format.CONLLU, False),
    ],
)
def test_what_a_txt_file_holds(content, format, is_told, tmp_path, caplog):
    (tmp_path / "a.txt").write_text(content, encoding="utf-8")
    assert list(find_files(tmp_path).values()) == [format]
    assert ("If it is prose" in caplog.text) == is_told


def test_naming_a_model_settles_only_what_is_in_doubt(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("cats chase mice\n")
    assert list(find_files(tmp_path, keeps_parse=True).values()) == [Format.TEXT]
    assert "as prose" in caplog.text
    (tmp_path / "a.txt").write_text("cat\tchase\tmouse\n")
    with pytest.raises(InputError, match="a table of triples, which needs no parser"):
        find_files(tmp_path, keeps_parse=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PROSE),
        ("a.txt", "\ufeffCats  chase\tmice.\r\n\r\n  Owls eat voles."),
        ("a.jsonl", '{"id": 1, "text": "Cats chase mice."}\r\n\n{"text": null}\n"Owls eat voles.\\ud800"'),
    ],
)
def test_text_and_json_lines(name, content, tiny, tmp_path, cli):
    (tmp_path / name).write_bytes(content.encode())
    result = cli("triples", tmp_path / name, "--spacy-model", tiny, "--format", "json")
    assert [tuple(row.values()) for row in json.loads(result.out)] == BOTH


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,Body,note\n1,Cats chase mice.,"Owls, yes"\n2,,\n3,"Owls eat\r\nvoles.",x\n'),
        ("a.csv", "\ufeffbody;id\r\nCats chase mice.;1\r\n\r\nOwls eat voles.;2"),
        ("a.csv", "body\nCats chase mice.\nOwls eat voles.\n"),
        ("a.tsv", 'note\tbody\n"unclosed\tCats chase mice.\nx\tOwls eat voles.\n'),
        ("a.txt", "id\tbody\tnote\n1\tCats chase mice.\tx\n2\tOwls eat voles.\tx\n"),
        ("a.jsonl", '{"text": "Owls chase mice.", "body": "Cats chase mice."}\n{"body": "Owls eat voles."}\n'),
    ],
)
def test_a_named_column_is_the_text(name, content, tiny, tmp_path, cli):
    (tmp_path / name).write_bytes(content.encode())
    result = cli("triples", tmp_path / name, "--spacy-model", tiny, "--text-column", "body", "--format", "json")
    assert [tuple(row.values()) for row in json.loads(result.out)] == BOTH


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Cats chase mice.\n", "no column 'body'; its first line names 'id', 'text'"),
        ("a.csv", "body,body\na,b\n", "two columns named 'body'"),
        ("a.csv", "id,body\n1,Fine.\n2,Well, cats chase mice.\n", "line 3: expected 2 cells"),
        ("a.csv", 'id,body\n1,"Cats chase mice.\n2,Fine.\n', "line 2: .*Put quotes"),
        ("a.jsonl", '{"body": "a"}\n{"text": "b"}\n', r"line 2: .*found the keys \['text'\]"),
        ("a.txt", PROSE, "plain text, with no column 'body'"),
    ],
)
def test_a_column_that_cannot_be_read_is_refused(name, content, message, tiny, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        latentsvo.count(tmp_path / name, spacy_model=tiny, text_column="body")


def test_a_column_of_a_workbook_is_the_text(tiny, tmp_path):
    texts = pd.DataFrame({"Full Text": ["Cats chase\nmice.", None, "Owls eat voles."], "id": [1, 2, 3]})
    texts.to_excel(tmp_path / "a.xlsx", index=False)
    assert triples_in(tmp_path / "a.xlsx", spacy_model=tiny, text_column="full text") == BOTH
    with pytest.raises(InputError, match="no column 'body'; its first line names 'Full Text', 'id'"):
        latentsvo.count(tmp_path / "a.xlsx", spacy_model=tiny, text_column="body")
    pd.DataFrame({"text": ["# A title\n\nIts text."]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert list(documents(tmp_path / "a.xlsx", Format.TEXT_TABLE, "text")) == [["# A title", "", "Its text."]]


def test_another_language_is_not_given_to_the_english_parser(tmp_path):
    (tmp_path / "a.txt").write_text("Die Eule fängt eine Maus.\n", encoding="utf-8")
    with pytest.raises(InputError, match="With --language de, name a --spacy-model"):
        latentsvo.count(tmp_path, language="de")


def test_german_text(tmp_path):
    pytest.importorskip("de_core_news_sm")
    (tmp_path / "a.txt").write_text("Der Bauer verkauft das Pferd. Der Mann macht die Tür auf.\n", encoding="utf-8")
    expected = [("bauer", "verkaufen", "pferd", 1), ("mann", "aufmachen", "tür", 1)]
    assert triples_in(tmp_path, spacy_model="de_core_news_sm") == expected


def test_a_parse_is_not_resumed_for_another_column(tiny, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("title,body\nCats chase mice.,Owls eat voles.\n")
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "_count_digests", interrupt)
        with pytest.raises(KeyboardInterrupt):
            latentsvo.count(tmp_path / "a.csv", spacy_model=tiny, text_column="title", output=tmp_path / "counts")
    latentsvo.count(tmp_path / "a.csv", spacy_model=tiny, text_column="body", output=tmp_path / "counts")
    assert triples_in(tmp_path / "counts") == BOTH[1:]


def test_a_kept_parse_in_the_folder_never_hides_text(tiny, tmp_path):
    (tmp_path / "a.txt").write_text("Cats chase mice.\n")
    latentsvo.count(tmp_path, spacy_model=tiny, keep_parse=tmp_path / "a.conllu")
    assert triples_in(tmp_path) == BOTH[:1]
    for name in ("b.txt", "a.txt"):
        (tmp_path / name).write_text("Owls eat voles.\n")
        with pytest.raises(InputError, match=f"{name} is raw text .*--spacy-model"):
            triples_in(tmp_path)
    assert triples_in(tmp_path, spacy_model=tiny) == [("owl", "eat", "vole", 2)]


def test_a_rule_of_two_tokens_applies_only_where_they_meet(tiny):
    from latentsvo.corpus.readers.parser import Parser

    parses = Parser(str(tiny)).sentences(["Owls", "chase mice.", "Owls chase mice.", "Cats chase mice."])
    lines = "".join(map("".join, parses)).split("\n")
    assert [line.split("\t")[2] for line in lines if "\tchase\t" in line] == ["_", "hunt", "_"]


def test_many_blocks_in_processes_and_the_kept_parse(tiny, tmp_path, monkeypatch):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(PROSE.encode() * 50))
    monkeypatch.setattr(parsing, "PIECE_SIZE", 300)
    counts = latentsvo.count(tmp_path / "a.txt.gz", spacy_model=tiny, keep_parse=tmp_path / "parse.conllu.gz")
    assert counts.clauses.counts.tolist() == [50, 50]
    assert contents(latentsvo.count(tmp_path / "parse.conllu.gz")) == contents(counts)
    with pytest.raises(InputError, match="exists"):
        latentsvo.count(tmp_path / "a.txt.gz", spacy_model=tiny, keep_parse=tmp_path / "parse.conllu.gz")


def test_a_kept_parse_has_the_sentences_and_sources_of_the_text(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parsing, "PIECE_SIZE", 100)
    monkeypatch.setattr(parsing, "_size", lambda files: 0)  # on threads
    monkeypatch.setenv("LATENTSVO_THREADS", "1")
    (tmp_path / "a b.txt").write_text(PROSE * 5)
    (tmp_path / "c.jsonl").write_text('{"text": "Owls eat voles."}')
    latentsvo.count(["a b.txt", "c.jsonl"], spacy_model=tiny, keep_parse="parse.conllu")
    found = latentsvo.examples("owl", "eat", "vole", "parse.conllu")
    assert found == latentsvo.examples("owl", "eat", "vole", ["a b.txt", "c.jsonl"], spacy_model=tiny)
    places = [("a b.txt", f"a_b.txt:{number}") for number in (2, 4, 6, 8, 10)] + [("c.jsonl", "c.jsonl:1")]
    assert [each[:2] for each in found] == places
    assert {each.marked() for each in found} == {"[Owls] [eat] [voles]."}


def test_a_parse_is_resumed_only_with_the_same_model_and_text(tiny, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    parses, parse = [], text._conllu
    monkeypatch.setattr(text, "_conllu", lambda *arguments: parses.append(1) or parse(*arguments))
    monkeypatch.setattr(pipeline, "_count_digests", interrupt)
    other = shutil.copytree(tiny, tmp_path / "other")
    for model, content, expected in [(tiny, PROSE, 1), (tiny, PROSE, 1), (other, PROSE, 2), (tiny, PROSE * 2, 3)]:
        (tmp_path / "a.txt").write_text(content)
        with pytest.raises(KeyboardInterrupt):
            latentsvo.count(tmp_path / "a.txt", spacy_model=model, output=tmp_path / "counts")
        assert len(parses) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"text": "b\n', "line 2: expected one whole JSON value"),
        ("a.jsonl", b'{"id": 1, "body": "a"}\n', r"line 1: .*\"text\", found the keys \['id', 'body'\]. --text-column"),
        ("a.json", b'[\n{"text": "a"}\n]', "line 1: expected one whole JSON value"),
        ("a.txt", b"Cats chase mice.\nThe caf\xe9 is shut.\n", "line 2: not UTF-8"),
        ("a.txt", PROSE.encode("utf-16"), "not UTF-8"),
        ("a.txt", b" \n", "is empty"),
    ],
)
def test_bad_text_names_the_cause(name, content, message, tiny, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        latentsvo.count(tmp_path / name, spacy_model=tiny)


def test_what_is_missing_comes_with_the_command_that_installs_it(tmp_path, monkeypatch):
    pytest.importorskip("spacy")
    (tmp_path / "a.txt").write_text(PROSE)
    with pytest.raises(InputError, match="python -m spacy download xx_no_model_sm"):
        latentsvo.count(tmp_path, spacy_model="xx_no_model_sm")
    monkeypatch.setattr(text.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[text\]"'):
        latentsvo.count(tmp_path)


def test_the_default_model_gives_what_spacy_gives(tmp_path):
    model = pytest.importorskip("en_core_web_sm")
    lines = ["The cats chased a mouse.", "Let's go: there is a ship, and we're gonna sail it.", "A saw saw a saw."]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    latentsvo.count(tmp_path / "a.txt", keep_parse=tmp_path / "a.conllu")
    rows = [line.split("\t") for line in (tmp_path / "a.conllu").read_text().split("\n") if line[:1].isdigit()]
    assert [(*row[1:6], row[7]) for row in rows] == [
        (token.text, token.lemma_, token.pos_, token.tag_, str(token.morph) or "_", token.dep_)
        for doc in model.load(exclude=["ner"]).pipe(lines)
        for token in doc
    ]
    assert ("cat", "chase", "mouse", 1) in triples_in(tmp_path / "a.conllu")


def test_typeset_text_gives_the_triples_of_the_clean_text(tmp_path):
    pytest.importorskip("en_core_web_sm")
    clean = (
        'The committee rejected the proposal. We\'ve bought a piano. "Mr. Hale painted the fence," she said. '
        "The farmer fed the goat. Thieves stole the well-known statue."
    )
    typeset = (
        "The commit-\ntee rejected the pro-\nposal. We’ve bought a\n_piano_. “Mr.\nHale _painted_ the fence,”\n"
        "she said. The farmer fed\nthe goat.—Thieves stole the well-\nknown statue."
    )
    found = []
    for content in (clean, typeset, textwrap.fill(clean, 14), textwrap.fill(clean, 130)):
        (tmp_path / "a.txt").write_text(content, encoding="utf-8")
        found.append([" ".join(row[:3]) for row in triples_in(tmp_path / "a.txt")])
    expected = [
        "committee reject proposal",
        "farmer feed goat",
        "hale paint fence",
        "thief steal statue",
        "we buy piano",
    ]
    assert found == [expected] * 4
