"""The command that compares two corpora."""

from pathlib import Path
from typing import Annotated, Any

import typer

import latentsvo
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption, PlotOption, with_settings
from latentsvo.corpus.settings import ReadSettings


@with_settings(ReadSettings)
def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A corpus file or folder, Counts, triples, or bundled.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Likewise.")],
    verb: Annotated[str | None, typer.Argument(metavar="[VERB]", help="None: the verbs that differ most.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many verbs, or nouns for each slot and side.")] = 10,
    min_keyness: Annotated[
        float | None, typer.Option(help="Leave out smaller differences. None: those that chance could give.")
    ] = None,
    plot: PlotOption = None,
    format: FormatOption = Format.table,
    **options: Any,
) -> None:
    """The verbs whose use differs most between A and B, or the subjects and objects of VERB typical of each.

    Keyness is the log-likelihood G2: positive for A, and negative for B.
    """
    if plot:
        from latentsvo import plots

        plots.check_target(plot)
    result = latentsvo.compare(a, b, verb, topn=top, min_keyness=min_keyness, **options)
    if plot and result:
        plots.save(plots.comparison(result), plot)
    elif plot:
        output.note(f"{plot} is not written: there is no difference to draw.")
    output.show(result, format)
