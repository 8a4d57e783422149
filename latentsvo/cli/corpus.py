"""The commands that read a corpus."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import latentsvo
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption, Inputs, WeightsOption, with_settings
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.settings import CountSettings
from latentsvo.files import saving
from latentsvo.files.render import render_columns

_ROWS_AT_ONCE = 100_000


Target = Annotated[Path, typer.Option("-o", "--output", help="The Counts folder to write.")]


@with_settings(CountSettings, ReadSettings)
def count(
    corpus: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS...", help="CoNLL-U, WaCky, text or JSON Lines files, folders of them, or tables of triples."
        ),
    ],
    target: Target,
    keep_parse: Annotated[Path | None, typer.Option(help="A new CoNLL-U file for the parse of raw text.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Count on the workers of this Dask scheduler.")
    ] = None,
    **settings: Any,
) -> None:
    """Count the contexts, clauses and adjuncts of a corpus. An interrupted count resumes when it is run again."""
    counts = latentsvo.count(corpus, output=target, keep_parse=keep_parse, scheduler=scheduler, **settings)
    output.note(f"Wrote {target}: {counts.summary()}.")


def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="COUNTS...", help="Folders written by count, or bundled.")],
    target: Target,
    weights: WeightsOption = None,
) -> None:
    """Add up the Counts of separate corpora."""
    saving.check_target(target, "counts")
    counts = latentsvo.merge(folders, weights)
    counts.save(target)
    output.note(f"Wrote {target}: {counts.summary()}.")


@with_settings(ReadSettings)
def triples(inputs: Inputs = None, format: FormatOption = Format.tsv, **options: Any) -> None:
    """Print every subject-verb-object triple with its count."""
    from latentsvo.corpus.inputs import list_triples

    table = list_triples(inputs or None, **options)
    if format == Format.tsv:  # there may be millions, so they go out a batch at a time
        print(*table.column_names, sep="\t")
        for batch in table.to_batches(_ROWS_AT_ONCE):
            sys.stdout.write(render_columns(batch.to_pydict(), format).partition("\n")[2])
    else:
        output.show(table.to_pylist(), format)
    if not len(table):
        output.note("No verb has both a subject and an object. Intransitive and copular clauses give no triple.")
