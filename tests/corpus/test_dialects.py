import pytest
from counted import triples_in

import latentsvo
from corpora import conllu
from latentsvo import InputError

GOOD = conllu("Owls:owl/NOUN/2/nsubj hunt/VERB/0/root voles:vole/NOUN/2/obj")


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("corenlp.conll", "1 Owls owl NNS O 2 nsubj|2 hunt hunt VBP O 0 ROOT|3 voles vole NNS O 2 obj", None),
        ("ud.vrt", "<s>|Owls owl NOUN 1 2 nsubj|hunt hunt VERB 2 0 root|voles vole NOUN 3 2 obj|</s>", None),
        (
            "plus.conllup",
            "#global.columns=ID,LEMMA,UPOS,HEAD,DEPREL|1 owl NOUN 2 nsubj|2 hunt VERB 0 root|3 vole NOUN 2 obj",
            None,
        ),
        ("own.conll", "nsubj 2 owl 1 NN|root 0 hunt 2 VB|dobj 2 vole 3 NN", "deprel, head, form, ID, xpos"),
    ],
)
def test_other_layouts_give_the_same_triple(name, text, columns, tmp_path):
    (tmp_path / name).write_text(text.replace(" ", "\t").replace("|", "\n") + "\n")
    assert triples_in(tmp_path / name, columns=columns) == [("owl", "hunt", "vole", 1)]


def test_an_unknown_order_of_columns_is_refused(tmp_path):
    (tmp_path / "a.conll").write_text("1\tOwls\tNN\t2\tnsubj\n2\thunt\tVB\t0\troot\n")
    with pytest.raises(InputError, match=r"line 1: expected CoNLL-U's 10.*--columns"):
        latentsvo.count(tmp_path)
    with pytest.raises(InputError, match="--columns must list"):
        latentsvo.count(tmp_path, columns="id,form,xpos,head")


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("owl/NOUN/2/k1 hunt/VERB/0/main vole/NOUN/2/k2", "b.conllu has relations such as k1"),
        ("the/DET/2/det owl/NOUN/3/subj hunt/VERB/0/root a/DET/5/det vole/NOUN/3/comp:obj", "such as det, subj"),
        ("owl/NOUN/2/Sb hunt/VERB/0/Pred vole/NOUN/2/Obj often/ADV/2/Adv", "such as sb, pred"),
        ("owl/_/2/nsubj hunt/_/0/root", "b.conllu has no universal tags"),
        ("owl/NOUN/_/_ hunt/VERB/_/_", "b.conllu has no dependencies"),
    ],
)
def test_one_unusable_file_among_good_ones_is_refused(sentence, message, tmp_path):
    for name, text in {"a": GOOD, "b": conllu(sentence), "c": GOOD}.items():
        (tmp_path / f"{name}.conllu").write_text(text)
    with pytest.raises(InputError, match=message):
        latentsvo.count(tmp_path)


def test_files_of_different_schemes_mix(tmp_path):
    (tmp_path / "a.conllu").write_text(GOOD)
    (tmp_path / "b.conll").write_text(conllu("fox/NOUN/0/ROOT chase/VERB/1/partmod hen/NOUN/2/dobj"))
    assert triples_in(tmp_path) == [("fox", "chase", "hen", 1), ("owl", "hunt", "vole", 1)]


def test_a_language_is_two_letters(tmp_path):
    (tmp_path / "a.conllu").write_text(GOOD)
    assert latentsvo.count(tmp_path, language="PT-br").about["language"] == "pt"
    with pytest.raises(InputError, match="two letters"):
        latentsvo.count(tmp_path, language="german")
