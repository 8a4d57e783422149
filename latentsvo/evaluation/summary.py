"""An evaluation as a table for people: its compact rows, and the legend that explains them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from latentsvo.evaluation.report import (
    MARK,
    RANKING_NOTE,
    RANKING_TITLES,
    beyond_corpus_notes,
    column,
    headline,
    printed,
)
from latentsvo.evaluation.substitutes import Substitutes
from latentsvo.files.cells import Apart, Figure, Heading
from latentsvo.files.render import html_table

Record = Mapping[str, Any]
Row = dict[str, str]

_LEVELS = (0.05, 0.01, 0.001)  # a p-value gets a star for each that it is under
_BARE = "non-contextualized"
_RATERS = "raters"
_LONG_TITLES = {"rho_all": "ρ all", "rho_mean": "ρ means", "accuracy": "accuracy", **RANKING_TITLES}


class Evaluation(pd.DataFrame):
    """What `evaluate` returns: a DataFrame that Jupyter shows compactly, with its notes. Any part of it is plain."""

    def _repr_html_(self) -> str | None:
        if list(self.columns) != self.attrs.get("columns"):  # changed in place: the compact form would hide that
            return super()._repr_html_()
        return html_table(*summarize(self))


def summarize(result: pd.DataFrame, wide: bool = False) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows to print for a result of `evaluate`, and its notes.

    A figure shares a cell with its interval. Empty columns are left out, and so is the data set if there is only one.
    A `wide` table has a row for each method and a column for each set, with the main figures and no intervals. Stars
    stand for its p-values.
    """
    records = result.to_dict("records")
    rows = _wide_rows(records) if wide else _long_rows(records)
    for row in rows:
        if row["method"] in result.attrs.get("marked", ()):
            row["method"] += MARK
    used = {name for row in rows for name, cell in row.items() if cell}
    notes = [*(_wide_notes(records) if wide else []), *result.attrs.get("notes", [])]
    return [{name: cell for name, cell in row.items() if name in used} for row in rows], notes


def legend(result: pd.DataFrame, wide: bool = False) -> list[str]:
    """The notes that a reader of the table needs, for ``render(rows, "latex", notes)`` or Markdown."""
    records = result.to_dict("records")
    notes = _wide_notes(records) if wide else []
    notes += [RANKING_NOTE] * ("first" in map(headline, records))
    if any(isinstance(cell, Figure) and cell.best for row in summarize(result, wide)[0] for cell in row.values()):
        notes.append(f"Bold: the best method {'in its column' if wide else 'on that set and figure'}.")
    if wide and any(row["method"] == _RATERS for row in records):
        notes.append("raters: the mean ρ between two people.")
    return notes + beyond_corpus_notes(result.attrs.get("marked", ()))


def _figures(row: Record) -> Sequence[str]:
    return {"first": Substitutes.names, "accuracy": ("accuracy",), "rho_all": ("rho_all", "rho_mean")}[headline(row)]


def _cell(row: Record, figure: str, rivals: Sequence[Record], mark: str = "", rest: str = "") -> Figure:
    """The best of two or more `rivals` is marked, with all that are printed the same. The raters do not compete."""
    values = [each[figure] for each in rivals if each["method"] != _RATERS and not math.isnan(each[figure])]
    best = row["method"] != _RATERS and len(values) > 1 and printed(row[figure]) == printed(max(values))
    return Figure("n/a") if math.isnan(row[figure]) else Figure(printed(row[figure]), mark, rest, best)


def _long_rows(records: Sequence[Record]) -> list[Row]:
    several = len({row["dataset"] for row in records}) > 1
    rows: list[Row] = []
    for at, row in enumerate(records):
        name = Apart(row["dataset"]) if at and row["dataset"] != records[at - 1]["dataset"] else row["dataset"]
        rivals = [each for each in records if each["dataset"] == row["dataset"]]
        rows.append({"dataset": name if several else "", **_long_row(row, rivals)})
    return rows


def _long_row(row: Record, rivals: Sequence[Record]) -> Row:
    def cell(figure: str) -> str:
        if figure not in _figures(row):
            return ""
        low, high = (printed(row[column(figure, bound)], 2) for bound in ("ci_low", "ci_high"))
        return _cell(row, figure, rivals, rest=f" [{low}, {high}]" if low else "")

    def p(figure: str) -> str:
        p_value = row.get(column(figure, "p_value"), math.nan)
        return Figure("<.001") if p_value < 0.001 else _plain(p_value)

    cells = {title: cell(figure) for figure, title in _LONG_TITLES.items()}
    return {
        "method": row["method"],
        "condition": row["condition"] or "",
        "covered": f"{row['covered']}/{row['items']}",
        "ρ all": cells.pop("ρ all"),
        "paper": _plain(row["paper"], decimals=2),
        **cells,
        "against": row.get("against") or "",
        "difference": _plain(row.get("difference", math.nan)),
        "p": p(headline(row)),
        **{f"p {RANKING_TITLES[name]}": p(name) for name in Substitutes.names[1:]},
    }


def _plain(value: float, decimals: int = 3) -> str:
    return "" if math.isnan(value) else Figure(printed(value, decimals))


def _wide_rows(records: Sequence[Record]) -> list[Row]:
    columns: dict[tuple[str, str], list[Record]] = defaultdict(list)
    with_bare = {row["dataset"] for row in records if row["condition"] == _BARE}
    for row in records:
        for figure in Substitutes.names if headline(row) == "first" else [headline(row)]:
            columns[_heading(row, figure, row["dataset"] in with_bare), figure].append(row)
    methods = sorted(dict.fromkeys(row["method"] for row in records), key=lambda method: method == _RATERS)
    empty = {name: "" for name, _ in columns}
    rows = {method: {"method": Apart(method) if method == _RATERS else method} | empty for method in methods}
    for (name, figure), rivals in columns.items():
        for row in rivals:
            p_value = row.get(column(figure, "p_value"), math.nan)
            rows[row["method"]][name] = _cell(row, figure, rivals, "*" * sum(p_value < level for level in _LEVELS))
    return list(rows.values())


def _heading(row: Record, figure: str, with_bare: bool) -> str:
    name = str(row["dataset"])
    if part := RANKING_TITLES.get(figure, "bare verb" if row["condition"] == _BARE else ""):
        return Heading(f"{name} ({part})", name, part)
    return Heading(name, name, "in context") if with_bare else name


def _wide_notes(records: Sequence[Record]) -> list[str]:
    sets = {row["dataset"]: headline(row) for row in records}
    titles = {"rho_all": "Spearman's ρ on all judgments", "accuracy": "accuracy"}
    kinds = {title: [name for name in sets if sets[name] == kind] for kind, title in titles.items()}
    said = [title + (f" for {', '.join(of)}" if len(of) < len(sets) else "") for title, of in kinds.items() if of]
    notes = [f"The figures are {'; '.join(said)}."] if said else []
    if against := {row["against"] for row in records if row.get("against")}:
        notes.append(_stars_note(against))
        tested = {row["dataset"] for row in records if row["against"]}
        if untested := [name for name in sets if name not in tested]:
            notes.append(f"No test on {', '.join(untested)}: that method has no figure there, or no other has.")
    return notes


def _stars_note(against: set[str]) -> str:
    """`against` names one method, each time with the condition in which it was met, if it has any."""
    bare = {name for name in against if name.endswith(f":{_BARE}")}
    in_context = {name for name in against if name.endswith(":contextualized")}
    method = next(name.rpartition(":")[0] if name in bare | in_context else name for name in against)
    where = " in the same column" if bare and in_context else " (bare verb)" if bare else " (in context)"
    levels = ", ".join(f"{'*' * stars} p < {printed(level).rstrip('0')}" for stars, level in enumerate(_LEVELS, 1))
    return (
        f"Higher or lower than {method}{where if bare or in_context else ''}: {levels} "
        "(two-sided shuffling test, not corrected for the number of tests)."
    )
