"""The charts of the report, each for one workload. A chart is None where there is nothing to draw."""

from collections.abc import Callable, Iterable
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

Rows = list[tuple[Any, ...]]
Query = Callable[[str], Rows]
MOST_SPEEDUPS = 60
MOST_RUNS = 6


def _new(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(9.5, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _colour(index: int) -> str:
    """Ten strong colours, then their pale twins."""
    return to_hex(colormaps["tab20"](index * 2 % 20 + index // 10 % 2))


def _legend(figure: Figure, entries: Iterable[tuple[int, str]]) -> None:
    handles = [Patch(color=_colour(index), label=label) for index, label in sorted(set(entries))]
    figure.legend(handles=handles, loc="outside right upper", frameon=False, fontsize=8)


def best_variants(query: Query) -> Figure | None:
    cells = query(
        """SELECT np, nc, arg_max(variant_idx, chosen), arg_max(variant, chosen), arg_max(median, chosen), count(*)
        FROM best_variants WHERE workload = $1 AND metric = 't_malleability' AND tied_with_best GROUP BY np, nc"""
    )
    if not cells:
        return None
    sources, targets = sorted({cell[0] for cell in cells}), sorted({cell[1] for cell in cells})
    figure, axes = _new(1.2 + 0.55 * len(sources))
    for np, nc, index, _, median, tied in cells:
        x, y = targets.index(nc), sources.index(np)
        axes.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, color=_colour(index)))
        label = f"{median:.3g} s" + (f"\n{tied} tie" if tied > 1 else "")
        axes.text(x, y, label, ha="center", va="center", fontsize=8, color="white" if index % 20 < 10 else "black")
    axes.set(
        xlim=(-0.5, len(targets) - 0.5), ylim=(len(sources) - 0.5, -0.5), xlabel="to nc processes", ylabel="from np"
    )
    axes.set_xticks(range(len(targets)), map(str, targets))
    axes.set_yticks(range(len(sources)), map(str, sources))
    _legend(figure, (cell[2:4] for cell in cells))
    return figure


def speedups(query: Query) -> Figure | None:
    rows = query(
        f"""SELECT np, nc, variant_idx, variant, speedup, ci_low, ci_high
        FROM speedups JOIN variants USING (workload, np, nc, variant)
        WHERE workload = $1 AND metric = 't_malleability' AND speedup > 0
            AND (np, nc, baseline) IN (SELECT (np, nc, arg_min(variant, variant_idx))
                FROM variants WHERE workload = $1 GROUP BY np, nc)
        ORDER BY np, nc, variant_idx LIMIT {MOST_SPEEDUPS}"""
    )
    if not rows:
        return None
    figure, axes = _new(1.0 + 0.2 * len(rows))
    for y, (_, _, index, _, speedup, low, high) in enumerate(rows):
        error = None if low is None else [[max(0, speedup - low)], [max(0, high - speedup)]]
        axes.errorbar(speedup, y, xerr=error, fmt="o", markersize=4, capsize=2, color=_colour(index))
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set(xscale="log", xlabel="speedup of t_malleability", ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5) if max(row[4] for row in rows) < 30 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(rows)), [f"{row[0]} → {row[1]}" for row in rows], fontsize=8)
    _legend(figure, (row[2:4] for row in rows))
    return figure


def timeline(query: Query) -> Figure | None:
    runs = query(
        f"""WITH candidates AS (
            SELECT run_id, sizes, run_variants.variant, coalesce(sum(n_async), 0) AS overlapped
            FROM run_variants JOIN groups USING (run_id) WHERE run_variants.workload = $1 GROUP BY ALL)
        SELECT min(run_id), sizes, variant,
            (SELECT coalesce(min(variant_idx), 0)
                FROM variants WHERE workload = $1 AND variants.variant = split_part(candidates.variant, '; ', 1))
        FROM candidates
        WHERE sizes = (SELECT sizes FROM candidates ORDER BY overlapped > 0 DESC, length(sizes) DESC, run_id LIMIT 1)
        GROUP BY sizes, variant ORDER BY max(overlapped) DESC, 1 LIMIT {MOST_RUNS}"""
    )
    figure, axes = _new(3.2)
    for run_id, _, _, index in runs:
        rows = query(
            f"SELECT run_iter_idx, t_iter, is_async FROM timeline WHERE run_id = {run_id} AND t_iter IS NOT NULL"
        )
        marked = [row for row in rows if row[2]]
        axes.plot([row[0] for row in rows], [row[1] for row in rows], color=_colour(index), linewidth=1)
        axes.plot([row[0] for row in marked], [row[1] for row in marked], "o", color=_colour(index), markersize=4)
    axes.set(
        xlabel=f"iteration of a run through {runs[0][1].replace('>', ' → ')} processes",
        ylabel="t_iter (s)",
        ylim=(0, None),
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure, ((run[3], run[2].split("; ")[0]) for run in runs))
    return figure


def stages(query: Query) -> Figure | None:
    rows = query(
        """SELECT np || if(is_async, ' async', ' sync') || if(phase_idx > 0, ', phase ' || phase_idx, ''),
            stage_idx, median
        FROM stage_breakdown WHERE workload = $1 AND median IS NOT NULL AND stage_idx < 20"""
    )
    if not rows:
        return None
    filled = dict.fromkeys((row[0] for row in rows), 0.0)
    figure, axes = _new(1.2 + 0.28 * len(filled))
    for bar, stage, median in rows:
        axes.barh(bar, median, left=filled[bar], color=_colour(stage))
        filled[bar] += median
    axes.invert_yaxis()
    axes.set(xlabel="median seconds", ylabel="np")
    _legend(figure, ((row[1], f"stage {row[1]}") for row in rows))
    return figure
