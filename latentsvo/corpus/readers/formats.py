"""Finding the files of an input, and telling what they hold."""

import logging
import re
from enum import Enum
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers.blocks import BLANK_LINE, Cutting
from latentsvo.corpus.readers.triple_table import is_header
from latentsvo.corpus.settings import ReadSettings
from latentsvo.files.opening import StrPaths, as_paths, reading, suffix


class Format(Enum):
    CONLLU = "CoNLL-U"
    WACKY = "WaCky's vertical format"
    TABLE = "a table of triples"
    TEXT = "plain text"
    JSON_LINES = "JSON Lines"

    @property
    def is_raw(self) -> bool:
        return self in (Format.TEXT, Format.JSON_LINES)


CUTTINGS = {
    Format.CONLLU: Cutting(40 << 20, (BLANK_LINE,), "blank line", "CoNLL-U has one after every sentence."),
    Format.WACKY: Cutting(40 << 20, (rb"[\r\n]</s>",), "</s>", "WaCky's format has one after every sentence."),
    Format.TEXT: Cutting(128 << 10, (BLANK_LINE + rb"|[.!?][\r\n]", rb"[\r\n]"), "line end", "Break the text up."),
    Format.JSON_LINES: Cutting(128 << 10, (rb"[\r\n]",), "line end", "JSON Lines has one record on each line."),
}

SUFFIXES_OF = {
    Format.CONLLU: (".conllu", ".conll"),
    Format.WACKY: (".vert", ".vrt"),
    Format.TABLE: (".tsv", ".csv", ".xlsx"),
    Format.JSON_LINES: (".jsonl", ".ndjson"),
}
_PEEK_BYTES = 1 << 16
_NOT_CORPUS = re.compile(r"(readme|licen[cs]e|copying)(\.txt)?$", re.IGNORECASE)
_CONLLU_LINE = re.compile(r"(?m)^1\t([^\t\n]*\t){7}|^1 +(\S+ +){2}[A-Z_]+ +(\S+ +){2}\d+ +\S+ +\S+ +\S+$")
_WACKY_LINES = re.compile(r"(?m)^<s( [^\n]*)?>\s*\n[^\n]+\t|^([^\t\n]+\t){3}1\t\d+\t[A-Z]+$")
_SENTENCE_END = re.compile(r"""[.!?\u2026\u3002\uff01\uff1f\u0964\u061f]["'\u201d\u2019\u00bb)\]]*$""")

_log = logging.getLogger(__name__)


def find_files(inputs: StrPaths, read: ReadSettings | None = None, keeps_parse: bool = False) -> dict[Path, Format]:
    """The files named and those under the folders named, each once, with their formats. Tables come alone.

    Naming a spaCy model, or a file for the parse, settles what could be either prose or triples.
    """
    text_wanted = keeps_parse or bool(read and read.spacy_model)
    files: list[Path] = []
    for path in as_paths(inputs):
        if path.is_dir():
            files += _files_under(path, text_wanted)
        elif path.is_file():
            files.append(path)
        else:
            raise InputError(f"{path}: no such file or folder.")
    if not files:
        raise InputError("No corpus files were given.")
    found = {file: _format_of(file, text_wanted) for file in {file.resolve(): file for file in files}.values()}
    formats = {file: format for file, format in found.items() if format}
    if not formats:
        raise InputError(f"{files[0]} is empty: it holds no sentences or triples.")
    tables = [file for file, format in formats.items() if format is Format.TABLE]
    other = next((file for file, format in formats.items() if format is not Format.TABLE), None)
    if tables and other:
        raise InputError(
            f"{tables[0]} looks like a table of triples, and {other} is {formats[other].value}. Give one kind of file "
            "at a time; if all are prose, name a --spacy-model."
        )
    if text_wanted and not any(format.is_raw for format in formats.values()):
        file, format = next(iter(formats.items()))
        raise InputError(f"{file} is {format.value}, which needs no parser. Leave out --spacy-model and --keep-parse.")
    return formats


def _files_under(folder: Path, text_wanted: bool) -> list[Path]:
    """Parsed files if there are any, since a treebank often comes with its text; otherwise text and tables."""
    visible = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and not _NOT_CORPUS.match(file.name)
    ]
    parsed, raw = SUFFIXES_OF[Format.CONLLU] + SUFFIXES_OF[Format.WACKY], (".txt", *SUFFIXES_OF[Format.JSON_LINES])
    for suffixes in (raw if text_wanted else (), parsed, raw + SUFFIXES_OF[Format.TABLE]):
        if files := [file for file in visible if suffix(file) in suffixes]:
            return files
    if files := [file for file in visible if suffix(file) in ("", ".xml") and _WACKY_LINES.search(_head(file))]:
        return files
    expected = ", ".join(parsed + raw + SUFFIXES_OF[Format.TABLE])
    raise InputError(f"{folder} holds no corpus files ({expected}; plain or compressed). Name other files one by one.")


def _head(path: Path) -> str:
    with reading(path) as stream:
        return "\n".join(stream.read(_PEEK_BYTES).decode("utf-8-sig", "replace").splitlines())


def sure_format(path: Path) -> Format | None:
    """The format that a file's suffix or the layout of its first lines settles, if any."""
    by_suffix = next((format for format, suffixes in SUFFIXES_OF.items() if suffix(path) in suffixes), None)
    head = "" if by_suffix is Format.CONLLU else _head(path)
    if _CONLLU_LINE.search(head):
        return Format.CONLLU
    if _WACKY_LINES.search(head):
        return Format.WACKY
    return by_suffix or (Format.JSON_LINES if re.match(r'\s*(\[\s*)?\{\s*"', head) else None)


def _format_of(path: Path, text_wanted: bool) -> Format | None:
    """A file's format by its suffix, or else by its first lines. None for an empty file."""
    if format := sure_format(path):
        return format
    head = _head(path)
    if "\0" in head:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 text, or give a compressed file its suffix (such as .gz)."
        )
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    if not lines:
        return None if len(head) < _PEEK_BYTES // 2 else Format.TEXT
    return _prose_or_table(path, lines, text_wanted)


def _prose_or_table(path: Path, lines: list[str], text_wanted: bool) -> Format:
    """Rows of words could be either. They are triples unless a spaCy model was named, and the user is told which."""
    if any(map(is_header, lines[:100])) or 2 * sum(line.count("\t") >= 2 for line in lines) > len(lines):
        return Format.TABLE
    if 2 * sum(len(line) for line in lines if _is_prose(line)) > sum(map(len, lines)):
        return Format.TEXT
    if text_wanted:
        _log.warning("Reading %s as prose. If its lines are triples, leave out --spacy-model.", path)
        return Format.TEXT
    _log.warning("Reading %s as a table of triples. If it is prose, name a --spacy-model.", path)
    return Format.TABLE


def _is_prose(line: str) -> bool:
    """Whether a line ends a sentence, or has more words in a row than a triple or a cell would."""
    cells = re.split(r"[\t,;|]", line)
    return bool(_SENTENCE_END.search(line)) or any(len(re.findall(r"(?<!\S)[^\s\d]", cell)) > 3 for cell in cells)
