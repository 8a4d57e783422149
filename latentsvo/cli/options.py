"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from enum import StrEnum
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer


def with_settings(*classes: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command that takes ``**settings`` an option for each field of some classes of settings."""

    def add(command: Callable[..., None]) -> Callable[..., None]:
        *parameters, _ = inspect.signature(command, eval_str=True).parameters.values()
        for each in (each for settings in classes for each in fields(settings)):
            option: Any = Annotated[each.type, typer.Option(help=each.metadata["help"])]
            parameters.append(Parameter(each.name, Parameter.KEYWORD_ONLY, default=each.default, annotation=option))
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return add


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    tsv = "tsv"
    markdown = "markdown"
    latex = "latex"


ColumnsOption = Annotated[
    str | None, typer.Option(help="The columns of FILE, as subject=agent,verb=action,... or _,subject,verb,object.")
]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
BulkFormat = Annotated[
    Format | None,
    typer.Option(
        "--format", case_sensitive=False, help="How to print the result. None: table, or tsv for a FILE off a terminal."
    ),
]
Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[INPUT]...",
        help="Corpus files as for count, folders of them, Counts, tables of triples, or the word bundled for the "
        "bundled counts. None: bundled.",
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", help="A folder written by train. None: the default model, trained once.")
]
PlotOption = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", help="Also draw a picture, as .png, .svg or .pdf. Needs the plot extra."),
]
WeightsOption = Annotated[
    str | None, typer.Option(metavar="N,N...", help="How many times each input counts, as 1,50. None: once each.")
]
MethodOption = Annotated[str | None, typer.Option("--method", help="The method. None: the model's best.")]
MethodsOption = Annotated[
    list[str] | None, typer.Option("--method", help="A method; repeat it for several. None: the default ones.")
]
