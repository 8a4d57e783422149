"""Whatever a user names as input: corpus files, a folder of them, tables of triples, Counts, `bundled`, or nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo._base.words import SLOTS
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.counts import Counts
from latentsvo.counts.merging import add_up, named
from latentsvo.counts.settings import CountSettings, Weights, checked_weights
from latentsvo.files import storage
from latentsvo.files.opening import StrPath

Source = Counts | StrPath | Sequence[Counts | StrPath] | None


def parts_of(source: Source, once: bool = True) -> list[tuple[str, Counts | Path]]:
    """The inputs that `source` names, each with what messages call it. No source at all means the bundled counts."""
    return named(latentsvo.BUNDLED_COUNTS if source is None else source, once)


def is_counted(part: Counts | Path) -> bool:
    """Whether an input is Counts or a stored folder, and so is not to be read as a corpus."""
    return isinstance(part, Counts) or bool(storage.kind_of(part)) or any(part.glob("clauses*.parquet"))


def to_counts(source: Source, read: ReadSettings | None = None, weights: Weights = None, **least: int | None) -> Counts:
    """The Counts of `source`; several are merged. A corpus is counted with the defaults, raised to those in `least`.

    Corpus files are counted together, unless there are `weights`.
    """
    read, parts = read or ReadSettings(), parts_of(source, once=weights is None)
    if not parts:
        raise InputError("No files were given.")
    factors = checked_weights(weights, len(parts))
    corpus = [part for _, part in parts if isinstance(part, Path) and not is_counted(part)]
    if absent := [path for path in corpus if not path.exists()]:
        raise InputError(f"{absent[0]}: no such file or folder.")
    if not corpus and (given := [f"--{name.replace('_', '-')}" for name, value in vars(read).items() if value]):
        raise InputError(f"Counts have been read already. Leave out {' and '.join(given)}, or name the corpus.")
    stored = {part: part if isinstance(part, Counts) else Counts.load(part) for _, part in parts if is_counted(part)}
    settings = _settings_beside(list(stored.values()), least)

    def counted(part: Counts | Path) -> Counts:
        if isinstance(part, Counts) or part in stored:
            return stored[part]
        from latentsvo.corpus.pipeline import count

        return count(corpus if weights is None else part, **vars(read), **settings)

    if weights is None:  # the first corpus file stands for all
        parts = [(name, part) for name, part in parts if part in stored or part == corpus[0]]
    names, inputs = [name for name, _ in parts], [counted(part) for _, part in parts]
    return inputs[0] if len(inputs) == 1 else add_up(inputs, names, factors[: len(inputs)])


def _settings_beside(stored: list[Counts], least: dict[str, int | None]) -> dict[str, Any]:
    """How to count a corpus so that it adds up with some Counts."""
    defaults = vars(CountSettings())
    settings = {name: max(size or 0, defaults[name]) for name, size in least.items()}
    for counts in (each for each in stored if not each.is_table):
        settings |= {name: counts.about["settings"][name] for name in ("window", "phrases")}
    return settings


def list_triples(source: Source, **options: Any) -> pa.Table:
    """Every distinct triple with its count, commonest first. Pronouns are listed; clauses with an open slot are not."""
    from latentsvo.corpus import triples
    from latentsvo.corpus.readers.formats import Format, find_files

    read = ReadSettings(**options)
    parts = [part for _, part in parts_of(source)]
    paths = [part for part in parts if isinstance(part, Path) and not is_counted(part)]
    if paths != parts:
        counts = to_counts(parts, read)
        counts.require_dependencies()
        table = triples.triples_of_counts(counts)
    elif Format.TABLE in (files := find_files(paths, read)).values():
        table = triples.triples_of_tables(list(files), read).drop_null()
    else:
        table = triples.triples_of_corpus(files, read)
    return table.sort_by([("count", "descending"), *((slot, "ascending") for slot in SLOTS)])
