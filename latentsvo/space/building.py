"""Spaces from whatever a user names: vector files, a corpus or its counts, and the phrases counted in it."""

from collections.abc import Sequence
from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo._base.words import label
from latentsvo.corpus import inputs
from latentsvo.corpus.readers.formats import SUFFIXES_OF, Format, sure_format
from latentsvo.counts.bundled import located
from latentsvo.counts.counts import PHRASE_KINDS, Counts
from latentsvo.counts.settings import USUAL_PHRASES
from latentsvo.files import storage
from latentsvo.files.opening import reading, suffix, writing
from latentsvo.space.formats import text
from latentsvo.space.space import Space

Example = tuple[str, str, str]
EXAMPLES = "examples.txt"


def build(
    paths: Sequence[Path],
    weighting: str | None,
    smoothing: float | None,
    shift: float | None,
    select: tuple[int | None, str],
    svd: int | None,
    nmf: tuple[int | None, str],
    normalize: str | None,
    seed: int,
) -> Space:
    """The space of the inputs after the steps of ``latentsvo space build``. With no `weighting`, a corpus gets PPMI."""
    space, is_corpus = word_space(paths)
    if weighting == "ppmi" or (weighting is None and (is_corpus or (smoothing, shift) != (None, None))):
        space = space.ppmi(1.0 if smoothing is None else smoothing, 1 if shift is None else shift)
    elif weighting not in (None, "none"):
        space = getattr(space, str(weighting))()
    if select[0]:
        space = space.select(select[0], select[1])
    if svd:
        space = space.svd(svd, seed)
    if nmf[0]:
        space = space.nmf(nmf[0], seed, nmf[1])
    if normalize not in (None, "none"):
        space = space.normalize() if normalize == "row" else space.normalize_all()
    return space


def write_examples(examples: Sequence[Example], folder: Path) -> None:
    with writing(folder / EXAMPLES) as stream:
        stream.writelines(("\t".join(example) + "\n").encode() for example in examples)


def holds_vectors(path: Path) -> bool:
    """Whether an input is for `Space.load`, and not a corpus, Counts or a table of triples."""
    if path.is_dir():
        return storage.kind_of(path) == "space"
    if not path.is_file():
        return suffix(path) not in SUFFIXES_OF[Format.CONLLU] + SUFFIXES_OF[Format.TABLE]
    if sure_format(path) not in (None, Format.TABLE):
        return False
    if suffix(path) not in (*SUFFIXES_OF[Format.TABLE], ".txt"):
        return True
    with reading(path) as stream:
        head = stream.read(1 << 16).decode("latin-1")
    # Triples have words in their second and third places, where vectors have numbers.
    lines = [line.replace(",", " ").replace(";", " ").split()[1:3] for line in head.splitlines() if line.strip()][:9]
    return 2 * sum(any(map(text.is_numeric, fields)) for fields in lines) > len(lines)


def word_space(paths: Sequence[Path]) -> tuple[Space, bool]:
    """The space of the inputs, and whether it holds the counts of a corpus. No input means the bundled counts."""
    paths = list(map(located, paths))
    vector_files = [path for path in paths if holds_vectors(path)]
    if not vector_files:
        return Space.from_counts(inputs.to_counts(paths or None)), True
    first, *others = map(Space.load, vector_files)
    if len(vector_files) < len(paths):
        raise InputError(f"{vector_files[0]} holds vectors, and other inputs a corpus. Give one kind at a time.")
    try:
        return first.stack(*others) if others else first, False
    except InputError as error:
        raise InputError(f"Stacking {', '.join(map(str, paths))}: {error}") from error


def phrase_space(paths: Sequence[Path], kinds: Sequence[str]) -> tuple[Space, list[Example]]:
    """The context counts of the phrases of some PHRASE_KINDS, and a (function, argument, phrase) example of each.

    The function is the adjective or the verb. That of a triple is its verb with the object.
    """
    if not kinds or not set(kinds) <= set(PHRASE_KINDS):
        raise InputError(f"Expected kinds of phrase among {', '.join(PHRASE_KINDS)}, found {list(kinds)}.")
    paths = list(map(located, paths))
    if vector_files := [path for path in paths if holds_vectors(path)]:
        raise InputError(f"--phrases needs a corpus or its counts, and {vector_files[0]} is neither.")
    counts = inputs.to_counts(paths or None, phrases=USUAL_PHRASES)
    spaces, examples = [], []
    for kind in dict.fromkeys(kinds):
        if kind not in counts.phrases or not len(counts.phrases[kind].words):
            raise InputError(
                f"These counts hold no {kind} phrases. Count a parsed corpus with "
                f"`latentsvo count CORPUS --phrases {USUAL_PHRASES} -o COUNTS`, and give COUNTS here."
            )
        spaces.append(Space(counts.phrases[kind].windows, counts.phrase_labels(kind), counts.contexts))
        examples += _examples(counts, kind, spaces[-1].rows)
    return spaces[0].stack(*spaces[1:]) if spaces[1:] else spaces[0], examples


def _examples(counts: Counts, kind: str, phrases: list[str]) -> list[Example]:
    columns = []
    for name, numbers in zip(PHRASE_KINDS[kind], counts.phrases[kind].words.T.tolist(), strict=True):
        words = counts.vocabulary(name).words
        columns.append([label(words[number], name) for number in numbers])
    if PHRASE_KINDS[kind][0] == "noun":  # the subject is the argument of the rest
        columns = [list(map("_".join, zip(*columns[1:], strict=True))), columns[0]]
    return list(zip(*columns, phrases, strict=True))
