"""Tables of words with their frequencies: adding them up, and keeping the commonest."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from latentsvo._base import english

_BATCH = 1 << 22


def sum_by(tables: Iterable[pa.Table], keys: list[str]) -> pa.Table:
    """Add up the other columns over equal keys, holding little more than the distinct keys at a time."""

    def reduce(tables: list[pa.Table]) -> pa.Table:
        values = [name for name in tables[0].column_names if name not in keys]
        summed = (
            pa.concat_tables(tables).group_by(keys, use_threads=False).aggregate([(name, "sum") for name in values])
        )
        return summed.select(keys + [f"{name}_sum" for name in values]).rename_columns(keys + values)

    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        waiting.append(table)
        size += len(table)
        if size > max(_BATCH, 2 * len(waiting[0])) and len(waiting) > 1:
            waiting = [reduce(waiting)]
            size = len(waiting[0])
    return reduce(waiting)


def commoner_spellings(words: pa.Table) -> dict[str, str]:
    """`english.commoner_spellings` for a table of ``word`` and ``count``."""
    firsts = pc.list_element(pc.split_pattern(words["word"], " ", max_splits=1), 0)
    both = words.filter(pc.is_in(firsts, pa.array(english.spellings()))).to_pydict()
    return english.commoner_spellings(zip(both["word"], both["count"], strict=True))


def renamed(words: pa.Array, names: dict[str, str]) -> pa.Array:
    places = pc.index_in(words, pa.array(names, pa.string()))
    return pc.coalesce(pa.array(names.values(), pa.string()).take(places), words) if names else words


def commonest(words: pa.Table, size: int) -> pa.Table:
    """The first `size` rows by ``as_argument``, if there is such a column, then by ``count``, then by ``word``.

    Nouns are ranked by their uses as a subject or object: by plain frequency, pieces of names take half the places.
    """
    order = [(name, "descending") for name in ("as_argument", "count") if name in words.column_names]
    return words.take(pc.select_k_unstable(words, size, [*order, ("word", "ascending")])) if len(words) else words


def with_claims(words: pa.Table, size: int, claims: Iterable[tuple[pa.Array, np.ndarray]]) -> pa.Table:
    """`commonest`, except that some words have a claim to an earlier place. A claim is words, and a place for each.

    If there is room to spare, no word needs one.
    """
    ranked = commonest(words, len(words))
    if len(words) < size:
        return ranked
    places = np.arange(len(ranked))
    for claimants, claimed in claims:
        np.minimum.at(places, np.asarray(pc.index_in(claimants, ranked["word"])), claimed)
    return ranked.take(np.argsort(places, kind="stable")[:size])
