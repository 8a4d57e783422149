"""The commands that ask a model about one triple."""

from pathlib import Path
from typing import Annotated, Any

import typer

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.options import BulkFormat, ColumnsOption, Format, FormatOption, MethodOption, ModelOption, PlotOption
from latentsvo.methods.catalog import canonical

Subject = Annotated[str, typer.Argument(metavar="SUBJECT", help="A noun, or _ for none.")]
Verb = Annotated[str, typer.Argument(metavar="VERB")]
Object = Annotated[str, typer.Argument(metavar="OBJECT", help="A noun, or _ for none.")]
_SUBJECT_OR_SENTENCE = typer.Argument(
    metavar="SUBJECT", help="A noun, or _ for none. Or, alone and in quotes, a whole sentence."
)
OptionalVerb = Annotated[str | None, typer.Argument(metavar="VERB")]
OptionalObject = Annotated[str | None, typer.Argument(metavar="OBJECT", help="A noun, or _ for none.")]
SpacyModel = Annotated[
    str | None, typer.Option(help="The spaCy model, or its folder, that parses a sentence. None: en_core_web_sm.")
]
Top = Annotated[int, typer.Option(min=1, help="How many answers.")]


def _load_with_triple(
    model: Path | None, subject: str, verb: str | None, object: str | None, spacy_model: str | None
) -> tuple["latentsvo.Model", tuple[str, str, str]]:
    """The model, and the triple that three arguments name or that a single one holds as a sentence."""
    if verb is not None:
        if object is None:
            raise typer.BadParameter(
                "found two arguments. Give SUBJECT VERB OBJECT, with _ for none, or one sentence in quotes."
            )
        if spacy_model:
            raise InputError("Three arguments need no parser. Leave out --spacy-model, or give one sentence in quotes.")
        return latentsvo.load(model), (subject, verb, object)
    from latentsvo.corpus import sentences

    sentences.require_parser(spacy_model)  # the default model may have to be trained
    loaded = latentsvo.load(model)
    found = sentences.main_triple(subject, spacy_model, loaded.words.verbs.language)
    return loaded, (found[0] or "_", found[1] or "_", found[2] or "_")


def similar(
    subject: Annotated[str | None, _SUBJECT_OR_SENTENCE] = None,
    verb: OptionalVerb = None,
    object: OptionalObject = None,
    file: Annotated[Path | None, typer.Option(help="A table of triples or sentences, in place of one.")] = None,
    columns: ColumnsOption = None,
    model: ModelOption = None,
    method: MethodOption = None,
    top: Top = 10,
    spacy_model: SpacyModel = None,
    format: BulkFormat = None,
) -> None:
    """The verbs closest to VERB as it is used with SUBJECT and OBJECT, or to the main verb of a sentence."""
    if (file is None) == (subject is None) or (columns and not file):
        raise typer.BadParameter("give SUBJECT VERB OBJECT, or one sentence in quotes, or --file and any --columns.")
    if file:
        from latentsvo import scoring

        table = scoring.read_phrases(file, columns, spacy_model, pairs=False)
        result = scoring.similar(latentsvo.load(model), table, method, topn=top, spacy_model=spacy_model)
        output.show_frame(result, format)
        output.note(f"{len(table) - result['reason'].count():,} of {len(table):,} rows have answers.")
        return
    loaded, triple = _load_with_triple(model, str(subject), verb, object, spacy_model)
    rows: list[dict[str, Any]] = [
        {"word": word, "score": score} for word, score in loaded.most_similar(*triple, top, method)
    ]
    if loaded.traits(method).beyond_corpus:
        relations = loaded.relations(triple, [row["word"] for row in rows], method)
        rows = [row | {"relation": relation} for row, relation in zip(rows, relations, strict=True)]
    output.show(rows, format or Format.table)


def predict(
    subject: Subject,
    verb: Verb,
    object: Object,
    model: ModelOption = None,
    method: MethodOption = None,
    top: Top = 10,
    format: FormatOption = Format.table,
) -> None:
    """The likeliest words for the slot marked _, or with no such slot, the triple's plausibility."""
    from latentsvo.model.fields import is_blank

    loaded, triple = latentsvo.load(model), (subject, verb, object)
    if any(map(is_blank, triple)):
        _show_words(loaded.predict(*triple, topn=top, method=method), format)
    else:
        _show_words([(" ".join(triple), loaded.plausibility(*triple, method=method))], format)


def _show_words(answers: list[tuple[str, float]], format: Format) -> None:
    output.show([{"word": word, "score": score} for word, score in answers], format)


def explain(
    subject: Annotated[str, _SUBJECT_OR_SENTENCE],
    verb: OptionalVerb = None,
    object: OptionalObject = None,
    model: ModelOption = None,
    method: MethodOption = None,
    top: Top = 5,
    plot: PlotOption = None,
    spacy_model: SpacyModel = None,
    format: FormatOption = Format.table,
) -> None:
    """Show why a triple, or the main clause of a sentence, is read as it is.

    By default, the strongest factor pairs of the latent model's Y (the nouns), G (the verb) and Z (the verb with these
    nouns). With --method sense, the corpus arguments that carry the scores of VERB and of the verbs closest to it.
    --plot draws Y, G and Z side by side.
    """
    if plot:
        from latentsvo import plots

        plots.check_target(plot)
        if (method := canonical(method or "latent")) != "latent":
            raise InputError(f"--plot draws the matrices of the latent method. Leave out --plot or --method {method}.")
    loaded, triple = _load_with_triple(model, subject, verb, object, spacy_model)
    result = loaded.explain(*triple, topn=top, method=method)
    if plot:
        plots.save(plots.explanation(result), plot)
    output.show(result, format)
    for note in result.notes:
        output.note(note)
