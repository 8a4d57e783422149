"""A parsed sentence as people read it: its text, its ID and its source, from the lines that the scanner passes over."""

import re
from typing import NamedTuple

from latentsvo.corpus.readers.blocks import Block
from latentsvo.corpus.readers.layouts import Layout
from latentsvo.corpus.readers.text import SOURCE
from latentsvo.corpus.readers.tokens import Tokens

_COMMENT = re.compile(rf"#\s*(sent_id|text|{SOURCE})\s*=(.*)")
_MARKUP = re.compile(r"""<s(?: [^>]*)? id=["']([^"']*)""")


class Wording(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    """Where each word is in `text`. The words of a contraction, such as Spanish *del*, share its span."""
    sentence_id: str | None
    source: str | None


def wording_of(block: Block, tokens: Tokens, sentence: int, layout: Layout) -> Wording:
    """That of a sentence of a block. With no ``# text`` that fits its words, they are joined."""
    offsets, columns = tokens.sentence_offsets, layout.columns
    edges = offsets[sentence - 1] if sentence else 0, offsets[sentence], *offsets[sentence + 1 :][:1], len(block.text)
    before, own = (_lines(block, *edges[at : at + 2]) for at in (0, 1))
    id_at, form_at = columns.index("id"), columns.index("form" if "form" in columns else "lemma")

    def id_of(line: str) -> str:
        cells = line.split("\t")
        return cells[id_at] if len(cells) >= len(columns) else ""

    start = len(before)
    while start and not id_of(before[start - 1]).isdecimal():
        start -= 1
    about = {found[1]: found[2].strip() for found in map(_COMMENT.match, before[start:]) if found}
    if markup := next(filter(None, map(_MARKUP.match, reversed(before[start:]))), None):
        about["sent_id"] = markup[1]

    size = tokens.sentence_ends[sentence] - (tokens.sentence_ends[sentence - 1] if sentence else 0)
    written: list[tuple[str, bool]] = []
    places: list[int] = []
    covered = 0
    for line in before[start:] + own:
        first, _, last = id_of(line).partition("-")
        if len(places) == size:
            break
        if first.isdecimal():
            if int(first) > covered:
                written.append((line.split("\t")[form_at], "SpaceAfter=No" not in line))
            if last.isdecimal():
                covered = int(last)
            elif not last:
                places.append(len(written) - 1)
    text = about.get("text", "")
    if not (spans := _aligned(written, text)):
        text = "".join(form + " " * is_spaced for form, is_spaced in written)
        spans = _aligned(written, text)
    return Wording(text.rstrip(), [spans[place] for place in places], about.get("sent_id"), about.get(SOURCE))


def _lines(block: Block, start: int, stop: int) -> list[str]:
    return re.split(r"[\r\n]\ufeff?", "\n" + block.text[start:stop].tobytes().decode(errors="replace"))


def _aligned(written: list[tuple[str, bool]], text: str) -> list[tuple[int, int]]:
    spans, stop = [], 0
    for form, _ in written:
        if (start := text.find(form, stop)) < 0:
            return []
        spans.append((start, stop := start + len(form)))
    return spans
