"""The first pass of a count: corpus files become digests on disk, from which an interrupted count resumes.

A digest's name is a hash of all that it depends on, so one of a changed file or another parser is never found again.
The sizes of the vocabulary and of the window come later, and are not among these.
"""

import atexit
import hashlib
import json
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from latentsvo import __version__
from latentsvo._base import environment, progress
from latentsvo._base.errors import InputError
from latentsvo._base.languages import Language, language_of
from latentsvo._base.threads import threaded_map
from latentsvo.corpus.dialects import Dialect, dialects_of
from latentsvo.corpus.digest import Digest, make_digest
from latentsvo.corpus.grammar.analysis import analyse
from latentsvo.corpus.grammar.schemes import SCHEMES
from latentsvo.corpus.readers.blocks import Block, Span, plan, read_blocks
from latentsvo.corpus.readers.conllu import read_conllu
from latentsvo.corpus.readers.formats import CUTTINGS, Format
from latentsvo.corpus.readers.text import model_language
from latentsvo.corpus.runners import Runner, require_shared
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.counts import GRAMMAR, NO_DEPENDENCIES
from latentsvo.files.locking import locked
from latentsvo.files.opening import writing

DIGESTS_FOLDER = ".latentsvo-parts"
PARSE_SUFFIX = ".conllu.gz"

Digests = dict[Path, dict[str, int]]
"""The files of digests, in the order of the corpus, each with its `Digest.sizes`."""

_log = logging.getLogger(__name__)


@contextmanager
def digests_folder(output: Path | None) -> Iterator[Path]:
    """A folder for digests. One inside `output` outlives a count that fails; a temporary one does not."""
    if output is None:
        temporary = Path(tempfile.mkdtemp(prefix="latentsvo-"))
        # A second signal may cut the removal short, and a thread may still be writing. By the exit, all have ended.
        remove = atexit.register(partial(shutil.rmtree, temporary, ignore_errors=True))
        try:
            yield temporary
        finally:
            remove()
            if not temporary.exists():
                atexit.unregister(remove)
        return
    folder, is_new = output.absolute() / DIGESTS_FOLDER, not output.exists()
    folder.mkdir(parents=True, exist_ok=True)

    def refuse() -> None:
        raise InputError(f"Another count is writing {output}. Wait for it, or choose another path.") from None

    has_begun = finished = False
    try:
        with locked(folder / "lock", refuse):
            has_begun = True
            yield folder
        finished = True
    finally:
        if has_begun and not finished and any(chain(folder.glob("*.arrow"), folder.glob(f"*{PARSE_SUFFIX}"))):
            _log.warning("What was read is kept in %s. The same command resumes from there.", output / DIGESTS_FOLDER)
        elif has_begun:
            shutil.rmtree(folder, ignore_errors=True)
            if is_new and not finished:
                with suppress(OSError):
                    output.rmdir()


def read_corpus(
    files: dict[Path, Format], parses: list[Path], folder: Path, runner: Runner, read: ReadSettings
) -> tuple[Digests, str | None]:
    """Make the digests that `folder` lacks, of the parsed ones among `files` and of the `parses` of the others.

    Also returns the code of the language, if the user, the spaCy model or the scheme of labels tells it.
    """
    dialects = dialects_of({file: format for file, format in files.items() if not format.is_raw}, read.columns)
    dialects |= dialects_of(dict.fromkeys(parses, Format.CONLLU), None)
    distinct = dict.fromkeys(dialects.values())
    code = language_code(read, bool(parses), distinct)
    language = language_of(code)
    jobs = [
        _Job(spans, each, language, folder / _job_name(spans, each, language))
        for each in distinct
        for spans in plan((file for file in dialects if dialects[file] == each), CUTTINGS[each.format])
    ]
    sizes = [sum(span.size for span in job.spans) for job in jobs]
    earlier = {path: path.stat().st_mtime_ns for path in folder.glob("*.arrow")}
    task = partial(_read_job, spare=runner.workers // (len(jobs) or 1), is_cancelled=runner.is_cancelled)
    digests: Digests = {}
    tokens = 0
    with progress.step("Reading the corpus", sum(sizes)) as advance:
        for found, size in zip(runner.map(task, jobs), sizes, strict=True):
            digests |= found
            tokens += sum(each["tokens"] for each in found.values())
            advance(size, f"{tokens:,} tokens")
    if reused := sum(path.stat().st_mtime_ns == earlier.get(path) for path in digests):
        _log.info("Resumed: %s of %s digests were read by an earlier count.", reused, len(digests))
    return digests, code and language.code


def language_code(read: ReadSettings, has_raw_text: bool, dialects: Iterable[Dialect]) -> str | None:
    """The language that the user, the spaCy model or a scheme of labels tells, if any does."""
    code = read.language or (model_language(read.spacy_model) if has_raw_text else None)
    return code or next((code for each in dialects if (code := SCHEMES[each.scheme].language)), None)


def check_corpus(digests: Digests, files: list[Path], need_dependencies: bool = False) -> Counter[str]:
    """The sizes of the whole corpus. One that is of no use is refused."""
    found: Counter[str] = Counter()
    for sizes in digests.values():
        found.update(sizes)
    name = str(files[0]) if len(files) == 1 else f"The corpus of {len(files)} files"
    problem = None
    if not found["tokens"]:
        problem = "is empty: it holds no sentences."
    elif not found["words"]:
        problem = "has no word that is tagged as a noun, a verb or the like. Tag and parse it first."
    elif not found["dependencies"] and need_dependencies:
        problem = NO_DEPENDENCIES
    elif not found["dependencies"]:
        _log.warning("%s %s", name, NO_DEPENDENCIES)
    if problem:
        for path in digests:  # nobody will resume from these
            path.unlink()
        raise InputError(f"{name} {problem}")
    return found


def hashed_name(*facts: object) -> str:
    return hashlib.sha256(ascii((__version__, *facts)).encode()).hexdigest()[:32]


def _job_name(job: list[Span], dialect: Dialect, language: Language) -> str:
    # A copy can keep the size and the time of modification, but not the time of change.
    files = [(span.path.resolve(), span.start, span.stop, span.path.stat()) for span in job]
    stamps = [(*place, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for *place, stat in files]
    return hashed_name(GRAMMAR, dialect, language, CUTTINGS[dialect.format], stamps)


@dataclass(frozen=True)
class _Job:
    spans: list[Span]
    dialect: Dialect
    language: Language
    listing: Path
    """The file that lists its digests once all are written. Their names start with this one's."""


def _read_job(job: _Job, spare: int, is_cancelled: Callable[[], bool]) -> Digests:
    """A large compressed file is a single job, whose blocks share the cores that each job has to `spare`."""
    require_shared(job.listing.parent, *(span.path for span in job.spans))
    with suppress(OSError, ValueError, pa.ArrowException):  # none yet, or cut short by a power failure
        paths = map(job.listing.with_name, json.loads(job.listing.read_bytes()))
        return {path: Digest.load(path).sizes() for path in paths}

    def read(numbered: tuple[int, Block]) -> tuple[Path, dict[str, int]]:
        if is_cancelled():
            raise CancelledError
        number, block = numbered
        path = job.listing.with_suffix(f".{number}.arrow")
        with suppress(OSError, pa.ArrowException):
            return path, Digest.load(path).sizes()
        tokens = read_conllu(block, job.dialect.layout)
        digest = make_digest(tokens, analyse(tokens, block, SCHEMES[job.dialect.scheme], job.language))
        with writing(path, durable=False) as stream:
            digest.write(stream)
        return path, digest.sizes()

    threads = min(spare, environment.cores()) if spare > 1 else 1
    digests = dict(threaded_map(read, enumerate(read_blocks(job.spans, CUTTINGS[job.dialect.format])), threads))
    with writing(job.listing, durable=False) as stream:
        stream.write(json.dumps([path.name for path in digests]).encode())
    return digests
