"""A metric against the number of processes, on a numeric axis."""

import math
from collections import Counter
from functools import partial
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from iter_expand._study import captions
from iter_expand._study.choices import NothingToShow
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, NO_VARIANT, legend_entry, marker, repetitions
from iter_expand._study.study import Study

MOST_TICKS = 10


class Point(NamedTuple):
    cell: str
    variant: str
    np: int
    nc: int
    n: int
    q1: float
    median: float
    q3: float


class Curves(NamedTuple):
    """The points that share one side of their cells. `varying` names the other side."""

    title: str
    varying: str
    points: list[Point]


def scaling(study: Study, form: Form) -> Drawing:
    if study.all_cells:
        query = "SELECT cell, variant, np, nc, n, q1, median, q3 FROM {resize_summary} WHERE median > 0"
        points = list(map(Point._make, study.shown(query)))
        if not points:
            raise study.without_metric()
        plots = _curves(study, points)[: 1 if form.axes else None]
    else:
        query = "SELECT '', variant, np, nc, n, q1, median, q3 FROM {run_summary} WHERE metric = ? AND n > 0"
        plots = [Curves("", "np", list(map(Point._make, study.rows(query, study.metric))))]
        if not plots[0].points:
            raise NothingToShow("no run has a resize, so only the metric t_total can be drawn")
    drawn = [point for curves in plots for point in curves.points]
    caption = [
        f"{study.metric_as_heading} by the number of processes: "
        f"medians and quartiles ({repetitions([point.n for point in drawn])} runs).",
        *captions.of_cells(study, [point.cell for point in drawn]),
        *captions.of_resizes(study),
    ]
    present = [own for label, own in study.variants.items() if any(point.variant == label for point in drawn)]
    legend: dict[str, Artist] = {study.name(own): legend_entry(own.look()) for own in present}
    drawings = [Plot(partial(_draw, study, form, curves), 1.8) for curves in plots]
    return Drawing(drawings, caption, legend, form.width or COLUMN_INCHES)


def _curves(study: Study, points: list[Point]) -> list[Curves]:
    """For each direction, the longest row or column of its cells. Of cells that are named, all are drawn."""
    plots = []
    for direction in dict.fromkeys(study.cells.values()):
        left = [point for point in points if study.cells[point.cell] == direction]
        while left:
            cells = sorted({(point.np, point.nc) for point in left})
            lines = Counter([("np", np) for np, _ in cells] + [("nc", nc) for _, nc in cells])
            [((side, size), _)] = lines.most_common(1)
            own = [point for point in left if getattr(point, side) == size]
            title = f"{direction.capitalize()} {'from' if side == 'np' else 'to'} {size} processes"
            plots.append(Curves(title, "nc" if side == "np" else "np", own))
            left = [point for point in left if point not in own] if study.choices.cells else []
    return plots


def _draw(study: Study, form: Form, curves: Curves, axes: Axes) -> None:
    for variant in dict.fromkeys(point.variant for point in curves.points):
        own = sorted((getattr(point, curves.varying), point) for point in curves.points if point.variant == variant)
        look = study.variants[variant].look() if variant in study.variants else NO_VARIANT
        sizes = [size for size, _ in own]
        axes.vlines(sizes, [point.q1 for _, point in own], [point.q3 for _, point in own], look.colour, linewidth=0.6)
        axes.plot(sizes, [point.median for _, point in own], color=look.colour, linewidth=0.8, **marker(look, 3.4))
    form.fit(axes, [value for point in curves.points for value in (point.q1, point.q3)])
    sizes = sorted({getattr(point, curves.varying) for point in curves.points})
    is_log = sizes[0] > 0 and sizes[-1] >= 16 * sizes[0] and sizes[len(sizes) // 2] < sizes[-1] / 3
    if is_log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    places = {size: math.log(size) if is_log else size for size in sizes}
    ticks = sizes[:1]
    for size in sizes[1:]:
        if places[size] - places[ticks[-1]] >= (places[sizes[-1]] - places[sizes[0]]) / MOST_TICKS:
            ticks.append(size)
    axes.set_xticks(ticks, map(str, ticks))
    side = {"np": " before the resize", "nc": " after the resize"}[curves.varying] if curves.title else ""
    axes.set(xlabel=f"Processes{side}", ylabel=study.metric_as_heading + study.unit)
    axes.set_title(curves.title, loc="left")
