"""The commands that build, search and export spaces."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption
from latentsvo.files import saving
from latentsvo.files.opening import as_paths, suffix

space = typer.Typer(help="Build, search and export spaces of vectors.", no_args_is_help=True, rich_markup_mode=None)

Weighting = StrEnum("Weighting", ["ppmi", "epmi", "plmi", "plog", "none"])
Size = StrEnum("Size", ["sum", "length"])
Loss = StrEnum("Loss", ["kl", "frobenius"])
Normalization = StrEnum("Normalization", ["row", "all", "none"])
Measure = StrEnum("Measure", ["cos", "dot", "euclidean", "lin", "dot_prod"])
FileFormat = StrEnum("FileFormat", ["sm", "dm", "word2vec", "word2vec-binary", "glove"])

SpaceArgument = Annotated[
    Path, typer.Argument(metavar="SPACE", help="A Space folder, a word2vec or GloVe file, or DISSECT's .sm or .dm.")
]


@space.command()
def build(
    target: Annotated[Path, typer.Option("-o", "--output", help="The Space folder to write.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT]...",
            help="Vector files or spaces (several are stacked), or what train takes. None: bundled.",
        ),
    ] = None,
    weighting: Annotated[
        Weighting | None,
        typer.Option("-w", "--weighting", case_sensitive=False, help="None: ppmi for a corpus, none for vectors."),
    ] = None,
    smoothing: Annotated[float | None, typer.Option(help="PPMI raises context counts to this power, as 0.75.")] = None,
    shift: Annotated[float | None, typer.Option(help="PPMI subtracts the logarithm of this.")] = None,
    select: Annotated[int | None, typer.Option(min=1, help="Keep this many columns.")] = None,
    select_by: Annotated[Size | None, typer.Option(case_sensitive=False, help="None: sum.")] = None,
    svd: Annotated[int | None, typer.Option(min=1, help="Reduce to this rank by SVD.")] = None,
    nmf: Annotated[int | None, typer.Option(min=1, help="Reduce to this rank by NMF.")] = None,
    nmf_loss: Annotated[Loss | None, typer.Option(case_sensitive=False, help="None: kl.")] = None,
    normalize: Annotated[
        Normalization | None, typer.Option(case_sensitive=False, help="row: to length 1. all: to a total of 1.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the reduction.")] = 0,
    core: Annotated[
        Path | None, typer.Option(help="Take this space's steps, with its statistics: build a peripheral space.")
    ] = None,
    phrases: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND",
            help="With --core, the rows are the corpus's adjective-noun, verb-object, subject-verb or triple "
            "phrases, and examples.txt is written into the folder. Repeat it for several kinds.",
        ),
    ] = None,
) -> None:
    """Build a space: weighting, selection, reduction and normalisation, in that order."""
    from latentsvo.space import building

    is_ppmi = weighting in ("ppmi", None)
    options = (weighting, smoothing, shift, select, svd, nmf, normalize)
    for is_wrong, message in [
        (svd and nmf, "Give --svd or --nmf, not both."),
        ((smoothing, shift) != (None, None) and not is_ppmi, "--smoothing and --shift belong to --weighting ppmi."),
        (select_by and not select, "--select-by needs --select."),
        (nmf_loss and not nmf, "--nmf-loss needs --nmf."),
        (phrases and not core, "--phrases needs --core, the space of the words. Build that first."),
        (core and any(option is not None for option in options), "With --core the steps are the core space's own."),
    ]:
        if is_wrong:
            raise typer.BadParameter(message)
    saving.check_target(target, "space")
    paths, examples = as_paths(inputs or []), None
    if core and phrases:
        words = latentsvo.Space.load(core)
        raw, examples = building.phrase_space(paths, [kind.lower() for kind in phrases])
        built = words.peripheral(raw)
    elif core:
        built = latentsvo.Space.load(core).peripheral(building.word_space(paths)[0])
    else:
        selection, factors = (select, str(select_by or "sum")), (nmf, str(nmf_loss or "kl"))
        built = building.build(paths, weighting, smoothing, shift, selection, svd, factors, normalize, seed)
    built.save(target)
    output.note(f"Wrote {target}: {built.summary()}.")
    if examples:
        building.write_examples(examples, target)
        output.note(f"Wrote {target / building.EXAMPLES}: {len(examples):,} examples for train-composition.")


@space.command()
def neighbours(
    source: SpaceArgument,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Labels, or plain words: car for car-n.")],
    top: Annotated[int, typer.Option("-n", "--top", min=1, help="How many neighbours of each word.")] = 10,
    measure: Annotated[Measure, typer.Option("-m", "--measure", case_sensitive=False)] = Measure.cos,
    among: Annotated[Path | None, typer.Option(help="Look for the neighbours in this space instead.")] = None,
    include_self: Annotated[bool, typer.Option("--include-self", help="List the word too, as DISSECT does.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """The rows most like each WORD."""
    vectors, other = latentsvo.Space.load(source), latentsvo.Space.load(among) if among else None
    labels = [vectors.resolve(word) for word in words]
    rows = []
    for label, found in zip(labels, vectors.all_neighbours(labels, top, measure, other, include_self), strict=True):
        if not vectors.vectors([label]).any():
            output.note(f"The vector of {label!r} is all zeros, so its neighbours mean nothing.")
        rows += [{"query": label, "word": word, "score": score} for word, score in found]
    output.show(rows, format)


@space.command()
def export(
    source: SpaceArgument,
    target: Annotated[
        Path, typer.Option("-o", "--output", help="The file, or the prefix of sm and dm. Add .gz to compress.")
    ],
    format: Annotated[
        FileFormat | None,
        typer.Option(case_sensitive=False, help="None: by the suffix .sm, .dm or .bin, and otherwise word2vec."),
    ] = None,
) -> None:
    """Write a space as a file for other programs."""
    chosen = format or {".sm": "sm", ".dm": "dm", ".bin": "word2vec-binary"}.get(suffix(target), "word2vec")
    if source.is_file() and target.is_file() and source.samefile(target):
        raise InputError(f"{target} is the input itself. Choose another path.")
    written = latentsvo.Space.load(source).export(target, str(chosen))
    output.note(f"Wrote {', '.join(map(str, written))}.")
