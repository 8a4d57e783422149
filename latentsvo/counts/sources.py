"""What merged Counts were made of, so that no corpus is added twice."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo.counts.counts import Counts

_log = logging.getLogger(__name__)


def fingerprint(counts: Counts) -> str:
    """A hash of the words, their frequencies and the clauses. Names of files and folders have no part in it."""
    words = [(each.words, each.frequencies) for each in (counts.nouns, counts.verbs, counts.adjectives)]
    digest = hashlib.sha256(json.dumps([words, counts.pronouns.words], default=int).encode())
    digest.update(np.ascontiguousarray(counts.clauses.columns, "<i4").data)
    digest.update(np.ascontiguousarray(counts.clauses.counts, "<i8").data)
    return digest.hexdigest()[:32]


def sources_of(inputs: Sequence[Counts], names: Sequence[str], weights: Sequence[int]) -> list[dict[str, Any]]:
    """The ``name``, ``fingerprint`` and ``weight`` of each corpus in the inputs, merged ones taken apart.

    A corpus that is in two inputs is refused.
    """
    found: list[dict[str, Any]] = []
    holders: dict[str, int] = {}
    for place, (counts, name, weight) in enumerate(zip(inputs, names, weights, strict=True)):
        own = counts.about.get("sources") or [
            {"name": Path(name).name, "fingerprint": fingerprint(counts), "weight": 1}
        ]
        for source in own:
            if (first := holders.setdefault(source["fingerprint"], place)) != place:
                _refuse_repeat([inputs[first], counts], [names[first], name], source["name"])
            found.append(source | {"weight": source["weight"] * weight})
    return found


def _refuse_repeat(pair: list[Counts], names: list[str], shared: str) -> None:
    merged = ["sources" in counts.about for counts in pair]
    remedy = "To let a corpus count for more, give it once and use --weights."
    if all(merged):
        raise InputError(
            f"{names[0]} and {names[1]} both hold {shared}, which would be added twice. "
            "Merge the Counts that they were made of instead, each once."
        )
    if any(merged):
        whole, part = names if merged[0] else names[::-1]
        raise InputError(f"{part} is already a part of {whole}, and would be added twice. Leave it out. {remedy}")
    if any("language" in counts.about for counts in pair):  # those of format 1 name none
        raise InputError(f"{names[0]} and {names[1]} hold the same counts. Leave one out. {remedy}")
    _log.warning("%s and %s hold the same counts, which are added twice. %s", *names, remedy)  # format 1 allows it
