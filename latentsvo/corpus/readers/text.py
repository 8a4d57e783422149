"""Raw text and spaCy: which model, what words it knows, and the CoNLL-U that it makes of passages."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib import metadata, util
from pathlib import Path
from typing import NamedTuple

from latentsvo._base.errors import InputError, missing_extra
from latentsvo.corpus.runners import require_shared
from latentsvo.files.opening import StrPath, check_writable, reading, writing
from latentsvo.files.render import printable

DEFAULT_MODEL = "en_core_web_sm"
KEPT_PARSE = "ParsedBy=latentsvo"
"""The last column of the first word of a kept parse."""
SOURCE = "source_file"
"""The comment that names the file in which a parsed sentence stood."""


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


def model_version(model: str, use: str = "Raw text") -> str:
    """What tells this version of spaCy and of a model from any other. Either one missing is refused."""
    if not util.find_spec("spacy"):
        raise missing_extra(f"{use} needs spaCy", "text")
    if Path(model).is_absolute() and Path(model, "config.cfg").is_file():
        version = max(file.stat().st_ctime_ns for file in Path(model).rglob("*"))
        return f"{metadata.version('spacy')} {version}"
    if not re.fullmatch(r"\w+", model):
        raise InputError(f"{model} is neither the name of a spaCy model nor a folder with a config.cfg.")
    if not metadata.entry_points(group="spacy_models", name=model):
        raise InputError(f"The spaCy model {model} is not installed. Run: python -m spacy download {model}")
    return f"{metadata.version('spacy')} {metadata.version(model)}"


def is_word(model: str, word: str) -> bool:
    """Whether a model's lemmatizer lists a lower-case word or its lemma. Only English models have such a list."""
    words, endings = _word_list(model)
    return word in words or any(word.endswith(old) and word.removesuffix(old) + new in words for old, new in endings)


@lru_cache(maxsize=1)
def _word_list(model: str) -> tuple[set[str], list[list[str]]]:
    import spacy

    folder = Path(model) if Path(model).is_absolute() else spacy.util.get_package_path(model)
    found = next(folder.glob("**/lemmatizer/lookups"), None)
    if not found:
        return set(), []
    tables = spacy.lookups.Lookups().from_disk(found)
    index, exceptions, rules = (tables.get_table(f"lemma_{name}", {}).values() for name in ("index", "exc", "rules"))
    common = spacy.util.get_lang_class(spacy.util.get_model_meta(folder)["lang"]).Defaults.stop_words
    return set().union(*index, *exceptions, common), [rule for each in rules for rule in each]


class Passage(NamedTuple):
    text: str
    file: str


class Task(NamedTuple):
    passages: list[Passage]
    model: str
    version: str
    target: Path


def parse(task: Task) -> tuple[int, Path]:
    """Write some passages as gzipped CoNLL-U. Returns their size, and the file."""
    if not task.target.exists():
        require_shared(task.target.parent)
        parsed = _conllu(task.passages, task.model, task.version)
        with writing(task.target) as stream:
            stream.write(parsed.encode())
    return sum(len(passage.text) for passage in task.passages), task.target


def _conllu(found: list[Passage], model: str, version: str) -> str:
    from latentsvo.corpus.readers.parser import load_parser

    parses = load_parser(model, version).sentences([passage.text for passage in found])
    sources = [f"# {SOURCE} = {printable(passage.file)}\n" for passage in found]
    return "".join(source + each for source, sentences in zip(sources, parses, strict=True) for each in sentences)


def check_parse_file(path: Path) -> None:
    """Refuse a place for the parse that is taken or cannot be written. Call it before long work."""
    if path.exists():
        raise InputError(f"{path} exists. Name a new file for the parse, or remove this one.")
    check_writable(path)


def numbered(pieces: Iterable[Path]) -> Iterator[bytes]:
    """The pieces of a parse, with an ID for each sentence: ``news.txt:12`` is the twelfth of that file."""
    seen: Counter[bytes] = Counter()

    def with_id(source: re.Match[bytes]) -> bytes:
        seen[source[0]] += 1
        return b"# sent_id = %b:%d\n%b" % (source[1].replace(b" ", b"_"), seen[source[0]], source[0])

    for piece in pieces:
        with reading(piece) as parsed:
            content = parsed.read()
        yield re.sub(rb"(?m)^# %b = (?:.*/)?(.*)" % SOURCE.encode(), with_id, content)


def write_parse(pieces: list[Path], path: Path) -> None:
    """Join the pieces into one CoNLL-U file, compressed if its suffix says so."""
    with writing(path) as stream:
        for number, content in enumerate(numbered(pieces)):
            stream.write(content.replace(b"\t_\n", f"\t{KEPT_PARSE}\n".encode(), number == 0))
