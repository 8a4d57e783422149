"""The columns of a parsed file."""

import re
from typing import NamedTuple

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers._scanner import MAX_FIELDS

TYPE_COLUMNS = {"form": "form", "lemma": "lemma", "upos": "tag", "xpos": "fine_tag", "feats": "features"}
"""The columns that make a token's type, each with its name in `Tokens.types`."""
_OTHER_NAMES = {"word": "form", "index": "id", "pos": "xpos", "tag": "xpos", "relation": "deprel", "dep": "deprel"}
_HEADER = re.compile(r"(?m)^#\s*global\.columns\s*=(.*)")


class Layout(NamedTuple):
    columns: tuple[str, ...]
    name: str
    is_vertical: bool = False
    """Whether a line of markup, such as ``<s>``, ends a sentence."""

    def of_type(self) -> slice:
        """The run of columns that holds all those of a type."""
        places = [place for place, name in enumerate(self.columns) if name in TYPE_COLUMNS]
        return slice(places[0], places[-1] + 1)


CONLLU = Layout(("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"), "CoNLL-U's 10")
CORENLP = Layout(("id", "form", "lemma", "xpos", "ner", "head", "deprel"), "CoreNLP's 7")
WACKY = Layout(("form", "lemma", "xpos", "id", "head", "deprel"), "WaCky's 6", is_vertical=True)


def layout_of(start: str, is_vertical: bool, columns: str | None, source: object) -> Layout:
    """The layout that `columns` names, or else the one that the `start` of a file declares or shows."""
    if columns:
        return _named(columns, is_vertical, "--columns")
    if header := _HEADER.search(start):
        return _named(header[1], is_vertical, f"{source}: global.columns")
    if is_vertical:
        return WACKY
    first = re.search(r"(?m)^1\t.*", start)
    return CORENLP if first and re.fullmatch(r"([^\t]+\t){5}(\d+|_)\t[^\t]+", first[0].rstrip()) else CONLLU


def _named(listed: str, is_vertical: bool, source: str) -> Layout:
    names = tuple(_OTHER_NAMES.get(name, name) for name in re.findall(r"[^\s,]+", listed.lower()))
    once = [names.count(name) == 1 for name in ("id", "head", "deprel")]
    if not all(once) or not {"form", "lemma"} & {*names} or not {"upos", "xpos"} & {*names} or len(names) > MAX_FIELDS:
        raise InputError(
            f"{source} must list the columns of a parsed corpus in order: id, form or lemma, upos or xpos, head and "
            f"deprel, with feats if there are any and _ for each other one. Found {listed.strip()!r}."
        )
    return Layout(names, f"the {len(names)} named", is_vertical)
