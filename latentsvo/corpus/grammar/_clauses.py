"""The grammar: from dependency trees to clauses, their adjuncts, and pairs of linked words. All are token numbers."""

import numpy as np

from latentsvo._base.kernels import index, inner, kernel

NONE = -1
MAX_CLAUSES = 100_000
"""The most clauses that the coordinations of one sentence may multiply into."""

# Word classes. The first six are counted.
NOUN, VERB, ADJECTIVE, ADVERB, PRONOUN, ADPOSITION, AUXILIARY, OTHER = range(8)

# Relations, whichever scheme they came in.
(
    UNUSED, SUBJECT, PASSIVE_SUBJECT, NON_NOUN_SUBJECT, OBJECT, INDIRECT_OBJECT, AGENT, OBLIQUE, PREPOSITION,
    PREPOSITION_OBJECT, CASE, CONJUNCT, OPEN_COMPLEMENT, CLOSED_COMPLEMENT, PREDICATE, RELATIVE_CLAUSE, NOUN_CLAUSE,
    PASSIVE_AUXILIARY, MARKER, ATTRIBUTE, COMPOUND, PARTICLE, NAME, CONJUNCTION, PREPOSITION_CLAUSE,
) = range(25)  # fmt: skip

# Marks that a token has from its own form...
(
    RELATIVE, PARTICIPLE, PASSIVE, AGENT_WORD, ADVERBIAL_NOUN, SUBJECT_CONTROL, REFLEXIVE, OPENS_GAP, OR_WORD, BUT_WORD,
    HAS_CASE, INFINITIVE,
) = (1 << bit for bit in range(12))  # fmt: skip
# ...and from its dependents.
_HAS_SUBJECT, _HAS_MARKER, _HAS_COMPLEMENT, _HAS_RELATIVE, _HAS_REFLEXIVE, _NO_GAP = (1 << bit for bit in range(12, 18))

# Kinds of link: those of `counts.MODIFIER_KINDS`, then those of `counts.PARTNER_KINDS`.
_BY_ADJECTIVE, _BY_COMPOUND, _BY_CONJUNCT, _BY_PREPOSITION, FIRST_PARTNER = range(5)
_CLOSE = 3
"""Two verbs are close partners if at most this many tokens apart, with no noun between: "to raise or to lower"."""

# Columns of `tree`, which has a row for each token of one sentence. The first six are given; the rest start as NONE.
(
    CLASS, MARKS, VERB_KEY, WORD_KEY, RELATION, HEAD, _SUBJECT, _OBJECT, _INDIRECT, _AGENT, _CASE, _NEXT_CONJUNCT,
    _CLAUSE, _PARTICLE, _FIXED, _NAME,
) = range(COLUMNS := 16)  # fmt: skip


@inner
def _note_dependents(tree: np.ndarray, size: int) -> None:
    """Record with each head its arguments, conjuncts and case word, and what its other dependents say of it."""
    for i in range(size - 1, -1, -1):  # backwards, so that the first of two rivals stays
        head, relation = tree[i, HEAD], tree[i, RELATION]
        if head == NONE or relation == UNUSED:
            continue
        if relation in (SUBJECT, PASSIVE_SUBJECT):
            tree[head, _SUBJECT] = i
            tree[head, MARKS] |= _HAS_SUBJECT | (PASSIVE if relation == PASSIVE_SUBJECT else 0)
        elif relation == NON_NOUN_SUBJECT:
            tree[head, MARKS] |= _HAS_SUBJECT
        elif relation in (OBJECT, INDIRECT_OBJECT) and tree[i, MARKS] & REFLEXIVE:
            tree[head, MARKS] |= _HAS_REFLEXIVE
        elif relation == OBJECT:
            tree[head, _OBJECT] = i
        elif relation == INDIRECT_OBJECT and tree[i, CLASS] != ADPOSITION:
            tree[head, _INDIRECT] = i
        elif relation == AGENT and tree[i, CLASS] != ADPOSITION:
            tree[head, _AGENT] = i
        elif relation == CASE:
            tree[head, _CASE] = i
        elif relation == PREPOSITION_OBJECT and tree[head, HEAD] != NONE:
            # spaCy hangs the noun under its preposition. Turn that round, as Universal Dependencies has it.
            tree[i, _CASE], tree[head, _OBJECT] = head, i
            if tree[head, RELATION] == AGENT:
                tree[tree[head, HEAD], _AGENT] = i
        elif relation == PASSIVE_AUXILIARY:
            tree[head, MARKS] |= PASSIVE
        elif relation == MARKER:
            tree[head, MARKS] |= _HAS_MARKER
        elif relation in (OPEN_COMPLEMENT, CLOSED_COMPLEMENT, PREDICATE, PREPOSITION_CLAUSE):
            tree[head, MARKS] |= _HAS_COMPLEMENT
        elif relation == PARTICLE:
            tree[head, _PARTICLE] = i
        elif relation == NAME and tree[i, CLASS] == NOUN and tree[head, CLASS] == NOUN:
            tree[head, _NAME] = max(tree[head, _NAME], i)
        elif relation == CONJUNCT:
            while tree[head, RELATION] == CONJUNCT and tree[head, HEAD] != NONE:
                head = tree[head, HEAD]
            tree[i, _NEXT_CONJUNCT], tree[head, _NEXT_CONJUNCT] = tree[head, _NEXT_CONJUNCT], i


@inner
def _note_prepositions(tree: np.ndarray, size: int, fixed: np.ndarray) -> None:
    """Record with each verb the first noun, or stranded preposition, that a fixed preposition of its own brings.

    Also mark the relative clauses whose antecedent is not their object.
    """
    for i in range(size - 1, -1, -1):
        head, relation = index(tree[i, HEAD]), tree[i, RELATION]
        stranded = relation in (PREPOSITION, OBLIQUE) and tree[i, CLASS] == ADPOSITION and tree[i, _OBJECT] == NONE
        verb, word = (head, i) if stranded else (_governor(tree, i), index(tree[i, _CASE]))
        if verb != NONE and tree[verb, VERB_KEY] and not (stranded and tree[i, MARKS] & _HAS_COMPLEMENT):
            particle = 0 if tree[verb, _PARTICLE] == NONE else tree[tree[verb, _PARTICLE], WORD_KEY]
            if fixed[tree[verb, VERB_KEY], particle, tree[word, WORD_KEY]]:
                tree[verb, _FIXED], stranded = i, False
        if stranded or tree[i, MARKS] & RELATIVE:  # "the house I live in", "the house in which I live"
            while head != NONE and tree[head, RELATION] != RELATIVE_CLAUSE:
                head = index(tree[head, HEAD])
            if head != NONE and (stranded or i < head):
                tree[head, MARKS] |= _NO_GAP if stranded else _NO_GAP | _HAS_RELATIVE
        elif head != NONE and tree[head, RELATION] == RELATIVE_CLAUSE and i <= tree[head, _SUBJECT]:
            # What opens the clause may be the relative word of another language.
            is_word = tree[i, CLASS] in (PRONOUN, ADVERB, ADPOSITION) or relation == MARKER
            if is_word and not tree[i, MARKS] & OPENS_GAP:
                tree[head, MARKS] |= _NO_GAP


@inner
def _antecedent(tree: np.ndarray, argument: int, verb: int) -> int:
    """The noun that a relative pronoun stands for. Any other argument stands for itself."""
    if argument == NONE or argument > verb or not tree[argument, MARKS] & RELATIVE:
        return argument
    while tree[verb, HEAD] != NONE:
        head, relation = tree[verb, HEAD], tree[verb, RELATION]
        if relation in (RELATIVE_CLAUSE, NOUN_CLAUSE):
            return head if tree[head, CLASS] in (NOUN, PRONOUN) else argument
        if relation not in (CONJUNCT, OPEN_COMPLEMENT, CLOSED_COMPLEMENT, PREDICATE):
            break
        verb = head
    return argument


@inner
def _subject(tree: np.ndarray, verb: int) -> int:
    """A verb's grammatical subject: its own, or the one understood through coordination, control or a noun."""
    while not tree[verb, MARKS] & _HAS_SUBJECT:
        head, relation = index(tree[verb, HEAD]), tree[verb, RELATION]
        if head == NONE:
            return NONE
        if relation == OPEN_COMPLEMENT:
            if tree[head, CLASS] == AUXILIARY:  # "the aim is to cut costs"
                return NONE
            controller = tree[head, _OBJECT] if tree[head, _OBJECT] != NONE else tree[head, _INDIRECT]
            if NONE != controller < max(verb, head) and not tree[head, MARKS] & SUBJECT_CONTROL:
                return _antecedent(tree, index(controller), head)
        elif relation in (RELATIVE_CLAUSE, NOUN_CLAUSE):  # "people using it", but not "a plan to use it"
            is_adverbial = verb < head and tree[head, MARKS] & ADVERBIAL_NOUN
            return NONE if tree[verb, MARKS] & (_HAS_MARKER | _HAS_RELATIVE | INFINITIVE) or is_adverbial else head
        elif relation not in (CONJUNCT, PREDICATE):
            return NONE
        verb = head
    return _antecedent(tree, index(tree[verb, _SUBJECT]), verb)


@inner
def _is_passive(tree: np.ndarray, verb: int) -> bool:
    """Whether a verb is passive: by its own marks, or as a bare participle beside a passive or under a noun."""
    while not tree[verb, MARKS] & PASSIVE and tree[verb, _AGENT] == NONE:
        marks, relation = tree[verb, MARKS], tree[verb, RELATION]
        if not marks & PARTICIPLE or marks & (_HAS_SUBJECT | _HAS_MARKER) or tree[verb, _OBJECT] != NONE:
            return False
        if relation != CONJUNCT or tree[verb, HEAD] == NONE:
            return relation == NOUN_CLAUSE
        verb = tree[verb, HEAD]
    return True


@inner
def _gap(tree: np.ndarray, verb: int) -> int:
    """The object of a relative clause that has no pronoun: "the book I read", "the book I want to read"."""
    if tree[verb, MARKS] & (_HAS_COMPLEMENT | _HAS_REFLEXIVE):
        return NONE
    while tree[verb, RELATION] == OPEN_COMPLEMENT and tree[verb, HEAD] != NONE:
        verb = tree[verb, HEAD]
    noun = tree[verb, HEAD]
    if tree[verb, RELATION] != RELATIVE_CLAUSE or noun == NONE or not noun < tree[verb, _SUBJECT] < verb:
        return NONE
    return NONE if tree[verb, MARKS] & _NO_GAP or tree[noun, MARKS] & ADVERBIAL_NOUN else noun


@inner
def _next_conjunct(tree: np.ndarray, argument: int, current: int, verb: int) -> int:
    """The conjunct of `argument` after `current`, unless the verb stands between them."""
    if argument == NONE or tree[argument, RELATION] == CONJUNCT:
        return NONE
    following = tree[current, _NEXT_CONJUNCT]
    return NONE if argument < verb < following else following


@inner
def _governor(tree: np.ndarray, noun: int) -> int:
    """The word that the prepositional phrase around `noun` depends on."""
    if tree[noun, _CASE] == NONE or tree[tree[noun, _CASE], CLASS] != ADPOSITION:
        return NONE
    if tree[noun, RELATION] == PREPOSITION_OBJECT:
        return tree[tree[noun, _CASE], HEAD]
    return tree[noun, HEAD] if tree[noun, RELATION] == OBLIQUE else NONE


@inner
def _note_agents(tree: np.ndarray, size: int, marks_agents: bool) -> None:
    """Take a "by" phrase under a passive for its agent, where the labels do not tell."""
    for i in range(size):
        relation, case = tree[i, RELATION], tree[i, _CASE]
        may_be = relation == OBLIQUE or (relation == PREPOSITION_OBJECT and not marks_agents)
        if may_be and tree[i if case == NONE else case, MARKS] & AGENT_WORD and tree[i, CLASS] != ADPOSITION:
            verb = index(tree[i, HEAD]) if relation == OBLIQUE else _governor(tree, i)
            if verb != NONE and tree[verb, _AGENT] == NONE and _is_passive(tree, verb):
                tree[verb, _AGENT] = i


@inner
def _arguments(tree: np.ndarray, verb: int, has_gaps: bool) -> tuple[int, int]:
    """The subject and object of a verb, as if it were active. `_FIXED` stays only if it is a part of the verb."""
    subject, object_ = _subject(tree, verb), _antecedent(tree, index(tree[verb, _OBJECT]), verb)
    fixed, is_bare = index(tree[verb, _FIXED]), not tree[verb, MARKS] & (_HAS_COMPLEMENT | _HAS_REFLEXIVE)
    is_stranded = fixed != NONE and tree[fixed, CLASS] == ADPOSITION
    if object_ != NONE or not is_bare:
        tree[verb, _FIXED] = fixed = NONE
    if _is_passive(tree, verb):
        object_ = subject if object_ == NONE else object_  # "she was given a book" keeps its object
        subject = _antecedent(tree, index(tree[verb, _AGENT]), verb)
        tree[verb, _FIXED] = fixed if is_stranded else NONE  # "was looked after", unlike "was referred to a clinic"
    elif object_ == NONE:
        object_ = _gap(tree, verb) if has_gaps else NONE
        if fixed != NONE and not is_stranded:
            if object_ == NONE:
                return subject, _antecedent(tree, fixed, verb)
            tree[verb, _FIXED] = NONE  # "the money he paid for it"
        if object_ == NONE and fixed == NONE:
            object_ = _antecedent(tree, index(tree[verb, _INDIRECT]), verb)  # "tell students"
    return subject, object_


@inner
def _partner_kind(tree: np.ndarray, first: int, second: int) -> int:
    """How two coordinated verbs are linked: by "and", "or" or "but", and closely or not."""
    kind, is_close = 0, second - first <= _CLOSE
    for i in range(second - 1, max(first, second - 10), -1):
        is_close &= tree[i, CLASS] != NOUN and tree[i, CLASS] != PRONOUN
        if tree[i, RELATION] == CONJUNCTION and not kind and tree[i, HEAD] in (first, second):
            kind = 1 if tree[i, MARKS] & OR_WORD else 2 if tree[i, MARKS] & BUT_WORD else 0
    return FIRST_PARTNER + kind + 3 * is_close


@inner
def _token(tree: np.ndarray, word: int, first: int) -> int:
    """The number in the block of a word of the sentence that starts at `first`. A name is known by its last noun."""
    return NONE if word == NONE else first + max(word, tree[word, _NAME])


@inner
def _write(rows: np.ndarray, row: int, a: int, b: int, c: int) -> int:
    if row < len(rows):
        rows[row, 0], rows[row, 1], rows[row, 2] = a, b, c
    return row + 1


@kernel
def extract(
    type_ids: np.ndarray,
    of_type: np.ndarray,
    names: np.ndarray,
    of_name: np.ndarray,
    heads: np.ndarray,
    ends: np.ndarray,
    fixed: np.ndarray,
    has_gaps: bool,
    marks_agents: bool,
    tree: np.ndarray,
    clauses: np.ndarray,
    others: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Fill `clauses` (verb, subject, object) and the three tables of `others`.

    These are adjuncts (clause, preposition, noun), links (word, kind, word) and verbs with their parts (verb, particle,
    preposition). An adjunct that is marked by case alone has its noun as its preposition.

    `of_type` has each type's first four columns of `tree`, `of_name` each name's relation, and `tree` room for any
    sentence. `fixed` marks the prepositional verbs by the keys of their verb, particle and preposition.
    Returns how many rows each table has, and the sentence that is over MAX_CLAUSES, or NONE. Each of the `others` has
    at most a row for each token; clauses that do not fit are counted and not written.
    """
    adjuncts, links, parts = others[0], others[1], others[2]
    n_clauses = n_adjuncts = n_links = n_parts = first = index(0)
    for sentence in range(len(ends)):
        size, most = index(ends[sentence]) - first, n_clauses + MAX_CLAUSES
        for i in range(size):
            token = np.uint64(first + i)
            for column in range(COLUMNS):
                tree[i, column] = NONE
            for column in range(RELATION):
                tree[i, column] = of_type[np.uint32(type_ids[token]), column]
            tree[i, RELATION], tree[i, HEAD] = of_name[names[token]], max(heads[token] - first, NONE)
        _note_dependents(tree, size)
        _note_prepositions(tree, size, fixed)
        _note_agents(tree, size, marks_agents)

        for verb in range(size):
            if tree[verb, CLASS] != VERB or tree[verb, RELATION] in (
                ATTRIBUTE,
                COMPOUND,
                CASE,
                MARKER,
                PASSIVE_AUXILIARY,
            ):
                continue
            subject, object_ = _arguments(tree, verb, has_gaps)
            word = index(tree[verb, _FIXED])
            word = word if word == NONE or tree[word, CLASS] == ADPOSITION else index(tree[word, _CASE])
            if word != NONE or tree[verb, _PARTICLE] != NONE:
                particle = _token(tree, index(tree[verb, _PARTICLE]), first)
                n_parts = _write(parts, n_parts, first + verb, particle, _token(tree, word, first))
            tree[verb, _CLAUSE] = n_clauses
            one_subject = subject
            while True:
                one_object = object_
                while True:
                    pair = _token(tree, one_subject, first), _token(tree, one_object, first)
                    n_clauses = _write(clauses, n_clauses, first + verb, *pair)
                    one_object = _next_conjunct(tree, object_, one_object, verb)
                    if one_object == NONE:
                        break
                if n_clauses > most:
                    return n_clauses, n_adjuncts, n_links, n_parts, sentence
                one_subject = _next_conjunct(tree, subject, one_subject, verb)
                if one_subject == NONE:
                    break

        for i in range(size):
            head, relation, kind, word = index(tree[i, HEAD]), tree[i, RELATION], NONE, index(tree[i, _CASE])
            if tree[i, CLASS] == ADJECTIVE and relation == ATTRIBUTE:
                kind = _BY_ADJECTIVE
            elif tree[i, CLASS] == VERB and relation == CONJUNCT and head != NONE and tree[head, CLASS] == VERB:
                n_links = _write(links, n_links, first + head, _partner_kind(tree, head, i), first + i)
            elif tree[i, CLASS] == NOUN and relation in (COMPOUND, CONJUNCT):
                kind = _BY_COMPOUND if relation == COMPOUND else _BY_CONJUNCT
            elif tree[i, CLASS] == NOUN and relation == OBLIQUE and word == NONE and tree[i, MARKS] & HAS_CASE:
                kind, word = _BY_PREPOSITION, i
            elif tree[i, CLASS] == NOUN:
                head, kind = _governor(tree, i), _BY_PREPOSITION
            if kind == NONE or head == NONE:
                continue
            if tree[head, CLASS] == NOUN:
                n_links = _write(links, n_links, first + head, kind, first + i)
            elif (
                kind == _BY_PREPOSITION
                and tree[head, _CLAUSE] != NONE
                and i not in (tree[head, _AGENT], tree[head, _FIXED])
            ):
                noun = first + i if word == i else _token(tree, i, first)
                n_adjuncts = _write(adjuncts, n_adjuncts, index(tree[head, _CLAUSE]), first + word, noun)
        first += size
    return n_clauses, n_adjuncts, n_links, n_parts, NONE
