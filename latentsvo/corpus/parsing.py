"""The pass before all others, for raw text alone: it becomes pieces of CoNLL-U, from which a count resumes."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from latentsvo._base import progress
from latentsvo._base.errors import InputError
from latentsvo._base.languages import language_of
from latentsvo.corpus.first_pass import PARSE_SUFFIX, hashed_name
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.documents import documents
from latentsvo.corpus.readers.formats import Format
from latentsvo.corpus.readers.passages import passages
from latentsvo.corpus.runners import Runner
from latentsvo.corpus.settings import ReadSettings
from latentsvo.files.opening import uncompressed

PIECE_SIZE = 128 << 10
"""The characters that are parsed as one task."""

_log = logging.getLogger(__name__)


def parse_raw_text(files: dict[Path, Format], folder: Path, runner: Runner, read: ReadSettings) -> list[Path]:
    """Parse those files that are raw text into pieces of CoNLL-U in `folder`, unless the pieces are there already."""
    raw = [file for file, format in files.items() if format.is_raw]
    if not raw:
        return []
    if not read.spacy_model and not language_of(read.language).is_english:
        raise InputError(
            f"{raw[0]} is raw text, and the default parser is for English. With --language {read.language}, name a "
            "--spacy-model for that language."
        )
    model = text.model_name(read.spacy_model)
    version, is_word = text.model_version(model), partial(text.is_word, model)
    # Parsing takes so much longer than reading that the text is read here, and only whole passages are sent out.
    texts = (lines for file in raw for lines in documents(file, files[file], read.text_column))
    tasks = (
        text.Task(batch, model, version, folder / f"{hashed_name(number, batch, model, version)}{PARSE_SUFFIX}")
        for number, batch in enumerate(_batches(passage for lines in texts for passage in passages(lines, is_word)))
    )
    earlier, pieces = set(folder.glob(f"*{PARSE_SUFFIX}")), []
    # Prose shrinks about threefold when it is compressed.
    total = sum(file.stat().st_size * (1 if uncompressed(file) == file else 3) for file in raw)
    with progress.step(f"Parsing the text with {model}", total) as advance:
        for size, piece in runner.map(text.parse, tasks, holds_gil=total > PIECE_SIZE):  # one is not worth a process
            pieces.append(piece)
            advance(size)
    if reused := len(earlier.intersection(pieces)):
        _log.info("Resumed: %s of %s pieces of text were parsed by an earlier count.", reused, len(pieces))
    return pieces


def _batches(found: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for passage in found:
        batch.append(passage)
        size += len(passage)
        if size >= PIECE_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
