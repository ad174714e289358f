"""Drawings on a figure: a column for each campaign, one legend below, and the caption above if it is wanted."""

import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from iter_expand._study.figures.drawing import Drawing, Form
from iter_expand._study.figures.style import PaperFigure, keep_fonts_whole

# Of text at the figures' size.
CHARACTERS_PER_INCH = 18
LINE_INCHES = 0.13
LEGEND: dict[str, Any] = {
    "frameon": False,
    "handlelength": 1.4,
    "handletextpad": 0.5,
    "columnspacing": 1.0,
    "labelspacing": 0.3,
    "borderpad": 0,
}


def lay_out(drawings: list[Drawing], titles: list[str], caption: str, shared: str, form: Form) -> Figure:
    """`shared` is the legend's title."""
    if form.axes:
        return _on_users_axes(drawings, caption, shared, form)
    legend = {label: handle for drawing in drawings for label, handle in drawing.legend.items()}
    width = sum(drawing.width for drawing in drawings)
    height = max(sum(plot.height for plot in drawing.plots) for drawing in drawings)
    has_titles = len(drawings) > 1
    if has_titles:
        height += 2 * LINE_INCHES
    figure = new(width, height, caption if form.has_caption else "", legend, form.size, shared)
    widths = [drawing.width for drawing in drawings]
    columns: Any = figure.subfigures(1, len(drawings), width_ratios=widths) if has_titles else [figure]
    for column, drawing, title in zip(columns, drawings, titles, strict=True):
        if has_titles:
            column.suptitle(title, fontweight="bold")
        grid = column.add_gridspec(len(drawing.plots), height_ratios=[plot.height - 0.3 for plot in drawing.plots])
        for row, plot in enumerate(drawing.plots):
            plot.draw(column.add_subplot(grid[row]))
    return figure


def new(
    width: float,
    height: float,
    caption: str,
    legend: dict[str, Artist],
    size: tuple[float, float] | None = None,
    legend_title: str = "",
) -> Figure:
    """`height` is that of the plots. The caption and the legend add their own, unless `size` fixes the whole."""
    room = int(CHARACTERS_PER_INCH * (size[0] if size else width))
    lines = textwrap.wrap(caption, room)
    labels = [textwrap.fill(label, room - 6) for label in legend]
    columns = max(1, min(len(labels), room // (4 + max(map(len, labels), default=0))))
    legend_lines = -(-sum(1 + label.count("\n") for label in labels) // columns)
    height += LINE_INCHES * (len(lines) + legend_lines + bool(legend_title)) + 0.1
    figure = PaperFigure(figsize=size or (width, height), layout="constrained")
    if lines:
        figure.suptitle("\n".join(lines), x=0.01, ha="left")
    if legend:
        figure.legend(legend.values(), labels, loc="outside lower center", ncols=columns, title=legend_title, **LEGEND)
    return figure


def _on_users_axes(drawings: list[Drawing], caption: str, shared: str, form: Form) -> Figure:
    for axes, drawing in zip(form.axes, drawings, strict=True):
        [plot] = drawing.plots
        plot.draw(axes)
        if drawing.legend:
            axes.legend(drawing.legend.values(), drawing.legend, title=shared, **LEGEND)
    if form.has_caption:
        form.axes[0].set_title(textwrap.fill(caption, 70), loc="left")
    figure: Any = form.axes[0].figure
    return keep_fonts_whole(figure.figure)
