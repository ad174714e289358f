"""Each ratio of a comparison with its interval."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from iter_expand._study.figures.layout import new
from iter_expand._study.figures.style import COLUMN_INCHES, SETTINGS, log_ticks

LOOKS = {
    "slower": ("#b5362f", ">"),
    "faster": ("#2a9d8f", "<"),
    "same": ("#222222", "o"),
    "inconclusive": ("white", "o"),
}
LONGEST_LABEL = 70
# A taller figure cannot be drawn as an image. Those that changed come first, so they are the ones kept.
MOST_ROWS = 1000


def changes(rows: Sequence[tuple[str, float, float | None, float | None, str]], margin: float) -> Figure:
    """A row is a label, the ratio, the ends of its interval, and the verdict."""

    def marker(verdict: str) -> dict[str, Any]:
        colour, shape = LOOKS[verdict]
        return {
            "marker": shape,
            "markerfacecolor": colour,
            "markeredgecolor": "black",
            "markeredgewidth": 0.4,
            "markersize": 4,
            "linestyle": "",
        }

    caption = f"Ratios with their 95% intervals. The band is the margin of {margin:.0%}."
    if len(rows) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(rows)}."
    rows = rows[:MOST_ROWS]
    labels = [row[0] if len(row[0]) <= LONGEST_LABEL else "…" + row[0][1 - LONGEST_LABEL :] for row in rows]
    with rc_context(SETTINGS):
        verdicts = [verdict for verdict in LOOKS if any(row[4] == verdict for row in rows)]
        legend: dict[str, Artist] = {verdict: Line2D([], [], **marker(verdict)) for verdict in verdicts}
        width = max(COLUMN_INCHES, 2.0 + 0.055 * max(map(len, labels), default=0))
        figure = new(width, 0.5 + 0.13 * max(len(rows), 4), caption, legend)
        axes = figure.add_subplot()
        axes.axvspan(1 / (1 + margin), 1 + margin, color="0.9", linewidth=0)
        axes.axvline(1, color="0.4", linewidth=0.6)
        for y, (_, ratio, low, high, verdict) in enumerate(rows):
            axes.plot([low or ratio, high or ratio], [y, y], color="black", linewidth=0.6)
            axes.plot(ratio, y, **marker(verdict))
        values = [1.0, *(value for row in rows for value in row[1:4] if isinstance(value, float))]
        if max(values) > 3 * min(values):
            axes.set_xscale("log")
            log_ticks(axes.xaxis, values)
        axes.set_yticks(range(len(rows)), labels, fontsize=6)
        axes.set(xlabel="New / old", ylim=(len(rows) - 0.4, -0.6))
    return figure
