"""How typed words are read, through every interface."""

import json
import logging
from pathlib import Path

import numpy as np
import pytest
from counted import triples_in

import latentsvo
import latentsvo.scoring
from corpora import conllu
from latentsvo import InputError, Space, UnknownWordError

SAMPLES = Path(__file__).parent / "samples"


def clause(subject, verb, object_, times=1):
    words = [word if "/" in word else f"{word}/NOUN" for word in (subject, object_)]
    return conllu(f"{words[0]}/2/nsubj {verb}/VERB/0/root {words[1]}/2/obj") * times


ENGLISH = "".join(
    [
        *(
            clause(who, "saw:see", what, 9)
            for who in ("guest", "child", "he/PRON")
            for what in ("film", "play", "painter")
        ),
        *(clause(who, "sawed:saw", what, 3) for who in ("joiner", "worker") for what in ("plank", "log")),
        clause("painter", "paints:paint", "pictures:picture", 20),
        clause("Pictures/PROPN", "released:release", "film", 2),
        clause("chef", "cooked:cook", "meal", 5),
        clause("chef", "gave:give", "meal", 5),
        clause("chef", "wants:want", "meal", 5),
        clause("WHO/PROPN", "release", "report", 2),
        clause("who/PRON", "paint", "it/PRON", 30),
        clause("U.N./PROPN", "release", "report", 2),
        clause("n", "cut", "c", 2),
        clause("worker", "found:find", "log", 5),
        clause("worker", "founded:found", "film"),
        clause("child", "passed:pass", "meal", 2),
        conllu("guest/NOUN/2/nsubj passed:pass/VERB/0/root by/ADP/2/compound:prt oven/NOUN/2/obj") * 2,
        conllu("guest/NOUN/2/nsubj abided:abide/VERB/0/root by/ADP/4/case report/NOUN/2/obl") * 2,
        clause("guest", "re", "meal", 9),
        clause("guest", "-", "meal", 9),
        clause("painter", "mix", "colour", 3),
        clause("child", "mix", "colors:color", 2),
        clause("worker", "pay", "taxes:taxis", 2),
        clause("guest", "take", "taxis:taxi", 2),
        conllu("worker/NOUN/2/nsubj gave:give/VERB/0/root up/ADP/2/compound:prt job/NOUN/2/obj") * 3,
        conllu("chef/NOUN/2/nsubj rely/VERB/0/root on/ADP/4/case oven/NOUN/2/obl") * 3,
        conllu("child/NOUN/2/nsubj rely/VERB/0/root"),
        conllu("the/DET/2/det meal/NOUN/3/nsubj:pass cook/VERB/0/root by/ADP/5/case chef/NOUN/3/obl") * 3,
    ]
)


def trained(folder, text, **settings):
    (folder / "a.conllu").write_text(text)
    return latentsvo.train(folder / "a.conllu", **settings)


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("english"), ENGLISH)


def scored(model, folder, *rows, method=None):
    (folder / "rows.tsv").write_text("subject\tverb\tobject\n" + "".join("\t".join(row) + "\n" for row in rows))
    return latentsvo.scoring.score(model, folder / "rows.tsv", method).fillna({"read_as": "", "reason": ""})


@pytest.mark.parametrize(
    ("typed", "meant", "is_shown"),
    [
        ("Painters|paints|pictures", "painter|paint|picture", False),
        ("worker|pay|taxes", "worker|pay|tax", False),
        ("chefs|mixing|ovens", "chef|mix|oven", False),
        ("child|mix|color", "child|mix|colour", False),
        ("chef-n|cook-v|meal_NOUN", "chef|cook|meal", False),
        ("worker|gave up|job", "worker|give up|job", False),
        ("worker|give_up-v|job", "worker|give up|job", False),
        ("WHO|release|report", "WHO|release|reports", False),
        ("guest|saw|film", "guest|see|film", True),
        ("joiner|saw|plank", "joiner|sawed|plank", True),
        ("who|release|report", "_|release|report", True),
        ("WHO|RELEASE|REPORT", "_|release|report", True),
        ("chef|did not cook|the meal", "chef|cook|meal", True),
        ("chef|wants to cook|meal and film", "chef|cook|meal", True),
        ("chef|gave away|meal", "chef|give|meal", True),
        ("chef|relies|on the oven", "chef|rely on|oven", True),
        ("the meal|was cooked by|the chef", "chef|cook|meal", True),
        ("meal|is cooked|by the chef", "chef|cook|meal", True),
        ("meal|was cooked|_", "_|cook|meal", True),
        ("chef|is cooking|meal", "chef|cook|meal", True),
        ("chef/NNP|cooked/VBD|meals/NNS", "chef|cook|meal", False),
        ("chef#n|cook::VERB|meal (n)", "chef|cook|meal", False),
        ("WHO_PROPN|release-v|report-n", "WHO|release|report", False),
        ("chef|cook|me\u00adal\u200b", "chef|cook|meal", False),
        ("\uff43hef|cook|\ufb01lm", "chef|cook|film", False),
        ("guest|abided by|report", "guest|abide by|report", False),
        ("chef|cook|meal-A", "chef|cook|meal", True),
        ("chef|cook|meal C", "chef|cook|meal", True),
        ("the U.N.|release|report", "u.n.|release|report", True),
        ("chef|relies heavily on|oven", "chef|rely on|oven", True),
        ("plank|cut by|joiner", "joiner|cut|plank", True),
        ("log|found by|worker", "worker|find|log", True),
        ("meal|passed by|child", "child|pass|meal", True),
        ("guest|passed by|oven", "guest|pass by|oven", True),
        ("meal|was passed by|child", "child|pass|meal", True),
    ],
)
def test_a_triple_scores_as_what_it_means(english, tmp_path, typed, meant, is_shown):
    typed, meant = typed.split("|"), meant.split("|")
    result = scored(english, tmp_path, typed, meant)
    assert result["score"][0] == result["score"][1] == pytest.approx(english.plausibility(*typed))
    assert english.plausibilities([typed])[0] == pytest.approx(result["score"][0])
    assert list(result["read_as"]) == [" ".join(meant).replace("sawed", "saw") * is_shown, ""]


def test_a_name_is_no_pronoun(english):
    assert english.plausibility("WHO", "release", "report") != english.plausibility(None, "release", "report")
    assert np.isnan(english.plausibilities([("IT", "release", "report")])[0])


@pytest.mark.parametrize("field", ["n/a", "\\N", "qqq (n)"])
def test_a_stray_letter_is_not_the_noun(english, tmp_path, field):
    assert scored(english, tmp_path, ("chef", "cook", field))["reason"][0] == f"unknown object: {field}"


def test_a_table_of_triples_is_counted_without_classes(tmp_path):
    (tmp_path / "a.csv").write_text("owl-n,give_up-v,vitamin-A\nOwl_NOUN,give up,vitamin-a\n")
    assert triples_in(tmp_path / "a.csv") == [("owl", "give up", "vitamin-a", 2)]


def test_a_single_query_says_what_it_dropped(english, caplog):
    with caplog.at_level(logging.WARNING):
        english.plausibility("chef", "never cooked", "meals")
    assert caplog.messages == ["Reading 'chef never cooked meals' as 'chef cook meal'."]


@pytest.mark.parametrize("method", ["sense", "additive", "latent"])
def test_an_unknown_word_leaves_its_row_empty(english, tmp_path, method):
    rows = [("qqq", "cook", "meal"), ("chef", "has zorked", "meal"), ("qqq", "was cooked by", "chef")]
    assert np.isnan(english.similarities(rows, rows, method)).all()
    assert list(scored(english, tmp_path, *rows)["reason"]) == [
        "unknown subject: qqq",
        "unknown verb: has zorked",
        "unknown subject: qqq",
    ]


def test_evaluate_reads_as_score_does(english, tmp_path):
    rows = [("cook", "meal", 7), ("cook", "film", 1), ("paint", "picture", 6), ("paint", "qqq", 2), ("pay", "log", 2)]
    figures = []
    for verb, noun in (("", ""), ("-v", "_NOUN")):
        (tmp_path / "r.csv").write_text(
            "verb,object,rating\n" + "".join(f"{v}{verb},{o}{noun},{r}\n" for v, o, r in rows)
        )
        figures += latentsvo.evaluate(english, tmp_path / "r.csv", "sense")[["covered", "rho_all"]].values.tolist()
    assert figures[0] == figures[1]
    assert figures[0][0] == 4


def test_debris_and_names_like_plurals_are_never_answers(english):
    assert {"re", "-", "pictures"} <= {*english.verbs, *english.nouns}
    for method in ("sense", "latent"):
        assert not {"re", "-"} & {word for word, _ in english.most_similar("guest", "cook", "meal", 99, method)}
    assert "pictures" not in dict(english.predict(None, "release", "film", 99))


def test_two_spellings_are_one_word_in_the_commoner(tmp_path):
    british, american = clause("child", "mix", "colour", 3), clause("child", "mix", "color", 2)
    for name, text in {"a": british, "b": american}.items():
        (tmp_path / f"{name}.conllu").write_text(text)
    apart = [latentsvo.count(tmp_path / name) for name in ("a.conllu", "b.conllu")]
    assert apart[1].nouns.words == ["child", "color"]
    for counts in (latentsvo.count(tmp_path), latentsvo.merge(apart)):
        assert (counts.nouns.words, counts.nouns.frequencies) == (["child", "colour"], [5, 5])
        assert "color-n" not in counts.contexts
    assert triples_in(tmp_path) == [("child", "mix", "colour", 5)]
    assert len(triples_in(tmp_path, language="fr")) == 2


def test_a_merge_loses_no_form(tmp_path):
    (tmp_path / "a.conllu").write_text(clause("children:child", "saw:see", "troops:troop", 30))
    (tmp_path / "b.conllu").write_text(clause("children", "saw", "troops"))
    words = latentsvo.merge([latentsvo.count(file) for file in sorted(tmp_path.iterdir())]).vocabularies()
    assert [words.nouns.words[words.nouns.find(form)] for form in ("children", "troops")] == ["child", "troop"]
    assert [words.verbs.words[number] for number in words.verbs.readings("saw")] == ["see", "saw"]


def test_counts_by_other_rules_or_in_other_languages_do_not_merge(counts, corpus):
    old = latentsvo.Counts.load(SAMPLES / "counts-1")
    with pytest.raises(InputError, match="Count their corpus again"):
        latentsvo.merge([old, counts])
    assert latentsvo.merge([old, SAMPLES / "counts-1"]).clauses.counts.sum() == 2 * old.clauses.counts.sum()
    with pytest.raises(InputError, match=r"different languages \(de, fr\)"):
        latentsvo.merge([latentsvo.count(corpus, language=code) for code in ("de", "fr")])


def test_a_model_of_format_1_gets_the_same_lookup():
    old = latentsvo.load(SAMPLES / "model-1")
    (subject, verb, object_), *_ = old.triples("common")
    passive = f"the {object_}s", f"was {verb} by", f"{subject}-n"
    assert old.plausibility(*passive) == old.plausibility(subject, verb, object_)


def test_other_languages_keep_their_marks_heads_and_letters(tmp_path):
    hindi = trained(tmp_path, clause("राम", "पढ़", "मन", 2) + clause("सीता", "लिख", "पत्र"), language="hi")
    with pytest.raises(UnknownWordError, match="रोमन"):
        hindi.plausibility("राम", "पढ़", "रोमन", method="latent")
    spanish = trained(
        tmp_path, clause("equipo", "ganar", "copa", 2) + clause("nacional", "votar", "ley"), language="es"
    )
    assert scored(spanish, tmp_path, ("equipo nacional", "ganar", "copa"))["read_as"][0] == "equipo ganar copa"
    turkish = trained(tmp_path, clause("işçi", "gör", "ışık", 2) + clause("kedi", "iç", "süt"), language="tr")
    assert turkish.plausibility("İşçi", "gör", "Işık") == turkish.plausibility("işçi", "gör", "ışık")


@pytest.mark.parametrize("pattern", ["{}_{}", "/c/en/{}", "/c/en/{}/{letter}", "{}|{}", "{}::{}"])
def test_tagged_vectors_are_found(tmp_path, cli, pattern):
    words = [("cat", "NOUN"), ("dog", "NOUN"), ("chase", "VERB"), ("give_up", "VERB")]
    labels = [pattern.format(*word, letter=word[1][0].lower()) for word in words]
    Space(np.array([[1, 0.1], [0.9, 0.2], [0.1, 1], [0.5, 1]]), labels).export(tmp_path / "v.txt", "word2vec")
    found = cli("space", "neighbours", tmp_path / "v.txt", "cat", "--top", 1, "--format", "json")
    assert labels[1] in json.loads(found.out)[0].values()
    (tmp_path / "t.csv").write_text("cat,chase,dog\ndog,give up,cat\n")
    model = latentsvo.train(tmp_path / "t.csv", "baseline", vectors=tmp_path / "v.txt")
    assert model.most_similar("cat", "chase", "dog") == [("give up", pytest.approx(1.05 / (1.01 * 1.25) ** 0.5))]


def test_a_small_corpus_gets_a_lower_rank_unless_one_is_asked_for(corpus, caplog):
    assert latentsvo.train(corpus, "latent").about["settings"]["rank"] == 6
    assert "Using rank 6" in caplog.text
    with pytest.raises(InputError, match="Rank 300 is too large"):
        latentsvo.train(corpus, "latent", rank=300)


def test_the_regular_plural_of_a_common_bundled_noun_finds_it():
    nouns = latentsvo.Counts.load(latentsvo.BUNDLED_COUNTS).vocabularies().nouns

    def plural(word):
        if word.endswith("y") and word[-2:-1] not in "aeiou":
            return word[:-1] + "ies"
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")

    common = [word for number, word in enumerate(nouns.words[:2000]) if word.isalpha() and nouns.is_answer(number)]
    lost = {word for word in common if nouns.find(plural(word)) != nouns.numbers[word]}
    assert len(common) > 1900
    assert lost <= {"leave", "harry"}  # leaves is more often that of leaf, and harries is a name
