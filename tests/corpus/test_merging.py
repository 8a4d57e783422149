import pytest
from counted import contents, triples_in

import latentsvo
from corpora import conllu, topical
from latentsvo import Counts, InputError
from latentsvo.counts.merging import merge

OTHER = conllu(
    "we/PRON/2/nsubj feed/VERB/0/root farm/NOUN/4/compound horse/NOUN/2/obj with/ADP/6/case hay/NOUN/2/obl",
    "old/ADJ/2/amod horse/NOUN/3/nsubj sleep/VERB/0/root",
    "2/NUM/2/nsubj feed/VERB/0/root it/PRON/2/obj",
)


@pytest.fixture
def files(tmp_path):
    for name, text in {
        "a": topical(1),
        "b": topical(2, seed=1)[:20_000].rpartition("\n\n")[0] + "\n\n" + OTHER,
    }.items():
        (tmp_path / f"{name}.conllu").write_text(text)
    return sorted(tmp_path.glob("*.conllu"))


def test_with_nothing_cut_a_merge_equals_one_count(files, caplog):
    merged = merge(latentsvo.count(file, phrases=10_000) for file in files)
    together = latentsvo.count(files, phrases=10_000)
    assert contents(merged) == contents(together)
    assert merged.about["tokens"] == together.about["tokens"]
    assert not caplog.text


def test_a_cut_word_lacks_that_corpus_and_the_user_is_told(tmp_path, caplog):
    def counted(**uses):
        text = "".join(conllu(f"{noun}/NOUN/2/nsubj run/VERB/0/root") * n for noun, n in uses.items())
        (tmp_path / "a.conllu").write_text(text)
        return latentsvo.count(tmp_path, nouns=2)

    merged = merge([counted(cat=5, dog=4, owl=1), counted(owl=7, cat=3, dog=2)])
    assert (merged.nouns.words, merged.nouns.frequencies) == (["cat", "owl"], [8, 7])
    assert merged.clauses.counts.tolist() == [7, 8, 7]  # the dogs and one owl are uncounted nouns
    assert "1 of 2 nouns" in caplog.text


def test_the_command_and_several_counts_as_input(files, tmp_path, cli):
    folders = [tmp_path / file.stem for file in files]
    for file, folder in zip(files, folders, strict=True):
        latentsvo.count(file, output=folder)
    assert cli("merge", *folders, folders[0], "-o", tmp_path / "both").status == 0
    assert contents(Counts.load(tmp_path / "both")) == contents(latentsvo.count(files))
    assert triples_in(folders) == triples_in(files)
    assert "Count that first" in cli("triples", folders[0], files[1]).err


def test_counts_of_tables_merge(tmp_path):
    (tmp_path / "a.tsv").write_text("cat\tchase\tmouse\t2\nowl\teat\tmouse\t1\n")
    (tmp_path / "b.tsv").write_text("cat\tchase\tmouse\t3\ndog\tbark\t_\t1\n")
    assert contents(merge(map(latentsvo.count, tmp_path.iterdir()))) == contents(latentsvo.count(tmp_path))


def test_counts_that_do_not_add_up(files, tmp_path, caplog):
    plain = latentsvo.count(files[0])
    with pytest.raises(InputError, match="windows of 2 and 5"):
        merge([plain, latentsvo.count(files[1], window=2)])
    (tmp_path / "a.tsv").write_text("cat\tchase\tmouse\n")
    with pytest.raises(InputError, match="different contexts"):
        merge([plain, latentsvo.count(tmp_path / "a.tsv")])
    assert merge([plain, latentsvo.count(files[1], phrases=5)]).phrases == {}
    assert "no phrases" in caplog.text
