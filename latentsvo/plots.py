"""Pictures of an explanation, an evaluation, a comparison and the loss. They need the `plot` extra, and no display.

Each function returns a Matplotlib Figure that pyplot does not know of. `save` writes one as PNG, SVG or PDF.
"""

from __future__ import annotations

import io
import logging
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from latentsvo._base.errors import InputError, missing_extra
from latentsvo.files.opening import StrPath, check_writable, writing
from latentsvo.files.render import printable
from latentsvo.methods import catalog

try:
    import matplotlib
except ImportError as error:
    raise missing_extra("Pictures need Matplotlib", "plot") from error

from matplotlib import font_manager
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from latentsvo.methods.protocol import Explanation
    from latentsvo.model.model import Model
    from latentsvo.profiles.comparison import Comparison

MAX_FACTORS = 40
MAX_BARS = 100

_FONT = "DejaVu Sans"  # comes with Matplotlib
_FIRST_FOREIGN = "\u0700"  # it has the scripts up to Arabic
_STYLE: dict[Any, Any] = {
    "font.family": _FONT,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "grid.color": "0.9",
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    # Text stays text, and PDF gets TrueType fonts: publishers refuse Type 3.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "latentsvo",
}
_UNDATED: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
"""The formats, with the metadata that makes the same picture the same file."""
_BLUE, _ORANGE, _GREY = "#0072B2", "#D55E00", "#333333"
_CONDITIONS = {"contextualized": (_BLUE, "^", -0.18), "non-contextualized": (_ORANGE, "s", 0.18)}
"""The colour, the marker, and the shift within a method's row."""
_NO_CONDITION = (_GREY, "o", 0.0)
_RANKINGS = {
    "first": (_GREY, "o", -0.3),
    "top3": ("#009E73", "v", -0.1),
    "recall10": ("#CC79A7", "P", 0.1),
    "gap": ("#E69F00", "X", 0.3),
}
_AXES = {
    "rho_all": ("Spearman's ρ, all judgments", 0),
    "accuracy": ("accuracy", 0.5),
    "first": ("substitutes found", 0),
}
"""The label of a set's axis, and where chance is."""
_PUBLISHED: dict[str, Any] = {"marker": "D", "markersize": 6, "markerfacecolor": "none", "linestyle": "none"}
_SLANTED: dict[str, Any] = {"rotation": 50, "ha": "right", "va": "top", "rotation_mode": "anchor"}
_CELL = 0.19  # inches
_LABEL_LENGTH = 32
_TITLE_LENGTH = 24
_PANELS_IN_A_ROW = 3
_log = logging.getLogger(__name__)


class _Picture(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Jupyter shows a plain Figure only once pyplot has been set up."""
        return _encode(self, ".png", 200), {"width": round(100 * self.get_figwidth())}


def explanation(result: Explanation, factors: int = 8) -> Figure:
    """Y, G and Z of a result of `Model.explain`, side by side over the same strongest `factors` of each slot."""
    matrices = getattr(result, "matrices", None)
    if matrices is None:
        raise InputError('Only the latent method has matrices to draw. Use model.explain(..., method="latent").')
    if not 1 <= factors <= MAX_FACTORS:
        raise InputError(f"A picture shows 1 to {MAX_FACTORS} factors, not {factors}.")
    shares = np.array([matrix / (np.abs(matrix).max() or 1) for matrix in matrices])
    rows, columns = _strongest(shares.max(axis=2), factors), _strongest(shares.max(axis=1), factors)
    titles = ("Y: subject and object", "G: the verb alone", "Z = G ⊙ Y: together")

    def names(chosen: list[int]) -> list[str]:
        return [_factor_label(factor, result.factor_words[factor]) for factor in chosen]

    with _picture() as figure:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, matrix, title in zip(panels, shares, titles, strict=True):
            cells = matrix[np.ix_(rows, columns)].clip(0)
            mesh = axes.pcolormesh(cells, cmap="Blues", norm=PowerNorm(0.5, 0, 1), edgecolor="white", linewidth=0.5)
            axes.set(title=title, frame_on=False, ylim=(len(rows), 0))
            axes.set_xticks(np.arange(len(columns)) + 0.5, names(columns), **_SLANTED)
            axes.tick_params(length=0, labelsize=7)
        panels[0].set_yticks(np.arange(len(rows)) + 0.5, names(rows))
        panels[0].set_ylabel("subject factor")
        panels[1].set_xlabel("object factor")
        beside = panels[2].inset_axes((1.07, 0, 0.05, 1))
        figure.colorbar(mesh, beside, ticks=[0, 0.1, 0.5, 1], format=PercentFormatter(1), label="of the largest cell")
        beside.tick_params(labelsize=7)
        triple = " ".join(_label(word, 24) for word in result.words)
        above: dict[str, Any] = {"xytext": (0, 23), "textcoords": "offset points", "ha": "center"}
        panels[1].annotate(triple, (0.5, 1), xycoords="axes fraction", fontsize=10, fontweight="bold", **above)
    _fit_around(figure, 3.2 * _CELL * max(len(columns), 8), _CELL * max(len(rows), 8))
    return figure


def _fit_around(figure: Figure, width: float, height: float) -> None:
    """Give the panels this room in inches, and grow the figure to hold their labels, however long."""
    figure.set_size_inches(width, height)
    figure.subplots_adjust(0, 0, 1, 1, wspace=0.1)
    with _styled():
        box = figure.get_tightbbox().padded(0.1)
    figure.set_size_inches(box.width, box.height)
    left, bottom = -box.x0 / box.width, -box.y0 / box.height
    figure.subplots_adjust(left, bottom, left + width / box.width, bottom + height / box.height)


def _strongest(strengths: np.ndarray, count: int) -> list[int]:
    """Z, Y and G take turns to pick their strongest factor that is left. The picks come in their order in Z."""
    Y, G, Z = strengths
    # Z breaks ties: in Y, all the factors of an open slot are equal.
    queues = [np.lexsort((-Z, -each))[: np.count_nonzero(each > 0)].tolist() for each in (Z, Y, G)]
    chosen: list[int] = []
    for turn in range(3 * count):
        chosen += [factor for factor in queues[turn % 3] if factor not in chosen][:1]
    return sorted(chosen[:count], key=lambda factor: -Z[factor])


def _factor_label(factor: int, words: list[str]) -> str:
    """As many of a factor's words as fit, and its number."""
    count = max((n for n in range(1, len(words) + 1) if len(", ".join(words[:n])) <= _LABEL_LENGTH - 6), default=1)
    return f"{_label(', '.join(words[:count]), _LABEL_LENGTH - 6)} ({factor})"


def evaluation(result: pd.DataFrame) -> Figure:
    """A result of `evaluate`, or some of its rows: a panel for each set, with intervals and the published figures."""
    from latentsvo.evaluation.report import RANKING_TITLES

    needed = {"dataset", "method", "condition", "items", "rho_all", "accuracy", "ci_low", "ci_high", "paper"}
    if not needed <= set(getattr(result, "columns", ())) or result.empty:
        raise InputError("Expected one or more rows of a result of latentsvo.evaluate, with all their columns.")
    methods = sorted(dict.fromkeys(result["method"]), key=lambda name: name == "raters")
    sets = list(dict.fromkeys(result["dataset"]))
    down = math.ceil(len(sets) / _PANELS_IN_A_ROW)
    across = math.ceil(len(sets) / down)
    names = 0.4 + 0.08 * max(len(_label(name)) for name in methods)
    size = names + max(4.2, 2.1 * across), 0.4 + down * (0.8 + 0.3 * len(methods))
    with _picture(figsize=size, layout="constrained") as figure:
        for number, name in enumerate(sets):
            axes = figure.add_subplot(down, across, number + 1)
            _draw_set(axes, result[result["dataset"] == name].to_dict("records"), methods)
            axes.tick_params(axis="y", length=0, labelleft=number % across == 0)
        keys = [
            Line2D([], [], color=colour, marker=marker, markersize=4, label=condition)
            for condition, (colour, marker, _) in _CONDITIONS.items()
            if (result["condition"] == condition).any()
        ]
        if "first" in result and result["first"].notna().any():
            for name, (colour, marker, _) in _RANKINGS.items():
                keys.append(Line2D([], [], color=colour, marker=marker, markersize=4, label=RANKING_TITLES[name]))
        if result["ci_low"].notna().any():
            keys.append(Line2D([], [], color=_GREY, label="95% interval"))
        if result["paper"].notna().any():
            keys.append(Line2D([], [], color=_GREY, label="published", **_PUBLISHED))
        if keys:
            figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 5), frameon=False)
    return figure


def _draw_set(axes: Axes, rows: list[Mapping[str, Any]], methods: list[str]) -> None:
    from latentsvo.evaluation.report import column, headline

    kind = min(map(headline, rows))  # a row with no figure counts as rho_all, which sorts last
    label, chance = _AXES[kind]
    for row, name in product(rows, _RANKINGS if kind == "first" else [kind]):
        colour, marker, shift = _RANKINGS.get(name) or _CONDITIONS.get(row["condition"], _NO_CONDITION)
        height, value = methods.index(row["method"]) + shift, row[name]
        axes.plot(
            [row[column(name, "ci_low")], row[column(name, "ci_high")]], [height, height], color=colour, linewidth=1.2
        )
        axes.plot(value, height, color=colour, marker=marker, markersize=4, gid="measured")
        axes.plot(row["paper"], height, color=colour, markeredgewidth=0.8, gid="published", **_PUBLISHED)
        if math.isnan(value):
            axes.text(0.02, height, "n/a", color=colour, va="center", transform=axes.get_yaxis_transform())
    axes.axvline(chance, color="0.6", linewidth=0.8, zorder=1.8)
    for stripe in range(0, len(methods), 2):
        axes.axhspan(stripe - 0.5, stripe + 0.5, color="0.96", linewidth=0, zorder=0)
    axes.set_yticks(range(len(methods)), [_label(name) for name in methods])
    axes.set(ylim=(len(methods) - 0.5, -0.5), xlabel=label)
    axes.set_title(f"{_set_title(rows[0]['dataset'])}\n{rows[0]['items']:,} items")
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _set_title(name: str) -> str:
    """A registered set as its authors spell it, or a file's path."""
    from latentsvo.evaluation.registry import registered

    if name in registered() and registered()[name].title.lower() == name:
        return registered()[name].title
    return _end_of(name)


def _end_of(path: str) -> str:
    """A path is cut at its start, which tells least."""
    return _label(path if len(path) <= _TITLE_LENGTH else "…" + path[1 - _TITLE_LENGTH :])


def comparison(result: Comparison) -> Figure:
    """A result of `compare`: a panel for each slot, and a bar for each word, to the right for A and the left for B."""
    if not hasattr(result, "names") or not result:
        raise InputError("Expected a result of latentsvo.compare with one or more rows.")
    slots = {row["slot"]: [each for each in result if each["slot"] == row["slot"]] for row in result}
    if (bars := max(map(len, slots.values()))) > MAX_BARS:
        raise InputError(f"A picture shows up to {MAX_BARS} words in a slot, not {bars:,}. Lower --top.")
    with _picture(figsize=(4.2 * len(slots), 1.2 + _CELL * bars), layout="constrained") as figure:
        for axes, (slot, rows) in zip(figure.subplots(1, len(slots), squeeze=False)[0], slots.items(), strict=True):
            rows.sort(key=lambda row: -row["keyness"])
            places, keyness = range(len(rows)), [row["keyness"] for row in rows]
            axes.barh(places, keyness, color=[_BLUE if each >= 0 else _ORANGE for each in keyness])
            axes.axvline(0, color=_GREY, linewidth=0.8)
            axes.set_yticks(places, [_label(row["word"], _TITLE_LENGTH) for row in rows])
            title = f"{slot}s of {_label(result.verb)}" if result.verb else "verbs whose use differs most"
            axes.set(title=title, xlabel="keyness (G²)", ylim=(bars - 0.4, -0.6))
            axes.xaxis.set_major_locator(MaxNLocator(5))
            counts = axes.secondary_yaxis("right")
            counts.set_yticks(places, [f"{row['count_a']:,} : {row['count_b']:,}" for row in rows], color="0.4")
            counts.set_ylabel("count in A : count in B", color="0.4")
            for each in (axes, counts):
                each.tick_params(axis="y", length=0)
                each.spines[["left", "right"]].set_visible(False)
        sides = zip("AB", result.names, (_BLUE, _ORANGE), strict=True)
        keys = [Patch(color=c, label=side if name == side else f"{side}: {_end_of(name)}") for side, name, c in sides]
        figure.legend(handles=keys[::-1], loc="outside lower center", ncols=2, frameon=False)
    return figure


def loss(model: Model) -> Figure:
    """The model's `losses`, a panel for each."""
    if not (losses := model.losses):
        raise InputError("This model has no loss to draw. Train one with --method latent.")
    labels = {each.name: each.loss for each in catalog.needs_of(model.methods) if each.loss}
    with _picture(figsize=(0.4 + 3.2 * len(losses), 2.5), layout="constrained") as figure:
        for number, (name, values) in enumerate(losses.items(), 1):
            title, step, measure = labels[name]
            axes = figure.add_subplot(1, len(losses), number)
            axes.plot(np.arange(1, len(values) + 1), values, color=_BLUE, marker="o", markersize=2.5, linewidth=1.2)
            axes.set(title=title, xlabel=step, ylabel=measure)
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
            axes.ticklabel_format(axis="y", useOffset=False)
            if values.max() >= 10_000:
                axes.yaxis.set_major_formatter("{x:,.10g}")
            axes.grid()
    return figure


def check_target(path: StrPath) -> Path:
    """Refuse a path that `save` could not write. Call it before long work."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in _UNDATED:
        raise InputError(f"{path}: expected a picture's name to end in .png, .svg or .pdf.")
    check_writable(path)
    return path


def save(figure: Figure, path: StrPath, dpi: int = 300) -> None:
    """Write PNG, SVG or PDF, by the suffix. An earlier file is replaced only once the new one is whole."""
    path = check_target(path)
    content = _encode(figure, path.suffix.lower(), dpi)
    with writing(path) as stream:
        stream.write(content)


def _encode(figure: Figure, suffix: str, dpi: int) -> bytes:
    stream = io.BytesIO()
    with _styled() as warned:
        figure.savefig(stream, format=suffix[1:], dpi=dpi, metadata=_UNDATED[suffix], bbox_inches="tight")
    missing = {chr(int(glyph[1])) for each in warned if (glyph := re.match(r"Glyph (\d+)", str(each.message)))}
    if missing and suffix != ".svg":
        _log.warning(
            "No installed font has %s, so boxes are drawn. Save as .svg, or install a font such as Noto Sans for that "
            "script and delete the font list in %s.",
            " ".join(sorted(missing)[:5]),
            matplotlib.get_cachedir(),
        )
    return stream.getvalue()


@contextmanager
def _styled() -> Iterator[list[warnings.WarningMessage]]:
    """Our style. Warnings are kept, so that `_encode` says once what Matplotlib would say for each character."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True, action="always") as warned:
        yield warned


@contextmanager
def _picture(**options: Any) -> Iterator[Figure]:
    """A new figure in our style. For a script that its font lacks, Matplotlib falls back on the installed ones."""
    with _styled():
        figure = _Picture(**options)
        yield figure
        plain = (font.name for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
        others = sorted(
            {name for name in plain if "Last Resort" not in name}, key=lambda name: ("Sans" not in name, name)
        )
        for text in figure.findobj(Text):
            if any(letter >= _FIRST_FOREIGN for letter in text.get_text() if letter.isalpha()):
                text.set(fontfamily=[_FONT, *others, "sans-serif"], fontweight="normal")
            else:
                text.set_fontfamily([_FONT, "sans-serif"])


def _label(text: str, length: int = _LABEL_LENGTH) -> str:
    text = printable(text)
    return text if len(text) <= length else text[: length - 1] + "…"
