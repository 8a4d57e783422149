import random

import pytest

import latentsvo
from corpora import clustered_triples


def notes(source, caplog):
    latentsvo.train(source, "additive")
    return caplog.text


def test_a_corpus_that_can_spare_no_triple(counts, caplog):
    assert "too few triples to hold any out" in notes(counts, caplog)


@pytest.mark.parametrize("is_noise", [False, True])
def test_only_a_low_accuracy_is_told(tmp_path, caplog, is_noise):
    pick = random.Random(0).randrange
    noise = "\n".join(f"s{pick(100)} v{pick(20)} o{pick(100)}" for _ in range(7500))
    (tmp_path / "a.tsv").write_text((noise if is_noise else clustered_triples()).replace(" ", "\t"))
    assert ("too small to trust: its counts have a held-out accuracy" in notes(tmp_path / "a.tsv", caplog)) == is_noise


def test_the_default_model_is_not_tested(counts, tmp_path, monkeypatch, caplog):
    counts.save(tmp_path / "counts")
    monkeypatch.setattr("latentsvo.BUNDLED_COUNTS", tmp_path / "counts")
    assert "too small" not in notes(None, caplog)
