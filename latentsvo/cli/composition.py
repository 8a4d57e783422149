"""train-composition and apply-composition, with the flags and file names of DISSECT's tools."""

import configparser
import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from latentsvo._base.errors import InputError
from latentsvo.cli.ini import apply_config
from latentsvo.files import saving

if TYPE_CHECKING:
    from latentsvo import compose
    from latentsvo.factorize.regression import Learner
    from latentsvo.space.space import Space

logger = logging.getLogger(__name__)


class Trained(StrEnum):
    weighted_add = "weighted_add"
    dilation = "dilation"
    full_add = "full_add"
    lexical_func = "lexical_func"


class Given(StrEnum):
    weighted_add = "weighted_add"
    dilation = "dilation"
    mult = "mult"


class Regression(StrEnum):
    lstsq = "lstsq"
    ridge = "ridge"


class TextFormat(StrEnum):
    sm = "sm"
    dm = "dm"


def _truth(text: str) -> bool:
    if text.lower() not in configparser.ConfigParser.BOOLEAN_STATES:
        raise typer.BadParameter(f"Expected True or False, found {text!r}.")
    return configparser.ConfigParser.BOOLEAN_STATES[text.lower()]


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise typer.BadParameter(f"Expected a finite number such as 0.5, found {text!r}.")


def _numbers(text: str) -> list[float]:
    return [_number(item) for item in text.strip("[](), ").split(",")]


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _truth_option(flag: str, help: str) -> Any:
    return typer.Option(flag, parser=_truth, metavar="True|False", help=help)


def _number_option(flag: str, help: str) -> Any:
    return typer.Option(flag, parser=_number, metavar="NUMBER", help=help)


def _path_option(*flags: str, metavar: str, help: str) -> Any:
    return typer.Option(*flags, parser=_path, metavar=metavar, help=help)


Input = Annotated[Path, _path_option("-i", "--input", metavar="FILE", help="Lines of: element1 element2 phrase.")]
Output = Annotated[Path, _path_option("-o", "--output", metavar="FOLDER", help="Where to write. It may exist.")]
ArgumentSpaces = Annotated[
    str,
    typer.Option(
        "-a", "--arg_space", metavar="SPACE[,SPACE2]", help="A space or vector file. A second one serves element2."
    ),
]
Log = Annotated[Path | None, _path_option("-l", "--log", metavar="FILE", help="Add notes and errors to this file too.")]
Config = Annotated[
    Path | None,
    typer.Argument(
        metavar="CONFIG_FILE",
        is_eager=True,
        callback=apply_config,
        help="An INI file with the long options as keys. Flags override it.",
    ),
]


def train_composition(
    *,
    examples: Input,
    output: Output,
    name: Annotated[Trained, typer.Option("-m", "--model", case_sensitive=False, help="The model to train.")],
    arg_space: ArgumentSpaces,
    phrase_space: Annotated[Path, _path_option("-p", "--phrase_space", metavar="SPACE", help="The observed phrases.")],
    regression: Annotated[
        Regression | None,
        typer.Option("-r", "--regression", case_sensitive=False, help="For full_add and lexical_func. Default: lstsq."),
    ] = None,
    intercept: Annotated[Any, _truth_option("--intercept", "For full_add and lexical_func. Default: True.")] = None,
    crossvalidation: Annotated[
        Any, _truth_option("--crossvalidation", "For ridge. Default: True, unless --lambda is given.")
    ] = None,
    lambda_: Annotated[float | None, _number_option("--lambda", "For ridge: a fixed penalty.")] = None,
    lambda_range: Annotated[
        Any,
        typer.Option(
            "--lambda_range", parser=_numbers, metavar="A,B,...", help="For ridge: the grid. Default: 0,0.5,...,5."
        ),
    ] = None,
    export_params: Annotated[Any, _truth_option("--export_params", "Write the parameters as text too.")] = None,
    log: Log = None,
    config: Config = None,
) -> None:
    """Train a composition model on observed phrase vectors, as DISSECT does."""
    from latentsvo import compose
    from latentsvo.compose.composition import KIND

    with _logging_to(log):
        ridge_flags = {"--crossvalidation": crossvalidation, "--lambda": lambda_, "--lambda_range": lambda_range}
        model: compose.Composition
        if name in (Trained.weighted_add, Trained.dilation):
            _note_unused({"--regression": regression, "--intercept": intercept, **ridge_flags}, f"with -m {name}")
            model = compose.WeightedAdditive() if name is Trained.weighted_add else compose.Dilation()
        else:
            learner: Learner = compose.LeastSquares(intercept is not False)
            if regression is Regression.ridge:
                learner = _ridge(learner.intercept, crossvalidation, lambda_, lambda_range)
            else:
                _note_unused(ridge_flags, "without -r ridge")
            model = (compose.FullAdditive if name is Trained.full_add else compose.LexicalFunction)(learner=learner)

        target = output / f"TRAINED_COMP_MODEL.{name}.{examples.name}"
        saving.check_target(target, KIND)
        model.train(examples, _argument_spaces(arg_space), _open(phrase_space))
        _note_lambdas(model)
        model.save(target)
        if export_params:
            model.export(f"{target}.params")
        logger.info("Wrote %s", target)


def apply_composition(
    *,
    examples: Input,
    output: Output,
    name: Annotated[
        Given | None, typer.Option("-m", "--model", case_sensitive=False, help="A model that needs no training.")
    ] = None,
    load_model: Annotated[
        Path | None, _path_option("--load_model", metavar="FOLDER", help="A trained model, instead of -m.")
    ] = None,
    alpha: Annotated[float | None, _number_option("--alpha", "For weighted_add. Default: 0.5.")] = None,
    beta: Annotated[float | None, _number_option("--beta", "For weighted_add. Default: 1 - alpha.")] = None,
    lambda_: Annotated[float | None, _number_option("--lambda", "For dilation. Default: 2.")] = None,
    arg_space: ArgumentSpaces,
    output_format: Annotated[
        TextFormat | None, typer.Option("--output_format", case_sensitive=False, help="Write the space as text too.")
    ] = None,
    log: Log = None,
    config: Config = None,
    context: typer.Context,
) -> None:
    """Compose a list of phrases into a space, as DISSECT does."""
    from latentsvo import compose

    with _logging_to(log):
        # The two flags are one choice, so either on the command line overrides the other in the file.
        in_file = {key for key in ("name", "load_model") if _comes_from_file(context, key)}
        if name and load_model and len(in_file) == 1:
            name, load_model = (None, load_model) if "name" in in_file else (name, None)
        if (name is None) == (load_model is None):
            raise InputError("Give exactly one of -m (weighted_add, dilation or mult) and --load_model.")

        reason = f"with -m {name}" if name else "with --load_model"
        _note_unused({} if name is Given.weighted_add else {"--alpha": alpha, "--beta": beta}, reason)
        _note_unused({} if name is Given.dilation else {"--lambda": lambda_}, reason)
        model: compose.Composition
        if load_model:
            model = compose.load_composition(load_model)
        elif name is Given.weighted_add:
            model = compose.WeightedAdditive(beta=beta) if alpha is None else compose.WeightedAdditive(alpha, beta)
        elif name is Given.dilation:
            model = compose.Dilation() if lambda_ is None else compose.Dilation(lambda_)
        else:
            model = compose.Multiplicative()

        target = output / f"COMPOSED_SS.{type(model).__name__}.{examples.name}"
        saving.check_target(target, "space")
        space = model.compose(examples, _argument_spaces(arg_space))
        space.save(target)
        logger.info("Wrote %s", target)
        if output_format:
            space.export(f"{target}.{output_format}", output_format.value)


def _ridge(intercept: bool, crossvalidation: bool | None, fixed: float | None, grid: list[float] | None) -> "Learner":
    from latentsvo import compose

    if fixed is not None:
        _note_unused({"--crossvalidation": crossvalidation or None, "--lambda_range": grid}, "with --lambda")
        return compose.Ridge(fixed, intercept)
    if crossvalidation is False:
        raise InputError("With --crossvalidation False, ridge regression needs a --lambda. Give one, or say True.")
    return compose.Ridge(grid, intercept) if grid else compose.Ridge(intercept=intercept)


def _note_unused(flags: dict[str, object], reason: str) -> None:
    """DISSECT's scripts pass the same flags to every model, so a flag that does not apply is not an error."""
    for flag, value in flags.items():
        if value is not None:
            logger.warning("%s has no effect %s.", flag, reason)


def _note_lambdas(model: "compose.Composition") -> None:
    from latentsvo import compose

    if not isinstance(model.learner, compose.Ridge) or len(model.learner.lambdas) == 1:
        return
    if isinstance(model, compose.FullAdditive):
        logger.info("Cross-validation chose lambda %g.", model.lambda_)
    elif isinstance(model, compose.LexicalFunction):
        counts = sorted(Counter(model.lambdas.values()).items())
        choices = ", ".join(f"{value:g} for {count:,}" for value, count in counts)
        logger.info("Cross-validation chose lambda %s of %d function words.", choices, len(model.lambdas))


def _comes_from_file(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "DEFAULT_MAP"


def _open(path: Path) -> "Space":
    from latentsvo.space.space import Space

    return Space.load(path, dtype=None if path.is_dir() else "float64")


def _argument_spaces(text: str) -> "list[Space]":
    names = [text] if _path(text).exists() else [name.strip() for name in text.split(",")]
    if len(names) > 2 or not all(names):
        raise InputError(f"--arg_space takes one space, or two with a comma between them, not {text!r}.")
    return [_open(_path(name)) for name in dict.fromkeys(names)]


@contextmanager
def _logging_to(path: Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    root, handler = logging.getLogger("latentsvo"), logging.FileHandler(path, encoding="utf-8", errors="replace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    root.addHandler(handler)
    try:
        yield
    except (InputError, OSError) as error:  # the command line shows it too, so it goes to the file alone
        handler.handle(logging.makeLogRecord({"msg": str(error), "levelname": "ERROR"}))
        raise
    finally:
        root.removeHandler(handler)
        handler.close()
