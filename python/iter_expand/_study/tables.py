"""A view cut down to what a paper prints."""

from typing import NamedTuple

from iter_expand._core.errors import UsageError
from iter_expand._core.losses import accepted_in_words
from iter_expand._core.output import sentence
from iter_expand._core.sql import Rows, literal, name
from iter_expand._study.choices import EQUAL_PROGRESS, METRICS, NothingToShow
from iter_expand._study.printed import Printed
from iter_expand._study.study import Study


class Layout(NamedTuple):
    # Each heading with its expression.
    columns: dict[str, str]
    # What follows FROM, in the terms of `Study.rows`. A `?` stands for the baseline.
    rows: str
    # Why there may be none; `None` if the metric is missing.
    why_none: str | None = None


CELL = {"Cell": "cell", "Variant": "variant_name", "n": "n"}
SPREAD = {"Median (s)": "median", "Q1 (s)": "q1", "Q3 (s)": "q3"}
RESULT = """CASE WHEN n_ranked = 1 AND rank = 1 THEN 'only variant'
    WHEN chosen THEN 'chosen' WHEN tied_with_best THEN 'tied' END"""
NO_PAIR = "no cell has both the baseline and another variant"
LAYOUTS = {
    "resize_summary": Layout(CELL | SPREAD, "{summary}"),
    "run_summary": Layout(
        {"Processes": "replace(sizes, '>', '→')", "Variant": "variant_name", "n": "n"} | SPREAD,
        "{run_summary} WHERE metric = $metric",
        "it has only t_total, t_malleability, t_spawn and t_redistribution",
    ),
    "best_variants": Layout(
        CELL | {"Median (s)": "median", "p against best": "CASE WHEN rank > 1 THEN p_vs_best END", "Result": RESULT},
        "{winners} ORDER BY np, nc, rank NULLS LAST",
    ),
    "speedups": Layout(
        CELL | {"Speedup": "speedup", "95% from": "ci_low", "to": "ci_high"}, "{ratios} WHERE baseline = ?", NO_PAIR
    ),
    "equal_progress": Layout(
        CELL
        | {"Resize (s)": "t_malleability", "Async iterations": "async_iters"}
        | {"To equal progress (s)": "t_equal_progress", "Rank": "rank"},
        "{equal_progress}",
        "no run has a resize",
    ),
    "repetitions_needed": Layout(
        CELL | {"Median (s)": "median", "Runs needed": "needed"}, "{repetitions_needed} WHERE metric = $metric"
    ),
    "alpha": Layout(
        CELL | {"Median (s)": "median", "Blocking twin": "twin_name", "Twin (s)": "twin_median", "Alpha": "alpha"},
        "{alpha} WHERE metric = $metric AND twin IS NOT NULL",
        "no background variant has a blocking twin, and alpha is only for t_malleability and t_spawn",
    ),
    "omega": Layout(
        CELL | {"Async (s)": "median", "Sync (s)": "sync_median", "Omega": "omega"},
        "{omega} WHERE metric = 't_iter'",
        "no iteration ran during a resize",
    ),
    "dynamic_coherence": Layout(
        CELL | {"Spawned (s)": "median", "Launched (s)": "initial_median", "Coherence": "coherence"},
        "{dynamic_coherence} WHERE metric = 't_iter'",
        "no spawned group has iterations",
    ),
    "stage_breakdown": Layout(
        {
            "Processes": "np",
            "Mode": "CASE WHEN is_async THEN 'async' ELSE 'sync' END",
            "Stage": "CASE WHEN phase_idx > 0 THEN phase_idx || '.' ELSE '' END || stage_idx || ' ' || stage_name",
            "n": "n",
            "Median (s)": "median",
            "Share (%)": "100 * share",
        },
        "{stage_breakdown}",
        "no stage was timed",
    ),
    # From the speedups and not from its own view, so that it spans only the cells that are chosen.
    "speedup_range": Layout(
        {
            "Direction": "direction",
            "Variant": "variant_name",
            "Cells": "count(*)",
            "Least speedup": "min(speedup)",
            "in": "arg_min(cell, (speedup, np, nc))",
            "Greatest speedup": "max(speedup)",
            "in ": "arg_min(cell, (-speedup, np, nc))",
            "Greatest overhead": "1 / min(speedup)",
        },
        "{ratios} WHERE baseline = ? AND speedup > 0 AND list_contains(?, cell) "
        "GROUP BY ALL ORDER BY direction, variant",
        NO_PAIR,
    ),
}
ITERATIONS = ("omega", "dynamic_coherence", "stage_breakdown")


def table(studies: list[Study], view: str) -> Printed:
    first = studies[0]
    if view not in first.analyses.queries:
        raise UsageError(f"VIEW must be one of {', '.join(first.analyses.queries)}, not {view!r}")
    if view not in LAYOUTS:
        return _whole(studies, view)
    layout = LAYOUTS[view]
    metric = EQUAL_PROGRESS if view == "equal_progress" else first.metric
    notes = ["Iteration times." if view in ITERATIONS else f"{METRICS[metric].capitalize()} ({metric})."]
    rows: Rows = []
    for study in studies:
        campaign = [study.panel.campaign] if len(studies) > 1 else []
        rows += [(*campaign, *row) for row in _rows(study, view)]
        if "?" in layout.rows:
            notes.append(f"Baseline: {study.baseline().variant_name}.")
        notes += [f"Runs: {study.analyses.describe(study.panel)}", *study.too_few(), *study.coding_advice()]
    notes += map(sentence, accepted_in_words(first.analyses.source))
    if not rows:
        raise NothingToShow(f"{view} has no rows: {layout.why_none or first.without_metric()}")
    return Printed([*(["Campaign"] if len(studies) > 1 else []), *map(str.strip, layout.columns)], rows, notes)


def _rows(study: Study, view: str) -> Rows:
    layout = LAYOUTS[view]
    parameters = [study.baseline().variant, list(study.cells)][: layout.rows.count("?")] if "?" in layout.rows else []
    cell = {"run_summary": "np || '→' || nc", "speedup_range": "NULL", "stage_breakdown": "NULL"}.get(view, "cell")
    variant = "NULL" if view == "stage_breakdown" else "variant"
    rows = study.rows(f"SELECT {cell}, {variant}, {', '.join(layout.columns.values())} FROM {layout.rows}", *parameters)
    return [row[2:] for row in _chosen(study, rows)]


def _chosen(study: Study, rows: Rows) -> Rows:
    """Of rows that start with a cell and a variant, or NULL for either. Without a choice, the view's order stays."""
    if study.choices.variants:
        rows = _in_order(rows, 1, list(study.variants))
    if study.choices.cells or study.choices.directions:
        rows = _in_order(rows, 0, list(study.cells))
    return rows


def _in_order(rows: Rows, column: int, wanted: list[str]) -> Rows:
    places: dict[str | None, int] = {None: 0} | {key: place for place, key in enumerate(wanted)}
    return sorted((row for row in rows if row[column] in places), key=lambda row: places[row[column]])


def _whole(studies: list[Study], view: str) -> Printed:
    """The view without its lists. Of a view with metrics, the rows of the one chosen."""
    study = studies[0]
    connection = study.analyses.connection
    relation = study.analyses.relation(view)
    described = connection.execute(f"DESCRIBE FROM {relation}").fetchall()
    columns = [column for column, kind, *_ in described if not kind.endswith("]")]
    choices = study.choices
    wanted = {
        "metric": [study.metric] if "metric" in columns else [],
        "campaign": choices.campaigns,
        "cell": list(dict.fromkeys(cell for own in studies for cell in own.cells))
        if choices.cells or choices.directions
        else [],
        "variant": [label for own in studies for label in own.variants] if choices.variants else [],
    }
    places = []
    for column, values in wanted.items():
        if not values:
            continue
        expression = "np || '→' || nc" if column == "cell" and {"np", "nc"} <= set(columns) else column
        if expression == column and column not in columns:
            raise UsageError(f"{view} has no column {column}, so its rows cannot be chosen by it")
        places.append(f"list_position({literal(values)}, {expression})")
    kept = " AND ".join(f"{place} > 0" for place in places) or "true"
    query = f"SELECT [{', '.join(places)}], {', '.join(map(name, columns))} FROM {relation} WHERE {kept}"
    rows = sorted(connection.execute(query).fetchall(), key=lambda row: row[0])
    return Printed(columns, [row[1:] for row in rows])
