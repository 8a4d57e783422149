"""Whatever a user names as input: corpus files, a folder of them, tables of triples, Counts, or nothing."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from latentsvo import BUNDLED_COUNTS
from latentsvo._base.errors import InputError
from latentsvo._base.words import SLOTS
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.counts import Counts
from latentsvo.counts.settings import CountSettings
from latentsvo.files import storage
from latentsvo.files.opening import StrPaths, as_paths

Source = Counts | StrPaths | None


def stored_counts(source: StrPaths | None) -> list[Path]:
    """The Counts folders that `source` names, if that is what it names. No source at all means the bundled counts."""
    paths = as_paths(source) if source is not None else [BUNDLED_COUNTS]
    stored = [path for path in paths if storage.kind_of(path) or any(path.glob("clauses*.parquet"))]
    other = next((path for path in paths if path not in stored), None)
    if stored and other:
        raise InputError(f"{stored[0]} is a stored folder, and {other} is not. Count that first, and give both Counts.")
    return stored


def to_counts(source: Source, read: ReadSettings | None = None, **least: int | None) -> Counts:
    """The Counts of `source`; several are merged. A corpus is counted with the defaults, raised to those in `least`."""
    read = read or ReadSettings()
    if not isinstance(source, Counts) and not stored_counts(source):
        from latentsvo.corpus.pipeline import count

        defaults = vars(CountSettings())
        settings: dict[str, Any] = {name: max(size or 0, defaults[name]) for name, size in least.items()}
        return count(source or [], **vars(read), **settings)
    if given := [f"--{name.replace('_', '-')}" for name, value in vars(read).items() if value]:
        raise InputError(f"Counts have been read already. Leave out {' and '.join(given)}, or name the corpus.")
    if isinstance(source, Counts):
        return source
    if len(folders := stored_counts(source)) == 1:
        return Counts.load(folders[0])
    from latentsvo.counts.merging import merge

    return merge(folders)


def list_triples(source: StrPaths | None, **options: Any) -> pa.Table:
    """Every distinct triple with its count, commonest first. Pronouns are listed; clauses with an open slot are not."""
    from latentsvo.corpus import triples
    from latentsvo.corpus.readers.formats import Format, find_files

    read = ReadSettings(**options)
    if stored_counts(source):
        counts = to_counts(source, read)
        counts.require_dependencies()
        table = triples.triples_of_counts(counts)
    elif Format.TABLE in (files := find_files(source or [], read)).values():
        table = triples.triples_of_tables(list(files), read).drop_null()
    else:
        table = triples.triples_of_corpus(files, read)
    return table.sort_by([("count", "descending"), *((slot, "ascending") for slot in SLOTS)])
