"""Lines and tokens of plain text."""

import re
import zipfile
from collections.abc import Callable
from typing import TypeVar

from latentsvo._base.errors import InputError
from latentsvo.files.opening import StrPath, reading

T = TypeVar("T")

_LETTER = r"[^\s!-/:-@\[-`{-~¡«»¿\u2010-\u205e\u3001\u3002]"  # all but punctuation: \w would leave out combining marks
_TOKEN = re.compile(
    rf"""\b\w+(?=n't\b) | n't\b | '(?:s|re|ve|ll|d|m)\b     # clitics
    | \d+(?:[.,]\d+)+ | {_LETTER}+(?:-{_LETTER}+)*           # numbers and words
    | --+ | \.\.\. | \S""",
    re.IGNORECASE | re.VERBOSE,
)


def tokenize(text: str) -> list[str]:
    """Words and punctuation, with English clitics split as in the Penn Treebank: ``is``, ``n't``, ``well-made``."""
    return _TOKEN.findall(text.replace("’", "'"))


def parse_lines(path: StrPath | zipfile.Path, parse: Callable[[str], T], expected: str) -> list[T]:
    """Apply `parse` to each line of a UTF-8 file that is not blank. Its errors gain the file and the line."""
    with path.open("rb") if isinstance(path, zipfile.Path) else reading(path) as file:
        lines = file.read().splitlines()
    items = []
    for number, line in enumerate(lines, 1):
        try:
            if content := line.decode("utf-8-sig").strip():
                items.append(parse(content))
        except UnicodeDecodeError as error:
            raise InputError(f"{path}, line {number}: not UTF-8 text. Save the file as UTF-8.") from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    if not items:
        raise InputError(f"{path}, line 1: the file is empty. Expected {expected}.")
    return items
