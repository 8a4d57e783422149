"""The `senses` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption, ModelOption, with_settings
from latentsvo.corpus.settings import ReadSettings
from latentsvo.profiles.senses import Sense
from latentsvo.profiles.senses.page import check_target


@with_settings(ReadSettings)
def senses(
    verb: Annotated[str, typer.Argument(metavar="VERB")],
    model: ModelOption = None,
    top: Annotated[int, typer.Option(min=1, help="How many words in each list.")] = 5,
    page: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write the senses as a web page.")] = None,
    corpus: Annotated[
        list[Path] | None,
        typer.Option("--corpus", metavar="CORPUS", help="A file or folder to take the page's sentences from."),
    ] = None,
    format: FormatOption = Format.table,
    **settings: Any,
) -> None:
    """The senses of VERB, each with its share, its typical subjects and objects, and its paraphrases."""
    if corpus and not page:
        raise InputError("--corpus gives the sentences of a page. Add --page FILE.html, or use `latentsvo examples`.")
    if not corpus and ReadSettings(**settings) != ReadSettings():
        raise InputError("The options for reading a corpus need one. Add --corpus, or leave them out.")
    if page:
        check_target(page)
    found = latentsvo.load(model).senses(verb, top)
    if corpus:
        from latentsvo.profiles.sense_sentences import add_sentences

        add_sentences(found, corpus, **settings)
    if page:
        found.save(page)
    output.show([row for sense in found for row in _rows(sense, format)], format)
    output.note(found.basis)


def _rows(sense: Sense, format: Format) -> list[dict[str, Any]]:
    """A terminal gets a line for each list of words, since the three side by side would not fit."""
    if format is Format.json:
        return [sense.row()]
    head = {"sense": sense.sense, "share": sense.share}
    lists = {
        name: ", ".join(f"{word} ({count})" for word, count in nouns.items())
        for name, nouns in (("subjects", sense.subjects), ("objects", sense.objects))
    } | {"paraphrases": ", ".join(sense.paraphrases)}
    if format is not Format.table:
        return [head | lists]
    lines = [{"list": name, "words": words} for name, words in lists.items() if words] or [{}]
    return [head | lines[0], *lines[1:]]
