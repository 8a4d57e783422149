"""The `score` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import latentsvo
from latentsvo.cli import output
from latentsvo.cli.options import ColumnsOption, Format, MethodOption, ModelOption
from latentsvo.cli.queries import SpacyModel
from latentsvo.files.render import render_columns


def score(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A table of subject, verb, object, or of sentence. For pairs: subject1 to object2, or sentence1, "
            "sentence2.",
        ),
    ],
    model: ModelOption = None,
    method: MethodOption = None,
    columns: ColumnsOption = None,
    spacy_model: SpacyModel = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="How to print the result. None: table on a terminal, else tsv."),
    ] = None,
) -> None:
    """Add to a table the plausibility of each triple, or the similarity of each pair. Either may be in sentences."""
    from latentsvo import scoring
    from latentsvo.methods.catalog import canonical

    # The default model may have to be trained, so the file and the method's name are checked first.
    table, method = scoring.read_phrases(file, columns, spacy_model), method and canonical(method)
    result = scoring.score(latentsvo.load(model), table, method, spacy_model=spacy_model)
    cells = {name: result[name].to_numpy(object, na_value=None).tolist() for name in result.columns}
    sys.stdout.write(render_columns(cells, format or output.bulk_format()))
    sys.stdout.flush()
    kind = "plausibility of each triple" if len(table.layout.required) in (1, 3) else "similarity of each pair"
    output.note(f"score is the {kind}: {result['score'].count():,} of {len(result):,} rows have one.")
