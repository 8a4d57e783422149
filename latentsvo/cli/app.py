"""The table of commands."""

from importlib import import_module
from typing import Annotated

import typer

import latentsvo

# Each command's module holds a function of that name, or a Typer for a group of commands.
_MODULES = {
    "run": "pipeline",
    "count": "corpus",
    "merge": "corpus",
    "triples": "corpus",
    "examples": "examples",
    "train": "pipeline",
    "similar": "queries",
    "explain": "queries",
    "predict": "queries",
    "senses": "senses",
    "compare": "compare",
    "score": "score",
    "evaluate": "evaluate",
    "space": "space",
    "train-composition": "composition",
    "apply-composition": "composition",
    "task": "tasks",
}


def build_app(first_argument: str) -> typer.Typer:
    """The application. If `first_argument` names a command it has only that one, which keeps a query's start short."""
    app = typer.Typer(
        help=latentsvo.__doc__,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        callback=_options,
    )
    for name in [first_argument] if first_argument in _MODULES else _MODULES:
        command = getattr(import_module(f"latentsvo.cli.{_MODULES[name]}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"latentsvo {latentsvo.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass
