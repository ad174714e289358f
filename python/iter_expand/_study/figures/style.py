"""What all figures share."""

import textwrap
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import IO, Any, NamedTuple

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from iter_expand._core.errors import UsageError

COLUMN_INCHES = 3.5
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
    "svg.fonttype": "none",
    "svg.hashsalt": "0",
}
# Neighbours differ in lightness, so they stay apart in grey.
COLOURS = ["#1b3a6b", "#f2b134", "#2a9d8f", "#b5362f", "#9ec5e8", "#222222", "#d98cb3", "#6b4c9a", "#b8d66b", "#8c8c8c"]
MARKERS = "osD^vP<X>*"
HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\", "++++", "oo"]
METADATA = {"pdf": {"CreationDate": None}, "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]), "png": {}}


class Look(NamedTuple):
    colour: str
    marker: str
    hatch: str
    letter: str

    @classmethod
    def of(cls, index: int) -> "Look":
        turn = index // len(COLOURS)
        letter = ascii_uppercase[index % 26] + (str(index // 26) if index >= 26 else "")
        return cls(
            COLOURS[index % len(COLOURS)], MARKERS[(index + turn) % len(MARKERS)], HATCHES[index % len(HATCHES)], letter
        )

    def ink(self) -> str:
        """For text on this colour."""
        red, green, blue = to_rgb(self.colour)
        return "black" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 else "white"


def looks(names: Iterable[str]) -> dict[str, Look]:
    return {name: Look.of(index) for index, name in enumerate(names)}


def repetitions(counts: Collection[int]) -> str:
    span = f" to {max(counts)}" if max(counts) > min(counts) else ""
    return f"n = {min(counts)}{span}".replace(" ", "\N{NO-BREAK SPACE}")


def new(height: float, caption: str, legend: Sequence[tuple[Artist, str]], width: float = COLUMN_INCHES) -> Figure:
    """`height` is that of the plot. The caption above it and the legend below add their own."""
    lines = textwrap.wrap(caption, int(18 * width))
    entries = [(handle, textwrap.fill(label, int(16 * width))) for handle, label in legend]
    columns = max(1, min(len(entries), int(18 * width) // (6 + max((len(label) for _, label in legend), default=0))))
    legend_lines = -(-sum(1 + label.count("\n") for _, label in entries) // columns)
    figure = Figure(figsize=(width, height + 0.12 * len(lines) + 0.14 * legend_lines + 0.1), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.01, ha="left")
    if entries:
        handles, labels = zip(*entries, strict=True)
        spacing: dict[str, Any] = {
            "handlelength": 1.4,
            "handletextpad": 0.5,
            "columnspacing": 1.0,
            "labelspacing": 0.3,
            "borderpad": 0,
        }
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, **spacing)
    return figure


def log_ticks(axis: Axis, values: Collection[float]) -> None:
    """Plain numbers, as many as the range has room for."""
    span = max(values) / min(values)
    axis.set_major_locator(
        LogLocator(subs=(1,) if span > 60 else (1, 3) if span > 12 else (1, 2, 5) if span > 3 else (1, 1.5, 2, 3, 5, 7))
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def file_format(path: Path) -> str:
    if path.suffix[1:].lower() not in METADATA:
        raise UsageError(f"{path}: a figure is written as .pdf, .svg or .png")
    return path.suffix[1:].lower()


def save(figure: Figure, target: Path | IO[Any], form: str) -> None:
    with rc_context(SETTINGS):
        figure.savefig(target, format=form, dpi=300, metadata=METADATA[form])
