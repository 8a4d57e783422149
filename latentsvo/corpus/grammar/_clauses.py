"""The grammar: from dependency trees to clauses, their adjuncts, and the modifiers of nouns. All are token numbers."""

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
    PASSIVE_AUXILIARY, MARKER, ATTRIBUTE, COMPOUND,
) = range(21)  # fmt: skip

# Marks that a token has from its own form...
RELATIVE, PARTICIPLE, PASSIVE, AGENT_WORD, ADVERBIAL_NOUN, SUBJECT_CONTROL = (1 << bit for bit in range(6))
# ...and from its dependents.
_HAS_SUBJECT, _HAS_MARKER, _HAS_COMPLEMENT, _NO_GAP = (1 << bit for bit in range(6, 10))

# Kinds of modifier, in the order of `counts.MODIFIER_KINDS`.
_BY_ADJECTIVE, _BY_COMPOUND, _BY_CONJUNCT, _BY_PREPOSITION = range(4)

# Columns of `tree`, which has a row for each token of one sentence. The first four are given; the rest start as NONE.
CLASS, RELATION, HEAD, MARKS, _SUBJECT, _OBJECT, _INDIRECT, _AGENT, _CASE, _NEXT_CONJUNCT, _CLAUSE = range(11)
COLUMNS = 11


@inner
def _note_dependents(tree: np.ndarray, size: int) -> None:
    """Record with each head its arguments, conjuncts and case word, and what its other dependents say of it."""
    for i in range(size - 1, -1, -1):  # backwards, so that the first of two rivals stays
        head, relation = tree[i, HEAD], tree[i, RELATION]
        if head == NONE:
            continue
        if relation in (SUBJECT, PASSIVE_SUBJECT):
            tree[head, _SUBJECT] = i
            tree[head, MARKS] |= _HAS_SUBJECT | (PASSIVE if relation == PASSIVE_SUBJECT else 0)
        elif relation == NON_NOUN_SUBJECT:
            tree[head, MARKS] |= _HAS_SUBJECT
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
        elif relation in (OPEN_COMPLEMENT, CLOSED_COMPLEMENT, PREDICATE):
            tree[head, MARKS] |= _HAS_COMPLEMENT
        elif relation == CONJUNCT:
            while tree[head, RELATION] == CONJUNCT and tree[head, HEAD] != NONE:
                head = tree[head, HEAD]
            tree[i, _NEXT_CONJUNCT], tree[head, _NEXT_CONJUNCT] = tree[head, _NEXT_CONJUNCT], i

    for i in range(size):
        head, relation = tree[i, HEAD], tree[i, RELATION]
        stranded = relation in (PREPOSITION, OBLIQUE) and tree[i, CLASS] == ADPOSITION and tree[i, _OBJECT] == NONE
        if stranded or tree[i, MARKS] & RELATIVE:
            # "the house I live in", "the house in which I live": the antecedent is not the object.
            while head != NONE and tree[head, RELATION] != RELATIVE_CLAUSE:
                head = tree[head, HEAD]
            if head != NONE:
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
            if controller != NONE and not tree[head, MARKS] & SUBJECT_CONTROL:
                return _antecedent(tree, index(controller), head)
        elif relation in (RELATIVE_CLAUSE, NOUN_CLAUSE):  # "people using it", but not "a plan to use it"
            return NONE if tree[verb, MARKS] & _HAS_MARKER else head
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
    if tree[verb, MARKS] & _HAS_COMPLEMENT:
        return NONE
    while tree[verb, RELATION] == OPEN_COMPLEMENT and tree[verb, HEAD] != NONE:
        verb = tree[verb, HEAD]
    noun = tree[verb, HEAD]
    if tree[verb, RELATION] != RELATIVE_CLAUSE or noun == NONE or tree[verb, _SUBJECT] == NONE:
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
def _token(word: int, first: int) -> int:
    """The number in the block of a word of the sentence that starts at `first`."""
    return NONE if word == NONE else first + word


@kernel
def extract(
    type_ids: np.ndarray,
    of_type: np.ndarray,
    names: np.ndarray,
    of_name: np.ndarray,
    heads: np.ndarray,
    ends: np.ndarray,
    tree: np.ndarray,
    clauses: np.ndarray,
    adjuncts: np.ndarray,
    modifiers: np.ndarray,
) -> tuple[int, int, int, int]:
    """Fill `clauses` (verb, subject, object), `adjuncts` (clause, preposition, noun), `modifiers` (noun, kind, word).

    `of_type` has each type's class and marks, `of_name` each name's relation, and `tree` room for any sentence.
    Returns how many of each there are, and the sentence that is over MAX_CLAUSES, or NONE. There is at most one
    adjunct and one modifier per token; clauses that do not fit are counted and not written.
    """
    n_clauses = n_adjuncts = n_modifiers = first = index(0)
    for sentence in range(len(ends)):
        size, most = index(ends[sentence]) - first, n_clauses + MAX_CLAUSES
        for i in range(size):
            token = np.uint64(first + i)
            for column in range(COLUMNS):
                tree[i, column] = NONE
            tree[i, CLASS], tree[i, MARKS] = of_type[type_ids[token], 0], of_type[type_ids[token], 1]
            tree[i, RELATION], tree[i, HEAD] = of_name[names[token]], max(heads[token] - first, NONE)
        _note_dependents(tree, size)
        for i in range(size):  # a "by" phrase under a passive, where the treebank marks no agents
            verb, case = index(tree[i, HEAD]), tree[i, _CASE]
            is_by_phrase = tree[i, RELATION] == OBLIQUE and case != NONE and tree[case, MARKS] & AGENT_WORD
            if is_by_phrase and verb != NONE and tree[verb, _AGENT] == NONE and _is_passive(tree, verb):
                tree[verb, _AGENT] = i

        for verb in range(size):
            if tree[verb, CLASS] != VERB or tree[verb, RELATION] in (ATTRIBUTE, COMPOUND, CASE):
                continue
            subject, object_ = _subject(tree, verb), _antecedent(tree, index(tree[verb, _OBJECT]), verb)
            if _is_passive(tree, verb):
                object_ = subject if object_ == NONE else object_  # "she was given a book" keeps its object
                subject = _antecedent(tree, index(tree[verb, _AGENT]), verb)
            elif object_ == NONE:
                object_ = _gap(tree, verb)
            tree[verb, _CLAUSE] = n_clauses
            one_subject = subject
            while True:
                one_object = object_
                while True:
                    if n_clauses < len(clauses):
                        clauses[n_clauses, 0], clauses[n_clauses, 1] = first + verb, _token(one_subject, first)
                        clauses[n_clauses, 2] = _token(one_object, first)
                    n_clauses += 1
                    one_object = _next_conjunct(tree, object_, one_object, verb)
                    if one_object == NONE:
                        break
                if n_clauses > most:
                    return n_clauses, n_adjuncts, n_modifiers, sentence
                one_subject = _next_conjunct(tree, subject, one_subject, verb)
                if one_subject == NONE:
                    break

        for i in range(size):
            head, relation, kind = index(tree[i, HEAD]), tree[i, RELATION], NONE
            if tree[i, CLASS] == ADJECTIVE and relation == ATTRIBUTE:
                kind = _BY_ADJECTIVE
            elif tree[i, CLASS] == NOUN and relation in (COMPOUND, CONJUNCT):
                kind = _BY_COMPOUND if relation == COMPOUND else _BY_CONJUNCT
            elif tree[i, CLASS] == NOUN:
                head, kind = _governor(tree, i), _BY_PREPOSITION
            if kind == NONE or head == NONE:
                continue
            if tree[head, CLASS] == NOUN:
                modifiers[n_modifiers, 0], modifiers[n_modifiers, 1] = first + head, kind
                modifiers[n_modifiers, 2] = first + i
                n_modifiers += 1
            elif kind == _BY_PREPOSITION and tree[head, _CLAUSE] != NONE and tree[head, _AGENT] != i:
                adjuncts[n_adjuncts, 0], adjuncts[n_adjuncts, 1] = tree[head, _CLAUSE], first + tree[i, _CASE]
                adjuncts[n_adjuncts, 2] = first + i
                n_adjuncts += 1
        first += size
    return n_clauses, n_adjuncts, n_modifiers, NONE
