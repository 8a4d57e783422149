"""Raw text: plain text and JSON Lines become passages, which spaCy turns into CoNLL-U."""

import json
import os
import re
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path
from typing import NamedTuple

from latentsvo._base.errors import InputError, missing_extra
from latentsvo.corpus.readers.blocks import Block
from latentsvo.corpus.runners import require_shared
from latentsvo.files.opening import StrPath, check_writable, reading, writing

DEFAULT_MODEL = "en_core_web_sm"
MAX_PASSAGE = 10_000
"""The most characters that are parsed as one. More are cut at a sentence end, or failing that between words."""

_WRAPPED = range(40, 121)
"""The lengths of lines that may have been wrapped."""
_CLOSED = re.compile(r"""[.!?]["'\u201d\u2019)\]]*$""")
_PIECE = re.compile(
    rf".{{1,{MAX_PASSAGE}}}$|.{{1,{MAX_PASSAGE - 1}}}[.!?](?= )|.{{1,{MAX_PASSAGE}}}(?= )|.{{{MAX_PASSAGE}}}"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\ufeff\u00ad\u200b\ud800-\udfff]")
"""Terminal colours, control characters, byte order marks, soft hyphens and the like."""


def model_name(model: StrPath | None) -> str:
    """The name of a spaCy package, or the full path of a pipeline's folder."""
    name = os.fspath(model or DEFAULT_MODEL)
    folder = Path(name).expanduser()
    return str(folder.absolute()) if (folder / "config.cfg").is_file() else name


def model_language(model: StrPath | None) -> str | None:
    """The language that a spaCy model is for. Its own code for several languages is xx."""
    name = model_name(model)
    package = None if Path(name).is_absolute() else util.find_spec(name)
    folder = Path(package.origin).parent if package and package.origin else Path(name)
    code = str(json.loads((folder / "meta.json").read_bytes())["lang"])
    return code if len(code) == 2 and code != "xx" else None


def model_version(model: str) -> str:
    """What tells this version of spaCy and of a model from any other. Either one missing is refused."""
    if not util.find_spec("spacy"):
        raise missing_extra("Raw text needs spaCy", "text")
    if Path(model).is_absolute() and Path(model, "config.cfg").is_file():
        version = max(file.stat().st_ctime_ns for file in Path(model).rglob("*"))
        return f"{metadata.version('spacy')} {version}"
    if not re.fullmatch(r"\w+", model):
        raise InputError(f"{model} is neither the name of a spaCy model nor a folder with a config.cfg.")
    if not metadata.entry_points(group="spacy_models", name=model):
        raise InputError(f"The spaCy model {model} is not installed. Run: python -m spacy download {model}")
    return f"{metadata.version('spacy')} {metadata.version(model)}"


class Task(NamedTuple):
    block: Block
    is_json: bool
    model: str
    version: str
    target: Path


def parse(task: Task) -> tuple[int, Path | None]:
    """Write a block of raw text as gzipped CoNLL-U. Returns the block's size, and the file unless there is no text."""
    if not task.target.exists():
        texts = _records(task.block) if task.is_json else [task.block.decode()]
        if found := [passage for text in texts for passage in passages(text)]:
            require_shared(task.target.parent)
            parsed = _conllu(found, task.model, task.version)
            with writing(task.target) as stream:
                stream.write(parsed.encode())
    return len(task.block.text), task.target if task.target.exists() else None


def _conllu(found: list[str], model: str, version: str) -> str:
    from latentsvo.corpus.readers.parser import load_parser

    return load_parser(model, version).conllu(found)


def passages(text: str) -> Iterator[str]:
    """Stretches of text that no sentence runs beyond, with single spaces: lines, but wrapped ones joined."""
    waiting: list[str] = []
    for raw_line in [*_INVISIBLE.sub("", text).splitlines(), ""]:
        line = " ".join(raw_line.split())
        waiting.append(line)
        if len(line) not in _WRAPPED or _CLOSED.search(line):
            yield from filter(None, map(str.strip, _PIECE.findall(" ".join(waiting))))
            waiting = []


def _records(block: Block) -> Iterator[str]:
    """The text of each line of JSON: a string, or an object with a string under "text"."""
    block.decode()
    for line in re.finditer(rb"[^\r\n]+", block.text.tobytes()):
        if not (content := line[0].decode("utf-8-sig").strip()):
            continue
        try:
            record = json.loads(content)
        except (ValueError, RecursionError):
            problem = f"expected one whole JSON value on each line, found {content[:60]!r}"
            raise InputError(f"{block.place(line.start())}: {problem}.") from None
        text = record.get("text", record) if isinstance(record, dict) else record
        if not isinstance(text, str | None):
            found = f"the keys {list(text)!r:.100}" if text is record and isinstance(text, dict) else repr(content[:60])
            raise InputError(f'{block.place(line.start())}: expected a string under the key "text", found {found}.')
        yield text or ""


def check_parse_file(path: Path) -> None:
    """Refuse a place for the parse that is taken or cannot be written. Call it before long work."""
    if path.exists():
        raise InputError(f"{path} exists. Name a new file for the parse, or remove this one.")
    check_writable(path)


def write_parse(pieces: list[Path], path: Path) -> None:
    """Join the pieces into one CoNLL-U file, compressed if its suffix says so."""
    with writing(path) as stream:
        for piece in pieces:
            with reading(piece) as parsed:
                content = parsed.read()
            stream.write(content)
