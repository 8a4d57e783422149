"""Reading CoNLL-U (https://universaldependencies.org/format.html), and its kin in other layouts, into token columns."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers import _scanner
from latentsvo.corpus.readers.blocks import PADDING, Block
from latentsvo.corpus.readers.layouts import CONLLU, TYPE_COLUMNS, Layout
from latentsvo.corpus.readers.tokens import Tokens

_SHORTEST_LINE = 6
_BREAKS = 3  # the padding may have to finish a CRLF, and a line, before it gives a blank one


def read_conllu(block: Block, layout: Layout = CONLLU) -> Tokens:
    """Parse a block. The first bad line raises InputError."""
    text, vertical, of_type, place = block.text, layout.is_vertical, layout.of_type(), layout.columns.index
    places = len(layout.columns), place("id"), of_type.start, of_type.stop, place("head"), place("deprel")
    columns = np.empty((5, len(text) // _SHORTEST_LINE), np.int32)
    strings = np.empty((2, len(text)), np.uint8)
    status, slots = _scanner.FULL, 1 << max(len(text) >> 8, 256).bit_length()
    while status == _scanner.FULL:  # the first table is large enough for most text
        tables, ends = np.zeros((2, slots, 2), np.uint64), np.zeros((2, slots * 3 // 4), np.int32)
        scratch = np.full((4, _scanner.MAX_WORDS + 2), -1, np.int32)
        status, offset, n_tokens, n_sentences = _scanner.scan(
            text, len(text) - len(PADDING) + _BREAKS, vertical, places, columns, tables, strings, ends, scratch
        )
        slots *= 4
    if status != _scanner.OK:
        raise InputError(f"{block.place(offset)}: {_complaint(status, text[offset:][:100_000].tobytes(), layout)}")

    types, relations = (_decode(block, *pair, vertical) for pair in zip(strings, ends, strict=True))
    fields, names = pc.split_pattern(types, "\t").values, layout.columns[of_type]
    found = {name: fields.take(np.arange(i, len(fields), len(names))) for i, name in enumerate(names)}
    return Tokens(
        types=pa.table({ours: found.get(name, pa.repeat("_", len(types))) for name, ours in TYPE_COLUMNS.items()}),
        relation_names=relations.to_pylist(),
        type_ids=columns[0, :n_tokens],
        relations=columns[1, :n_tokens],
        heads=columns[2, :n_tokens],
        sentence_ends=columns[3, :n_sentences],
        sentence_offsets=columns[4, :n_sentences],
    )


def _decode(block: Block, strings: np.ndarray, ends: np.ndarray, vertical: bool) -> pa.StringArray:
    found = pa.Array.from_buffers(pa.binary(), ends[0], [None, pa.py_buffer(ends[1:]), pa.py_buffer(strings)])
    if vertical:  # the WaCky corpora hold bytes of several encodings
        return pa.array([each.decode(errors="replace") for each in found.to_pylist()], pa.string())
    try:
        return found.cast(pa.string())
    except pa.ArrowInvalid:
        block.decode()  # raises, with the line
        raise


def _complaint(status: int, text: bytes, layout: Layout) -> str:
    line = re.split(rb"[\r\n]", text, maxsplit=1)[0].decode(errors="replace")
    fields = dict(zip(layout.columns, line.split("\t"), strict=False))
    remedy = "If the columns are others, or in another order, name them with --columns."
    if "\0" in line:
        return "this is not UTF-8 text. Save the file as UTF-8, or give a compressed one its suffix (such as .gz)."
    if status == _scanner.FIELD_COUNT:
        wanted, found = f"{layout.name} tab-separated fields ({', '.join(layout.columns)})", line.count("\t") + 1
        return f"expected {wanted}, found {found} in {line[:60]!r}. {remedy}"
    if status == _scanner.BAD_ID:
        return f"expected a word ID that counts up from 1, found {fields['id'][:20]!r}. {remedy}"
    if status == _scanner.BAD_HEAD:
        head = fields["head"][:20]
        return f"expected a HEAD that is 0 or the ID of a word before the next blank line, found {head!r}. {remedy}"
    if status == _scanner.CYCLE:
        return "the heads of this sentence form a cycle, where a tree was expected."
    return f"this sentence is over the limit of {_scanner.MAX_WORDS:,} words. Split the text into sentences."
