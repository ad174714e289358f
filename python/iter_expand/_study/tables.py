"""A view cut down to what a paper prints, or whole for a program."""

from pathlib import Path
from typing import NamedTuple

from iter_expand._core.errors import UsageError
from iter_expand._core.sql import Rows, literal, name, text
from iter_expand._study import captions
from iter_expand._study.choices import EQUAL_PROGRESS, NothingToShow
from iter_expand._study.printed import Printed
from iter_expand._study.study import Study

# The endings of the files that get the view's own columns, each with DuckDB's options for it.
DATA_FORMATS = {".json": "FORMAT json, ARRAY true", ".parquet": "FORMAT parquet"}
# The columns that name a variant, each with the one that holds its label.
NAME_COLUMNS = {"variant_name": "variant", "baseline_name": "baseline", "twin_name": "twin"}


class Layout(NamedTuple):
    # Each heading with its expression. `(s)` is the metric's unit, and a variant is given by its label.
    columns: dict[str, str]
    # What follows FROM, in the terms of `Study.rows`. A `?` stands for the baseline.
    rows: str
    # Why there may be none; `None` if the metric is missing.
    why_none: str | None = None


CELL = {"Cell": "cell", "Variant": "variant", "n": "n"}
SPREAD = {"Median (s)": "median", "Q1 (s)": "q1", "Q3 (s)": "q3"}
RESULT = """CASE WHEN n_ranked = 1 AND rank = 1 THEN 'only variant'
    WHEN chosen THEN 'chosen' WHEN tied_with_best THEN 'tied' WHEN tied_with_best IS NULL THEN 'no test' END"""
NO_PAIR = "no cell has both the baseline and another variant"
LAYOUTS = {
    "resize_summary": Layout(CELL | SPREAD, "{resize_summary}"),
    "run_summary": Layout(
        {"Processes": "replace(sizes, '>', '→')", "Variant": "variant", "n": "n"} | SPREAD,
        "{run_summary}",
        "it has only t_total, t_malleability, t_spawn and t_redistribution",
    ),
    "best_variants": Layout(
        CELL | {"Median (s)": "median", "p against best": "CASE WHEN rank > 1 THEN p_vs_best END", "Result": RESULT},
        "{best_variants} ORDER BY np, nc, rank NULLS LAST",
    ),
    "speedups": Layout(
        CELL | {"Speedup": "speedup", "95% from": "ci_low", "to": "ci_high"}, "{speedups} WHERE baseline = ?", NO_PAIR
    ),
    "equal_progress": Layout(
        CELL
        | {"Resize (s)": "t_malleability", "Async iterations": "async_iters"}
        | {"To equal progress (s)": "t_equal_progress", "Rank": "rank"},
        "{equal_progress}",
        "no run has a resize",
    ),
    "repetitions_needed": Layout(CELL | {"Median (s)": "median", "Runs needed": "needed"}, "{repetitions_needed}"),
    "alpha": Layout(
        CELL | {"Median (s)": "median", "Blocking twin": "twin", "Twin (s)": "twin_median", "Alpha": "alpha"},
        "{alpha} WHERE twin IS NOT NULL",
        "no background variant has a blocking twin",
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
            "Variant": "variant",
            "Cells": "count(*)",
            "Least speedup": "min(speedup)",
            "in": "arg_min(cell, (speedup, np, nc))",
            "Greatest speedup": "max(speedup)",
            "in ": "arg_min(cell, (-speedup, np, nc))",
            "Greatest overhead": "1 / min(speedup)",
        },
        "{speedups} WHERE baseline = ? AND speedup > 0 AND list_contains(?, cell) "
        "GROUP BY ALL ORDER BY direction, variant",
        NO_PAIR,
    ),
}
ITERATIONS = ("omega", "dynamic_coherence", "stage_breakdown")


def table(studies: list[Study], view: str) -> Printed:
    first = studies[0]
    if view not in LAYOUTS:
        result = first.analyses.connection.execute(_whole(studies, view, has_lists=False))
        return Printed([column for column, *_ in result.description], result.fetchall())
    layout = LAYOUTS[view]
    rows: Rows = []
    notes = [_subject(first, view)]
    for study in studies:
        campaign = study.panel.campaign or ""
        named = [study.choices.rename.get(campaign, campaign)] if len(studies) > 1 else []
        rows += [(*named, *row) for row in _rows(study, view)]
        notes += _notes(study, view)
    if not rows:
        raise NothingToShow(f"{view} has no rows: {layout.why_none or first.without_metric()}")
    unit = " (s)" if view in (*ITERATIONS, "equal_progress") else first.unit
    headings = [heading.strip().replace(" (s)", unit) for heading in layout.columns]
    notes += captions.of_source(first.analyses.source)
    return Printed([*(["Campaign"] if len(studies) > 1 else []), *headings], rows, list(dict.fromkeys(notes)))


def write_data(studies: list[Study], view: str, path: Path, ending: str) -> None:
    query = _whole(studies, view, has_lists=True)
    studies[0].analyses.connection.execute(f"COPY ({query}) TO {text(path)} ({DATA_FORMATS[ending]})")


def _subject(study: Study, view: str) -> str:
    if view in ITERATIONS:
        return "Iteration times."
    named = study.analyses.metrics.get(EQUAL_PROGRESS if view == "equal_progress" else study.metric)
    return f"{named.words.capitalize()} ({named.metric})." if named else f"Metric: {study.metric}."


def _notes(study: Study, view: str) -> list[str]:
    notes = [f"Baseline: {study.name(study.baseline())}."] if "?" in LAYOUTS[view].rows else []
    if view == "best_variants":
        rules = study.choices.rules
        winner = rules.winner_in_words(study.metric_in_words)
        notes.append(f"Chosen: {winner[0].lower()}{winner[1:]}. Tied: those {rules.ties_in_words()}.")
    notes.append(f"Runs: {study.panel}")
    if shared := captions.shared_words(study):
        notes.append(f"{shared}.")
    if view in ITERATIONS:
        notes += captions.of_iterations(study) + study.too_few()
    elif view == "equal_progress":
        notes += captions.horizon(study) + study.too_few()
    else:
        notes += study.too_few() if view == "run_summary" else captions.of_resizes(study)
    return notes + captions.unsaid_words(study) + study.coding_advice()


def _rows(study: Study, view: str) -> Rows:
    layout = LAYOUTS[view]
    parameters = [study.baseline().variant, list(study.cells)][: layout.rows.count("?")] if "?" in layout.rows else []
    cell = {"run_summary": "np || '→' || nc", "speedup_range": "NULL", "stage_breakdown": "NULL"}.get(view, "cell")
    variant = "NULL" if view == "stage_breakdown" else "variant"
    query = f"SELECT {cell}, {variant}, {', '.join(layout.columns.values())} FROM {layout.rows}"
    if view == "run_summary":
        query, parameters = f"{query} WHERE metric = ?", [study.metric]
    are_labels = [column in NAME_COLUMNS.values() for column in layout.columns.values()]
    return [
        tuple(study.name_of_run(own) if is_label else own for own, is_label in zip(row[2:], are_labels, strict=True))
        for row in _chosen(study, study.rows(query, *parameters))
    ]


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


def _whole(studies: list[Study], view: str, has_lists: bool) -> str:
    """A query of the view's own columns, and of its rows that are chosen."""
    study = studies[0]
    choices = study.choices
    labels = list(dict.fromkeys(label for own in studies for label in own.variants)) if choices.variants else []
    options = study.options(view)
    if options["variants"]:
        options["variants"] = sorted({*labels, *(own.baseline().variant for own in studies if "speedup" in view)})
    relation = study.analyses.relation(view, **options)
    described = study.analyses.fetch(f"DESCRIBE FROM {relation}")
    columns = [column for column, kind, *_ in described if has_lists or not kind.endswith("]")]
    cells = dict.fromkeys(cell for own in studies for cell in own.cells) if choices.cells or choices.directions else {}
    wanted = {
        "metric": [study.metric] if "metric" in columns and view not in ITERATIONS else [],
        "campaign": choices.campaigns,
        "cell": list(cells),
        "variant": labels,
        "baseline": [own.baseline().variant for own in studies] if choices.baseline and "baseline" in columns else [],
    }
    places = []
    for column, values in wanted.items():
        if not values:
            continue
        is_derived = column == "cell" and column not in columns and {"np", "nc"} <= set(columns)
        if not is_derived and column not in columns:
            raise UsageError(f"{view} has no column {column}, so its rows cannot be chosen by it")
        expression = "np || '→' || nc" if is_derived else column
        places.append(f"list_position({literal(values)}, {expression})")
    kept = [f"{place} > 0" for place in places]
    if choices.panel is not None:
        key = next((name for name in ("setup", "series") if {name, "campaign", "workload"} <= set(columns)), None)
        if key is None:
            raise UsageError(f"{view} has no column setup, so its rows cannot be chosen by a panel")
        kept.append(f"({' OR '.join(study.panel.condition(key) for study in studies)})")
    selected = ", ".join(_named(column, columns, studies) for column in columns)
    numbered = f"SELECT *, row_number() OVER () AS iter_position FROM {relation}"
    order = ", ".join([*places, "iter_position"])
    return f"SELECT {selected} FROM ({numbered}) WHERE {' AND '.join(kept) or 'true'} ORDER BY {order}"


def _named(column: str, columns: list[str], studies: list[Study]) -> str:
    """A variant has the name here that it has in a figure, whichever others are chosen."""
    choices = studies[0].choices
    if NAME_COLUMNS.get(column) not in columns or not (choices.rename or choices.variants):
        return name(column)
    names = {label: own for study in studies for label, own in study.names.items()}
    place = f"list_position({literal(list(names))}, {NAME_COLUMNS[column]})"
    return f"coalesce({literal(list(names.values()))}[{place}], {column}) AS {column}"
