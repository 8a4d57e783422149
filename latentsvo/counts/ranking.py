"""Tables of words with their frequencies: adding them up, and keeping the commonest."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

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


def commonest(words: pa.Table, size: int) -> pa.Table:
    """The first `size` rows by ``as_argument``, if there is such a column, then by ``count``, then by ``word``.

    Nouns are ranked by their uses as a subject or object: by plain frequency, pieces of names take half the places.
    """
    order = [(name, "descending") for name in ("as_argument", "count") if name in words.column_names]
    return words.take(pc.select_k_unstable(words, size, [*order, ("word", "ascending")])) if len(words) else words
