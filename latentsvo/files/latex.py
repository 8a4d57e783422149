"""A table as LaTeX, with the rules of booktabs."""

import re
from collections.abc import Sequence
from itertools import groupby

from latentsvo.files.cells import Apart, Figure, Heading

_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",  # after a row's \\, [ and * would be its arguments
        "]": "{]}",
        "*": "{*}",
        "ρ": r"$\rho$",
        "†": r"$^\dagger$",
    }
)


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_SPECIAL))


def number(text: str) -> str:
    """Numbers with a minus sign in place of a hyphen."""
    return re.sub(r"(?<![\de])-", "$-$", escape(text))


def figure(cell: Figure, starts: set[str]) -> str:
    """`starts` are what stands before the point in the cell's column. Room is left for the signs that it lacks."""
    lacking = "".join(sorted(set("".join(starts)) - set(cell.before_point)))
    text = number(cell.number)
    if cell.best:
        text = r"\textbf{" + (r"\boldmath" if "$" in text else "") + text + "}"
    room = rf"\phantom{{{number(lacking)}}}" if lacking else ""
    return room + text + (f"$^{{{cell.mark}}}$" if cell.mark else "") + number(cell.rest)


def table(
    names: Sequence[str], alignment: str, grid: Sequence[Sequence[str]], firsts: Sequence[object], notes: Sequence[str]
) -> str:
    """`grid` is the header and the rows as LaTeX. `firsts` are the first column's cells as they were given."""
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *_header(names, grid[0]), r"\midrule"]
    for row, first in zip(map(_row, grid[1:]), firsts, strict=True):
        lines += [r"\midrule", row] if isinstance(first, Apart) else [row]
    lines += [r"\bottomrule", r"\end{tabular}"]
    if notes:  # the table is measured first, so that the notes are as wide as it is
        under = [r"\noindent\parbox{\wd0}{\usebox0\par\smallskip\footnotesize\raggedright"]
        lines = [r"{\sbox0{%", *lines[:-1], lines[-1] + "}%", *under, *(escape(note) + r"\par" for note in notes), "}}"]
    return "\n".join([r"% The preamble needs \usepackage{booktabs}", *lines])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _header(names: Sequence[str], cells: Sequence[str]) -> list[str]:
    """One line; or the groups, their rules and their parts."""
    groups = [name.group if isinstance(name, Heading) else "" for name in names]
    if not any(groups):
        return [_row(cells)]
    above, rules, first = [], [], 1
    for group, members in groupby(groups):
        width = len(list(members))
        above += [rf"\multicolumn{{{width}}}{{c}}{{{escape(group)}}}"] if group else [""] * width
        rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] if group else []
        first += width
    parts = [escape(name.part) if isinstance(name, Heading) else cell for name, cell in zip(names, cells, strict=True)]
    return [_row(above), " ".join(rules), _row(parts)]
