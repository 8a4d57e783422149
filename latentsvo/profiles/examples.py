"""The sentences of a corpus that gave a triple."""

import logging
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from latentsvo._base import progress
from latentsvo._base.errors import InputError, either, excerpt, whole
from latentsvo._base.words import SLOTS, Triple
from latentsvo.corpus.first_pass import digests_folder
from latentsvo.corpus.inputs import is_counted
from latentsvo.corpus.readers.formats import Format, find_files
from latentsvo.corpus.readers.wording import wording_of
from latentsvo.corpus.scanning import Scan, Scanned
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.bundled import located
from latentsvo.counts.counts import NO_DEPENDENCIES, Counts
from latentsvo.files.opening import StrPaths, as_paths
from latentsvo.model.fields import is_blank
from latentsvo.profiles._wanted import Wanted

_NO_SENTENCES = "counts of words and triples, and no sentences. Name the corpus that was counted."
_log = logging.getLogger(__name__)


class Example(NamedTuple):
    """One occurrence of a triple."""

    file: str
    """For a kept parse, the file of raw text that it was made from."""
    sentence_id: str
    """The corpus's own ID, or else the sentence's number in its file, from 1."""
    text: str
    spans: tuple[tuple[int, int], ...]
    """Where the subject, the verb with any particle, and the object start and stop in `text`, from left to right."""
    triple: Triple
    """The lemmas of subject, verb and object, with None for an absent argument."""

    def marked(self, left: str = "[", right: str = "]") -> str:
        """The text with its marks: ``The [chef] [beat] the [eggs].``"""
        text = self.text
        for start, stop in reversed(self.spans):
            text = f"{text[:start]}{left}{text[start:stop]}{right}{text[stop:]}"
        return text


def examples(
    subject: str | None, verb: str | None, object: str | None, corpus: StrPaths, top: int | None = 10, **settings: Any
) -> list[Example]:
    """The first `top` occurrences of a triple in a corpus, or with None all of them: one for each that `count` counts.

    None or ``_`` matches any word, and an absent one. `settings` are the fields of
    `latentsvo.corpus.settings.ReadSettings`, such as ``language`` and ``spacy_model``.
    """
    most = None if top is None else whole("top", top, 1, 2**63 - 1)
    found = find_examples((subject, verb, object), corpus, **settings)
    with progress.step("Searching the corpus"), closing(found):
        return list(islice(found, most))


def find_examples(triple: Triple, corpus: StrPaths, **read_settings: Any) -> Generator[Example, None, None]:
    """`examples` one at a time. The corpus is read only as far as they are taken."""
    read = ReadSettings(**read_settings)
    for slot, word in zip(SLOTS, triple, strict=True):
        if not isinstance(word, str | None):
            raise InputError(f"The {slot} must be a word or None, not {word!r}.")
    return _search(triple, _files_with_sentences(corpus, read), read)


def _files_with_sentences(corpus: StrPaths, read: ReadSettings) -> dict[Path, Format]:
    if isinstance(corpus, Counts) or corpus is None:
        raise InputError(f"Counts hold {_NO_SENTENCES}")
    for path in as_paths(corpus):
        if is_counted(located(path)):
            raise InputError(f"{path} holds {_NO_SENTENCES}")
    files = find_files(corpus, read)
    if Format.TABLE in files.values():
        raise InputError(
            f"{next(iter(files))} is a table of triples, with no sentences. Name the corpus that it came from; if it "
            "is prose, name a --spacy-model or a --text-column."
        )
    return files


def _search(triple: Triple, files: dict[Path, Format], read: ReadSettings) -> Generator[Example, None, None]:
    with digests_folder(None) as folder:
        scan = Scan(files, read, folder)
        typed = {slot: word for slot, word in zip(SLOTS, triple, strict=True) if word and not is_blank(word)}
        wanted = {slot: Wanted(word, slot == "verb", scan.language) for slot, word in typed.items()}
        while not (sizes := (yield from _one_pass(scan, wanted)))["found"]:
            if sizes["again"]:
                continue
            if not sizes["dependencies"]:
                name = str(next(iter(files))) if len(files) == 1 else f"The corpus of {len(files)} files"
                raise InputError(f"{name} {NO_DEPENDENCIES if sizes['sentences'] else 'holds no sentences.'}")
            unseen = [
                f" No {slot} can be {excerpt(typed[slot])} there." for slot in wanted if not wanted[slot].was_seen
            ]
            if unseen or not sum(word.widen() for word in wanted.values()):
                asked = excerpt(" ".join(typed.get(slot, "_") for slot in SLOTS))
                _log.warning("None of %s sentences gives %s.%s", f"{sizes['sentences']:,}", asked, "".join(unseen))
                return


def _one_pass(scan: Scan, wanted: dict[str, Wanted]) -> Generator[Example, None, Counter[str]]:
    """Returns what it has seen. It gives up, to begin again, if a word turns out to be a form of one that it passed."""
    sizes: Counter[str] = Counter()
    earlier: Counter[Path] = Counter()
    with closing(scan.blocks()) as blocks:
        for scanned in blocks:
            analysis = scanned.analysis
            if sum(word.learn(analysis) for word in wanted.values()) and sizes["sentences"]:
                return Counter(again=1)
            clauses = analysis.clauses[:, [1, 0, 2]]
            clauses[:, ::2][~analysis.is_nominal[clauses[:, ::2]]] = -1
            for slot, word in wanted.items():
                column = clauses[:, SLOTS.index(slot)]
                clauses = clauses[(column >= 0) & word.types(analysis)[analysis.token_types[column]]]
            for slot, word in wanted.items() if len(clauses) and not sizes["found"] else ():
                if word.passed_over:
                    _log.warning(
                        "The %s is taken as a lemma. It can also be a form of %s.", slot, either(word.passed_over)
                    )
            yield from _examples_of(scanned, clauses, *_places(scanned, earlier))
            sizes["found"] += len(clauses)
            sizes["sentences"] += len(scanned.tokens.sentence_ends)
            sizes["dependencies"] += int(np.count_nonzero(scanned.tokens.heads >= 0))
    return sizes


def _places(scanned: Scanned, earlier: Counter[Path]) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's place in the block's origins, and its number in its file. They are added to `earlier`."""
    starts, files, _ = zip(*scanned.block.origins, strict=True)
    sizes = np.diff(np.searchsorted(scanned.tokens.sentence_offsets, [*starts, len(scanned.block.text)])).tolist()
    numbers = []
    for file, size in zip(files, sizes, strict=True):
        numbers.append(earlier[file] + 1 + np.arange(size))
        earlier[file] += size
    return np.repeat(np.arange(len(files)), sizes), np.concatenate(numbers)


def _examples_of(scanned: Scanned, clauses: np.ndarray, origins: np.ndarray, numbers: np.ndarray) -> Iterator[Example]:
    """`clauses` has rows of subject, verb and object."""
    block, layout, tokens, analysis = scanned
    lemmas = analysis.lemmas.take(pa.array(analysis.token_types[clauses].ravel(), mask=clauses.ravel() < 0)).to_pylist()
    parts = {row[0]: row for row in analysis.parts[np.isin(analysis.parts[:, 0], clauses[:, 1])].tolist()}
    sentences, last = np.searchsorted(tokens.sentence_ends, clauses[:, 1], "right").tolist(), None
    for row, (sentence, words) in enumerate(zip(sentences, clauses.tolist(), strict=True)):
        if sentence != last:
            wording, last = wording_of(block, tokens, sentence, layout), sentence
        first = int(tokens.sentence_ends[sentence - 1]) if sentence else 0
        spans = {wording.spans[token - first] for token in words + parts.get(words[1], []) if token >= 0}
        yield Example(
            wording.source or str(block.origins[origins[sentence]][1]),
            wording.sentence_id or str(numbers[sentence]),
            wording.text,
            tuple(sorted(spans)),
            tuple(lemmas[3 * row : 3 * row + 3]),
        )
