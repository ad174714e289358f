"""What all figures share."""

from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from iter_expand._core.errors import UsageError
from iter_expand._study.looks import Look

COLUMN_INCHES = 3.5
PAGE_INCHES = 7.1
# Of the runs that have no resize.
NO_VARIANT = Look("#1b3a6b", "o")
SETTINGS: Any = {
    "font.size": 7,
    "axes.titlesize": 7,
    "figure.labelsize": 7,
    "figure.titlesize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.4,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "text.parse_math": False,
    # Publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "0",
}
METADATA = {"pdf": {"CreationDate": None}, "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]), "png": {}}


class PaperFigure(Figure):
    """matplotlib takes the kind of font from its settings at the moment of saving, so this saves with ours."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(SETTINGS):
            super().savefig(*arguments, **options)


def keep_fonts_whole(figure: Figure) -> Figure:
    """Has the user's own figure saved without Type 3 fonts too, and otherwise as the user set it."""
    if type(figure) is Figure:
        figure.__class__ = _UsersFigure
    return figure


class _UsersFigure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def marker(look: Look, size: float) -> dict[str, Any]:
    """What `plot` takes to draw a variant's marker."""
    is_full = look.fill == "full"
    return {
        "marker": look.marker,
        "markersize": size,
        "fillstyle": "full" if look.fill == "none" else look.fill,
        "markerfacecolor": "white" if look.fill == "none" else look.colour,
        "markerfacecoloralt": "white",
        "markeredgecolor": "black" if is_full else look.colour,
        "markeredgewidth": 0.3 if is_full else 0.7,
    }


def legend_entry(look: Look) -> Line2D:
    return Line2D([], [], linestyle="", **marker(look, 4.5))


def repetitions(counts: Collection[int]) -> str:
    span = f" to {max(counts)}" if max(counts) > min(counts) else ""
    return f"n = {min(counts)}{span}".replace(" ", "\N{NO-BREAK SPACE}")


def log_ticks(axis: Axis, values: Collection[float]) -> None:
    """Plain numbers, as many as the range has room for."""
    span = max(values) / min(values)
    if span > 2:
        axis.set_major_locator(LogLocator(subs=(1,) if span > 60 else (1, 3) if span > 12 else (1, 2, 5)))
    else:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def file_format(path: Path) -> str:
    if path.suffix[1:].lower() not in METADATA:
        raise UsageError(f"{path}: a figure is written as .pdf, .svg or .png")
    return path.suffix[1:].lower()


def save(figure: Figure, target: Path | IO[Any], form: str) -> None:
    with rc_context(SETTINGS):
        figure.savefig(target, format=form, dpi=300, metadata=METADATA[form])
