"""The pass before all others, for raw text alone: it becomes pieces of CoNLL-U, from which a count resumes."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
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
    raw = {file: format for file, format in files.items() if format.is_raw}
    if not raw:
        return []
    earlier, pieces = set(folder.glob(f"*{PARSE_SUFFIX}")), []
    with (
        closing(parsed_pieces(raw, folder, runner, read)) as results,
        progress.step(f"Parsing the text with {text.model_name(read.spacy_model)}", _size(raw)) as advance,
    ):
        for size, piece in results:
            pieces.append(piece)
            advance(size)
    if reused := len(earlier.intersection(pieces)):
        _log.info("Resumed: %s of %s pieces of text were parsed by an earlier count.", reused, len(pieces))
    return pieces


def parsed_pieces(
    raw: dict[Path, Format], folder: Path, runner: Runner, read: ReadSettings
) -> Generator[tuple[int, Path], None, None]:
    """Each piece, after the number of its characters, once it is parsed. Closing this stops the workers."""
    if not read.spacy_model and not language_of(read.language).is_english:
        raise InputError(
            f"{next(iter(raw))} is raw text, and the default parser is for English. With --language {read.language}, "
            "name a --spacy-model for that language."
        )
    model = text.model_name(read.spacy_model)
    version, is_word = text.model_version(model), partial(text.is_word, model)
    # Parsing takes so much longer than reading that the text is read here, and only whole passages are sent out.
    found = (
        text.Passage(passage, str(file))
        for file, format in raw.items()
        for lines in documents(file, format, read.text_column)
        for passage in passages(lines, is_word)
    )
    tasks = (
        text.Task(batch, model, version, folder / f"{hashed_name(number, batch, model, version)}{PARSE_SUFFIX}")
        for number, batch in enumerate(_batches(found))
    )
    yield from runner.map(text.parse, tasks, holds_gil=_size(raw) > PIECE_SIZE)  # one piece is not worth a process


def _size(files: Iterable[Path]) -> int:
    """Prose shrinks about threefold when it is compressed."""
    return sum(file.stat().st_size * (1 if uncompressed(file) == file else 3) for file in files)


def _batches(found: Iterable[text.Passage]) -> Iterator[list[text.Passage]]:
    batch, size = [], 0
    for passage in found:
        batch.append(passage)
        size += len(passage.text)
        if size >= PIECE_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
