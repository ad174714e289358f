"""The figures that set the variants of each cell side by side. Expansions and shrinks have axes of their own."""

import math
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.markers import CARETDOWN, CARETUP
from matplotlib.transforms import offset_copy

from iter_expand._core.sql import Rows
from iter_expand._study import captions
from iter_expand._study.choices import DIRECTIONS, NothingToShow
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, PAGE_INCHES, legend_entry, marker, repetitions
from iter_expand._study.looks import Look
from iter_expand._study.study import Study

# A place holds one variant of one cell, or the gap between two cells.
PLACES_PER_INCH = 22
# What the labels of the vertical axis take.
MARGIN_INCHES = 0.5
LABEL_CHARACTERS = 22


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
    caption = [
        f"{study.metric_as_heading}: medians and quartiles ({_counts(rows)} runs).",
        "Points are runs more than 1.5 interquartile ranges outside their box; an arrowhead marks any beyond the axis.",
        *captions.of_cells(study, [row[0] for row in rows], "the others lack this metric"),
        *captions.of_resizes(study),
    ]
    return _side_by_side(study, form, rows, Kind(study.metric_as_heading + study.unit, _box, False), caption)


def speedup(study: Study, form: Form) -> Drawing:
    baseline = study.baseline()
    rows = study.shown(
        """SELECT cell, variant, least(n, baseline_n), [ci_low, speedup, ci_high]
        FROM {speedups} WHERE baseline = ? AND speedup > 0""",
        baseline.variant,
    )
    name = study.name(baseline)
    if not study.rows("SELECT 1 FROM {resize_summary} WHERE max > 0"):
        raise study.without_metric()
    if not rows:
        raise NothingToShow(f"no cell has {study.metric} of both the baseline, {name}, and another variant")
    label = f"Speedup of the {study.metric_in_words} over {name}"
    caption = [
        f"{label}: the ratio of the medians, with its 95% interval ({_counts(rows)} runs).",
        *captions.of_cells(study, [row[0] for row in rows], "the others have no such pair"),
        *captions.of_resizes(study),
    ]
    return _side_by_side(study, form, rows, Kind(label, _interval, True), caption)


def alpha(study: Study, form: Form) -> Drawing:
    # Alpha is the twin's speedup over the variant.
    speedups = study.analyses.relation("speedups", metric=study.metric)
    rows = study.shown(
        f"""SELECT DISTINCT ON (own.cell, own.variant) own.cell, own.variant, own.n, [ci_low, speedup, ci_high]
        FROM {{alpha}} AS own
        JOIN {speedups} AS twin ON twin.cell = own.cell AND twin.variant = own.twin AND twin.baseline = own.variant
            AND twin.workload = own.workload AND twin.campaign IS NOT DISTINCT FROM own.campaign
        WHERE speedup > 0 AND list_contains(?, twin.setup) ORDER BY own.cell, own.variant, own.twin""",
        study.panel.setups,
    )
    if not rows:
        raise NothingToShow("no variant resizes in the background and has a blocking twin in its cell")
    caption = [
        f"Median {study.metric_in_words} over that of the blocking twin, with its 95% interval ({_counts(rows)} runs).",
        *captions.of_cells(study, [row[0] for row in rows], "the others have no such pair"),
        *captions.of_resizes(study),
    ]
    label = f"Alpha: {study.metric_in_words} over the blocking twin's"
    return _side_by_side(study, form, rows, Kind(label, _interval, True), caption)


def omega(study: Study, form: Form) -> Drawing:
    rows = study.shown(
        """SELECT cell, variant, n, [quartiles[1] / sync_median, omega, quartiles[2] / sync_median] FROM {omega}
        JOIN (
            SELECT cell, variant, phase_idx, quantile_cont(t_iter, [0.25, 0.75]) AS quartiles FROM {labelled_iterations}
            WHERE is_async AND iter_idx >= ? AND run_id IN (SELECT run_id FROM {counted}) GROUP BY ALL
        ) USING (cell, variant, phase_idx)
        WHERE metric = 't_iter' AND omega > 0
        QUALIFY row_number() OVER (PARTITION BY cell, variant ORDER BY n DESC, phase_idx) = 1""",
        study.choices.rules.skip_iters,
    )
    if not rows:
        raise NothingToShow("omega needs iterations that ran during a resize, and these runs have none")
    caption = [
        "Time of an iteration during a resize over the usual time at that size: "
        f"median and quartiles ({_counts(rows)} iterations).",
        *captions.of_cells(study, [row[0] for row in rows], "in the others none ran during the resize"),
        *captions.of_iterations(study),
        *study.too_few(),
    ]
    return _side_by_side(study, form, rows, Kind("Omega: iteration time over the usual", _interval, True), caption)


def _counts(rows: Rows) -> str:
    return repetitions([Mark(*row).n for row in rows])


def _side_by_side(study: Study, form: Form, rows: Rows, kind: Kind, caption: list[str]) -> Drawing:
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
    if kind.is_ratio:
        form.fit(axes, [1, *(value for mark in marks for value in mark.figures if value is not None)], is_ratio=True)
        axes.axhline(1, color="0.4", linewidth=0.6, linestyle="--", zorder=1)
    else:
        # The boxes set the axis, so that one outlier does not flatten them all.
        form.fit(axes, [_statistics(mark.figures)[end] for mark in marks for end in ("whislo", "whishi")])
    for mark in marks:
        if mark.cell in row.cells:
            x = row.cells.index(mark.cell) + step * (variants.index(mark.variant) - (len(variants) - 1) / 2)
            kind.draw(axes, x, step, mark.figures, study.variants[mark.variant].look())
    for index in range(1, len(row.cells), 2):
        axes.axvspan(index - 0.5, index + 0.5, color="0.95", linewidth=0, zorder=0)
    if row.is_crowded:
        axes.set_xticks(range(len(row.cells)), row.cells, fontsize=6, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(len(row.cells)), row.cells, fontsize=6)
    axes.tick_params(axis="x", length=0, pad=3.5 if kind.is_ratio else 8)
    axes.set(xlim=(-0.5, row.length - 0.5), ylabel=textwrap.fill(kind.label, LABEL_CHARACTERS))
    axes.set_title(row.title, loc="left")
    if row.cells[-1] == marks[-1].cell:
        axes.set_xlabel("Processes before and after the resize")


def _statistics(values: Sequence[float | None]) -> dict[str, Any]:
    return boxplot_stats([value for value in values if value is not None])[0]


def _box(axes: Axes, x: float, step: float, values: Sequence[float | None], look: Look) -> None:
    own = _statistics(values)
    width = min(0.8 * step, 0.2)
    axes.plot([x, x], [own["whislo"], own["whishi"]], color="black", linewidth=0.5, zorder=2)
    axes.bar(x, own["q3"] - own["q1"], width, own["q1"], color=look.colour, edgecolor="black", linewidth=0.3, zorder=3)
    ends = [x - 0.6 * width, x + 0.6 * width]
    axes.plot(ends, [own["med"]] * 2, color="black", linewidth=0.7, solid_capstyle="butt", zorder=4)
    # On the box, the marker would hide it. So it stands below the axis.
    below = offset_copy(axes.get_xaxis_transform(), axes.figure.figure, y=-4, units="points")
    axes.plot(x, 0, transform=below, clip_on=False, **marker(look, 2.8))
    low, high = axes.get_ylim()
    if inside := [value for value in own["fliers"] if low <= value <= high]:
        axes.plot([x] * len(inside), inside, ".", markersize=2.6, color=look.colour, markeredgewidth=0, zorder=3)
    present = [value for value in values if value is not None]
    for edge, arrow, is_passed in [(1, CARETUP, max(present) > high), (0, CARETDOWN, min(present) < low)]:
        if is_passed:
            style: dict[str, Any] = {"markersize": 3.5, "markeredgewidth": 0, "color": look.colour, "clip_on": False}
            axes.plot(x, edge, marker=arrow, transform=axes.get_xaxis_transform(), zorder=5, **style)


def _interval(axes: Axes, x: float, _: float, figures: Sequence[float | None], look: Look) -> None:
    low, value, high = figures
    if low is not None and high is not None:
        axes.plot(
            [x, x], [low, high], "_-", color="black", linewidth=0.5, markersize=2.5, markeredgewidth=0.5, zorder=2
        )
    axes.plot(x, value or 0, zorder=3, **marker(look, 3.4))
