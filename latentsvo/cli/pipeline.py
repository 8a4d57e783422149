"""The commands that train a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import latentsvo
from latentsvo._base import progress
from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.evaluate import show_evaluation
from latentsvo.cli.options import Format, FormatOption, Inputs, MethodsOption, PlotOption, WeightsOption, with_settings
from latentsvo.corpus.settings import ReadSettings
from latentsvo.files import saving
from latentsvo.files.render import render
from latentsvo.methods.catalog import METHODS, PAPER_METHODS, canonical, needs_of
from latentsvo.methods.settings import TrainSettings

if TYPE_CHECKING:
    from latentsvo.model.model import Model

Vectors = Annotated[
    Path | None,
    typer.Option(help="Outside word vectors (word2vec, GloVe, DISSECT or a space), for the methods that can use them."),
]
Lexicon = Annotated[Path | None, typer.Option(help="A table of related verbs, for informed. None: the English one.")]
Device = Annotated[str, typer.Option(help="Where KL-NMF and the core run: cpu, or cuda with the torch extra.")]


@with_settings(TrainSettings, ReadSettings)
def train(
    target: Annotated[Path, typer.Option("-o", "--output", help="The model folder to write.")],
    inputs: Inputs = None,
    methods: MethodsOption = None,
    vectors: Vectors = None,
    lexicon: Lexicon = None,
    device: Device = "cpu",
    weights: WeightsOption = None,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """Train a model.

    --plot draws the loss at each step of training.
    """
    read = ReadSettings.taken_from(options)
    settings = TrainSettings(**options)
    saving.check_target(target, "model")
    if plot:
        from latentsvo import plots

        if plots.check_target(plot).resolve() == target.resolve():
            raise InputError(f"{plot} cannot be both the model folder and the picture. Give -o and --plot two names.")
        if methods and not any(each.loss for each in needs_of(map(canonical, methods))):
            able = [name for name in METHODS if any(each.loss for each in needs_of([name]))]
            raise InputError(f"Only {', '.join(able)} have a loss to draw. Add one, or leave out --plot.")
    from latentsvo.model.training import Trainer

    model = Trainer(inputs or None, methods, settings, vectors, read, device, lexicon, weights).train()
    _save(model, target)
    if plot and model.losses:
        plots.save(plots.loss(model), plot)
    elif plot:
        output.note(f"{plot} is not written: the corpus is too small to hold triples out, so no loss was measured.")


@with_settings(TrainSettings, ReadSettings)
def run(
    inputs: Inputs = None,
    target: Annotated[Path | None, typer.Option("-o", "--output", help="Keep the model in this folder.")] = None,
    methods: MethodsOption = None,
    vectors: Vectors = None,
    lexicon: Lexicon = None,
    device: Device = "cpu",
    weights: WeightsOption = None,
    format: FormatOption = Format.table,
    **options: Any,
) -> None:
    """Count, train, answer example queries and print the GS2011 table."""
    read = ReadSettings.taken_from(options)
    settings = TrainSettings(**options)
    if target:
        saving.check_target(target, "model")
    from latentsvo.model.training import Trainer

    trainer = Trainer(inputs or None, methods, settings, vectors, read, device, lexicon, weights)
    if not methods:  # the paper's results come first, while the slower methods are still to be learned
        _show_results(trainer.train(only=PAPER_METHODS), format, final=False)
    from latentsvo.model import default

    is_default = not (target or inputs or methods or vectors or lexicon) and (settings, device) == (
        TrainSettings(),
        "cpu",
    )
    model = trainer.train(only=default.METHODS if is_default else None)
    if target:
        _save(model, target)
    elif is_default:
        default.keep_as_default(model)
    else:
        output.note("This model is not kept. To keep one, name a folder with -o.")
    _show_results(model, format, final=True)


def _save(model: Model, target: Path) -> None:
    with progress.step(f"Writing {target}"):
        model.save(target)


def _show_results(model: Model, format: Format, final: bool) -> None:
    """Example queries and the table. In any form but `table`, standard output gets the final table and no more."""
    from latentsvo.evaluation import summarize
    from latentsvo.model.showcase import example_answers

    def show_aside(rows: Sequence[Mapping[str, Any]]) -> None:
        if format == Format.table:
            print(render(rows), flush=True)
        else:
            output.note(render(rows))

    show_aside(example_answers(model))
    result, problems = None, []
    for dataset in ("gs2011", "held-out"):
        try:
            result = latentsvo.evaluate(model, dataset)
            break
        except InputError as error:
            problems.append(f"No {dataset} table: {error}")
    if result is not None and final:
        show_evaluation(result, format)
    elif result is not None:
        show_aside(summarize(result)[0])
    elif final:
        output.show([], format)
    for problem in reversed(problems) if final else ():
        output.note(problem)
