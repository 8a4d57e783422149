"""Reading WordNet's database files, as `man 5 wndb` describes them. Debian's wordnet-base has them."""

from collections.abc import Iterator
from pathlib import Path

ENGLISH = Path(__file__).parents[1] / "latentsvo" / "data" / "english"


def rows(file: Path) -> Iterator[list[str]]:
    """The fields of each line after the licence."""
    return (line.split() for line in file.read_text().splitlines() if not line.startswith(" "))


def senses(folder: Path, part: str) -> dict[str, list[str]]:
    """The synsets of each word of one part of speech, commonest first."""
    return {row[0].replace("_", " "): row[-int(row[2]) :] for row in rows(folder / f"index.{part}")}


def sense_counts(folder: Path) -> dict[tuple[str, int], int]:
    """How often each sense of a verb, numbered from 1, was tagged in WordNet's concordances."""
    keys = ((*key.split("%"), int(sense), int(count)) for key, sense, count in rows(folder / "cntlist.rev"))
    return {(word.replace("_", " "), sense): count for word, rest, sense, count in keys if rest.startswith("2")}


def verb_synsets(folder: Path) -> dict[str, tuple[list[str], list[tuple[str, str]], str]]:
    """Each synset's words, its pointers to other verbs' synsets as (symbol, synset), and its definition."""
    found = {}
    for row in rows(folder / "data.verb"):
        end = 4 + 2 * int(row[3], 16)
        pointers = (row[at : at + 3] for at in range(end + 1, end + 1 + 4 * int(row[end]), 4))
        found[row[0]] = (
            [word.lower().replace("_", " ") for word in row[4:end:2]],
            [(symbol, synset) for symbol, synset, part in pointers if part == "v"],
            " ".join(row[row.index("|") + 1 :]).partition('"')[0],
        )
    return found
