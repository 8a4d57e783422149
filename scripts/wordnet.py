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
