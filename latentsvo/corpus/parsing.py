"""The pass before all others, for raw text alone: it becomes pieces of CoNLL-U, from which a count resumes."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path

from latentsvo._base import progress
from latentsvo.corpus.first_pass import PARSE_SUFFIX, hashed_name
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.blocks import plan, read_blocks
from latentsvo.corpus.readers.formats import CUTTINGS, Format
from latentsvo.corpus.runners import Runner
from latentsvo.corpus.settings import ReadSettings

_log = logging.getLogger(__name__)


def parse_raw_text(files: dict[Path, Format], folder: Path, runner: Runner, read: ReadSettings) -> list[Path]:
    """Parse those files that are raw text into pieces of CoNLL-U in `folder`, unless the pieces are there already."""
    raw = [format for format in dict.fromkeys(files.values()) if format.is_raw]
    jobs = [(format, job) for format in raw for job in plan((f for f in files if files[f] is format), CUTTINGS[format])]
    if not jobs:
        return []
    model = text.model_name(read.spacy_model)
    version = text.model_version(model)

    def tasks() -> Iterator[text.Task]:
        # Parsing takes so much longer than reading that the text is read here, and sent out a block at a time.
        for number, (format, job) in enumerate(jobs):
            for place, block in enumerate(read_blocks(job, CUTTINGS[format])):
                name = hashed_name(number, place, hashlib.sha256(block.text.data).hexdigest(), format, model, version)
                yield text.Task(block, format is Format.JSON_LINES, model, version, folder / f"{name}{PARSE_SUFFIX}")

    earlier, pieces = set(folder.glob(f"*{PARSE_SUFFIX}")), []
    is_one_block = len(jobs) == 1 and all(span.stop for span in jobs[0][1])  # not worth starting a process
    # Prose shrinks about threefold when it is compressed.
    total = sum(span.size * (3 if span.stop is None else 1) for _, job in jobs for span in job)
    with progress.step(f"Parsing the text with {model}", total) as advance:
        for size, piece in runner.map(text.parse, tasks(), holds_gil=not is_one_block):
            pieces += [piece] if piece else []
            advance(size)
    if reused := len(earlier.intersection(pieces)):
        _log.info("Resumed: %s of %s pieces of text were parsed by an earlier count.", reused, len(pieces))
    return pieces
