"""The figures of stacked bars: an iteration by its stages, and a resize by its timers."""

from functools import partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from iter_expand._core.errors import UsageError
from iter_expand._study import captions
from iter_expand._study.choices import DIRECTIONS, NothingToShow
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, repetitions
from iter_expand._study.study import Study

# The stages after these are drawn as one.
MOST_STAGES = 9
# Unless cells are named, each direction gets only as many as fit in this many bars.
MOST_BARS = 15
COLOURS = ["#f2b134", "#9ec5e8", "#d98cb3", "#b8d66b", "#e8703a", "#8c8c8c", "#2a9d8f", "#b5362f", "#6b4c9a", "#8a5a2b"]
HATCHES = ["", "////", "....", "xxxx", "\\\\\\\\", "++++", "oo"]
WHOLE = "whole resize"
WHOLE_MARK: dict[str, Any] = {"marker": "|", "color": "black", "markersize": 8, "linestyle": ""}

# The seconds of each part of each bar.
Bars = dict[str, dict[str, float]]


def stages(study: Study, form: Form) -> Drawing:
    rows = study.rows(
        f"""SELECT np || CASE WHEN is_async THEN ' async' ELSE '' END
                || CASE WHEN dense_rank() OVER (PARTITION BY np ORDER BY factor_s) > 1
                    THEN ', factor ' || factor_s ELSE '' END
                || CASE WHEN max(phase_idx) OVER () > 0 THEN ', phase ' || phase_idx ELSE '' END,
            CASE WHEN stage_idx < {MOST_STAGES} THEN stage_idx || ' ' || stage_name ELSE 'later stages' END,
            median, n, np
        FROM {{stage_breakdown}} WHERE isfinite(median) ORDER BY np, factor_s, is_async, phase_idx, stage_idx"""
    )
    if study.choices.cells or study.choices.directions:
        sizes = {int(size) for cell in study.cells for size in cell.split("→")}
        rows = [row for row in rows if row[4] in sizes]
    if not rows:
        raise NothingToShow("no stage was timed, or Capture_Method=1 overwrote their times")
    bars: Bars = {}
    for bar, stage, median, *_ in rows:
        own = bars.setdefault(bar, {})
        own[stage] = own.get(stage, 0) + median
    fills = {stage: _fill(index) for index, stage in enumerate(dict.fromkeys(row[1] for row in rows))}
    iterations = repetitions([row[3] for row in rows])
    caption = [f"Median time of each stage ({iterations} iterations). They need not add up to an iteration's."]
    caption += captions.of_iterations(study) + study.too_few()
    plot = Plot(partial(_draw, form, bars, fills, "", "Processes"), 0.5 + 0.17 * max(len(bars), 4))
    legend: dict[str, Artist] = {stage: Patch(**fill) for stage, fill in fills.items()}
    return Drawing([plot], caption, legend, form.width or COLUMN_INCHES)


def parts(study: Study, form: Form) -> Drawing:
    rows = study.shown("SELECT cell, variant, metric, median, n FROM {timers} WHERE median > 0")
    words = {part.metric: part.words for part in study.analyses.parts()}
    rows = [row for row in rows if row[2] in (*words, "t_malleability")]
    if not rows:
        raise NothingToShow("no resize has a timer above 0")
    by_direction: dict[str, Bars] = {}
    drawn: set[str] = set()
    for cell, variant, metric, median, _ in rows:
        bars = by_direction.setdefault("" if form.axes else study.cells[cell], {})
        if cell in drawn or study.choices.cells or len(bars) + len(study.variants) <= MOST_BARS or not bars:
            drawn.add(cell)
            bar = f"{cell}  {study.name(study.variants[variant])}"
            bars.setdefault(bar, {})[words.get(metric, WHOLE)] = median
    timers = {row[2] for row in rows if row[0] in drawn}
    fills = {words[timer]: _fill(index) for index, timer in enumerate(words) if timer in timers}
    caption = [
        f"Median of each timer of a resize ({repetitions([row[4] for row in rows])} runs).",
        "Timers may overlap or leave gaps, so they need not add up to the whole.",
        *captions.of_cells(study, drawn),
        *(["Each timer's outliers are dropped."] if study.choices.rules.drop_outliers else []),
        *study.too_few(),
    ]
    plots = [
        Plot(partial(_draw, form, bars, fills, DIRECTIONS.get(direction, ""), ""), 0.6 + 0.14 * max(len(bars), 3))
        for direction, bars in by_direction.items()
    ]
    legend: dict[str, Artist] = {part: Patch(**fill) for part, fill in fills.items()}
    legend[WHOLE] = Line2D([], [], **WHOLE_MARK)
    longest = max(len(bar) for bars in by_direction.values() for bar in bars)
    return Drawing(plots, caption, legend, form.width or max(COLUMN_INCHES, 1.25 + 0.045 * longest))


def _fill(index: int) -> dict[str, Any]:
    colour = COLOURS[index % len(COLOURS)]
    return {"facecolor": colour, "hatch": HATCHES[index % len(HATCHES)], "edgecolor": "black", "linewidth": 0.3}


def _draw(form: Form, bars: Bars, fills: dict[str, dict[str, Any]], title: str, label: str, axes: Axes) -> None:
    if form.scale == "log":
        raise UsageError("stacked bars start at 0, so they cannot have a log scale")
    ends = []
    for y, own in enumerate(bars.values()):
        left = 0.0
        for part, fill in fills.items():
            if part in own:
                axes.barh(y, own[part], left=left, **fill)
                left += own[part]
        if WHOLE in own:
            axes.plot(own[WHOLE], y, **WHOLE_MARK)
        ends.append(max(left, own.get(WHOLE, 0)))
    axes.set_yticks(range(len(bars)), bars, fontsize=6)
    axes.set(xlabel="Time (s)", xlim=form.ylim or (0, 1.03 * max(ends) or 1))
    axes.set(ylabel=label, ylim=(len(bars) - 0.4, -0.6))
    axes.set_title(title, loc="left")
