"""Choosing the files of an input, and telling what they hold."""

import logging
import re
from enum import Enum
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.corpus.readers import folders
from latentsvo.corpus.readers.blocks import BLANK_LINE, Cutting
from latentsvo.corpus.readers.passages import CLOSED
from latentsvo.corpus.readers.text import KEPT_PARSE
from latentsvo.corpus.readers.triple_table import is_header
from latentsvo.corpus.settings import ReadSettings
from latentsvo.files.opening import StrPaths, as_paths, reading, suffix, uncompressed


class Format(Enum):
    CONLLU = "CoNLL-U"
    WACKY = "WaCky's vertical format"
    TABLE = "a table of triples"
    TEXT = "plain text"
    JSON_LINES = "JSON Lines"
    TEXT_TABLE = "a table of texts"

    @property
    def is_raw(self) -> bool:
        return self in (Format.TEXT, Format.JSON_LINES, Format.TEXT_TABLE)


CUTTINGS = {
    Format.CONLLU: Cutting(40 << 20, (BLANK_LINE,), "blank line", "CoNLL-U has one after every sentence."),
    Format.WACKY: Cutting(40 << 20, (rb"[\r\n]</s>",), "</s>", "WaCky's format has one after every sentence."),
}

SUFFIXES_OF = {
    Format.CONLLU: (".conllu", ".conll", ".conllup"),
    Format.WACKY: (".vert", ".vrt"),
    Format.TABLE: (".tsv", ".csv", ".xlsx"),
    Format.JSON_LINES: (".jsonl", ".ndjson"),
}
_BY_SUFFIX = {each: format for format, suffixes in SUFFIXES_OF.items() for each in suffixes}
_PEEK_BYTES = 1 << 16
_NOT_CORPUS = re.compile(r"(readme|licen[cs]e|copying|metadata)(\.\w+)?", re.IGNORECASE)
_CONLLU_LINE = re.compile(r"(?m)^1\t([^\t\n]*\t){7}|^1 +(\S+ +){2}[A-Z_]+ +(\S+ +){2}\d+ +\S+ +\S+ +\S+$")
_WACKY_LINES = re.compile(r"(?m)^<s( [^\n]*)?>\s*\n[^\n]+\t|^([^\t\n]+\t){3}1\t\d+\t[A-Z]+$")
_SENTENCE_END = re.compile(r"""(?m)[a-z]{3}[.!?]["'”’_]*(\s+["'“‘_]*[A-Z]|$)""")


def find_files(inputs: StrPaths, read: ReadSettings | None = None, keeps_parse: bool = False) -> dict[Path, Format]:
    """The files named and those under the folders named, each once, with their formats. Tables of triples come alone.

    Naming a spaCy model, a text column or a file for the parse asks for raw text. Notes say what is read and left.
    """
    read, paths = read or ReadSettings(), as_paths(inputs)
    given = {"--spacy-model": read.spacy_model, "--text-column": read.text_column, "--keep-parse": keeps_parse}
    for_text = " and ".join(option for option, value in given.items() if value)
    found: dict[Path, Format | None] = {}
    left: folders.Left = {}
    for path in paths:
        if not path.is_dir() and not path.is_file():
            raise InputError(f"{path}: no such file or folder.")
        found |= _files_under(path, read, for_text, left) if path.is_dir() else {path: _format_of(path, read)}
    left |= {file: "empty" for file, format in found.items() if not format and not _head(file).strip()}
    # Rows of a few words could be prose or triples.
    guess, doubt = Format.TABLE, "as a table of triples. If it is prose, name a --spacy-model"
    if for_text:
        guess, doubt = Format.TEXT, f"as prose. If its lines are triples, leave out {for_text}"
    files = folders.distinct((file for file in found if left.get(file) != "empty"), left)
    formats = {file: found[file] or guess for file in files}
    if not formats:
        raise InputError(f"{paths[0]} is empty: it holds no sentences or triples." if paths else "No files were given.")
    _check_options(formats, read, for_text)
    folders.tell("Reading", {file: f"as {formats[file].value}" for file in formats if found[file]}, logging.INFO)
    folders.tell("Reading", {file: doubt for file in formats if not found[file]}, logging.WARNING)
    folders.tell("Left out", {file: why for file, why in left.items() if file not in formats}, logging.WARNING)
    return formats


def _check_options(formats: dict[Path, Format], read: ReadSettings, for_text: str) -> None:
    examples = {format: file for file, format in reversed(formats.items())}
    file, format = next(iter(formats.items()))
    if Format.TABLE in examples and (other := next((each for each in examples if each is not Format.TABLE), None)):
        raise InputError(
            f"{examples[Format.TABLE]} looks like a table of triples, and {examples[other]} is {other.value}. "
            "Give one kind of file at a time; if the corpus is prose, name a --spacy-model or a --text-column."
        )
    if for_text and not any(each.is_raw for each in examples):
        column = ", or name its --text-column" if format is Format.TABLE else ""
        raise InputError(f"{file} is {format.value}, which needs no parser. Leave out {for_text}{column}.")
    if read.text_column and not examples.keys() & {Format.TEXT_TABLE, Format.JSON_LINES}:
        raise InputError(f"{file} is {format.value}, with no column {read.text_column!r}. Leave out --text-column.")
    if read.columns and all(each.is_raw for each in examples):
        raise InputError(f"{file} is {format.value}. Leave out --columns, which is for triples and parsed corpora.")


def _files_under(folder: Path, read: ReadSettings, for_text: str, left: folders.Left) -> dict[Path, Format | None]:
    """A folder's parsed files or its text; with neither, its tables. What could be a part of the corpus is not left."""
    found = {}
    for file in folders.walk(folder, left, set()):
        if _NOT_CORPUS.fullmatch(uncompressed(file).name) and not (read.text_column and suffix(file) in _BY_SUFFIX):
            left[file] = "about the corpus, by its name"
        elif suffix(file) in (".txt", *_BY_SUFFIX) or (suffix(file) in ("", ".xml") and _is_vertical(file)):
            found[file] = _format_of(file, read)
        else:
            left[file] = "no suffix of a corpus"
    parsed = [file for file in found if found[file] in CUTTINGS]
    tables = [file for file in found if found[file] is Format.TABLE and suffix(file) != ".txt"]
    texts = [file for file in sorted(found.keys() - {*parsed, *tables}) if _head(file).strip()]
    if parsed and texts and for_text:
        left |= dict.fromkeys(parsed, f"parsed already, and {for_text} asks for raw text")
    elif parsed:
        left |= _parsed_texts(texts, parsed)
    if parsed or (texts and for_text):
        left |= dict.fromkeys(tables, "a table beside a corpus")
    elif not read.columns:
        _require_alike([*tables, *(file for file in texts if found[file] in (None, Format.TABLE))])
    if files := {file: format for file, format in found.items() if file not in left}:
        return files
    expected = ", ".join([".txt", *_BY_SUFFIX])
    raise InputError(f"{folder} holds no corpus files ({expected}; plain or compressed). Name other files one by one.")


def _require_alike(tables: list[Path]) -> None:
    """A table without a header that is unlike its neighbours may be a list of speakers or sources."""
    plain = [file for file in tables if suffix(file) != ".xlsx" and not _has_header(file)]
    if plain and (len(plain) < len(tables) or len({suffix(file) for file in plain}) > 1):
        raise InputError(
            f"{plain[0]} has no header that names subject, verb and object, and is unlike the other tables of its "
            "folder. Name the files of triples one by one, or their --columns."
        )


def _parsed_texts(texts: list[Path], parsed: list[Path]) -> folders.Left:
    """A treebank often comes with its text, under the same name. Nothing tells whether other text is in the parse."""
    parses = {uncompressed(file).with_suffix(""): file for file in parsed}
    for text in texts:
        parse = parses.get(uncompressed(text).with_suffix("")) or parses.get(uncompressed(text))
        if not parse or (KEPT_PARSE in _head(parse) and text.stat().st_mtime_ns > parse.stat().st_mtime_ns):
            raise InputError(
                f"{text} is raw text that the parsed {parse or parsed[0]} may or may not cover. "
                "Name the files to count, or name a --spacy-model to read only the folder's text."
            )
    return dict.fromkeys(texts, "the text of a parsed file of the same name")


def _head(path: Path) -> str:
    with reading(path) as stream:
        return "\n".join(stream.read(_PEEK_BYTES).decode("utf-8-sig", "replace").splitlines())


def _has_header(path: Path) -> bool:
    return any(map(is_header, _head(path).split("\n")[:100]))


def _is_vertical(path: Path) -> bool:
    return _WACKY_LINES.search(_head(path)) is not None


def sure_format(path: Path) -> Format | None:
    """The format that a file's suffix or the layout of its first lines settles, if any."""
    by_suffix = _BY_SUFFIX.get(suffix(path))
    head = "" if by_suffix is Format.CONLLU or suffix(path) == ".xlsx" else _head(path)
    if _CONLLU_LINE.search(head):
        return Format.CONLLU
    if _WACKY_LINES.search(head):
        return Format.WACKY
    return by_suffix or (Format.JSON_LINES if re.match(r'\s*(\[\s*)?\{\s*"', head) else None)


def _format_of(path: Path, read: ReadSettings) -> Format | None:
    """A file's format by the options, its suffix or its first lines. None if it is empty, or its lines are in doubt."""
    if read.text_column and suffix(path) in SUFFIXES_OF[Format.TABLE]:
        return Format.TEXT_TABLE
    if format := sure_format(path):
        return format
    if "\0" in (head := _head(path)):
        raise InputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 text, or give a compressed file its suffix (such as .gz)."
        )
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    if not lines:
        return None if len(head) < _PEEK_BYTES // 2 else Format.TEXT
    if read.text_column and read.text_column.lower() in re.split(r'"?\s*[\t,;|]\s*"?', lines[0].lower().strip('"')):
        return Format.TEXT_TABLE
    if any(map(is_header, lines[:100])) or 2 * sum(line.count("\t") >= 2 for line in lines) > len(lines):
        return Format.TABLE
    # Narrow lines have as few words as triples, but sentences end in them now and then.
    is_prose = 50 * len(_SENTENCE_END.findall(head)) > len(head.split())
    is_prose |= 2 * sum(len(line) for line in lines if _is_prose(line)) > sum(map(len, lines))
    return Format.TEXT if is_prose else None


def _is_prose(line: str) -> bool:
    """Whether a line ends a sentence, or has more words in a row than a triple or a cell would."""
    cells = re.split(r"[\t,;|]", line)
    return bool(CLOSED.search(line)) or any(len(re.findall(r"(?<!\S)[^\s\d]", cell)) > 3 for cell in cells)
