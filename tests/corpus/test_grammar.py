from collections import defaultdict

import pytest
from counted import analysis_of, triples_in

import latentsvo
from corpora import conllu
from latentsvo._base import english
from latentsvo.corpus.inputs import list_triples
from latentsvo.corpus.readers.blocks import Block, padded
from latentsvo.counts.counts import ABSENT, FIRST_PRONOUN, MODIFIER_KINDS, PARTNER_KINDS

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
    "sole indirect object": ("judge/NOUN/2/nsubj ask/VERB/0/root witness/NOUN/2/iobj", ["judge ask witness"]),
    "both objects": ("aunt/NOUN/2/nsubj give/VERB/0/root boy/NOUN/2/iobj kite/NOUN/2/obj", ["aunt give kite"]),
    "a when clause in a relative clause": (
        "song/NOUN/0/root boy/NOUN/3/nsubj sing/VERB/1/acl:relcl when/ADV/6/advmod he/PRON/6/nsubj win/VERB/3/advcl",
        ["boy sing song"],
    ),
    "a name of several words": (
        "Ada/PROPN/3/nsubj Lovelace/PROPN/1/flat write/VERB/0/root note/NOUN/3/obj",
        ["lovelace write note"],
    ),
    "particle": ("man/NOUN/2/nsubj gave:give/VERB/0/root job/NOUN/2/obj up/ADP/2/compound:prt", ["man give up job"]),
    "particle, spaCy": ("bank/NOUN/2/nsubj turn/VERB/0/ROOT down/ADP/2/prt loan/NOUN/2/dobj", ["bank turn down loan"]),
    "fixed preposition": ("farm/NOUN/2/nsubj rely/VERB/0/root on/ADP/4/case rain/NOUN/2/obl", ["farm rely on rain"]),
    "fixed preposition, spaCy": (
        "nurse/NOUN/2/nsubj look/VERB/0/ROOT after/ADP/2/prep boy/NOUN/3/pobj girl/NOUN/4/conj",
        ["nurse look after boy", "nurse look after girl"],
    ),
    "particle and preposition": (
        "cat/NOUN/2/nsubj put/VERB/0/ROOT up/ADP/2/prt with/ADP/2/prep dog/NOUN/4/pobj",
        ["cat put up with dog"],
    ),
    "fixed preposition beside an object": (
        "nurse/NOUN/2/nsubj refer/VERB/0/ROOT boy/NOUN/2/dobj to/ADP/2/prep clinic/NOUN/4/pobj",
        ["nurse refer boy"],
    ),
    "fixed preposition, stranded": (
        "map/NOUN/0/ROOT pilot/NOUN/3/nsubj rely/VERB/1/relcl on/ADP/3/prep",
        ["pilot rely on map"],
    ),
    "fixed preposition, passive": (
        "boy/NOUN/3/nsubjpass be/AUX/3/auxpass look/VERB/0/ROOT after/ADP/3/prep by/ADP/3/agent aunt/NOUN/5/pobj",
        ["aunt look after boy"],
    ),
    "a gap comes before a fixed preposition": (
        "sum/NOUN/0/ROOT man/NOUN/3/nsubj pay/VERB/1/relcl for/ADP/3/prep car/NOUN/4/pobj",
        ["man pay sum"],
    ),
    "English reflexive": (
        "boy/NOUN/2/nsubj hurt/VERB/0/root himself/PRON/2/obj/Reflex=Yes",
        ["boy hurt himself"],
    ),
    "a lemmatizer's mistake": ("state/NOUN/2/nsubj levy/VERB/0/root taxes:taxis/NOUN/2/obj", ["state levy tax"]),
    "Stanford basic": (
        "wall/NOUN/3/nsubjpass be/VERB/3/auxpass build/VERB/0/ROOT by/ADP/3/prep men:man/NOUN/4/pobj "
        "who/PRON/7/nsubj need/VERB/5/rcmod work/NOUN/7/dobj",
        ["man build wall", "man need work"],
    ),
    "spaCy's by that is no agent": (
        "rate/NOUN/3/nsubjpass be/AUX/3/auxpass cut/VERB/0/ROOT by/ADP/3/prep ten/NUM/6/nummod point/NOUN/4/pobj",
        [],
    ),
    "Penn tags alone": (
        "Cats:cat/_:NNS/3/nsubj have/_:VBP/3/aux eaten:eat/_:VBN/0/root fish/_:NN/3/obj",
        ["cat eat fish"],
    ),
    "TIGER": (
        "Koch/NOUN/2/sb hat:haben/AUX/0/ROOT Brot/NOUN/6/oa und/CCONJ/3/cd Kuchen/NOUN/4/cj backen/VERB:VVPP/2/oc",
        ["koch backen brot", "koch backen kuchen"],
    ),
    "TIGER, passive": (
        "Brief/NOUN/2/sb wird:werden/AUX/0/ROOT von/ADP/5/sbp Eva/PROPN/3/nk lesen/VERB:VVPP/2/oc",
        ["eva lesen brief"],
    ),
    "TIGER, particle": ("Rat/NOUN/2/sb schaffen/VERB/0/ROOT Zoll/NOUN/2/oa ab/ADP/2/svp", ["rat abschaffen zoll"]),
    "seam of a compound": ("mies/NOUN/2/nsubj ostaa/VERB/0/root kahvi#kuppi/NOUN/2/obj", ["mies ostaa kahvikuppi"]),
}

# The language, the sentence, its triples, and its triples if the language is not named.
IN_LANGUAGE = {
    "separable prefix": (
        "de",
        "Rat/NOUN/2/nsubj schaffen/VERB/0/root Zoll/NOUN/2/obj ab/ADP/2/compound:prt",
        ["rat abschaffen zoll"],
        ["rat schaffen ab zoll"],
    ),
    "reflexive": ("de", "Kind/NOUN/2/nsubj freuen/VERB/0/root sich/PRON/2/obj/Reflex=Yes", [], []),
    "agent": (
        "fr",
        "pain/NOUN/3/nsubj:pass être/AUX/3/aux:pass cuire/VERB/0/root par/ADP/5/case chef/NOUN/3/obl",
        ["chef cuire pain"],
        [],
    ),
    "agent by case": (
        "ru",
        "дом/NOUN/2/nsubj:pass строить/VERB/0/root отец/NOUN/2/obl/Case=Ins",
        ["отец строить дом"],
        [],
    ),
    "causative": ("fr", "mère/NOUN/3/nsubj:caus faire/AUX/3/aux:caus dormir/VERB/0/root bébé/NOUN/3/obj:agent", [], []),
    "unmarked relative subject": ("fr", "chat/NOUN/0/root qui/PRON/3/nsubj dormir/VERB/1/acl:relcl", [], []),
    "unmarked relative adverb": (
        "fr",
        "rue/NOUN/0/root où/ADV/4/advmod Luc/PROPN/4/nsubj vivre/VERB/1/acl:relcl",
        [],
        [],
    ),
    "relative with a silent subject": (
        "es",
        "libro/NOUN/0/root que/PRON/3/obj/PronType=Rel comprar/VERB/1/acl:relcl",
        [],
        [],
    ),
    "relative before its noun": (
        "zh",
        "种/VERB/4/acl:relcl 花/NOUN/1/obj 的/SCONJ/1/mark:rel 老人/NOUN/0/root",
        ["老人 种 花"],
        ["老人 种 花"],
    ),
    "no gap before the noun": (
        "zh",
        "孩子/NOUN/2/nsubj 睡觉/VERB/4/acl:relcl 的/SCONJ/2/mark:rel 房间/NOUN/0/root",
        [],
        [],
    ),
    "object before its verb": (
        "zh",
        "他/PRON/4/nsubj 把/ADP/3/case 门/NOUN/4/obl:patient 关/VERB/0/root",
        ["他 关 门"],
        ["他 关 门"],
    ),
    "dotless i": ("tr", "İşçi/NOUN/3/nsubj Irmak/NOUN/3/obj geç/VERB/0/root", ["işçi geç ırmak"], ["işçi geç irmak"]),
}


@pytest.mark.parametrize("case", IN_LANGUAGE)
def test_triples_follow_the_language(case, tmp_path):
    language, sentence, *expected = IN_LANGUAGE[case]
    (tmp_path / "a.conllu").write_text(conllu(sentence))
    assert [[" ".join(row[:3]) for row in triples_in(tmp_path, language=each)] for each in (language, None)] == expected


def test_an_active_participle_has_a_subject_and_a_case_marks_an_adjunct(tmp_path):
    sentence = "уехать/VERB/3/acl/Tense=Past|VerbForm=Part|Voice=Act поезд/NOUN/1/obl/Case=Ins гость/NOUN/0/root"
    (tmp_path / "a.conllu").write_text(conllu(sentence))
    counts = latentsvo.count(tmp_path)
    assert counts.clauses.columns.T.tolist() == [[0, counts.nouns.find("гость"), ABSENT]]
    assert counts.prepositions.words == ["[ins]"]
    assert counts.adjuncts.columns.T.tolist() == [[0, 0, counts.nouns.find("поезд")]]


def test_coordinated_verbs_are_counted_by_their_link(tmp_path):
    (tmp_path / "a.conllu").write_text(
        conllu("raise/VERB/0/root or/CCONJ/3/cc lower/VERB/1/conj", "raise/VERB/0/ROOT or/CCONJ/1/cc lower/VERB/1/conj")
        + conllu("raise/VERB/0/root flag/NOUN/1/obj and/CCONJ/4/cc sing/VERB/1/conj")
    )
    counts = latentsvo.count(tmp_path)
    rows = zip(*counts.partners.columns.tolist(), counts.partners.counts, strict=True)
    found = [(counts.verbs.words[a], PARTNER_KINDS[kind], counts.verbs.words[b], n) for a, kind, b, n in rows]
    assert found == [("raise", "and", "sing", 1), ("raise", "close or", "lower", 2)]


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
    tags, gold, obliques, names = [], set(), set(), {}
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
            objects = objects or of["iobj"]
            gold |= {(verb, subject, object_) for subject in subjects for object_ in objects}
            nouns = [noun for name, each in of.items() if name.startswith("obl:") for noun in each]
            obliques |= {(verb, subject, noun) for subject in subjects for noun in nouns}
        tags += [row[3] for row in rows]
        names |= {
            len(tags) - len(rows) + i: len(tags) - len(rows) + int(row[6]) - 1
            for i, row in enumerate(rows)
            if row[7] == "flat"
        }

    analysis = analysis_of(Block(padded(text.encode()), []))
    lemmas = analysis.lemmas.take(analysis.token_types).to_pylist()
    clauses = [(v, names.get(s, s), names.get(o, o)) for v, s, o in analysis.clauses.tolist() if min(s, o) >= 0]
    found = {(v, s, o) for v, s, o in clauses if tags[s] in nominal and tags[o] in nominal}
    fixed = {triple for triple in found - gold if lemmas[triple[0]] in english.prepositional_verbs()}
    found -= fixed
    precision, recall = len(found & gold) / len(found), len(found & gold) / len(gold)
    print(f"{len(gold)} gold triples: precision {precision:.3f}, recall {recall:.3f}")
    print(f"{len(fixed)} with a prepositional verb: precision {len(fixed & obliques) / len(fixed):.3f}")
    assert precision > 0.9664
    assert recall > 0.9875
    assert len(fixed & obliques) > 0.85 * len(fixed)
