"""The registered sets, and files that are laid out like them."""

import re
import shutil

import pytest

from latentsvo._base.errors import InputError
from latentsvo.evaluation import evaluate, fetch, load_sets, registered
from latentsvo.evaluation.originals import READERS
from latentsvo.evaluation.scorers import TASKS

pytestmark = pytest.mark.filterwarnings("error")

SIZES = {
    **{"gs2011": 199, "gs2012": 194, "ks2013": 194, "ks2014": 108, "ml2008": 120, "event_similarity": 115},
    **{f"ml2010:{part}": 108 for part in ("adjective-noun", "noun-noun", "verb-object")},
    **{"pep3k": 3062, "sp10k:subject": 2000, "sp10k:object": 2000, "simverb3500": 500, "men": 3000},
    **{"simlex999": 999, "simlex999:nouns": 666, "simlex999:verbs": 222, "simlex999:adjectives": 111},
    **{"coinco:dev": 454, "coinco:test": 781, "coinco:dev-full": 74, "coinco:test-full": 120},
    **{"events_adapt:impossible": 128, "events_adapt:unlikely": 129, "pap": 1733, "rawc": 168},
}
OX, MULE = ("ox", "draw", "cart"), ("mule", "pull", "sled")


@pytest.fixture
def read(tmp_path):
    def load(text, like=None):
        (tmp_path / "mine.txt").write_text(text)
        return load_sets(tmp_path / "mine.txt", like)

    return load


@pytest.mark.parametrize("dataset", registered().values(), ids=registered())
def test_registry_entries_are_complete(dataset):
    assert dataset.task in TASKS
    assert dataset.use in ("dev", "report")
    assert dataset.reader in READERS or {*dataset.roles.values(), *dataset.where} <= set(dataset.header)
    assert all(re.fullmatch("[0-9a-f]{64}", file.sha256) for file in dataset.files)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("name", registered())
def test_a_set_has_its_size_and_a_copy_reads_the_same(name, tmp_path):
    (items,) = load_sets(name)
    assert {len(side) for side in items.sides} == {SIZES[name]}
    if items.dataset.reader:
        with pytest.raises(InputError, match="Leave out --like"):
            load_sets(fetch(items.dataset.files[0]), like=name)
        return
    copies = [shutil.copy(fetch(file), tmp_path) for file in items.dataset.files]
    found = load_sets(copies[0] if len(copies) == 1 else tmp_path, like=name if "simlex999:" in name else None)
    assert items.dataset.plain_triples or items.sides in [each.sides for each in found]
    assert not any(each.dataset.figures or each.dataset.credit for each in found)


@pytest.mark.usefixtures("data")
def test_sentences_are_split_into_slots():
    impossible, unlikely, pap, rawc = load_sets(["events_adapt", "pap", "rawc"])
    assert [side[0] for side in impossible.sides] == [("raider", "caught", "illness"), ("illness", "caught", "raider")]
    assert ("TV station head", "promoted", "newsagent") in unlikely.sides[0]
    assert all(verb.isalpha() for _, verb, _ in impossible.sides[0] + unlikely.sides[0])
    assert (pap.sides[0][0], pap.measure.means[0]) == (("ability", "means", "mobility"), 4.3)
    assert {("pipe", "clog", None), (None, "break", "law")} <= {*rawc.sides[0], *rawc.sides[1]}


@pytest.mark.usefixtures("data")
def test_parts_can_be_named_together_or_alone():
    names = [items.dataset.name for items in load_sets(["SP10K", "ml2010:noun-noun", "sp10k:object", "simlex999"])]
    assert names == ["sp10k:subject", "sp10k:object", "ml2010:noun-noun", "simlex999"]


@pytest.mark.parametrize(
    ("text", "like", "triples"),
    [
        ("p1 glow fire burn 6 high", None, [("fire", "glow", None), ("fire", "burn", None)]),
        ("subject,verb,landmark,rating\nfire,glow,burn,6", None, [("fire", "glow", None), ("fire", "burn", None)]),
        ("01 ox draw cart mule pull sled 6", None, [OX, MULE]),
        ("p1 verbobjects 2 cart draw sled pull 6", None, [(None, "draw", "cart"), (None, "pull", "sled")]),
        ("p1 adjectivenouns 2 old ox young mule 6", None, [("old ox", None, None), ("young mule", None, None)]),
        ("1 1 old ox draw pull red cart 6", None, [("old ox", "draw", "red cart"), ("old ox", "pull", "red cart")]),
        ("ox | draw | cart | mule | pull | sled | " * 2, None, [OX, MULE, OX, MULE]),
        ("draw\tcart\t9.0", "sp10k:object", [(None, "draw", "cart")]),
        ("verb,noun,score\ndraw,ox,9.0", "sp10k:subject", [("ox", "draw", None)]),
        ("Verb,Object,Score\ndraw,cart,9.0", None, [(None, "draw", "cart")]),
        ("subject,verb,object,rating\nox,draw,cart,9", None, [OX]),
        ("draw\tpull\tV\t6.8", None, [(None, "draw", None), (None, "pull", None)]),
        ("draw-v fast-j 40.0", None, [(None, "draw", None), ("fast", None, None)]),
        ("word1,word2,score\nox,mule,7", None, [("ox", None, None), ("mule", None, None)]),
    ],
)
def test_each_layout_puts_words_in_their_slots(read, text, like, triples):
    (items,) = read(text, like)
    assert [side[0] for side in items.sides] == triples


@pytest.mark.parametrize(
    ("text", "like", "message"),
    [
        ("draw\tcart\t9.0", None, "several ways.*--like sp10k:subject or --like sp10k:object or --like men"),
        ("draw\tcart\t9.0", "sp10k:noun", "The parts of sp10k are"),
        ("ox draw cart", "pep3k", "Name their folder"),
        ("p1 verbobjects 2 a b c d 6\np1 adverbs 2 a b c d 6", None, "line 2: expected adjectivenouns or"),
        ("draw\tpull\tX\t6.8", None, "line 1: expected N, V or A"),
        ("subject,verb,object,label\nox,draw,cart,1", None, "every label is 1"),
        ("subject,verb,object,label\nox,draw,cart,maybe", None, "line 2: expected 1 for plausible"),
        ("subject,verb,object,landmrk,rating\nox,draw,cart,pull,7", None, "'landmrk' looks like the landmark"),
        ("agent,verb,object,rating\nox,draw,cart,7", None, "'agent' looks like the subject.*--columns"),
        ("adj_subj,subj,landmark,verb,obj,annotator_score\nold,ox,draw,pull,cart,7", None, "gs2011 .* --like gs2012"),
        ("subject,verb,objct,landmark,rating\nox,draw,cart,pull,7", None, "'objct' looks like the object"),
        ("subject,verb,object,landmark,Rating\nox,draw,cart,pull,", None, "a number as the Rating"),
    ],
)
def test_what_cannot_be_read_says_why(read, text, like, message):
    with pytest.raises(InputError, match=message):
        read(text, like)


def test_a_tie_or_an_unscored_choice_counts_a_half(read):
    margins = {"win": 1, "beat": 2, "lose": -1, "tie": 1e-16, "skip": None}
    sets = read("".join(f"a|{verb}|b|a|x|b|a|y|b|a|z|b\n" for verb in margins))

    def score(first, second):
        return None if first[1] == "skip" else 0.1 + margins.get(first[1], 0)

    row = evaluate(score, sets).iloc[0]
    assert (row["items"], row.covered, row.accuracy) == (5, 4, 3 / 5)
    assert row.ci_low < row.accuracy < row.ci_high


def test_labelled_triples_count_once_and_meet_in_pairs(read):
    sets = read("subject,verb,object,label\na,v,o,1\nA,v,o,yes\nb,v,o,1\nc,v,o,0\nd,v,o,no\n")
    row = evaluate(lambda triple: {"a": 3, "b": 1, "c": 2}.get(triple[0]), sets).iloc[0]
    assert (row["items"], row.covered, row.accuracy) == (4, 3, (1 + 0.5 + 0 + 0.5) / 4)


def test_comments_and_missing_ratings_are_left_out_with_a_note(read, caplog):
    (items,) = read("# A pilot\n# First\tSecond\tMean\nox\tmule\t7\n# ox\tcart\t2\nox\tsled\t1\n", "men")
    assert items.measure.means.tolist() == [7, 1]
    assert "left out as comments (3)" in caplog.text
    (items,) = read(
        "rater,subj,verb,obj,similarity\na,ox,draw,cart,6\nb,ox,draw,cart,NA\nb,ox,eat,cart,\nb,ox,pull,cart,2"
    )
    assert items.measure.means.tolist() == [6, 2]
    assert items.remarks == ("Rows left out for a missing rating or word: 2, from line 3.",)


@pytest.mark.parametrize("header", ["", "word1 word2 similarity\n", "verb1 verb2 rating\n"])
def test_bare_pairs_like_simverb_are_verbs(read, header):
    (items,) = read(header + "draw pull 7\nride walk 2\n", "simverb3500")
    assert items.sides == [[(None, "draw", None), (None, "ride", None)], [(None, "pull", None), (None, "walk", None)]]


@pytest.mark.parametrize("like", [None, "sp10k:object"])
@pytest.mark.parametrize(("name", "roles"), [("role", "ab"), ("as", ["Agent", "Patient"]), ("type", "SO")])
def test_ratings_in_two_roles_are_not_averaged(read, like, name, roles):
    with pytest.raises(InputError, match=f"'{name}' gives the nouns several roles"):
        read(f"verb,noun,{name},rating\nride,mule,{roles[0]},1\nride,mule,{roles[1]},7\n", like)
    (items,) = read("subject,verb,object,rating\nmule,ride,_,1\nNA,ride,mule,7\n")
    assert items.sides == [[(None, "ride", "mule"), ("mule", "ride", None)]]


def test_subj_and_obj_do_not_swap_verb_and_landmark_in_silence(read):
    text = "subj,verb,obj,landmark,rating\nox,draw,cart,pull,7\n"
    with pytest.raises(InputError, match=r"--like gs2011 .* --like gs2012"):
        read(text)
    assert read(text, "gs2011")[0].sides[0] == [OX]
    assert read(text, "gs2012")[0].sides[1] == [OX]
    whole = " ".join(registered()["gs2012"].header) + "\n1 1 _ ox draw pull _ cart 6\n"
    assert read(whole)[0].sides[0] == [OX]


@pytest.mark.parametrize(
    "columns", ["subject=doer,verb=deed,object=thing,rating=mean", "doer,deed,thing,mean", "rating,subject,verb,object"]
)
def test_columns_name_any_header(columns, cli, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("mean,doer,deed,thing\n7,ox,draw,cart\n1,mule,pull,sled\n")
    assert "--columns" in cli("evaluate", path, "--items").err
    assert cli("evaluate", path, "--items", "--columns", columns).out.split()[3:] == [*MULE, *OX]
    assert evaluate(lambda triple: triple == OX, path, columns=columns).rho_all[0] == pytest.approx(1)
