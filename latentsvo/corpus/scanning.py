"""Going through a corpus with the grammar of `count`, a block at a time, for a reader who may stop at any point."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from latentsvo._base import environment
from latentsvo._base.languages import Language, language_of
from latentsvo._base.threads import threaded_map
from latentsvo.corpus.dialects import Dialect, dialects_of
from latentsvo.corpus.first_pass import language_code
from latentsvo.corpus.grammar.analysis import Analysis, analyse
from latentsvo.corpus.grammar.schemes import SCHEMES, scheme_of
from latentsvo.corpus.parsing import parsed_pieces
from latentsvo.corpus.readers import text
from latentsvo.corpus.readers.blocks import Block, padded, plan, read_blocks
from latentsvo.corpus.readers.conllu import read_conllu
from latentsvo.corpus.readers.formats import CUTTINGS, Format
from latentsvo.corpus.readers.layouts import CONLLU, Layout
from latentsvo.corpus.readers.tokens import Tokens
from latentsvo.corpus.runners import Runner
from latentsvo.corpus.settings import ReadSettings


class Scanned(NamedTuple):
    block: Block
    layout: Layout
    tokens: Tokens
    analysis: Analysis


def scan_parse(conllu: bytes, source: Path, language: Language) -> Scanned:
    """What spaCy has just parsed."""
    block = Block(padded(conllu), [(0, source, 0)])
    tokens = read_conllu(block)
    scheme = SCHEMES[scheme_of(tokens.relation_names, source)]
    return Scanned(block, CONLLU, tokens, analyse(tokens, block, scheme, language))


class Scan:
    """The blocks of some files: the parsed ones first, in order. The parse of raw text is kept in `folder`."""

    def __init__(self, files: dict[Path, Format], read: ReadSettings, folder: Path) -> None:
        self._raw = {file: format for file, format in files.items() if format.is_raw}
        self._dialects = dialects_of({file: files[file] for file in files if file not in self._raw}, read.columns)
        self._read, self._folder = read, folder
        if self._raw:
            text.model_version(text.model_name(read.spacy_model))
        self.language = language_of(language_code(read, bool(self._raw), self._dialects.values()))

    def blocks(self) -> Generator[Scanned, None, None]:
        """Closing this stops the threads and processes that read ahead."""
        for found in threaded_map(self._scan, self._tasks(), environment.cores()):
            yield from found
        if self._raw:
            with closing(parsed_pieces(self._raw, self._folder, Runner(), self._read)) as pieces:
                for conllu in text.numbered(piece for _, piece in pieces):
                    yield scan_parse(conllu, next(iter(self._raw)), self.language)

    def _tasks(self) -> Iterator[tuple[Iterable[Block], Dialect]]:
        """A task reads its own blocks, but for those of a large compressed file, which would not fit in memory."""
        for dialect, files in groupby(self._dialects, self._dialects.__getitem__):
            cutting = CUTTINGS[dialect.format]
            for job in plan(files, cutting):
                blocks = read_blocks(job, cutting)
                is_large = any(span.stop is None and 2 * span.size > cutting.size for span in job)
                yield from (([block], dialect) for block in blocks) if is_large else [(blocks, dialect)]

    def _scan(self, task: tuple[Iterable[Block], Dialect]) -> list[Scanned]:
        blocks, (_, layout, scheme) = task
        read = ((block, read_conllu(block, layout)) for block in blocks)
        return [Scanned(b, layout, tokens, analyse(tokens, b, SCHEMES[scheme], self.language)) for b, tokens in read]
