"""The `score` command."""

from pathlib import Path
from typing import Annotated

import typer

import latentsvo
from latentsvo.cli import output
from latentsvo.cli.options import BulkFormat, ColumnsOption, MethodOption, ModelOption
from latentsvo.cli.queries import SpacyModel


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
    format: BulkFormat = None,
) -> None:
    """Add to a table the plausibility of each triple, or the similarity of each pair. Either may be in sentences."""
    from latentsvo import scoring
    from latentsvo.methods.catalog import canonical

    # The default model may have to be trained, so the file and the method's name are checked first.
    table, method = scoring.read_phrases(file, columns, spacy_model), method and canonical(method)
    result = scoring.score(latentsvo.load(model), table, method, spacy_model=spacy_model)
    output.show_frame(result, format)
    kind = "plausibility of each triple" if len(table.layout.required) in (1, 3) else "similarity of each pair"
    output.note(f"score is the {kind}: {result['score'].count():,} of {len(result):,} rows have one.")
