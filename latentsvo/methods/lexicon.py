"""Reading a lexicon: a table of two verbs, their relation and a weight."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base.words import keyword
from latentsvo.files.columns import Layout
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import read_table
from latentsvo.methods.protocol import RELATIONS

_LAYOUT = Layout(
    ("verb", "other"),
    ("relation", "weight"),
    {"word": "verb", "word1": "verb", "verb1": "verb", "word2": "other", "verb2": "other"},
)
_OTHER_NAMES = {
    "antonym": "opposite",
    "hypernym": "more general",
    "hyponym": "more specific",
    "troponym": "more specific",
}


def read_lexicon(path: StrPath) -> pa.Table:
    """``verb``, ``other``, the place of ``relation`` in RELATIONS, and ``weight``. By default a synonym, at 1."""
    table = read_table(path, _LAYOUT)
    relations, weights = np.full(len(table), RELATIONS.index("synonym")), np.ones(len(table))
    if "relation" in table:
        typed = pc.dictionary_encode(table.column("relation").combine_chunks())
        names = [keyword(name).replace("-", " ") for name in typed.dictionary.to_pylist()]
        places = {
            name: RELATIONS.index(meant)
            for name, meant in (dict(zip(RELATIONS, RELATIONS, strict=True)) | _OTHER_NAMES).items()
        }
        relations = np.array([places.get(name, -1) for name in names], int)[np.asarray(typed.indices)]
        table.require("relation", relations >= 0, f"one of {', '.join(RELATIONS)}")
    if "weight" in table:
        weights = table.numbers("weight")
        table.require("weight", (weights >= 0) & (weights <= 1), "a weight from 0 to 1")
    return pa.table(
        {"verb": table.words("verb"), "other": table.words("other"), "relation": relations, "weight": weights}
    )
