"""`count`: from corpus files or tables of triples to Counts."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from latentsvo._base import environment, progress
from latentsvo._base.errors import InputError
from latentsvo._base.languages import language_of
from latentsvo.corpus import phrases
from latentsvo.corpus.digest import Digest
from latentsvo.corpus.first_pass import Digests, check_corpus, digests_folder, read_corpus
from latentsvo.corpus.parsing import parse_raw_text
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.formats import Format, find_files
from latentsvo.corpus.runners import Runner, runner_for
from latentsvo.corpus.selection import select, word_table
from latentsvo.corpus.settings import ReadSettings
from latentsvo.corpus.totals import Coder, add_totals, collect, to_counts
from latentsvo.corpus.triples import triples_of_tables
from latentsvo.counts.counts import GRAMMAR, Counts
from latentsvo.counts.from_triples import count_triples
from latentsvo.counts.ranking import sum_by
from latentsvo.counts.settings import CountSettings
from latentsvo.files import saving
from latentsvo.files.opening import StrPath, StrPaths

_TASK_SIZE = 60_000_000
"""Tokens times window in one task of the later passes. It bounds their memory."""

_LEAST_MEMORY = 500e6
"""Numba and the threads need this much. With less they may hang rather than fail."""


def count(
    corpus: StrPaths,
    *,
    output: StrPath | None = None,
    keep_parse: StrPath | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Counts:
    """Count CoNLL-U, WaCky, plain text or JSON Lines files, folders of them, or tables of triples.

    `settings` are the fields of `latentsvo.counts.settings.CountSettings`, such as ``nouns``, and of
    `latentsvo.corpus.settings.ReadSettings`, such as ``language`` and ``spacy_model``. With `output`, the Counts are
    saved in that folder, and an interrupted count resumes from what it left there. `keep_parse` names a new CoNLL-U
    file for the parse of raw text. `scheduler` is the address of a Dask scheduler, whose workers must see the corpus
    and `output` at the same paths.

    The corpus is read once; about nine bytes a token are set aside on disk until the vocabulary is known.
    """
    read = ReadSettings.taken_from(settings)
    chosen = CountSettings(**settings)
    target, parse_file = (None if path is None else Path(path).expanduser() for path in (output, keep_parse))
    if target:
        saving.check_target(target, "counts")
    if parse_file:
        text.check_parse_file(parse_file)
    files = find_files(corpus, read, keeps_parse=bool(keep_parse))
    if Format.TABLE in files.values():
        if scheduler is not None:
            raise InputError("A table of triples is counted on one machine. Leave out --scheduler.")
        about: dict[str, Any] = {
            "files": [file.name for file in files],
            "language": read.language and language_of(read.language).code,
        }
        return _saved(count_triples(triples_of_tables(list(files), read), chosen, about), target)
    environment.require_memory(_LEAST_MEMORY, "Counting a corpus", "Free some, or raise the limit on this process.")
    if scheduler is not None:
        files = {file.absolute(): format for file, format in files.items()}
    with digests_folder(target) as folder, runner_for(scheduler) as runner:
        parses = parse_raw_text(files, folder, runner, read)
        digests, language = read_corpus(files, parses, folder, runner, read)
        found = check_corpus(digests, list(files))
        about = {
            "settings": vars(chosen),
            "files": [file.name for file in files],
            "tokens": found["tokens"],
            "sentences": found["sentences"],
            "parsed": found["dependencies"] > 0,
            "language": language,
            "grammar": GRAMMAR,
        }
        if parses:
            about["spacy_model"] = Path(text.model_name(read.spacy_model)).name
        counts = _saved(_count_digests(digests, chosen, runner, about), target)
        if parse_file:
            text.write_parse(parses, parse_file)
        return counts


def _saved(counts: Counts, target: Path | None) -> Counts:
    if target:
        counts.save(target)
    return counts


def _count_digests(digests: Digests, settings: CountSettings, runner: Runner, about: dict[str, Any]) -> Counts:
    groups = _groups(digests, _TASK_SIZE // settings.window, runner.workers)
    with progress.step("Counting", 4 if settings.phrases else 2) as advance:
        words = runner.sum(_count_words, groups, _add_words)
        coder = Coder(select(words, settings.class_sizes(), settings.contexts, language_of(about["language"])))
        advance()
        totals = runner.sum(partial(collect, coder=coder, window=settings.window), groups, add_totals)
        counts = to_counts(totals, coder, about)
        advance()
        if not settings.phrases:
            return counts
        totals = runner.sum(partial(phrases.collect_phrases, coder=coder), groups, add_totals)
        chosen = {kind: seen.commonest(settings.phrases) for kind, seen in totals.items()}
        advance()
        around = partial(phrases.collect_phrase_windows, coder=coder, chosen=chosen, window=settings.window)
        totals = runner.sum(around, groups, add_totals)
        found = {kind: phrases.to_phrase_counts(chosen[kind], totals[kind], coder.shape[1]) for kind in chosen}
        return replace(counts, phrases=found)


def _groups(digests: Digests, most_tokens: int, workers: int) -> list[list[Path]]:
    """The digests, in tasks of about equal size that keep all workers busy."""
    tokens = sum(sizes["tokens"] for sizes in digests.values())
    size = tokens / (workers * math.ceil(tokens / most_tokens / workers))
    groups: dict[int, list[Path]] = {}
    before = 0
    for path, sizes in digests.items():
        if sizes["tokens"]:
            groups.setdefault(int((before + sizes["tokens"] / 2) / size), []).append(path)
            before += sizes["tokens"]
    return list(groups.values())


def _count_words(paths: list[Path]) -> pa.Table:
    return sum_by((word_table(Digest.load(path)) for path in paths), ["word"])


def _add_words(left: pa.Table, right: pa.Table) -> pa.Table:
    return sum_by([left, right], ["word"])
