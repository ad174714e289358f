"""The figures that set the variants of each cell side by side. Expansions and shrinks have axes of their own."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats

from iter_expand._core.output import counted
from iter_expand._core.sql import Rows
from iter_expand._study.choices import DIRECTIONS, METRICS, NothingToShow
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, PAGE_INCHES, legend_entry, marker, repetitions
from iter_expand._study.study import Study
from iter_expand._study.variants import Look

# A place holds one variant of one cell, or the gap between two cells.
PLACES_PER_INCH = 22
# What the labels of the vertical axis take.
MARGIN_INCHES = 0.5


class Mark(NamedTuple):
    cell: str
    variant: str
    n: int
    # A box's values; or an interval's ends around its value.
    figures: list[float | None]


class Kind(NamedTuple):
    label: str
    draw: Callable[[Axes, float, float, Sequence[float | None], Look], None]
    is_ratio: bool


def box(study: Study, form: Form) -> Drawing:
    rows = study.shown("SELECT cell, variant, count(*), list(value) FROM {values} GROUP BY ALL")
    if not rows:
        raise study.without_metric()
    metric = METRICS[study.metric].capitalize()
    caption = (
        f"{metric}: medians and quartiles ({_counts(rows)} runs). "
        "Points are runs more than 1.5 interquartile ranges outside their box."
    )
    return _side_by_side(study, form, rows, Kind(f"{metric} (s)", _box, False), caption)


def speedup(study: Study, form: Form) -> Drawing:
    baseline = study.baseline()
    rows = study.shown(
        """SELECT cell, variant, least(n, baseline_n), [ci_low, speedup, ci_high]
        FROM {ratios} WHERE baseline = ? AND speedup > 0""",
        baseline.variant,
    )
    name = study.name(baseline)
    if not study.rows("SELECT 1 FROM {summary} WHERE max > 0"):
        raise study.without_metric()
    if not rows:
        raise NothingToShow(f"no cell has {study.metric} of both the baseline, {name}, and another variant")
    caption = (
        f"Speedup of the {METRICS[study.metric]} over {name}: "
        f"the ratio of the medians, with its 95% interval ({_counts(rows)} runs)."
    )
    if lacking := len(study.cells) - len({row[0] for row in rows}):
        caption += f" Left out: {counted(lacking, 'cell')} without such a pair."
    return _side_by_side(study, form, rows, Kind("Speedup", _interval, True), caption)


def alpha(study: Study, form: Form) -> Drawing:
    if study.metric not in ("t_malleability", "t_spawn"):
        raise NothingToShow(f"alpha is only for t_malleability and t_spawn, not {study.metric}")
    # Alpha is the twin's speedup over the variant.
    rows = study.shown(
        """SELECT DISTINCT ON (own.cell, own.variant) own.cell, own.variant, own.n, [ci_low, speedup, ci_high]
        FROM {alpha} AS own
        JOIN {ratios} AS twin ON twin.cell = own.cell AND twin.variant = own.twin AND twin.baseline = own.variant
        WHERE own.metric = $metric AND speedup > 0 ORDER BY own.cell, own.variant, own.twin"""
    )
    if not rows:
        raise NothingToShow("no variant resizes in the background and has a blocking twin in its cell")
    caption = (
        f"Median {METRICS[study.metric]} over that of the blocking twin, with its 95% interval ({_counts(rows)} runs)."
    )
    return _side_by_side(study, form, rows, Kind("Alpha", _interval, True), caption)


def omega(study: Study, form: Form) -> Drawing:
    rows = study.shown(
        """SELECT cell, variant, n, [quartiles[1] / sync_median, omega, quartiles[2] / sync_median] FROM {omega}
        JOIN (
            SELECT cell, variant, phase_idx, quantile_cont(t_iter, [0.25, 0.75]) AS quartiles FROM {labelled_iterations}
            WHERE is_async AND run_id IN (SELECT run_id FROM {run_variants} WHERE NOT is_excluded) GROUP BY ALL
        ) USING (cell, variant, phase_idx)
        WHERE metric = 't_iter' AND omega > 0
        QUALIFY row_number() OVER (PARTITION BY cell, variant ORDER BY n DESC, phase_idx) = 1"""
    )
    if not rows:
        raise NothingToShow("omega needs iterations that ran during a resize, and these runs have none")
    caption = (
        "Time of an iteration during a resize over the usual time at that size: "
        f"median and quartiles ({_counts(rows)} iterations)."
    )
    return _side_by_side(study, form, rows, Kind("Omega", _interval, True), caption)


def _counts(rows: Rows) -> str:
    return repetitions([Mark(*row).n for row in rows])


def _side_by_side(study: Study, form: Form, rows: Rows, kind: Kind, caption: str) -> Drawing:
    by_direction: dict[str, list[Mark]] = {}
    for mark in map(Mark._make, rows):
        by_direction.setdefault("" if form.axes else study.cells[mark.cell], []).append(mark)
    most_places = max(len(_cells(marks)) * (len(_variants(study, marks)) + 1) for marks in by_direction.values())
    fits_a_column = most_places <= PLACES_PER_INCH * (COLUMN_INCHES - MARGIN_INCHES)
    width = form.width or (COLUMN_INCHES if fits_a_column else PAGE_INCHES)

    plots = []
    for direction, marks in by_direction.items():
        cells = _cells(marks)
        places = len(cells) * (len(_variants(study, marks)) + 1)
        # Cells that do not fit go on to another row, with the same vertical axis.
        row_count = 1 if form.axes else math.ceil(places / (PLACES_PER_INCH * max(width - MARGIN_INCHES, 0.5)))
        per_row = math.ceil(len(cells) / row_count)
        is_crowded = per_row * (max(map(len, cells)) + 1) > 19 * (width - MARGIN_INCHES)
        for start in range(0, len(cells), per_row):
            title = DIRECTIONS.get(direction, "") if start == 0 else ""
            row = Row(cells[start : start + per_row], per_row, is_crowded, title)
            plots.append(Plot(partial(_draw_row, study, form, kind, marks, row), 1.75 if is_crowded else 1.5))
    shown = [study.variants[label] for label in _variants(study, list(map(Mark._make, rows)))]
    return Drawing(plots, caption, {study.name(own): legend_entry(own.look()) for own in shown}, width)


class Row(NamedTuple):
    cells: list[str]
    # The cells that it has room for, so that all rows look alike.
    length: int
    is_crowded: bool
    title: str


def _cells(marks: list[Mark]) -> list[str]:
    return list(dict.fromkeys(mark.cell for mark in marks))


def _variants(study: Study, marks: list[Mark]) -> list[str]:
    present = {mark.variant for mark in marks}
    return [label for label in study.variants if label in present]


def _draw_row(study: Study, form: Form, kind: Kind, marks: list[Mark], row: Row, axes: Axes) -> None:
    variants = _variants(study, marks)
    step = 1 / (len(variants) + 1)
    for mark in marks:
        if mark.cell in row.cells:
            x = row.cells.index(mark.cell) + step * (variants.index(mark.variant) - (len(variants) - 1) / 2)
            kind.draw(axes, x, step, mark.figures, study.variants[mark.variant].look())
    values = [value for mark in marks for value in mark.figures if value is not None]
    if kind.is_ratio:
        values.append(1)
        axes.axhline(1, color="0.4", linewidth=0.6, linestyle="--", zorder=1)
    form.fit(axes, values, kind.is_ratio)
    for index in range(1, len(row.cells), 2):
        axes.axvspan(index - 0.5, index + 0.5, color="0.95", linewidth=0, zorder=0)
    if row.is_crowded:
        axes.set_xticks(range(len(row.cells)), row.cells, fontsize=6, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(len(row.cells)), row.cells, fontsize=6)
    axes.tick_params(axis="x", length=0)
    axes.set(xlim=(-0.5, row.length - 0.5), ylabel=kind.label)
    axes.set_title(row.title, loc="left")
    if row.cells[-1] == marks[-1].cell:
        axes.set_xlabel("Processes before and after the resize")


def _box(axes: Axes, x: float, step: float, values: Sequence[float | None], look: Look) -> None:
    [own] = boxplot_stats([value for value in values if value is not None])
    axes.plot([x, x], [own["whislo"], own["whishi"]], color="black", linewidth=0.5, zorder=2)
    height = own["q3"] - own["q1"]
    axes.bar(x, height, min(0.8 * step, 0.2), own["q1"], color=look.colour, edgecolor="black", linewidth=0.3, zorder=3)
    axes.plot(x, own["med"], zorder=4, **marker(look, 2.8))
    if len(own["fliers"]):
        outliers = own["fliers"]
        axes.plot([x] * len(outliers), outliers, ".", markersize=2.6, color=look.colour, markeredgewidth=0, zorder=3)


def _interval(axes: Axes, x: float, _: float, figures: Sequence[float | None], look: Look) -> None:
    low, value, high = figures
    if low is not None and high is not None:
        axes.plot(
            [x, x], [low, high], "_-", color="black", linewidth=0.5, markersize=2.5, markeredgewidth=0.5, zorder=2
        )
    axes.plot(x, value or 0, zorder=3, **marker(look, 3.4))
