"""Cells of a printed table that carry more than their text. Each is a string, for the formats that show no more."""

from typing import Self


class Figure(str):
    """A number as it is printed, then its `mark` of significance, then the `rest`, such as an interval.

    A column of figures is aligned at the decimal point. The `best` is bold in Markdown and LaTeX.
    """

    number: str
    mark: str
    rest: str
    best: bool

    def __new__(cls, number: str, mark: str = "", rest: str = "", best: bool = False) -> Self:
        self = super().__new__(cls, number + mark + rest)
        self.number, self.mark, self.rest, self.best = number, mark, rest, best
        return self

    @property
    def before_point(self) -> str:
        return self.number.rpartition(".")[0]


class Heading(str):
    """A column's name. LaTeX writes the `group` once above its neighbouring columns, and the `part` under it."""

    group: str
    part: str

    def __new__(cls, text: str, group: str = "", part: str = "") -> Self:
        self = super().__new__(cls, text)
        self.group, self.part = group, part
        return self


class Apart(str):
    """The first cell of a row that LaTeX sets apart with a rule above it."""
