import json

import numpy as np
import pytest

import latentsvo
from latentsvo import Space
from latentsvo.counts.counts import PHRASE_KINDS


def test_build_search_and_export(cli, tmp_path, corpus, counts):
    folder = tmp_path / "space"
    assert (
        cli("space", "build", corpus, "--smoothing", 0.75, "--svd", 4, "--normalize", "ROW", "-o", folder).status == 0
    )
    expected = Space.from_counts(counts).ppmi(0.75).svd(4).normalize()
    np.testing.assert_allclose(Space.load(folder).matrix, expected.matrix, atol=1e-6)

    found = json.loads(cli("space", "neighbours", folder, "Stadium", "oven-n", "-n", 2, "--format", "json").out)
    assert [row["query"] for row in found] == ["stadium-n", "stadium-n", "oven-n", "oven-n"]
    assert [row["score"] for row in found[:2]] == pytest.approx([s for _, s in expected.neighbours("stadium", 2)])
    misspelt = cli("space", "neighbours", folder, "stadiun")
    assert (misspelt.status, "Did you mean 'stadium-n'" in misspelt.err) == (1, True)

    for name in ["v.dm", "w.sm.gz", "v.bin", "v.txt", "v.tsv"]:
        assert cli("space", "export", folder, "-o", tmp_path / name).status == 0
        assert cli("space", "build", tmp_path / name, "-o", tmp_path / "again").status == 0
        np.testing.assert_allclose(Space.load(tmp_path / "again").vectors(expected.rows), expected.matrix, atol=1e-6)


def test_build_takes_the_bundled_counts_and_triples(cli, tmp_path, monkeypatch, counts):
    counts.save(tmp_path / "counts")
    monkeypatch.setattr("latentsvo.BUNDLED_COUNTS", tmp_path / "counts")
    assert cli("space", "build", "-w", "none", "-o", tmp_path / "a").status == 0
    assert (Space.load(tmp_path / "a").matrix != counts.windows).nnz == 0
    for name in ["triples.csv", "triples.txt"]:
        (tmp_path / name).write_text("cat,chase,mouse,3\ndog,chase,cat,2\n")
        assert cli("space", "build", tmp_path / name, "-o", tmp_path / "b").status == 0
        assert {"cat-n", "chase-v"} <= set(Space.load(tmp_path / "b").rows)


@pytest.mark.parametrize("kind", PHRASE_KINDS)
def test_phrases_come_with_their_examples(cli, tmp_path, corpus, kind):
    words, phrases = tmp_path / "words", tmp_path / "phrases"
    cli("space", "build", corpus, "--svd", 3, "-o", words)
    assert cli("space", "build", corpus, "--core", words, "--phrases", kind, "-o", phrases).status == 0
    counts, core, space = latentsvo.count(corpus, phrases=10_000), Space.load(words), Space.load(phrases)
    raw = Space(counts.phrases[kind].windows, counts.phrase_labels(kind), counts.contexts)
    np.testing.assert_allclose(space.matrix, core.peripheral(raw).matrix)
    examples = [line.split() for line in (phrases / "examples.txt").read_text().splitlines()]
    assert [phrase for _, _, phrase in examples] == space.rows != []
    for function, argument, phrase in examples:
        assert argument.endswith("-n")
        assert argument in core
        assert phrase == (f"{argument}_{function}" if kind in ("subject-verb", "triple") else f"{function}_{argument}")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--svd", 2, "--nmf", 2], 2, "not both"),
        (["-w", "plog", "--shift", 2], 2, "belong to"),
        (["--phrases", "triple"], 2, "needs --core"),
        (["--core", "v.txt", "--svd", 2], 2, "core space's own"),
        (["counts", "--core", "v.txt", "--phrases", "triple"], 1, "--phrases 100000"),
        (["counts", "--core", "v.txt", "--phrases", "pair"], 1, "adjective-noun"),
        (["v.txt", "counts"], 1, "one kind at a time"),
        (["v.txt", "w.txt"], 1, "w.txt: Mismatched dimensions: space 2 of the stack has 1"),
        (["missing"], 1, "no such space"),
    ],
)
def test_mistakes_write_nothing(cli, tmp_path, monkeypatch, counts, options, status, message):
    monkeypatch.chdir(tmp_path)
    counts.save("counts")
    (tmp_path / "v.txt").write_text("a 1 2\n")
    (tmp_path / "w.txt").write_text("b 1\n")
    result = cli("space", "build", *options, "-o", "out")
    assert (result.status, message in result.err, (tmp_path / "out").exists()) == (status, True, False), result.err
