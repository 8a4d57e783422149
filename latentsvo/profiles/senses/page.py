"""A verb's senses as HTML: a fragment for Jupyter, and a page. Neither has a script or loads anything."""

from __future__ import annotations

import html
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from latentsvo._base.errors import InputError
from latentsvo.files.opening import StrPath, check_writable, writing
from latentsvo.files.render import printable

if TYPE_CHECKING:
    from latentsvo.profiles.senses import Sense, Senses

# Every rule is under the one class, and colours follow the surrounding text, so that a notebook keeps its own look.
_STYLE = """
.latentsvo-senses { max-width: 46rem; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; text-align: start }
.latentsvo-senses h1 { margin: 0; font-size: 2rem; line-height: 1.2 }
.latentsvo-senses h2 { margin: 0 0 .4rem; font-size: 1.15rem; break-after: avoid }
.latentsvo-senses p { margin: .3rem 0 }
.latentsvo-senses small, .latentsvo-senses dt { font-size: .85rem; font-weight: 400; opacity: .75 }
.latentsvo-senses figure { margin: 1.2rem 0; display: grid; grid-template-columns: fit-content(58%) 1fr auto;
  gap: .35rem .7rem; align-items: center; line-height: 1.25; break-inside: avoid }
.latentsvo-senses figure > span { text-align: end; white-space: nowrap; font-variant-numeric: tabular-nums }
.latentsvo-senses svg { width: 100%; min-width: 3rem; height: 1rem; fill: #3a7dbb }
.latentsvo-senses section { padding: .9rem 0; border-top: 1px solid #8886 }
.latentsvo-senses dl { margin: 0; display: grid; grid-template-columns: auto 1fr; gap: .2rem .8rem;
  align-items: baseline }
.latentsvo-senses dt, .latentsvo-senses dd { margin: 0; padding: 0; width: auto; float: none }
.latentsvo-senses dt { white-space: nowrap }
.latentsvo-senses blockquote { margin: .6rem 0 0; padding: 0 0 0 .7rem; border-left: 3px solid #8886 }
.latentsvo-senses dl, .latentsvo-senses blockquote { break-inside: avoid }
.latentsvo-senses blockquote small { display: block }
.latentsvo-senses mark { padding: 0; color: inherit; background: #f2c23055; font-weight: 600 }
"""
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>The senses of {verb}</title>
</head>
<body style="max-width: 46rem; margin: 1.5rem auto; padding: 0 1rem">
{fragment}
</body>
</html>
"""


class Sentence(Protocol):
    """What the page needs of an `Example`."""

    @property
    def file(self) -> str: ...
    @property
    def sentence_id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def spans(self) -> Sequence[tuple[int, int]]: ...


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def check_target(path: StrPath) -> Path:
    """Refuse a path that `save` could not write. Call it before long work."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: expected a page's name to end in .html.")
    check_writable(path)
    return path


def save(senses: Senses, path: StrPath) -> None:
    with writing(check_target(path)) as stream:
        stream.write(_PAGE.format(verb=_text(senses.verb), fragment=fragment(senses)).encode())


def fragment(senses: Senses) -> str:
    largest, number = senses[0].share, f"{len(senses)} sense{'s' * (len(senses) > 1)}"
    bars = "\n".join(
        f"<div><b>{sense.sense}</b> {_name(sense)}</div>"
        f'<svg aria-hidden="true"><rect width="{sense.share / largest:.1%}" height="100%" rx="2"/></svg>'
        f"<span>{percent(sense.share)}</span>"
        for sense in senses
    )
    sections = "\n".join(_section(sense, senses) for sense in senses)
    return (
        f'<div class="latentsvo-senses tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>\n'
        f"<h1>{_word(senses.verb)}</h1>\n<p>{number}. {_text(senses.basis)} A ~ stands for the verb.</p>\n"
        f'<figure aria-label="The share of each sense">\n{bars}\n</figure>\n{sections}\n</div>'
    )


def _name(sense: Sense) -> str:
    """The nouns of the slot that sets the sense apart."""
    if sum(sense.objects.values()) * 2 >= sum(sense.subjects.values()):
        return "~ " + ", ".join(map(_word, [*sense.objects][:3]))
    return ", ".join(map(_word, [*sense.subjects][:3])) + " ~"


def _section(sense: Sense, senses: Senses) -> str:
    lists = {
        name: [f"{_word(word)}&nbsp;<small>{count:,}</small>" for word, count in nouns.items()]
        for name, nouns in (("Subjects", sense.subjects), ("Objects", sense.objects))
    } | {"Paraphrases": [*map(_word, sense.paraphrases)]}
    rows = "".join(f"<dt>{name}</dt><dd>{', '.join(words)}</dd>" for name, words in lists.items() if words)
    quotes = ""
    if senses.sentences is not None:
        quotes = "\n".join(map(_quote, senses.sentences[sense.sense]))
        quotes = quotes or "<p><small>The corpus has no sentence in this sense.</small></p>"
    heading = f"<h2>{sense.sense}. {_name(sense)} <small>{percent(sense.share)}</small></h2>"
    return f"<section>{heading}\n<dl>{rows}</dl>\n{quotes}</section>"


def _quote(sentence: Sentence) -> str:
    parts, done = [], 0
    for start, stop in sentence.spans:
        start = max(start, done)
        parts.append(f"{_text(sentence.text[done:start])}<mark>{_text(sentence.text[start:stop])}</mark>")
        done = max(stop, done)
    source = f"{_word(Path(sentence.file).name)}, sentence {_word(sentence.sentence_id)}"
    return f'<blockquote dir="auto">{"".join(parts)}{_text(sentence.text[done:])}<small>{source}</small></blockquote>'


def _word(word: str) -> str:
    """A word in a script that runs from right to left stays apart from the number beside it."""
    return f"<bdi>{_text(word)}</bdi>"


def _text(text: str) -> str:
    return html.escape(printable(text))
