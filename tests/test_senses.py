"""A verb's senses: in Python, in a terminal, and as a page in a real browser."""

import copy
import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import corpora
import latentsvo
from latentsvo import InputError, UnknownWordError
from latentsvo.profiles.sense_sentences import add_sentences

SPORT, COMPUTING = (corpora.TOPICS[topic][2].split() for topic in ("sport", "computing"))
MARKUP = "a<img src=x onerror=document.title=1>&amp;"
LONG = "donau" * 30
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def by_topic(senses):
    """The sense of sport, then that of computing."""
    return sorted(senses, key=lambda sense: not set(sense.objects) & set(SPORT))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A corpus with an intransitive verb of two senses, and with odd words. Returns it and its model."""
    sentences = [
        f"{subject}/NOUN/2/nsubj {verb}/VERB/0/root in/ADP/4/case {corpora.PLACES[topic]}/NOUN/2/obl"
        for topic, verbs in (("sport", "crash stumble"), ("computing", "crash freeze"))
        for subject in corpora.TOPICS[topic][0].split() * 6
        for verb in verbs.split()
    ]
    sentences += ["they/PRON/2/nsubj nod/VERB/0/root", "chef/NOUN/2/nsubj found:find/VERB/0/root dish/NOUN/2/obj"] * 20
    sentences += ["chef/NOUN/2/nsubj founded:found/VERB/0/root team/NOUN/2/obj"] * 5
    path = tmp_path_factory.mktemp("odd") / "<b>odd.conllu"
    text = corpora.topical() + corpora.conllu(*sentences)
    path.write_text(text.replace("query", MARKUP).replace("marathon", LONG).replace("\tremote", "\t</style><i>"))
    return path, latentsvo.train(latentsvo.count(path), "sense")


@pytest.mark.parametrize("method", [None, "sense", "latent", "relational"])
def test_a_verb_of_two_topics_has_two_senses_and_another_has_one(counts, model, method):
    model = latentsvo.train(counts, method, rank=6) if method else model
    sport, computing = by_topic(model.senses("run"))
    assert set(sport.objects) == set(SPORT)
    assert set(computing.objects) == set(COMPUTING)
    assert set(sport.subjects) == set(corpora.TOPICS["sport"][0].split())
    assert set(sport.paraphrases[:3]) == {"win", "finish", "enter"}
    assert set(computing.paraphrases[:3]) == {"execute", "invoke", "parse"}
    assert [sense.share for sense in model.senses("eat")] == [1]


def test_counts_and_shares_are_those_of_the_corpus(counts, model):
    (verbs, _, objects), seen = counts.clauses
    expected = {
        noun: seen[(verbs == counts.verbs.numbers["run"]) & (objects == counts.nouns.numbers[noun])].sum()
        for noun in SPORT + COMPUTING
    }
    held_out = {noun for _, verb, noun in model.triples("held-out") if verb == "run"}
    expected = {noun: count for noun, count in expected.items() if noun not in held_out}
    first, second = senses = model.senses("run")
    assert len(expected) > 5
    assert expected.items() <= (first.objects | second.objects).items()
    assert (first.sense, second.sense) == (1, 2)
    assert first.share >= second.share
    total = sum(sum(sense.objects.values()) for sense in senses)
    assert [sense.share for sense in senses] == pytest.approx([sum(each.objects.values()) / total for each in senses])
    assert f"{total} in all" in senses.basis
    assert "too few" in model.senses("eat").basis


def test_an_intransitive_verb_has_senses(odd):
    senses = odd[1].senses("crash")
    expected = {frozenset(corpora.TOPICS[topic][0].split()) for topic in ("sport", "computing")}
    assert {frozenset(sense.subjects) for sense in senses} == expected
    assert {sense.paraphrases[0] for sense in senses} == {"stumble", "freeze"}
    assert not any(sense.objects for sense in senses)


def test_a_lemma_that_is_a_form_of_another_verb_keeps_its_own_paraphrases(odd):
    senses = odd[1].senses("founded", 50)
    assert senses.verb == "found"
    assert senses[0].objects == {"team": 5}
    assert "find" in senses[0].paraphrases
    assert "found" not in senses[0].paraphrases


def test_there_are_at_most_ten_senses(tmp_path):
    sentences = [
        f"s{topic}x{a}/NOUN/2/nsubj {verb}/VERB/0/root o{topic}x{b}/NOUN/2/obj"
        for topic in range(14)
        for verb in ("do", f"v{topic}a", f"v{topic}b")
        for a, b in np.ndindex(3, 3)
    ]
    (path := tmp_path / "many.conllu").write_text(corpora.conllu(*sentences * 3))
    senses = latentsvo.train(latentsvo.count(path), "sense").senses("do")
    assert len(senses) == 10
    assert sum(sense.share for sense in senses) == pytest.approx(1)


@pytest.mark.parametrize("parts", [None, ["implicit", "sense"]])
def test_a_model_of_format_1_has_senses(parts):
    old = latentsvo.load(Path(__file__).parent / "samples" / "model-1")
    if parts:
        old = latentsvo.Model(old.words, old.arrays, {**old.about, "parts": parts, "methods": parts})
    sport, computing = by_topic(old.senses("run"))
    assert set(sport.objects) == set(SPORT)
    assert set(computing.objects) == set(COMPUTING)
    assert bool(sport.subjects) == (not parts)


def test_what_has_no_senses_is_refused_with_the_reason(counts, model, odd):
    with pytest.raises(UnknownWordError, match="Did you mean"):
        model.senses("prepre")
    for verb, topn, message in (
        ("_", 5, "Expected a verb"),
        ("run", 0, "number of answers"),
        (3, 5, "Expected a word"),
    ):
        with pytest.raises(InputError, match=message):
            model.senses(verb, topn)
    with pytest.raises(InputError, match="no clauses with a noun for 'nod'"):
        odd[1].senses("nod")
    with pytest.raises(InputError, match="--method sense"):
        latentsvo.train(counts, "additive").senses("run")


@pytest.mark.parametrize("method", [None, "sense"])
def test_explain_says_which_sense(model, method):
    sport, computing = by_topic(model.senses("run"))
    cases = {("user", "job"): computing, (None, "race"): sport, ("athlete", None): sport, ("admin", None): computing}
    for (subject, object_), sense in cases.items():
        result = model.explain(subject, "run", object_, method=method)
        assert result.sense == sense == copy.deepcopy(result).sense
        assert f"falls in sense {sense.sense}" in result._repr_html_()
    assert model.explain(None, "run", None, method=method).sense is None


def test_the_commands(cli, model, model_folder):
    senses = model.senses("run", 2)
    rows = json.loads(cli("senses", "Ran", "--model", model_folder, "--top", 2, "--format", "json").out)
    assert [list(row) for row in rows] == [["sense", "share", "subjects", "objects", "paraphrases"]] * 2
    assert [row["objects"] for row in rows] == [list(sense.objects) for sense in senses]
    assert {len(row[name]) for row in rows for name in ("subjects", "objects", "paraphrases")} == {2}
    for format, lines in (("table", 8), ("tsv", 3)):
        done = cli("senses", "run", "--model", model_folder, "--format", format)
        assert "{} ({})".format(*next(iter(senses[1].objects.items()))) in done.out
        assert len(done.out.splitlines()) == lines
        assert senses.basis in done.err
    done = cli("explain", "user", "run", "job", "--model", model_folder, "--format", "json")
    assert f"falls in sense {by_topic(senses)[1].sense}" in done.err
    assert json.loads(done.out)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--corpus x.conllu", "Add --page"),
        ("--language en", "Add --corpus"),
        ("--page run.pdf", "end in .html"),
        ("--page nowhere/run.html", "nowhere"),
        ("--page run.html --corpus x.conllu", "x.conllu"),
    ],
)
def test_a_mistake_writes_nothing(cli, model_folder, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    done = cli("senses", "run", "--model", model_folder, *options.split())
    assert done.status
    assert message in done.err
    assert not done.out
    assert not list(tmp_path.iterdir())


def test_senses_need_numpy_alone_and_are_the_same_in_every_process(model, model_folder):
    code = "import sys, latentsvo; print(latentsvo.load(sys.argv[1]).senses('run')); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, model_folder], capture_output=True, text=True, check=True)
    senses, modules = done.stdout.splitlines()
    assert senses == repr(model.senses("run"))
    assert not {"scipy", "numba", "pandas", "pyarrow", "sklearn"} & set(modules.split())


def test_sentences_in_the_other_spelling_are_found(tmp_path):
    (tmp_path / "us.conllu").write_text(corpora.conllu("painter/NOUN/2/nsubj realize/VERB/0/root color/NOUN/2/obj"))
    (tmp_path / "uk.conllu").write_text(corpora.conllu("painter/NOUN/2/nsubj realise/VERB/0/root colour/NOUN/2/obj"))
    senses = add_sentences(latentsvo.train(tmp_path / "us.conllu", "sense").senses("realize"), tmp_path / "uk.conllu")
    assert [each.text for each in senses.sentences[1]] == ["painter realise colour"]


def test_each_sense_gets_its_own_sentences(model, corpus, tmp_path):
    senses = add_sentences(model.senses("run"), corpus, top=2)
    for sense in senses:
        examples = senses.sentences[sense.sense]
        assert len({each.text for each in examples}) == 2
        assert all(each.triple[2] in sense.objects for each in examples)
    (other := tmp_path / "other.conllu").write_text(
        corpora.conllu(
            "horse/NOUN/2/nsubj run/VERB/0/root lap/NOUN/2/obj", "user/NOUN/2/nsubj run/VERB/0/root it/PRON/2/obj"
        )
    )
    sport, computing = by_topic(add_sentences(senses, other))
    assert [each.text for each in senses.sentences[sport.sense]] == ["horse run lap"]
    assert not senses.sentences[computing.sense]
    assert "has no sentence in this sense" in senses._repr_html_()


def test_a_notebook_gets_styles_that_stay_inside_and_words_as_text(odd):
    shown = odd[1].senses("run")._repr_html_()
    rules = re.findall(r"([^{}]+)\{", re.search("<style>(.*?)</style>", shown, re.DOTALL)[1])
    assert rules
    assert all(each.split()[0] == ".latentsvo-senses" for rule in rules for each in rule.split(","))
    assert html.escape(MARKUP) in shown
    assert "<img" not in shown


_PROBE = """<iframe src="run.html" style="width: %dpx; height: 900px; border: 0"></iframe><script>
onload = () => {
  const page = frames[0].document, all = name => [...page.querySelectorAll(name)];
  document.body.textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    tags: all("body *").map(each => each.localName),
    marks: all("mark").map(each => each.textContent),
    bars: all("rect").map(each => each.getBoundingClientRect().width),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    loaded: frames[0].performance.getEntriesByType("resource").length,
  });
};
</script>"""


def browse(page, *options):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files" + " no-sandbox" * (
        hasattr(os, "geteuid") and not os.geteuid()
    )
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={page.parent / 'profile'}"]
    return subprocess.run([*command, *options, page.as_uri()], capture_output=True, check=True, timeout=120).stdout


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
@pytest.mark.parametrize("width", [320, 1200])
def test_the_page_in_a_browser(cli, odd, tmp_path, width):
    corpus, model = odd
    model.save(tmp_path / "model")
    page, senses = tmp_path / "run.html", model.senses("run")
    assert not cli("senses", "run", "--model", tmp_path / "model", "--page", page, "--corpus", corpus).status
    (probe := tmp_path / "probe.html").write_text(_PROBE % width)
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", browse(probe, "--dump-dom").decode(), re.DOTALL)[1]))
    assert seen["title"] == "The senses of run"
    assert seen["overflow"] == seen["loaded"] == 0
    assert all(text in seen["text"] for text in (MARKUP, LONG, "</style><i>", "<b>odd.conllu"))
    assert not {"img", "i", "script", "link"} & set(seen["tags"])
    assert seen["marks"].count("ran") == seen["tags"].count("blockquote") == 6
    assert seen["bars"][1] / seen["bars"][0] == pytest.approx(senses[1].share / senses[0].share, abs=0.01)
    if width > 1000:
        browse(page, f"--print-to-pdf={tmp_path / 'run.pdf'}")
        assert len(re.findall(rb"/Type\s*/Page\b", (tmp_path / "run.pdf").read_bytes())) in (1, 2)
