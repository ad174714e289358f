"""The figures of iteration times: across a resize, and stage by stage."""

from itertools import groupby
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from iter_expand._study.figures.style import Look, looks, new, repetitions
from iter_expand._study.study import NothingToShow, Study

# The stages after these are drawn as one.
MOST_STAGES = 9


def timeline(study: Study) -> Figure:
    """Of one sequence of sizes: the one with async iterations in the most variants, and then with the most variants."""
    rows = study.rows(
        """WITH runs AS (
            SELECT run_id, sizes, variant_name, sum(n_async) > 0 AS has_async
            FROM {run_variants} JOIN (SELECT run_id, n_async FROM {groups}) USING (run_id)
            WHERE NOT is_excluded GROUP BY ALL
        ), chosen AS (
            SELECT sizes FROM runs GROUP BY sizes
            ORDER BY count(DISTINCT variant_name) FILTER (has_async) DESC, count(DISTINCT variant_name) DESC,
                min(run_id)
            LIMIT 1
        ), numbered AS (
            SELECT run_id, t_iter, is_async,
                row_number() OVER (PARTITION BY run_id ORDER BY group_idx, iter_idx) AS step
            FROM {labelled_iterations} SEMI JOIN (FROM runs SEMI JOIN chosen USING (sizes)) USING (run_id)
        )
        SELECT variant_name, step, quantile_cont(t_iter, [0.25, 0.5, 0.75]), avg(is_async::INTEGER) >= 0.5,
            count(*), any_value(sizes)
        FROM numbered JOIN runs USING (run_id) WHERE isfinite(t_iter) GROUP BY ALL ORDER BY variant_name, step"""
    )
    if not rows:
        raise NothingToShow("no iteration was timed")
    names = study.names()

    def short(name: str) -> str:
        return "; ".join(dict.fromkeys(name.split("; "))).replace("none", "no resize")

    look = looks(dict.fromkeys([*names, *(short(row[0]) for row in rows)]))
    lines = {name: list(own) for name, own in groupby(rows, lambda row: row[0])}
    shown = [name for name in look if name in map(short, lines)]
    legend = [
        (
            Line2D(
                [],
                [],
                color=look[name].colour,
                marker=look[name].marker,
                markersize=3.5,
                markeredgecolor="black",
                markeredgewidth=0.3,
            ),
            name,
        )
        for name in shown
    ]
    sizes, runs = rows[0][5].replace(">", "→"), repetitions([own[0][4] for own in lines.values()])
    caption = f"Runs through {sizes} processes: medians and quartiles ({runs} runs)."
    figure = new(1.8, caption + " Large marks are iterations during a resize." * any(row[3] for row in rows), legend)
    axes = figure.add_subplot()
    for name, own in lines.items():
        steps, (first, median, third), style = (
            [row[1] for row in own],
            zip(*(row[2] for row in own), strict=True),
            look[short(name)],
        )
        edge: dict[str, Any] = {
            "marker": style.marker,
            "color": style.colour,
            "markeredgecolor": "black",
            "markeredgewidth": 0.3,
        }
        axes.fill_between(steps, first, third, color=style.colour, alpha=0.25, linewidth=0)
        axes.plot(steps, median, linewidth=0.8, markersize=2, markevery=1 + len(steps) // 40, **edge)
        during = [row for row in own if row[3]]
        axes.plot([row[1] for row in during], [row[2][1] for row in during], linestyle="", markersize=4, **edge)
    axes.set(xlabel="Iteration of the run", ylabel="Iteration time (s)", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def stages(study: Study) -> Figure:
    rows = study.rows(
        f"""SELECT np || CASE WHEN is_async THEN ' async' ELSE '' END
                || CASE WHEN dense_rank() OVER (PARTITION BY np ORDER BY factor_s) > 1
                    THEN ', factor ' || factor_s ELSE '' END
                || CASE WHEN max(phase_idx) OVER () > 0 THEN ', phase ' || phase_idx ELSE '' END,
            CASE WHEN stage_idx < {MOST_STAGES} THEN stage_idx || ' ' || stage_name ELSE 'later stages' END, median, n
        FROM {{stage_breakdown}} WHERE isfinite(median) ORDER BY np, factor_s, is_async, phase_idx, stage_idx"""
    )
    if not rows:
        raise NothingToShow("no stage was timed")
    look = looks(dict.fromkeys(row[1] for row in rows))
    parts: dict[str, dict[str, float]] = {}
    for bar, stage, median, _ in rows:
        own = parts.setdefault(bar, {})
        own[stage] = own.get(stage, 0) + median
    iterations = repetitions([row[3] for row in rows])
    caption = f"Median time of each stage ({iterations} iterations). They need not add up to an iteration's."
    figure = new(0.5 + 0.17 * max(len(parts), 4), caption, [(Patch(**_fill(own)), name) for name, own in look.items()])
    axes = figure.add_subplot()
    for y, own in enumerate(parts.values()):
        for index, (stage, median) in enumerate(own.items()):
            axes.barh(y, median, left=sum(list(own.values())[:index]), **_fill(look[stage]))
    axes.set_yticks(range(len(parts)), parts)
    axes.set(
        xlabel="Time (s)",
        ylabel="Processes",
        ylim=(len(parts) - 0.4, -0.6),
        xlim=(0, 1.02 * max(sum(own.values()) for own in parts.values()) or 1),
    )
    return figure


def _fill(look: Look) -> dict[str, Any]:
    return {"facecolor": look.colour, "hatch": look.hatch, "edgecolor": "black", "linewidth": 0.3}
