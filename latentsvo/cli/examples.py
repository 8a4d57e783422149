"""The `examples` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

import latentsvo
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption, with_settings
from latentsvo.corpus.settings import ReadSettings


@with_settings(ReadSettings)
def examples(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="A noun or pronoun, or _ for any or none.")],
    verb: Annotated[str, typer.Argument(metavar="VERB", help="A verb, or _ for any.")],
    object: Annotated[str, typer.Argument(metavar="OBJECT", help="A noun or pronoun, or _ for any or none.")],
    corpus: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="CoNLL-U, WaCky, text or JSON Lines files, or folders of them."),
    ],
    top: Annotated[int, typer.Option(min=1, help="How many sentences at most.")] = 10,
    format: FormatOption = Format.table,
    **settings: Any,
) -> None:
    """The sentences of a corpus that gave a triple, with its words in [brackets]: a row each time it was counted."""
    found = latentsvo.examples(subject, verb, object, corpus, top, **settings)
    output.show(
        [{"file": each.file, "sentence_id": each.sentence_id, "sentence": each.marked()} for each in found], format
    )
