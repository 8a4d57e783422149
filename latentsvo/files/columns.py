"""The columns of users' tables: their names, which every command shares, and the option ``--columns``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from latentsvo._base.errors import InputError
from latentsvo._base.words import SLOTS

Columns = str | Sequence[str] | Mapping[str, str]
SKIP = "_"
OTHER_NAMES = {
    "subject": ("subjects", "subj", "nsubj", "s"),
    "verb": ("verbs", "predicate", "v"),
    "object": ("objects", "obj", "dobj", "o"),
    "count": ("counts", "frequency", "freq", "n"),
    "rating": ("score", "similarity", "plausibility"),
    "score": ("similarity", "plausibility"),
    "rater": ("annotator", "participant"),
}
_ENDINGS = {"": [""], "1": ["1", "_a", ""], "2": ["2", "_b"], "3": ["3"], "4": ["4"]}


def slot_columns(triples: int) -> tuple[str, ...]:
    """The columns of a row of triples: ``subject, verb, object`` for one, ``subject1`` to ``object2`` for two."""
    return tuple(f"{slot}{number + 1 if triples > 1 else ''}" for number in range(triples) for slot in SLOTS)


@lru_cache(4096)
def column_key(name: str) -> str:
    """A column's name as we spell it: ``verb1`` for ``Verb 1``."""
    return re.sub(r"_(?=\d)", "", re.sub(r"[\s_-]+", "_", name.strip().casefold())).lstrip("#_")


def parse_columns(columns: Columns | None) -> list[str] | dict[str, str]:
    """``a,_,b`` as a list of names, and ``a=x,b=y`` as a dict. Names are stripped, and keep their letter case."""
    if isinstance(columns, Mapping):
        return {str(name).strip(): str(meant).strip() for name, meant in columns.items()}
    if isinstance(columns, str):
        columns = columns.strip(", ").split("," if "," in columns or columns.count("=") == 1 else None)
    entries = [str(entry).strip() or SKIP for entry in columns or ()]
    pairs = dict(entry.split("=", 1) for entry in entries if "=" in entry)
    if pairs and len(pairs) < len(entries):
        raise InputError(f"--columns takes a list of names, or NAME=COLUMN once a name; found {','.join(entries)!r}.")
    return parse_columns(pairs) if pairs else entries


@dataclass(frozen=True)
class Layout:
    """The columns that a table should have. Names are spelled as in ``adj_subj`` and ``verb1``."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Names for its columns besides `OTHER_NAMES`: ``{"cosine": "score"}``."""
    headerless: bool = True
    """Whether the header may be left out. The columns are then `required` and `optional`, in that order."""
    marks_in_words: bool = False
    """Whether spaces may be the separator even where most lines hold a comma, a semicolon or a bar."""
    comment: str = r"^\s*#+( |$)|^\s*#[^\t,;| ]+$"
    """The lines to skip. In ``#,a,b`` and ``#tag,a,b`` the first cell is a word."""
    remedy: str = ""
    """What to do about a header of other names, where the command has ``--columns``."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.required + self.optional

    @cached_property
    def spellings(self) -> dict[str, tuple[int, str]]:
        """Every spelling of a column, with its rank and the column's name. The lowest rank in a header wins."""
        own = {alias: (1, name) for alias, name in self.aliases.items() if name in self.names}
        own |= {name: (0, name) for name in self.names}
        shared: dict[str, tuple[int, str]] = {}
        for spelling, (_, name) in own.items():
            stem = spelling[:-1] if spelling in slot_columns(4) else spelling
            for rank, other in enumerate((stem, *OTHER_NAMES.get(stem, ()))):
                shared |= {other + ending: (3 if rank else 2, name) for ending in _ENDINGS[spelling[len(stem) :]]}
        return shared | own

    def meaning(self, spelling: str) -> str | None:
        return self.spellings.get(column_key(spelling), (0, None))[1]

    def places(self, header: Sequence[str], given: Mapping[str, str]) -> dict[str, list[int]]:
        """Where in a header each column could be; nothing unless all that are `given` (ours to its names) are there."""
        keys, found = list(map(column_key, header)), {}
        for ours, theirs in given.items():
            places = [at for at, key in enumerate(keys) if key == column_key(theirs) and theirs != SKIP]
            if not (name := self.meaning(ours)) or not (places or theirs == SKIP):
                return {}
            found[name] = places
        taken = {at for places in found.values() for at in places}
        known = [(*self.spellings[key], at) for at, key in enumerate(keys) if key in self.spellings and at not in taken]
        for rank, name, _ in sorted(known):
            found.setdefault(name, [at for *each, at in known if each == [rank, name]])
        return {name: places for name, places in found.items() if places}

    def fit(self, cells: Sequence[str], separator: str) -> int:
        """How much `cells` look like a row. With no header, the layout and separator that fit best are taken."""
        return len(cells) >= len(self.required) and not any(cells[len(self.names) :])

    def __str__(self) -> str:
        return ", ".join(self.required) + (f" (and optionally {', '.join(self.optional)})" if self.optional else "")
