"""The `evaluate` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.options import ColumnsOption, Format, ModelOption, PlotOption
from latentsvo.files.render import FORMATS_WITH_NOTES

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    datasets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DATASET|FILE]...",
            help="Registered sets or their parts, held-out, or files laid out like a set. None: gs2011.",
        ),
    ] = None,
    model: ModelOption = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", help="A method, or all; repeat it for several. None: the default ones."),
    ] = None,
    scores: Annotated[
        list[Path] | None, typer.Option(help="A file of your own scores, for one more row; repeat it for several.")
    ] = None,
    only_scores: Annotated[bool, typer.Option("--only-scores", help="Leave out the model's rows.")] = False,
    items: Annotated[bool, typer.Option("--items", help="Print what there is to score, for --scores.")] = False,
    against: Annotated[
        str | None, typer.Option(metavar="METHOD[:CONDITION]", help="Test every row's difference from this one.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="DATASET", help="The set that FILE is laid out like, if that is unclear.")
    ] = None,
    columns: ColumnsOption = None,
    wide: Annotated[
        bool, typer.Option("--wide", help="A row for each method and a column for each set; --against adds stars.")
    ] = False,
    resamples: Annotated[int, typer.Option(help="Bootstrap resamples. 0: no intervals.")] = 2000,
    shuffles: Annotated[int, typer.Option(help="Shuffles in a test.")] = 10_000,
    seed: Annotated[int, typer.Option(help="Of the resamples and shuffles.")] = 0,
    plot: PlotOption = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="How to print the result. None: table; tsv for --items in a file."),
    ] = None,
) -> None:
    """Compare a model's methods, and your own scores, with human judgments.

    --plot draws each figure with its interval, beside the published ones.
    """
    from latentsvo.evaluation import evaluator
    from latentsvo.evaluation.items import HELD_OUT
    from latentsvo.evaluation.models import own_systems
    from latentsvo.methods.catalog import canonical

    # All that can be refused without the model comes first: the default one may have to be trained.
    if items and (scores or against or methods or wide or plot):
        raise InputError(
            "--items only lists what to score. Leave out --scores, --against, --method, --wide and --plot."
        )
    if only_scores and not scores:
        raise InputError("--only-scores needs a file of scores. Name one with --scores.")
    if plot:
        from latentsvo import plots

        plots.check_target(plot)
    evaluator.check_sampling(resamples, shuffles, seed)
    sets = evaluator.load_sets(datasets or "gs2011", like, columns)
    own = own_systems(scores or [])
    methods = ["all" if name.lower() == "all" else canonical(name) for name in methods or []]
    if against and (name := evaluator.split_condition(against)[0]) not in [system.name for system in own]:
        canonical(name)

    needs_model = HELD_OUT in sets or not (items or only_scores)
    loaded = latentsvo.load(model) if needs_model else None
    if items:
        output.show(evaluator.questions(sets, loaded).to_dict("records"), format or output.bulk_format())
        return
    result = evaluator.evaluate(
        None if only_scores else loaded,
        evaluator.with_held_out(sets, loaded),
        methods,
        scores=own,
        against=against,
        resamples=0 if wide and not plot else resamples,
        shuffles=shuffles,
        seed=seed,
    )
    show_evaluation(result, format or Format.table, wide)
    if plot:
        plots.save(plots.evaluation(result), plot)


def show_evaluation(result: pd.DataFrame, format: Format, wide: bool = False) -> None:
    from latentsvo.evaluation import legend, summarize

    rows, notes = summarize(result, wide)
    for_programs = format in (Format.json, Format.csv, Format.tsv) and not wide
    under = legend(result, wide) if format in FORMATS_WITH_NOTES else []
    output.show(result.to_dict("records") if for_programs else rows, format, under)
    for note in notes:
        if note not in under:
            output.note(note)
