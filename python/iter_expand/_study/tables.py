"""A view cut down to what a paper prints."""

from iter_expand._core.errors import UsageError
from iter_expand._core.sql import name
from iter_expand._study.printed import Printed
from iter_expand._study.study import METRICS, NothingToShow, Study

CELL = {"Cell": "cell", "Variant": "variant_name", "n": "n"}
SPREAD = {"Median (s)": "median", "Q1 (s)": "q1", "Q3 (s)": "q3"}
# Each view's headings with their expressions, which of its rows are printed, and why there may be none.
CHOSEN = {
    "resize_summary": (CELL | SPREAD, "metric = $metric", "no resize recorded this metric"),
    "run_summary": (
        {"Processes": "replace(sizes, '>', '→')", "Variant": "variant_name", "n": "n"} | SPREAD,
        "metric = $metric",
        "it has only t_total, t_malleability, t_spawn and t_redistribution",
    ),
    "best_variants": (
        CELL
        | {
            "Median (s)": "median",
            "p against best": "CASE WHEN rank > 1 THEN p_vs_best END",
            "Result": """CASE WHEN n_ranked = 1 AND rank = 1 THEN 'only variant'
                WHEN chosen THEN 'chosen' WHEN tied_with_best THEN 'tied' END""",
        },
        "metric = $metric",
        "no resize recorded this metric",
    ),
    "speedups": (
        CELL | {"Speedup": "speedup", "95% from": "ci_low", "to": "ci_high"},
        "metric = $metric AND baseline_name = ?",
        "no cell has both the baseline and another variant",
    ),
    "alpha": (
        CELL | {"Median (s)": "median", "Blocking twin": "twin_name", "Twin (s)": "twin_median", "Alpha": "alpha"},
        "metric = $metric AND twin IS NOT NULL",
        "no background variant has a blocking twin, and alpha is only for t_malleability and t_spawn",
    ),
    "omega": (
        CELL | {"Async (s)": "median", "Sync (s)": "sync_median", "Omega": "omega"},
        "metric = 't_iter'",
        "no iteration ran during a resize",
    ),
    "dynamic_coherence": (
        CELL | {"Spawned (s)": "median", "Launched (s)": "initial_median", "Coherence": "coherence"},
        "metric = 't_iter'",
        "no spawned group has iterations",
    ),
    "stage_breakdown": (
        {
            "Processes": "np",
            "Mode": "CASE WHEN is_async THEN 'async' ELSE 'sync' END",
            "Stage": "CASE WHEN phase_idx > 0 THEN phase_idx || '.' ELSE '' END || stage_idx || ' ' || stage_name",
            "n": "n",
            "Median (s)": "median",
            "Share (%)": "100 * share",
        },
        "true",
        "no stage was timed",
    ),
}


def table(study: Study, view: str) -> Printed:
    if view not in study.analyses.queries:
        raise UsageError(f"VIEW must be one of {', '.join(study.analyses.queries)}, not {view!r}")
    if view not in CHOSEN:
        return _whole(study, view)
    columns, kept, why_none = CHOSEN[view]
    baseline = [study.baseline()] if "?" in kept else []
    rows = study.rows(f"SELECT {', '.join(columns.values())} FROM {{{view}}} WHERE {kept}", *baseline)
    if not rows:
        raise NothingToShow(f"{view} has no rows: {why_none}")
    subject = f"{METRICS[study.metric].capitalize()} ({study.metric})." if "$metric" in kept else "Iteration times."
    notes = [subject, *(f"Baseline: {name}." for name in baseline), f"Runs: {study.panel}", *study.coding_advice()]
    return Printed(list(columns), rows, notes)


def _whole(study: Study, view: str) -> Printed:
    """All rows of the source, without the columns that are lists. Of a view with metrics, those of the one chosen."""
    connection, relation = study.analyses.connection, study.analyses.relation(view)
    columns = [
        column
        for column, kind, *_ in connection.execute(f"DESCRIBE FROM {relation}").fetchall()
        if not kind.endswith("]")
    ]
    kept, parameters = ("WHERE metric = ?", [study.metric]) if "metric" in columns else ("", [])
    return Printed(
        columns,
        connection.execute(f"SELECT {', '.join(map(name, columns))} FROM {relation} {kept}", parameters).fetchall(),
    )
