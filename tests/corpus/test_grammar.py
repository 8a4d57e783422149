from collections import defaultdict

import pytest

import latentsvo
from corpora import conllu
from latentsvo.corpus.digest import make_digest
from latentsvo.corpus.inputs import list_triples
from latentsvo.corpus.readers.blocks import Block, padded
from latentsvo.corpus.readers.conllu import read_conllu
from latentsvo.counts.counts import ABSENT, FIRST_PRONOUN, MODIFIER_KINDS

CASES = {
    "plain": ("Cats:cat/NOUN/2/nsubj chase/VERB/0/root mice:mouse/NOUN/2/obj", ["cat chase mouse"]),
    "name and pronoun": ("Ann/PROPN/2/nsubj met:meet/VERB/0/ROOT him:he/PRON/2/dobj", ["ann meet he"]),
    "intransitive": ("woman/NOUN/2/nsubj walk/VERB/0/root to/ADP/4/case store/NOUN/2/obl", []),
    "copula": ("cat/NOUN/3/nsubj be/AUX/3/cop blue/ADJ/0/root", []),
    "passive": (
        "food/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root by/ADP/5/case cat/NOUN/3/obl:agent",
        ["cat eat food"],
    ),
    "passive, agent not marked": (
        "food/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root by/ADP/5/case cat/NOUN/3/obl",
        ["cat eat food"],
    ),
    "passive, spaCy": (
        "food/NOUN/3/nsubjpass be/AUX/3/auxpass eat/VERB/0/ROOT by/ADP/3/agent cat/NOUN/4/pobj dog/NOUN/5/conj",
        ["cat eat food", "dog eat food"],
    ),
    "passive, no agent": ("food/NOUN/3/nsubj:pass be/AUX/3/aux:pass eat/VERB/0/root", []),
    "active with by": ("cat/NOUN/2/nsubj sit/VERB/0/root by/ADP/4/case fire/NOUN/2/obl", []),
    "passive that keeps its object": (
        "girl/NOUN/3/nsubjpass be/AUX/3/auxpass give/VERB/0/ROOT book/NOUN/3/dobj by/ADP/3/agent aunt/NOUN/5/pobj",
        ["aunt give book"],
    ),
    "participle with agent": ("book/NOUN/0/ROOT write/VERB/1/acl by/ADP/2/agent poet/NOUN/3/pobj", ["poet write book"]),
    "participle": ("crowd/NOUN/0/root wave/VERB:VBG/1/acl flag/NOUN/2/obj", ["crowd wave flag"]),
    "infinitive under a noun": ("plan/NOUN/0/root to/PART/3/mark build/VERB/1/acl road/NOUN/3/obj", []),
    "relative subject": (
        "men:man/NOUN/0/root that/PRON/3/nsubj hurt/VERB/1/acl:relcl child/NOUN/3/obj",
        ["man hurt child"],
    ),
    "relative object": (
        "pie/NOUN/0/ROOT which/PRON:WDT/4/dobj boy/NOUN/4/nsubj bake/VERB/1/relcl",
        ["boy bake pie"],
    ),
    "relative without a pronoun": ("pie/NOUN/0/root boy/NOUN/3/nsubj bake/VERB/1/acl:relcl", ["boy bake pie"]),
    "relative adverb": ("town/NOUN/0/root where/ADV/4/advmod boy/NOUN/4/nsubj live/VERB/1/acl:relcl", []),
    "stranded preposition": ("town/NOUN/0/ROOT boy/NOUN/3/nsubj live/VERB/1/relcl in/ADP/3/prep", []),
    "German relative": (
        "Hund/NOUN/0/root der/PRON/4/nsubj/PronType=Dem,Rel Käse/NOUN/4/obj frisst:fressen/VERB/1/acl",
        ["hund fressen käse"],
    ),
    "coordinated nouns": (
        "cat/NOUN/4/nsubj and/CCONJ/3/cc dog/NOUN/1/conj eat/VERB/0/root fish/NOUN/4/obj meat/NOUN/5/conj",
        ["cat eat fish", "cat eat meat", "dog eat fish", "dog eat meat"],
    ),
    "chained conjuncts": (
        "cat/NOUN/2/nsubj eat/VERB/0/ROOT fish/NOUN/2/dobj meat/NOUN/3/conj egg/NOUN/4/conj",
        ["cat eat egg", "cat eat fish", "cat eat meat"],
    ),
    "coordinated verbs": (
        "firm/NOUN/2/nsubj create/VERB/0/root job/NOUN/2/obj support/VERB/2/conj art/NOUN/4/obj",
        ["firm create job", "firm support art"],
    ),
    "objects are not shared": (
        "he/PRON/2/nsubj sleep/VERB/0/root eat/VERB/2/conj bread/NOUN/3/obj",
        ["he eat bread"],
    ),
    "active after a passive": (
        "spy/NOUN/3/nsubj:pass be/AUX/3/aux:pass free/VERB:VBN/0/root leave/VERB:VBD/3/conj town/NOUN/4/obj",
        ["spy leave town"],
    ),
    "subject control": (
        "they/PRON/2/nsubj expect/VERB/0/root to/PART/4/mark adopt/VERB/2/xcomp cat/NOUN/4/obj",
        ["they adopt cat"],
    ),
    "object control": (
        "boss/NOUN/2/nsubj ask/VERB/0/ROOT clerk/NOUN/2/dobj to/PART/5/aux sign/VERB/2/xcomp form/NOUN/5/dobj",
        ["boss ask clerk", "clerk sign form"],
    ),
    "control through an adjective": (
        "owl/NOUN/2/nsubj be/AUX/0/ROOT able/ADJ/2/acomp to/PART/5/aux catch/VERB/3/xcomp vole/NOUN/5/dobj",
        ["owl catch vole"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_triples_follow_the_grammar(case, tmp_path):
    sentence, expected = CASES[case]
    (tmp_path / "a.conllu").write_text(conllu(sentence))
    found = [f"{row['subject']} {row['verb']} {row['object']}" for row in list_triples(tmp_path).to_pylist()]
    assert found == expected


@pytest.mark.parametrize(
    "phrase", ["with/ADP/6/case knife/NOUN/2/obl", "with/ADP/2/prep knife/NOUN/5/pobj"], ids=["ud", "spacy"]
)
def test_adjuncts_partial_clauses_and_modifiers(phrase, tmp_path):
    (tmp_path / "a.conllu").write_text(
        conllu(f"she/PRON/2/nsubj cut/VERB/0/root stale/ADJ/4/amod bread/NOUN/2/obj {phrase}")
        + conllu("bread/NOUN/2/nsubj rise/VERB/0/root")
    )
    counts = latentsvo.count(tmp_path)
    bread, knife, cut, rise = *map(counts.nouns.find, ["bread", "knife"]), *map(counts.verbs.find, ["cut", "rise"])
    assert counts.clauses.columns.T.tolist() == [[cut, FIRST_PRONOUN, bread], [rise, bread, ABSENT]]
    assert counts.adjuncts.columns.T.tolist() == [[0, counts.prepositions.find("with"), knife]]
    assert counts.modifiers.columns.T.tolist() == [[bread, MODIFIER_KINDS.index("adjective"), 0]]


def test_agrees_with_the_enhanced_dependencies_of_ewt(data):
    text = (data / "ud_ewt" / "en_ewt-ud-dev.conllu").read_text()
    tags, gold = [], set()
    nominal = ("NOUN", "PROPN", "PRON", "DET")
    for sentence in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n") if line.split("\t")[0].isdigit()]
        arguments = defaultdict(lambda: defaultdict(list))
        for place, row in enumerate(rows):
            for head, relation in (arc.split(":", 1) for arc in row[8].split("|")):
                if row[3] in nominal and head.isdigit() and head != "0" and rows[int(head) - 1][3] == "VERB":
                    arguments[len(tags) + int(head) - 1][relation].append(len(tags) + place)
        for verb, of in arguments.items():
            subjects = of["obl:agent"] or of["nsubj"] + of["nsubj:xsubj"]
            objects = of["obj"] or (of["nsubj:pass"] + of["nsubj:pass:xsubj"] if of["obl:agent"] else [])
            gold |= {(verb, subject, object_) for subject in subjects for object_ in objects}
        tags += [row[3] for row in rows]

    block = Block(padded(text.encode()), [])
    clauses = make_digest(read_conllu(block), block).clauses.tolist()
    found = {(v, s, o) for v, s, o in clauses if min(s, o) >= 0 and tags[s] in nominal and tags[o] in nominal}
    precision, recall = len(found & gold) / len(found), len(found & gold) / len(gold)
    print(f"{len(gold)} gold triples: precision {precision:.3f}, recall {recall:.3f}")
    assert precision > 0.96
    assert recall > 0.98
