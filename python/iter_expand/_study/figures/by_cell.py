"""The figures that set the variants of each cell side by side."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from iter_expand._core.output import counted
from iter_expand._study.figures.style import Look, log_ticks, looks, new, repetitions
from iter_expand._study.study import METRICS, NothingToShow, Study

# With more cells, each number of processes before the resize gets a row of its own.
CELLS_IN_A_ROW = 6


class Mark(NamedTuple):
    np: int
    nc: int
    variant: str
    n: int
    # A box's least, quartiles and greatest; or an interval's ends around its value.
    figures: list[Any]


def box(study: Study) -> Figure:
    rows = study.rows(
        """SELECT np, nc, variant_name, n, [min, q1, median, q3, max]
        FROM {resize_summary} WHERE metric = $metric AND n > 0"""
    )
    if not rows:
        raise NothingToShow(f"no resize recorded {study.metric}")
    caption = "Medians, quartiles and the whole range"
    return _side_by_side(study, rows, f"{METRICS[study.metric].capitalize()} (s)", caption + " ({n} runs).", _box)


def speedup(study: Study) -> Figure:
    baseline = study.baseline()
    rows = study.rows(
        """SELECT np, nc, variant_name, least(n, baseline_n), [ci_low, speedup, ci_high]
        FROM {speedups} WHERE metric = $metric AND baseline_name = ? AND speedup > 0""",
        baseline,
    )
    if not rows:
        raise NothingToShow(f"no cell has {study.metric} of both the baseline, {baseline}, and another variant")
    lacking = len(study.panel.cells) - len({row[:2] for row in rows})
    caption = f"Speedup over {baseline}: ratio of medians, with its 95% interval ({{n}} runs)."
    caption += f" {counted(lacking, 'cell')} without such a pair left out." * (lacking > 0)
    return _side_by_side(study, rows, f"Speedup of {METRICS[study.metric]}", caption, _interval, is_ratio=True)


def alpha(study: Study) -> Figure:
    if study.metric not in ("t_malleability", "t_spawn"):
        raise NothingToShow(f"alpha is only for t_malleability and t_spawn, not {study.metric}")
    rows = study.rows(
        """SELECT DISTINCT ON (np, nc, variant) np, nc, own.variant_name, own.n, [ci_low, speedup, ci_high]
        FROM {alpha} AS own
        JOIN (SELECT * EXCLUDE (variant), variant AS twin FROM {speedups}) AS reverse USING (np, nc, metric, twin)
        WHERE metric = $metric AND reverse.baseline = own.variant AND speedup > 0 ORDER BY np, nc, variant, twin"""
    )
    if not rows:
        raise NothingToShow("no variant resizes in the background and has a blocking twin in its cell")
    caption = f"Median {METRICS[study.metric]} over that of the blocking twin, with its 95% interval ({{n}} runs)."
    return _side_by_side(study, rows, "Alpha", caption, _interval, is_ratio=True)


def omega(study: Study) -> Figure:
    rows = study.rows(
        """SELECT np, nc, variant_name, n, [quartiles[1] / sync_median, omega, quartiles[2] / sync_median] FROM {omega}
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
        "Time of an iteration during a resize over the usual time at that size: median and quartiles ({n} iterations)."
    )
    return _side_by_side(study, rows, "Omega", caption, _interval, is_ratio=True)


Draw = Callable[[Axes, float, float, Sequence[Any], Look], None]


def _side_by_side(
    study: Study, rows: list[tuple[Any, ...]], label: str, caption: str, draw: Draw, is_ratio: bool = False
) -> Figure:
    """`{n}` in the caption stands for the number of observations."""
    marks = [Mark(*row) for row in rows]
    look = {name: own for name, own in looks(study.names()).items() if any(mark.variant == name for mark in marks)}
    cells = sorted({mark[:2] for mark in marks})
    is_split = len(cells) > CELLS_IN_A_ROW
    sources = sorted({np for np, _ in cells}) if is_split else [0]
    legend = [(Line2D([], [], linestyle="", **_marker(own, 4)), name) for name, own in look.items()]
    start, _, end = caption.rpartition("{n}")
    figure = new(
        0.5 + 0.8 * len(sources) if is_split else 1.9, start + repetitions([mark.n for mark in marks]) + end, legend
    )
    values = [value for mark in marks for value in mark.figures if value is not None] + [1.0] * is_ratio
    is_log = min(values) > 0 and max(values) > (4 if is_ratio else 20) * min(values)
    for axes, source in zip(figure.subplots(len(sources), sharey=True, squeeze=False)[:, 0], sources, strict=True):
        own_cells = [cell for cell in cells if cell[0] == source or not is_split]
        width = 0.8 / len(look)
        for mark in (mark for mark in marks if mark[:2] in own_cells):
            x = own_cells.index(mark[:2]) + width * (list(look).index(mark.variant) - (len(look) - 1) / 2)
            draw(axes, x, width, mark.figures, look[mark.variant])
        _frame(axes, [str(nc) if is_split else f"{np}→{nc}" for np, nc in own_cells], is_ratio)
        axes.set_ylabel(f"from {source}" if is_split else "", fontsize=6)
        if is_log:
            axes.set_yscale("log")
            log_ticks(axes.yaxis, [*values, max(values) * (5 if is_split else 1)])
        elif not is_ratio:
            axes.set_ylim(min(0, *values), 1.05 * max(values) or 1)
    figure.axes[-1].set_xlabel(f"Processes {'after' if is_split else 'before and after'} the resize")
    figure.supylabel(label)
    return figure


def _frame(axes: Axes, cells: list[str], is_ratio: bool) -> None:
    is_crowded = len(cells) * max(map(len, cells)) > 56
    axes.set_xticks(range(len(cells)), cells, fontsize=6, rotation=30 * is_crowded)
    axes.tick_params(axis="x", length=0)
    axes.set_xlim(-0.5, len(cells) - 0.5)
    for index in range(1, len(cells), 2):
        axes.axvspan(index - 0.5, index + 0.5, color="0.95", linewidth=0, zorder=0)
    if is_ratio:
        axes.axhline(1, color="0.4", linewidth=0.6, linestyle="--", zorder=1)


def _marker(look: Look, size: float) -> dict[str, Any]:
    return {
        "marker": look.marker,
        "markersize": size,
        "markerfacecolor": look.colour,
        "markeredgecolor": "black",
        "markeredgewidth": 0.3,
    }


def _box(axes: Axes, x: float, width: float, figures: Sequence[Any], look: Look) -> None:
    least, first, median, third, greatest = figures
    axes.plot([x, x], [least, greatest], color="black", linewidth=0.5, zorder=2)
    axes.bar(
        x, third - first, min(0.85 * width, 0.25), first, color=look.colour, edgecolor="black", linewidth=0.4, zorder=3
    )
    axes.plot(x, median, zorder=4, **_marker(look, 2.6))


def _interval(axes: Axes, x: float, _: float, figures: Sequence[Any], look: Look) -> None:
    low, value, high = figures
    if low is not None:
        axes.plot(
            [x, x], [low, high], color="black", linewidth=0.5, marker="_", markersize=3, markeredgewidth=0.5, zorder=2
        )
    axes.plot(x, value, zorder=3, **_marker(look, 3.4))
