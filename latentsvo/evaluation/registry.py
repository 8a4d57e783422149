"""The evaluation sets and the data of the tasks, read from ``registry.toml``."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from latentsvo.files.columns import slot_columns

_ROLES = (*slot_columns(1), *slot_columns(4), "landmark", "word1", "word2", "pos", "rating", "label")
_ROLES += ("substitutes", "substitute", "particle", "count", "id")


@dataclass(frozen=True)
class DataFile:
    """A public file. `path` is its place under ``LATENTSVO_DATA`` and in the cache."""

    path: str
    sha256: str
    urls: tuple[str, ...]
    label: bool | None = None
    """The label of every row, in a set that has one file for each."""


@dataclass(frozen=True)
class Dataset:
    """A set, or one part of a set. The registry's README explains the fields."""

    name: str
    title: str
    task: str
    use: str = ""
    credit: str = ""
    header: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, str] = field(default_factory=dict)
    files: tuple[DataFile, ...] = ()
    pos: str = ""
    plain_triples: bool = False
    reader: str = ""
    full_triples: bool = False
    paper: str = ""
    figures: Mapping[tuple[str, str | None], float] = field(default_factory=dict)
    """The paper's figure for a method and condition."""

    @property
    def roles(self) -> dict[str, str]:
        """The column for each role. A column that is named after a role has it, unless `columns` says otherwise."""
        return {name: name for name in self.header if name in _ROLES} | dict(self.columns)


@cache
def registered() -> Mapping[str, Dataset]:
    """Every registered set by its lower-case name, and every part as in ``sp10k:object``."""
    sets = {}
    for name, entry in _entries().items():
        if name == "task":
            continue
        parts = entry.pop("parts", {})
        if entry.pop("whole", not parts):
            sets[name] = _dataset(name, entry)
        for part, changes in parts.items():
            changes = parts.get(changes.pop("base", None), {}) | changes
            columns = entry.get("columns", {}) | changes.get("columns", {})
            sets[f"{name}:{part}"] = _dataset(f"{name}:{part}", entry | changes | {"columns": columns})
    return sets


def task_data(task: str) -> Dataset:
    """The data of a downstream task. Any one of its files will do."""
    return _dataset(task, {"title": task, "task": task} | _entries()["task"][task])


def _entries() -> dict[str, Any]:
    return tomllib.loads(files("latentsvo.datasets").joinpath("registry.toml").read_text(encoding="utf-8"))


def set_names() -> list[str]:
    """The names of the sets, without their parts."""
    return list(dict.fromkeys(name.partition(":")[0] for name in registered()))


def named(name: str) -> list[Dataset]:
    """What a name in any letter case stands for: a set, a part, all the parts of a set, or nothing."""
    name = name.strip().lower()
    if name in registered():
        return [registered()[name]]
    return [dataset for key, dataset in registered().items() if key.startswith(f"{name}:")]


def _dataset(name: str, entry: Mapping[str, Any]) -> Dataset:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
    fields["files"] = tuple(DataFile(**file | {"urls": tuple(file["urls"])}) for file in entry["files"])
    if paper := entry.get("paper"):
        fields["paper"] = paper["source"]
        fields["figures"] = {(row["method"], row.get("condition")): row["value"] for row in paper["figures"]}
    return Dataset(name, **fields)
