"""The `task` commands."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from latentsvo._base.errors import InputError, check_choice
from latentsvo.cli import output
from latentsvo.cli.options import Format, FormatOption
from latentsvo.files import saving
from latentsvo.files.render import render
from latentsvo.tasks import published, settings

if TYPE_CHECKING:
    from latentsvo.tasks.entailment import EntailmentModel

task = typer.Typer(help="Judge word vectors on a downstream task.", no_args_is_help=True, rich_markup_mode=None)


def _choice(help: str, choices: Any, *names: str) -> Any:
    return typer.Option(*names, help=f"{help}: {', '.join(choices)}.", metavar="NAME")


VectorsOption = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A space or a vector file, or 'random'. None: from the bundled counts."),
]
SaveOption = Annotated[Path | None, typer.Option("--output", "-o", help="Save the trained model in this folder.")]
LoadOption = Annotated[Path | None, typer.Option(help="Apply the model in this folder, and train none.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31)]
Embeddings = Annotated[str | None, _choice("How word vectors are learned (default: tuned)", settings.EMBEDDINGS)]
Hidden = Annotated[int | None, typer.Option(help="The size of the hidden layer.")]
Epochs = Annotated[int | None, typer.Option(help="The most passes; training stops once the dev score no longer rises.")]
BatchSize = Annotated[int | None, typer.Option(help="Examples in a minibatch.")]
LearningRate = Annotated[float | None, typer.Option(help="AdamW's step size.")]
Dropout = Annotated[float | None, typer.Option(help="The share of units dropped in training.")]


@task.command()
def entailment(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Argument(metavar="[DATA]", help="Splits as JSON. None: the word entailment bake-off.")
    ] = None,
    train: Annotated[Path | None, typer.Option(help="Instead of DATA, a table: left, right, label.")] = None,
    dev: Annotated[Path | None, typer.Option(help="With --train, a table to score on.")] = None,
    split: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run this split only; repeat it for several.")
    ] = None,
    validate: Annotated[
        bool, typer.Option("--validate", help="Score word-disjoint parts of the training set.")
    ] = False,
    vectors: VectorsOption = None,
    combine: Annotated[
        list[str] | None, _choice("Repeatable (default: concatenation and cosine)", settings.COMBINATIONS)
    ] = None,
    cues: Annotated[bool, typer.Option(help="Add the words' spelling and frequency to the vectors.")] = True,
    classifier: Annotated[str, _choice("The classifier", settings.CLASSIFIERS)] = "rbf",
    augment: Annotated[list[str] | None, _choice("Infer training pairs; repeatable", settings.AUGMENTATIONS)] = None,
    seed: Seed = 0,
    save: SaveOption = None,
    load: LoadOption = None,
    apply: Annotated[Path | None, typer.Option(help="Label this table of pairs: left, right.")] = None,
    pair: Annotated[tuple[str, str] | None, typer.Option(help="Label these two words.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Tell synonyms, hypernyms, hyponyms and antonyms apart."""
    from latentsvo.evaluation.fetching import fetch_for_task
    from latentsvo.tasks import relations
    from latentsvo.tasks.entailment import KIND, EntailmentModel, run_splits
    from latentsvo.tasks.entailment import validate as validate_on
    from latentsvo.tasks.vectors import WordVectors, as_vectors

    pairs = ([pair] if pair else []) + (relations.read_pairs(apply) if apply else [])
    _check_options(context, KIND, "apply", "pair")
    if load:
        return _show_relations(EntailmentModel.load(load), pairs, format)
    if validate and (save or pairs):
        raise InputError("--validate keeps no model to save or apply. Run again without it once you have chosen.")
    if train and dev and not data:
        splits = {train.stem: relations.Split(relations.read_examples(train), relations.read_examples(dev))}
    elif train or dev:
        raise InputError("Give either DATA, or both --train and --dev.")
    else:
        splits = relations.read_splits(data or fetch_for_task("entailment"))
    for name in split or ():
        check_choice("split", name, splits)
    splits = {name: splits[name] for name in split or splits}
    words = relations.words_of(example for parts in splits.values() for part in parts for example in part)
    found = WordVectors.random(words, seed=seed) if vectors == "random" else as_vectors(vectors)
    combine = combine or list(settings.DEFAULT_COMBINATIONS)
    options = {"combine": combine, "classifier": classifier, "augment": augment or (), "cues": cues, "seed": seed}
    main = "word_disjoint" if "word_disjoint" in splits else next(iter(splits))
    if validate:
        return _show_scores([{"split": main, **validate_on(splits[main].train, found, **options)}], format)
    rows, models = zip(*run_splits(splits, found, **options), strict=True)
    model = models[[row["trained_on"] for row in rows].index(main)]
    if save:
        model.save(save)
        output.note(f"Saved the model trained on {main} in {save}.")
    if not (data or train):
        for row in rows:
            row["baseline_f1"] = published.ENTAILMENT[row["trained_on"], row["split"]]
    if pairs:
        output.note(render(_by_split(rows)))
    return _show_relations(model, pairs, format) if pairs else _show_scores(rows, format)


def _show_scores(rows: Sequence[dict[str, Any]], format: Format) -> None:
    """One wide row a split for programs; for people, a table of the relations and then one of the splits."""
    if format in (Format.json, Format.csv, Format.tsv):
        return output.show(rows, format)
    by_relation = [
        {name: row[name] for name in ("split", "trained_on") if name in row}
        | {"relation": relation}
        | {measure: row[f"{relation}_{measure}"] for measure in ("precision", "recall", "f1", "support")}
        for row in rows
        for relation in settings.RELATIONS
    ]
    output.show(by_relation, format)
    print()
    output.show(_by_split(rows), format)


def _by_split(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{name: row[name] for name in row if not name.startswith(settings.RELATIONS)} for row in rows]


def _show_relations(model: EntailmentModel, pairs: Sequence[tuple[str, str]], format: Format) -> None:
    lefts, rights = (model.features.vectors.find(words) >= 0 for words in zip(*pairs, strict=True))
    covered = (lefts & rights).tolist()
    if guessed := covered.count(False):
        output.note(f"{guessed:,} of {len(pairs):,} pairs have a word with no vector: their labels are guesses.")
    rows = zip(pairs, model.predict(pairs), covered, strict=True)
    output.show([{"left": a, "right": b, "label": label, "covered": known} for (a, b), label, known in rows], format)


@task.command()
def sentiment(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DATA]", help="A folder or zip with train.txt, dev.txt and test.txt. None: Stanford's treebank."
        ),
    ] = None,
    model: Annotated[list[str] | None, _choice("Repeatable (default: tree-lstm)", settings.SENTIMENT_MODELS)] = None,
    binary: Annotated[bool, typer.Option("--binary", help="Positive or negative, not five classes.")] = False,
    vectors: VectorsOption = None,
    embeddings: Embeddings = None,
    supervision: Annotated[str | None, _choice("Which labels are learned from", settings.SUPERVISIONS)] = None,
    hidden: Hidden = None,
    epochs: Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    dropout: Dropout = None,
    seed: Seed = 0,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="Average this many runs, from --seed up.")] = 1,
    test: Annotated[bool, typer.Option(help="Score the test split. Leave it out while you choose settings.")] = True,
    save: SaveOption = None,
    load: LoadOption = None,
    apply: Annotated[Path | None, typer.Option(help="Label this file of sentences or trees, one a line.")] = None,
    sentence: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Label this sentence or tree; repeatable.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Learn the sentiment of sentences by composing their words. Of several runs, the best on dev is kept."""
    from latentsvo.evaluation.fetching import fetch_for_task
    from latentsvo.tasks import text, trees
    from latentsvo.tasks.sentiment import KIND, SentimentModel, compare

    _check_options(context, KIND, "apply", "sentence")
    kept = SentimentModel.load(load) if load else None
    changes = _changes(context, "binary", "supervision")
    chosen = [kept.settings] if kept else [settings.SentimentSettings.of(m, **changes) for m in model or ["tree-lstm"]]

    def read(line: str) -> tuple[str, trees.Tree]:
        return line, trees.as_tree(line, any(each.needs_parse for each in chosen))

    inputs = [
        *map(read, sentence or ()),
        *(text.parse_lines(apply, read, "a sentence or tree a line") if apply else ()),
    ]
    rows: list[dict[str, Any]] = []
    if kept is None:
        splits = trees.read_treebank(data or fetch_for_task("sentiment"))
        rows, kept = compare(splits, chosen, vectors, range(seed, seed + seeds), test)
        rows = rows if data else [row | published.sentiment(row["model"], binary) for row in rows]
    if save:
        kept.save(save)
    if inputs:
        if rows:
            output.note(render(rows))
        lines, parsed = zip(*inputs, strict=True)
        rows = [
            {"text": line, "label": kept.classes[row.argmax()], "probability": float(row.max())}
            for line, row in zip(lines, kept.probabilities(parsed), strict=True)
        ]
    output.show(rows, format)


@task.command("language-model")
def language_model(
    context: typer.Context,
    text: Annotated[
        Path | None, typer.Argument(metavar="[TEXT]", help="A text file. None: The Tell-Tale Heart.")
    ] = None,
    window: Annotated[int | None, typer.Option(help="How many words to predict from (default: 3).")] = None,
    min_count: Annotated[int | None, typer.Option(help="Rarer words count as unknown (default: 2).")] = None,
    vectors: VectorsOption = None,
    embeddings: Embeddings = None,
    hidden: Hidden = None,
    epochs: Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    dropout: Dropout = None,
    seed: Seed = 0,
    save: SaveOption = None,
    load: LoadOption = None,
    prefix: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Predict the word after this text; repeatable.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many words to list for a prefix.")] = 5,
    format: FormatOption = Format.table,
) -> None:
    """Predict the next word, and compare with count models on the last tenth of the text."""
    from latentsvo.evaluation.fetching import fetch_for_task
    from latentsvo.tasks.language_model import KIND, LanguageModel, compare, read_text, train_language_model

    _check_options(context, KIND, "prefix")
    if load:
        model = LanguageModel.load(load)
    else:
        changes = _changes(context, "window", "min_count", "seed")
        settings.LanguageSettings(**changes)  # checked before any download
        tokens = read_text(text or fetch_for_task("language-model"))
        model = train_language_model(tokens, vectors, **changes)
        if save:
            model.save(save)
        if prefix:
            output.note(render(compare(model, tokens)))
        else:
            output.show(compare(model, tokens), format)
        output.note(f"The models choose among {len(model.words):,} words. An unknown word counts as a wrong guess.")
        if not text:
            output.note(published.LANGUAGE_MODEL)
    if prefix:
        rows = [{"prefix": p, "word": word, "score": score} for p in prefix for word, score in model.predict(p, top)]
        output.show(rows, format)


def _check_options(context: typer.Context, kind: str, *inputs: str) -> None:
    """Before any long work: refuse a folder that cannot be saved to, and options that --load would ignore."""
    given = {
        option.name: option.opts[0]
        for option in context.command.params
        if option.name and getattr(context.get_parameter_source(option.name), "name", "") == "COMMANDLINE"
    }
    if "load" in given:
        if unused := [flag for name, flag in given.items() if name not in ("load", "format", "top", *inputs)]:
            raise InputError(f"--load applies a trained model, so it cannot take {' or '.join(unused)}.")
        if not given.keys() & inputs:
            raise InputError(f"--load needs something to apply the model to: --{' or --'.join(inputs)}.")
    if "save" in given:
        saving.check_target(context.params["save"], kind)


def _changes(context: typer.Context, *names: str) -> dict[str, Any]:
    """The settings of a neural task that the user gave."""
    names += ("embeddings", "hidden", "epochs", "batch_size", "learning_rate", "dropout")
    changes = {name: context.params[name] for name in names if context.params[name] is not None}
    vectors = context.params["vectors"]
    if vectors == "random":
        changes.setdefault("embeddings", "random")
    if vectors and (vectors == "random") != (changes.get("embeddings") == "random"):
        raise InputError(f"--vectors {vectors} and --embeddings {changes['embeddings']} conflict. Leave one out.")
    return changes
