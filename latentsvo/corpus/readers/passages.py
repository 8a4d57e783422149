"""From typed or typeset lines to passages: plain stretches of text that no sentence runs beyond.

A parser has learned from straight quotes and whole sentences. So wrapped lines are joined, words that a line end has
divided are mended, and typography is undone. The English words below only add evidence; case, closing marks and the
lengths of lines serve for any language.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median

MAX_PASSAGE = 10_000
"""The most characters that are parsed as one. More are cut at a sentence end, or failing that between words."""

IsWord = Callable[[str], bool]
"""Whether the language has a word, given in lower case."""

_SECTION = 1000
"""The lines that are judged together. A section runs on to the end of a paragraph, or of a sentence if that is far."""
_SLACK = 0.8
"""The share of the usual width from which a line counts as full, as proportional type has a ragged edge."""
_LEAST_MARGIN = 40
"""Where nothing shows that a text is wrapped, a shorter line is taken to be whole."""

_CJK = "\u3000-\u30ff\u4e00-\u9fff\uff00-\uff65"
_END = r"""[.!?…。！？।؟]["'”’“»«)\]_*]*"""
CLOSED = re.compile(rf"{_END}$")
_PUNCTUATED = re.compile(rf"{_END}(\s|$)|[。！？]")
_OPEN = re.compile(
    r"([^\W\d_][-‐\u00ad]|,|(?<!\S)(the|an?|and|or|but|of|to|with|from|at|by|into|than|its|their|my|y?our)"
    r"|\b(Mrs?|Ms|Messrs|Mme|Dr|Prof|Rev|St|Mt|Gen|Col|Capt|Lt|Sgt|Gov|Sen|Rep|vs|cf|e\.g|i\.e)\.)$"
)
"""The end of a line that cannot be the end of a sentence."""
_INITIAL = re.compile(r"\b[A-Z]\.$")
_OPENER = re.compile(r"\W*(The|An?|This|These|There|It|He|She|We|They|In|On|When|After)\s|[*•#]+ ")
"""The start of a line that is seldom within a sentence."""
_FIRST_WORD = re.compile(rf"[{_CJK}]|\S*")
_FIRST_LETTER = re.compile(r"""["'“‘„«(\[_*]*(.?)""")
_RULE = re.compile(r"([-=*_~#] ?){3,}")
_DIVIDED = re.compile(r"(?<![^\W_])([^\W_]+)([-‐\u00ad])\n([^\W_]+)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\ufeff\u200b\u2060\ud800-\udfff]|\u00ad(?!\s*$)")
"""Terminal colours, control characters, byte order marks, soft hyphens within a line and the like."""

_CHARACTERS = str.maketrans(
    dict.fromkeys("‘’‚‛‹›", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑‒", "-")
    | {"…": "...", "\u00ad": ""}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"(?<=\w)[`´ʼ′](?=(s|t|d|m|ve|ll|re)\b)", "'"),
        (r"``|''", '"'),
        (r"(?<=\S)\[\d{1,3}\]", ""),  # the mark of a footnote
        (r"(?<![\w*])[_*]++(?=\S)|(?<=[^\s_*])[_*]++(?!\w)", ""),  # emphasis; snake_case stays
        (r"(?<=\d)–(?=\d)|(?<=[a-z])–(?=[A-Z])", "-"),
        (r" ?(--+|[–—―⸺]+) ?|(?<=\D) - ", " -- "),
        (r"""(^|[.!?]["']?) -- (?=["']?[A-Z])""", r"\1 "),  # a dash between two sentences belongs to neither
    ]
]
_PIECE = re.compile(
    rf".{{1,{MAX_PASSAGE}}}$|.{{1,{MAX_PASSAGE - 1}}}(?<![A-Z])(?<![A-Z].)(?<![A-Z]..)[.!?](?= )"
    rf"|.{{1,{MAX_PASSAGE}}}(?= )|.{{{MAX_PASSAGE}}}"
)


def passages(lines: Iterable[str], is_word: IsWord) -> Iterator[str]:
    """The passages of one document, with single spaces: its lines, but wrapped ones joined."""
    for section in _sections(lines):
        paragraphs = _paragraphs(section)
        evidence = list(map(_runs_on, paragraphs))
        usual = _margin(paragraphs, evidence)
        joined = "".join(_unwrapped(*each, usual) for each in zip(paragraphs, evidence, strict=True))
        for passage in _mended(joined, is_word).split("\0"):
            yield from filter(None, map(str.strip, _PIECE.findall(_plain(passage))))


def _sections(lines: Iterable[str]) -> Iterator[list[str]]:
    section: list[str] = []
    for raw_line in lines:
        line = " ".join(_INVISIBLE.sub("", raw_line.replace("¬", "\u00ad")).split())  # scanned books divide so
        section.append("" if _RULE.fullmatch(line) else line)
        size = len(section) // _SECTION
        if (size and not line) or (size >= 5 and _is_closed(line)) or size >= 20:
            yield section
            section = []
    yield section


def _paragraphs(section: list[str]) -> list[list[str]]:
    """The runs of lines between blank ones, unless those come from double spacing or from the end of a page."""
    runs = [list(group) for is_filled, group in groupby(section, bool) if is_filled]
    lines = list(filter(None, section))
    if len(lines) == len(runs) > 1 and 2 * sum(_runs_on(lines)) >= len(lines):
        return [lines]
    paragraphs = runs[:1]
    for run in runs[1:]:
        if _is_open(paragraphs[-1][-1]) and _first_letter(run[0]).islower():
            paragraphs[-1] += run
        else:
            paragraphs.append(run)
    return paragraphs


def _is_open(line: str) -> bool:
    return _OPEN.search(line, max(0, len(line) - 8)) is not None


def _is_closed(line: str) -> bool:
    return CLOSED.search(line[-8:]) is not None and not _is_open(line)


def _first_letter(line: str) -> str:
    return next(_FIRST_LETTER.finditer(line))[1]


def _reach(line: str, following: str) -> int:
    """How long a line would be with the next word on it."""
    return len(line) + 1 + next(_FIRST_WORD.finditer(following)).end()


def _runs_on(lines: list[str]) -> list[bool]:
    """For each line break of a paragraph, whether the words around it show that it is within a sentence."""
    if len(lines) == 1:
        return []
    breaks, is_open = list(pairwise(lines)), list(map(_is_open, lines[:-1]))
    long = sorted(map(len, lines))[len(lines) * 9 // 10]
    # In a list of messages or headlines, a small letter at the start of a line says nothing.
    unclosed = [_reach(line, following) for line, following in breaks if not _is_closed(line)]
    is_ragged = len(unclosed) >= 10 and 3 * sum(2 * reach < long for reach in unclosed) > len(unclosed)
    has_capital = _first_letter(lines[0]).isupper()
    if is_ragged or not (has_capital or any(map(_PUNCTUATED.search, lines)) or 10 * sum(is_open) >= len(lines)):
        return is_open

    def continues(line: str, following: str) -> bool:
        letter = _first_letter(following)
        if has_capital:
            return letter.islower() or (bool(_INITIAL.search(line[-3:])) and not _OPENER.match(following))
        is_full = _reach(line, following) > long * _SLACK**2
        return letter.isalpha() and not letter.isupper() and is_full and not _is_closed(line)

    return [is_sure or continues(*pair) for is_sure, pair in zip(is_open, breaks, strict=True)]


def _margin(paragraphs: list[list[str]], evidence: list[list[bool]]) -> float | None:
    """The length from which a line is full, if enough lines run on to show that these paragraphs are wrapped."""
    pairs = [pair for each in zip(paragraphs, evidence, strict=True) for pair in zip(*each, strict=False)]
    lengths = [len(line) for line, runs_on in pairs if runs_on]
    return _SLACK * median(lengths) if lengths and 4 * len(lengths) >= len(pairs) else None


def _unwrapped(lines: list[str], evidence: list[bool], usual: float | None) -> str:
    """A paragraph with a line feed where a line was wrapped, and a NUL after each passage."""
    margin, longest, pieces = _margin([lines], [evidence]), max(map(len, lines)), ["\0"]
    if not margin and _is_closed(lines[-1]):  # names, and German nouns, hide that lines run on
        is_even = all(_reach(*pair) > longest for pair in pairwise(lines))
        margin = usual or (longest if is_even and sum(not _is_closed(line) for line in lines) > 1 else None)
    for at, runs_on in enumerate(evidence):
        line, following = lines[at : at + 2]
        reach, is_closed = _reach(line, following), _is_closed(line)
        is_heading = pieces[-1] == "\0" and not is_closed and _OPENER.match(following)
        if margin:
            is_full = reach > margin
        else:
            is_full = len(line) >= _LEAST_MARGIN and reach > longest and not is_closed and _is_closed(following)
        pieces += [line, "\n" if runs_on or (is_full and not is_heading) else "\0"]
    return "".join([*pieces[1:], lines[-1], "\0"])


def _mended(text: str, is_word: IsWord) -> str:
    """Text without its line feeds. A hyphen before one goes (govern-ment), unless the word has it (well-known)."""
    if "\n" not in text:
        return text
    lower = text.lower()
    seen = set(re.findall(r"[^\W_]+", lower)) | set(re.findall(r"\b(?=([^\W_]+-[^\W_]+))", lower))

    def mend(match: re.Match[str]) -> str:
        left, mark, right = match.groups()
        solid, hyphenated = left + right, f"{left}-{right}"
        if mark == "\u00ad":
            return solid
        if not solid.isalpha() or (right[0].isupper() and not solid.isupper()):
            return hyphenated
        for knows in (seen.__contains__, is_word):
            if knows(solid.lower()) or knows(hyphenated.lower()):
                return solid if knows(solid.lower()) else hyphenated
        if right in ("and", "or", "und", "oder"):  # pre- and post-war
            return f"{left}- {right}"
        return hyphenated if is_word(left.lower()) and is_word(right.lower()) else solid

    count = 1
    while count:  # a word may be divided twice
        text, count = _DIVIDED.subn(mend, text)
    return re.sub(rf"(?<=[{_CJK}])\n(?=[{_CJK}])", "", text).replace("\n", " ")


def _plain(passage: str) -> str:
    """A passage as it would be typed. Chinese and Japanese keep their own marks, which their parsers know."""
    passage = unicodedata.normalize("NFC", passage)
    if re.match(rf"\W*[{_CJK}]", passage):
        return passage
    passage = passage if passage.isascii() else passage.translate(_CHARACTERS)
    for pattern, plain in _SPELLINGS:
        passage = pattern.sub(plain, passage)
    return " ".join(passage.split())
