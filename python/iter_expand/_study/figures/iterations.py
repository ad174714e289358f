"""The figures of iteration times across a resize: of each variant, and of one run over its peers."""

from functools import partial
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from iter_expand._core.errors import UsageError
from iter_expand._core.sql import Rows
from iter_expand._study import captions
from iter_expand._study.choices import NothingToShow
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, NO_VARIANT, marker, repetitions
from iter_expand._study.looks import Look
from iter_expand._study.study import Study

RESIZE_LINE: dict[str, Any] = {"color": "black", "linewidth": 0.6, "linestyle": "--"}
PEER_LINE: dict[str, Any] = {"color": "0.75", "linewidth": 0.4}
DURING: dict[str, Any] = {"color": "#f2b13455", "linewidth": 0}
MOST_PEERS = 50
MARKERS_ON_A_LINE = 12


class Step(NamedTuple):
    variant: str
    # Iterations since the first resize began.
    offset: int
    quartiles: list[float]
    is_async: bool
    group: int
    n: int


def timeline(study: Study, form: Form) -> Drawing:
    """Of one sequence of sizes: the one with async iterations in the most variants, and then with the most variants."""
    sequences = study.rows(
        """SELECT sizes FROM {counted} JOIN (SELECT run_id, np, nc, n_async FROM {groups}) AS own USING (run_id)
        WHERE list_contains(?::VARCHAR[], own.np || '→' || own.nc) OR ?
        GROUP BY sizes
        ORDER BY count(DISTINCT variant) FILTER (n_async > 0) DESC, count(DISTINCT variant) DESC, min(run_id)""",
        list(study.cells),
        not study.all_cells,
    )
    wanted = [cell.replace("→", ">") for cell in study.choices.cells]
    named = [cell for cell in wanted if (cell,) in sequences]
    chosen = (named or [sizes for (sizes,) in sequences[:1]])[: 1 if form.axes else None]
    steps = {sizes: own for sizes in chosen if (own := _steps(study, sizes))}
    if not steps:
        raise NothingToShow("no iteration was timed")
    every = [step for own in steps.values() for step in own]
    legend: dict[str, Artist] = {}
    for label in dict.fromkeys(step.variant for step in every):
        name, look = _name_and_look(study, label)
        legend[name] = Line2D([], [], color=look.colour, linewidth=0.8, **marker(look, 4))
    run_counts = [step.n for step in every if step.group == 0] or [0]
    caption = [f"Iteration times: medians and quartiles ({repetitions(run_counts)} runs)."]
    if study.all_cells:
        legend["resize"] = Line2D([], [], **RESIZE_LINE)
    if any(step.is_async for step in every):
        caption.append("A line is thick while its resize runs in the background.")
    drawn = ["→".join(cell) for sizes in steps for cell in pairwise(sizes.split(">"))]
    caption += captions.of_cells(study, drawn) + study.too_few()
    plots = [Plot(partial(_draw_timeline, study, form, sizes, own), 1.9) for sizes, own in steps.items()]
    return Drawing(plots, caption, legend, form.width or COLUMN_INCHES)


def _steps(study: Study, sizes: str) -> list[Step]:
    """Runs are lined up at their first resize, as they may plan different numbers of iterations before it."""
    rows = study.rows(
        """WITH runs AS (
            SELECT run_id, variant, CASE WHEN nc IS NULL THEN 0 ELSE n_sync END AS before
            FROM (SELECT run_id, variant FROM {counted} WHERE sizes = ?)
            JOIN {groups} USING (run_id) WHERE group_idx = 0
        ), numbered AS (
            SELECT run_id, t_iter, is_async, group_idx,
                row_number() OVER (PARTITION BY run_id ORDER BY group_idx, iter_idx) - 1 AS step
            FROM {labelled_iterations} SEMI JOIN runs USING (run_id)
        )
        SELECT variant, step - before AS position, quantile_cont(t_iter, [0.25, 0.5, 0.75]),
            avg(is_async::INTEGER) >= 0.5, quantile_disc(group_idx, 0.5), count(*)
        FROM numbered JOIN runs USING (run_id) WHERE isfinite(t_iter) GROUP BY ALL ORDER BY position""",
        sizes,
    )
    places = {label: place for place, label in enumerate(study.variants)} | {"none": 0}
    kept = [step for step in map(Step._make, rows) if step.variant.split("; ")[0] in places]
    return sorted(kept, key=lambda step: (places[step.variant.split("; ")[0]], step.variant))


def _name_and_look(study: Study, labels: str) -> tuple[str, Look]:
    """Of a run, which has a variant for each resize."""
    known = {own.variant: own for own in study.all_variants}
    variants = [known[label] for label in dict.fromkeys(labels.split("; ")) if label in known]
    if not variants:
        return "no resize", NO_VARIANT
    return "; ".join(map(study.name, variants)), variants[0].look()


def _draw_timeline(study: Study, form: Form, sizes: str, steps: list[Step], axes: Axes) -> None:
    lines = [list(own) for _, own in groupby(steps, lambda step: step.variant)]
    later_resizes: dict[int, list[int]] = {}
    for index, own in enumerate(lines):
        _, look = _name_and_look(study, own[0].variant)
        offsets = [step.offset for step in own]
        first, middle, third = zip(*(step.quartiles for step in own), strict=True)
        # The markers of different lines take turns, so that none hides another.
        every = 1 + len(own) // MARKERS_ON_A_LINE
        marked = (index * every // len(lines), every)
        axes.fill_between(offsets, first, third, color=look.colour, alpha=0.15, linewidth=0)
        axes.plot(offsets, middle, color=look.colour, linewidth=0.6, markevery=marked, **marker(look, 3))
        during = [step.quartiles[1] if step.is_async else float("nan") for step in own]
        axes.plot(offsets, during, color=look.colour, linewidth=2, marker="o", markersize=1.2, zorder=1.5)
        for group, of_group in groupby(own, lambda step: step.group):
            sync = [step.offset for step in of_group if not step.is_async]
            if 0 < group < sizes.count(">") and sync:
                later_resizes.setdefault(group, []).append(sync[-1] + 1)
    if ">" in sizes:
        for start in [0, *(median(starts) for starts in later_resizes.values())]:
            axes.axvline(start - 0.5, **RESIZE_LINE)
    form.fit(axes, [value for step in steps for value in step.quartiles])
    axes.set_title(f"{sizes.replace('>', '→')} processes", loc="left")
    axes.set(xlabel="Iterations since the resize began" if ">" in sizes else "Iteration", ylabel="Iteration time (s)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def one_run(study: Study, form: Form) -> Drawing:
    run_id = study.choices.run
    found = study.rows("SELECT sizes, variant, config_id, repetition FROM {run_variants} WHERE run_id = ?", run_id)
    if not found:
        [(first, last)] = study.analyses.rows("SELECT min(run_id), max(run_id) FROM {run_variants}")
        problem = "say which run to draw with run=ID" if run_id is None else f"there is no run {run_id} here"
        raise UsageError(f"{problem}; the ids go from {first} to {last}")
    [(sizes, variant, config_id, repetition)] = found
    peers = study.rows(
        f"""SELECT run_id FROM {{counted}} WHERE sizes = ? AND variant = ? AND run_id <> ?
        ORDER BY run_id LIMIT {MOST_PEERS}""",
        sizes,
        variant,
        run_id,
    )
    rows = study.analyses.rows(
        """SELECT run_id, list(t_iter ORDER BY run_iter_idx), list((group_idx, is_async) ORDER BY run_iter_idx)
        FROM {timeline} WHERE run_id IN (SELECT unnest(?)) GROUP BY run_id ORDER BY run_id""",
        [run_id, *(peer for (peer,) in peers)],
    )
    own = [row for row in rows if row[0] == run_id]
    if not own or all(time is None for time in own[0][1]):
        raise NothingToShow(f"run {run_id} has no iteration that was timed")
    name, look = _name_and_look(study, variant)
    origin = "" if config_id is None else f" (R{config_id}, repetition {repetition})"
    caption = (
        f"The iterations of run {run_id}{origin}, "
        f"over those of the other runs with its sizes and variant ({repetitions([len(peers)])})."
    )
    legend: dict[str, Artist] = {
        name: Line2D([], [], color=look.colour, linewidth=0.9, **marker(look, 4)),
        "other runs": Line2D([], [], **PEER_LINE),
    }
    if ">" in sizes:
        legend["resize"] = Line2D([], [], **RESIZE_LINE)
    if any(is_async for _, is_async in own[0][2]):
        legend["during the resize"] = Patch(**DURING)
    title = f"Run {run_id}: {sizes.replace('>', '→')} processes"
    plot = Plot(partial(_draw_run, form, title, look, own[0], rows), 1.9)
    return Drawing([plot], [caption], legend, form.width or COLUMN_INCHES)


def _draw_run(form: Form, title: str, look: Look, own: tuple[Any, ...], rows: Rows, axes: Axes) -> None:
    run_id, times, sides = own
    for other, others_times, _ in rows:
        if other != run_id:
            axes.plot(others_times, **PEER_LINE)
    axes.plot(times, color=look.colour, linewidth=0.9, markevery=1 + len(times) // 40, **marker(look, 3))
    start = 0
    for (group, is_async), stretch in groupby(sides):
        end = start + len(list(stretch))
        if is_async:
            axes.axvspan(start - 0.5, end - 0.5, zorder=0, **DURING)
        if start > 0 and sides[start - 1][0] != group:
            axes.axvline(start - 0.5, **RESIZE_LINE)
        start = end
    form.fit(axes, [time for row in rows for time in row[1] if time is not None])
    axes.set_title(title, loc="left")
    axes.set(xlabel="Iteration of the run", ylabel="Iteration time (s)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
