"""The scanner of CoNLL-U and of WaCky's vertical format: bytes in, integer columns out.

Its time goes to mispredicted branches, so the common cases avoid loops whose length depends on the text. It reads up
to 64 bytes ahead, into the padding that every block ends in. Unsigned indices spare Numba's test for negative ones.
"""

import numpy as np
from numpy import uint64

from latentsvo._base.kernels import index, inner, kernel
from latentsvo.corpus.readers._bits import WIDTH, eight_bytes, lowest_bit, matches

MAX_WORDS = 10_000
"""The most words in a sentence."""

MAX_FIELDS = 30

OK, FULL, FIELD_COUNT, BAD_ID, BAD_HEAD, CYCLE, TOO_LONG = range(7)

_TAB, _FEED, _RETURN, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO, _LESS, _UNDERSCORE = b"\t\n\r #-.0<_"
_BYTE_ORDER_MARK = int.from_bytes("\ufeff".encode(), "little")
_ROOT = int.from_bytes(b"root", "little")
_LOWER_CASE = 0x20202020
_MASKS = np.array([(1 << 8 * min(max(size, 0), 8)) - 1 for size in range(-24, 33)], uint64)


@inner
def _cut_line(text: np.ndarray, at: int, edges: np.ndarray) -> tuple[int, int]:
    """Put field i of a line between ``edges[i]`` and ``edges[i + 1]``, up to MAX_FIELDS. Returns its tabs and end."""
    edges[0], tabs = at - 1, 0
    while True:
        ends = matches(text, at, _FEED) | matches(text, at, _RETURN)
        bits = matches(text, at, _TAB) & (ends ^ (ends - uint64(1)))
        while bits:
            tabs += 1
            edges[uint64(min(tabs, MAX_FIELDS + 1))] = at + lowest_bit(bits)
            bits &= bits - uint64(1)
        if ends:
            edges[uint64(min(tabs + 1, MAX_FIELDS + 1))] = at + lowest_bit(ends)
            return tabs, at + lowest_bit(ends)
        at += WIDTH


@inner
def _number(text: np.ndarray, at: int, stop: int) -> int:
    """The number in ``text[at:stop]``, capped; or -1."""
    if uint64(stop - at - 1) < uint64(2):
        tens, units = index(text[uint64(at)]) - _ZERO, index(text[uint64(stop - 1)]) - _ZERO
        return units + 10 * tens * (stop - at - 1) if max(uint64(tens), uint64(units)) < uint64(10) else -1
    value = 0
    for i in range(at, stop):
        if not _ZERO <= text[i] < _ZERO + 10:
            return -1
        value = min(value * 10 + (index(text[i]) - _ZERO), MAX_WORDS + 1)
    return value if stop > at else -1


@inner
def _skip(text: np.ndarray, at: int, stop: int, low: int, high: int) -> int:
    """The place of the first byte that is not from `low` to `high`."""
    while at < stop and low <= text[at] <= high:
        at += 1
    return at


@inner
def _hash(text: np.ndarray, at: int, stop: int, words: int) -> uint64:
    """A hash of ``text[at:stop]``, taken `words` (at most 4) times eight bytes a round."""
    key = uint64(stop - at + 1) * uint64(0xD6E8FEB86659FD93)
    while at < stop:
        size = min(stop - at, 32)
        for word in range(words):
            key ^= eight_bytes(text, at + 8 * word) & _MASKS[uint64(size + 24 - 8 * word)]
            key *= uint64(0x9E3779B97F4A7C15)
            key ^= key >> uint64(29)
        at += 8 * words
    return key


@inner
def _intern(
    text: np.ndarray, start: int, stop: int, words: int, table: np.ndarray, strings: np.ndarray, ends: np.ndarray
) -> int:
    """The number of ``text[start:stop]`` among the strings so far, which ``ends[0]`` counts. A new one is appended.

    Strings are told apart by a 64-bit hash: two in a block collide about once in ten billion blocks.
    """
    key, mask = _hash(text, start, stop, words), uint64(len(table) - 1)
    slot = (key >> uint64(32)) & mask
    while table[slot, 1]:
        if table[slot, 0] == key:
            return index(table[slot, 1]) - 1
        slot = (slot + uint64(1)) & mask
    known = index(ends[0])
    size = index(ends[known + 1])
    for i in range(stop - start):
        strings[uint64(size + i)] = text[uint64(start + i)]
    table[slot, 0], table[slot, 1] = key, known + 1
    ends[0], ends[known + 2] = known + 1, size + stop - start
    return known


@inner
def _link(heads: np.ndarray, first: int, size: int, last_id: int, by_id: np.ndarray, up: np.ndarray) -> tuple[int, int]:
    """Turn a sentence's head IDs into token numbers. Returns a status, and the place of the word at fault."""
    for i in range(size):
        head = heads[uint64(first + i)]
        token = by_id[uint64(head)]
        if (head > last_id) | ((head != 0) & (token < first)):
            return BAD_HEAD, i
        heads[uint64(first + i)], up[i + 1] = token, max(token - first + 1, 0)
    up[0], reach = 0, 1
    while reach < size:  # each round doubles how far `up` points, until every word of a tree is past its root
        for i in range(1, size + 1):
            up[i] = up[np.uint32(up[i])]
        reach *= 2
    for i in range(size):
        if up[i + 1]:
            return CYCLE, i
    return OK, 0


@kernel
def scan(
    text: np.ndarray,
    stop: int,
    vertical: bool,
    layout: tuple[int, int, int, int, int, int],
    columns: np.ndarray,
    tables: np.ndarray,
    strings: np.ndarray,
    ends: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int, int, int]:
    """Read the lines that start before `stop`, of which the last is blank, into `columns` (5, capacity).

    These get each token's type, relation and head, and each sentence's end and offset. `layout` has the number of
    fields, the place of the ID, those of the first field of a type and of the one after its last, and those of the head
    and the relation. `tables` (2, a power of two, 2), `strings` and `ends` are those of `_intern`, for types and for
    relations; `tables` and `ends` start as zeros, and `scratch` (4, MAX_WORDS + 2) as -1.
    Returns a status, the offset of the line at fault, and the numbers of tokens and sentences.
    """
    type_ids, relations, heads, sentence_ends, offsets = columns[0], columns[1], columns[2], columns[3], columns[4]
    edges, by_id, line_of, up = scratch[0], scratch[1], scratch[2], scratch[3]
    for_types, for_relations = (tables[0], strings[0], ends[0]), (tables[1], strings[1], ends[1])
    fields, id_field, type_field, after_type, head_field, relation_field = layout
    tokens = sentences = first = last_id = at = index(0)
    while at < stop:
        if eight_bytes(text, at) & uint64(0xFFFFFF) == _BYTE_ORDER_MARK:
            at += 3
        tabs, end = _cut_line(text, at, edges)
        id_start, id_stop = index(edges[id_field]) + 1, index(edges[id_field + 1])
        number = _number(text, id_start, id_stop) if tabs > id_field else -1
        is_break = number < 0 and (
            _skip(text, at, end, index(0), index(_SPACE)) == end or (vertical and text[at] == _LESS)
        )

        if tokens > first and (is_break or number == 1):
            status, culprit = _link(heads, first, tokens - first, last_id, by_id, up)
            if status != OK:
                return status, index(line_of[culprit]), tokens, sentences
            sentence_ends[sentences], offsets[sentences], first = tokens, line_of[0], tokens
            sentences += 1
            last_id = 0

        if is_break or (number < 0 and not vertical and text[at] == _HASH):
            pass
        elif tabs < fields - 1 or _skip(text, index(edges[fields]), end, index(0), index(_SPACE)) != end:
            return FIELD_COUNT, at, tokens, sentences
        elif number < 0:  # ranges (3-4) and empty nodes (3.1) are skipped
            digits_end = _skip(text, id_start, id_stop, index(_ZERO), index(_ZERO + 9))
            is_pair = _HYPHEN <= text[digits_end] <= _DOT and _ZERO < text[digits_end + 1] <= _ZERO + 9  # not 3.0
            if digits_end == id_start or not is_pair:
                return BAD_ID, at, tokens, sentences
        elif not last_id < number <= MAX_WORDS:
            return BAD_ID if number <= last_id else TOO_LONG, at, tokens, sentences
        elif max(ends[0, 0], ends[1, 0]) + 2 >= ends.shape[1]:
            return FULL, at, tokens, sentences
        else:
            head_start, head_stop = index(edges[head_field]) + 1, index(edges[head_field + 1])
            name_start, name_stop = index(edges[relation_field]) + 1, index(edges[relation_field + 1])
            head = _number(text, head_start, head_stop)
            if head < 0:
                if head_stop - head_start > (text[head_start] == _UNDERSCORE):
                    return BAD_HEAD, at, tokens, sentences
                head = 0
            elif head == number and np.uint32(eight_bytes(text, name_start)) | _LOWER_CASE == _ROOT:
                head = 0  # spaCy makes the root its own head
            token = uint64(tokens)
            type_ids[token] = _intern(text, edges[type_field] + 1, index(edges[after_type]), index(4), *for_types)
            relations[token] = _intern(text, name_start, name_stop, index(2), *for_relations)
            heads[token], by_id[uint64(number)], line_of[uint64(tokens - first)], last_id = head, tokens, at, number
            tokens += 1
        at = end + 1 + ((text[uint64(end)] == _RETURN) & (text[uint64(end + 1)] == _FEED))
    return OK, at, tokens, sentences
