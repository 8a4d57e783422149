from collections import Counter

import numpy as np
import pytest
from counted import cells, contents, cut_small
from hypothesis import given
from hypothesis import strategies as st

import latentsvo
from corpora import conllu
from latentsvo import Counts, InputError
from latentsvo.corpus.inputs import list_triples
from latentsvo.corpus.totals import add_tallies
from latentsvo.counts.held_out import is_held_out
from latentsvo.counts.tally import tally


def test_windows_match_a_plain_count(corpus):
    suffixes = {"NOUN": "-n", "VERB": "-v", "ADJ": "-j"}
    expected = Counter()
    for sentence in corpus.read_text().strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n")]
        labels = {place: row[2] + suffixes[row[3]] for place, row in enumerate(rows) if row[3] in suffixes}
        expected.update((labels[i], labels[j]) for i in labels for j in labels if 0 < abs(i - j) <= 2)

    counts = latentsvo.count(corpus, window=2)
    assert cells(counts.windows, counts.labels(), counts.contexts) == expected


def test_keys_too_large_for_32_bits(tmp_path):
    pairs = [(f"a{n}", f"b{n}") for n in range(24_000)]
    (tmp_path / "a.conllu").write_text(conllu(*(f"{a}/NOUN/2/compound {b}/NOUN/0/root" for a, b in pairs)))
    counts = latentsvo.count(tmp_path, nouns=48_000, contexts=48_000)
    expected = {(f"{x}-n", f"{y}-n"): 1 for a, b in pairs for x, y in ((a, b), (b, a))}
    assert cells(counts.windows, counts.labels(), counts.contexts) == expected


def test_blocks_and_batches_change_nothing(corpus, monkeypatch):
    whole = latentsvo.count(corpus, phrases=30)
    cut_small(monkeypatch, 9_000)
    assert contents(latentsvo.count(corpus, phrases=30)) == contents(whole)


def test_saved_counts_load_whole(counts, corpus, tmp_path):
    counts.save(tmp_path / "counts")
    assert contents(Counts.load(tmp_path / "counts")) == contents(counts)
    assert list_triples(tmp_path / "counts") == list_triples(corpus)


def test_cutting_the_vocabulary_equals_counting_less(corpus, counts):
    assert contents(counts.top(12, 9)) == contents(latentsvo.count(corpus, nouns=12, contexts=9))


def test_vocabulary_goes_by_frequency_and_knows_forms(counts):
    as_argument = sum(np.bincount(c[c >= 0], counts.clauses.counts[c >= 0], 33) for c in counts.clauses.columns[1:])
    assert as_argument.tolist() == sorted(as_argument, reverse=True)
    assert counts.verbs.words[0] == "run"
    assert counts.verbs.find(" RAN ") == 0


def test_a_form_that_is_also_a_lemma_has_both_readings_the_usual_one_first(tmp_path):
    uses = {"found": 2, "found:find": 5, "saw": 1, "saw:see": 20}
    (tmp_path / "a.conllu").write_text("".join(conllu(f"{verb}/VERB/0/root") * n for verb, n in uses.items()))
    verbs = latentsvo.count(tmp_path).verbs
    readings = [[(verbs.words[n], count) for n, count in verbs.readings(word).items()] for word in ("found", "saw")]
    assert readings == [[("find", 5), ("found", 2)], [("see", 20), ("saw", 1)]]


def test_a_table_of_triples_is_input_too(tmp_path):
    table = tmp_path / "triples.csv"
    table.write_text("Verb,Subject,Object,Count\nchase,Cat,mouse,2\nchase,cat,mouse,3\neat,null,nan,1\nsleep,cat,,4\n")
    assert [tuple(row.values()) for row in list_triples(table).to_pylist()] == [
        ("cat", "chase", "mouse", 5),
        ("null", "eat", "nan", 1),
    ]
    counts = latentsvo.count(table)
    assert counts.nouns.words == ["cat", "mouse", "nan", "null"]
    assert counts.windows[0, counts.contexts.index("subject-of:sleep-v")] == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# only a comment\n", "is empty"),
        (conllu("cat/_/0/root"), "no universal tags"),
        (conllu("cat/NOUN/_/_ eat/VERB/_/_ fish/NOUN/_/_"), "no dependencies"),
        (conllu("cat/NOUN/2/nsubj sleep/VERB/0/root"), "no noun-verb-noun triple"),
    ],
)
def test_a_corpus_of_no_use_says_why(text, message, tmp_path):
    (tmp_path / "a.conllu").write_text(text)
    with pytest.raises(InputError, match=message):
        latentsvo.train(tmp_path, rank=1)


def test_an_unparsed_corpus_still_gives_windows(tmp_path, caplog):
    (tmp_path / "a.conllu").write_text(conllu("cat/NOUN/_/_ eat/VERB/_/_ fish/NOUN/_/_"))
    assert latentsvo.count(tmp_path).windows.sum() == 6
    assert "no dependencies" in caplog.text


@given(st.lists(st.tuples(*[st.sampled_from([-3, 0, 1, 2**21, 2**30])] * 4), max_size=40))
def test_tally_counts_rows_of_any_size(rows):
    result = tally(np.array(rows).reshape(-1, 4).T)
    assert list(zip(map(tuple, result.columns.T), result.counts, strict=True)) == sorted(Counter(rows).items())


@given(*[st.lists(st.tuples(*[st.integers(-2, 1)] * 3), max_size=30)] * 2)
def test_tallies_add_up(left, right):
    result = add_tallies(*(tally(np.array(rows).reshape(-1, 3).T) for rows in (left, right)))
    expected = sorted(Counter(left + right).items())
    assert list(zip(map(tuple, result.columns.T), result.counts, strict=True)) == expected


def test_the_bundled_counts_and_their_held_out_triples():
    assert sum(file.stat().st_size for file in latentsvo.BUNDLED_COUNTS.parent.rglob("*")) < 60e6
    counts = Counts.load(latentsvo.BUNDLED_COUNTS)
    assert (len(counts.nouns), len(counts.verbs), len(counts.contexts)) == (25_000, 7_000, 2_000)
    whole = (counts.clauses.columns >= 0).all(axis=0)
    held, other = is_held_out(counts, 0), is_held_out(counts, 1)
    assert held[whole].mean() == pytest.approx(0.02, abs=0.001)
    assert not held[~whole].any()
    assert other[held].mean() < 0.03
