import shutil

import pytest
from counted import contents, triples_in

import latentsvo
from corpora import conllu, topical
from latentsvo import Counts, InputError
from latentsvo.corpus.inputs import to_counts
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
    assert triples_in([folders[0], files[1]]) == triples_in(files)


def test_counts_of_tables_merge(tmp_path):
    (tmp_path / "a.tsv").write_text("cat\tchase\tmouse\t2\nowl\teat\tmouse\t1\n")
    (tmp_path / "b.tsv").write_text("cat\tchase\tmouse\t3\ndog\tbark\t_\t1\n")
    assert contents(merge(map(latentsvo.count, tmp_path.iterdir()))) == contents(latentsvo.count(tmp_path))


def test_counts_that_do_not_add_up(files, tmp_path, caplog):
    plain = latentsvo.count(files[0])
    with pytest.raises(InputError, match="windows of 2 and 5"):
        merge([plain, latentsvo.count(files[1], window=2)])
    assert merge([plain, latentsvo.count(files[1], phrases=5)]).phrases == {}
    assert "no phrases" in caplog.text


@pytest.fixture
def bundled(files, tmp_path_factory, monkeypatch):
    """Small Counts in place of the bundled ones, and an empty working folder."""
    folder = tmp_path_factory.mktemp("data") / "counts"
    monkeypatch.setattr(latentsvo, "BUNDLED_COUNTS", folder)
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))
    return latentsvo.count(files[0], output=folder, language="en", window=3)


def test_a_weight_is_that_many_copies(files, tmp_path):
    (tmp_path / "thrice.conllu").write_text(files[1].read_text() * 3)
    together = latentsvo.count([files[0], tmp_path / "thrice.conllu"], phrases=10_000)
    assert contents(merge([latentsvo.count(file, phrases=10_000) for file in files], [1, 3])) == contents(together)
    assert contents(to_counts(files, weights="1, 3", phrases=10_000)) == contents(together)


@pytest.mark.parametrize("weights", ["1", "1,2,3", "1,0", "1,-2", "1,0.5", "1,x", "1,", "", "1,nan", "1," + "9" * 5000])
def test_bad_weights_are_refused_before_any_counting(files, cli, weights):
    done = cli("train", *files, "--weights", weights, "-o", files[0].with_name("model"))
    assert done.status == 1
    assert done.err.startswith(("Error: Expected 2 weights", "Error: A weight must be a whole number"))


def test_weights_need_two_inputs_and_must_not_overflow(counts, tmp_path):
    with pytest.raises(InputError, match="two inputs or more"):
        latentsvo.train(counts, weights=[2])
    for name in ("cat", "owl"):
        (tmp_path / f"{name}.tsv").write_text(f"{name}\tchase\tmouse\t1000000000\n")
    heavy = merge(map(latentsvo.count, sorted(tmp_path.iterdir())), [1000, 1000])
    with pytest.raises(InputError, match="too large"):
        merge([heavy, counts], [1_000_000, 1])


def test_the_word_bundled(bundled, files, cli):
    assert contents(Counts.load("bundled")) == contents(bundled)
    assert triples_in("bundled") == triples_in(files[0])
    assert cli("space", "build", "bundled", "-w", "none", "-o", "space").status == 0
    assert (latentsvo.Space.load("space").matrix != bundled.windows).nnz == 0
    latentsvo.count(files[1], output="mine", window=3)
    assert cli("merge", "bundled", "mine", "--weights", "1,2", "-o", "both").status == 0
    assert contents(Counts.load("both")) == contents(to_counts(["bundled", files[1]], weights=[1, 2]))
    assert "bundled is already a part of both" in cli("merge", "both", "bundled", "-o", "again").err


def test_a_file_called_bundled_comes_first_and_the_user_is_told(bundled, files, caplog):
    shutil.copy(files[1], "bundled")
    assert triples_in("bundled") == triples_in(files[1])
    assert caplog.text.count("not the bundled counts") == 1


def test_a_small_corpus_on_top_of_the_bundled_one(bundled, tmp_path, cli):
    (mine := tmp_path / "mine").mkdir()
    (mine / "a.conllu").write_text(conllu("user/NOUN/2/nsubj run/VERB/0/root bistro/NOUN/2/obj") * 5)
    firsts = []
    for weights in ("50,1", "1,50"):
        assert cli("train", "bundled", mine, "--weights", weights, "--rank", "6", "-o", "model").status == 0
        model = latentsvo.load("model")
        firsts.append(model.predict("user", "run", "_", method="sense")[0][0])
    assert firsts[0] != firsts[1] == "bistro"
    assert model.best_method == "informed"


def test_a_small_corpus_keeps_its_frequent_words_through_later_merges(tmp_path):
    def counted(stem, size, times):
        lines = (f"{stem}{n}/NOUN/2/nsubj {stem}{n}/VERB/0/root" for n in range(size))
        (tmp_path / "a.conllu").write_text("".join(conllu(line) * times(n) for n, line in enumerate(lines)))
        return latentsvo.count(tmp_path, nouns=20, verbs=20, contexts=20)

    merged = merge([counted("big", 30, lambda n: 90 - n), counted("own", 3, lambda n: 6 - n)])
    for later in "xyz":
        for words in (merged.nouns.words, merged.verbs.words):
            assert (len(words), [word for word in words if "own" in word]) == (20, ["own0", "own1"])
        assert merged.windows[[merged.nouns.find("own0")]].sum() == 6
        merged = merge([merged, counted(later, 1, lambda n: 1)])


def test_a_table_adds_its_clauses_to_a_corpus(bundled, tmp_path, caplog):
    (tmp_path / "a.tsv").write_text("chef\trun\tbistro\t2\n")
    merged = to_counts([tmp_path / "a.tsv", "bundled"], weights=[10, 1])
    assert ("chef", "run", "bistro", 20) in triples_in(merged)
    assert contents(merged)[2] == contents(bundled)[2]
    assert (merged.about["settings"]["window"], merged.about["grammar"]) == (3, bundled.about["grammar"])
    assert "no context words" in caplog.text
    assert latentsvo.train(merged, rank=6).predict("chef", "run", "_")[0][0] == "bistro"


def test_a_foreign_corpus_is_not_added_to_an_english_one(bundled, tmp_path):
    pairs = [("er", "mit"), ("sie", "auf"), ("wir", "bei")]
    lines = (f"{one}/PRON/2/nsubj gehen/VERB/0/root {other}/ADP/4/case haus/NOUN/2/obl" for one, other in pairs)
    (tmp_path / "de.conllu").write_text(conllu(*lines))
    with pytest.raises(InputError, match="does not look like English"):
        to_counts(["bundled", tmp_path / "de.conllu"])


def test_no_corpus_is_added_twice(files, tmp_path, cli, counts):
    acc, new, copy = (tmp_path / name for name in ("acc", "new", "copy"))
    for file, folder in zip([*files, files[1]], (acc, new, copy), strict=True):
        latentsvo.count(file, output=folder)
    assert "hold the same counts" in cli("merge", new, copy, "-o", tmp_path / "x").err
    assert cli("merge", acc, new, "-o", acc).status == 0
    for again in (new, copy):
        done = cli("merge", acc, again, "-o", acc)
        assert (done.status, f"{again} is already a part of {acc}" in done.err) == (1, True)
    assert contents(Counts.load(acc)) == contents(latentsvo.count(files))
    with pytest.raises(InputError, match="already a part"):
        to_counts([files[0], merge([acc, counts])])
    with pytest.raises(InputError, match="both hold new"):
        merge([acc, merge([counts, new])])
