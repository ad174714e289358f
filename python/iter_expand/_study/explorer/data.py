"""The numbers of the page, as JSON. Every statistic comes from the views; the page computes none of its own."""

import math
import os
from dataclasses import replace
from typing import Any

from iter_expand._core.sql import call
from iter_expand._core.system import with_slashes
from iter_expand._study.analyses import Analyses
from iter_expand._study.choices import EQUAL_PROGRESS, FEWEST_RUNS, METRICS, PARTS, NothingToShow
from iter_expand._study.report import Report
from iter_expand._study.study import Study

# Times of iterations and stages. Each takes about seven bytes.
MOST_TIMES = 1_000_000
# Thinning stops where a run would keep fewer times than this. Then only some runs keep theirs.
FEWEST_TIMES_OF_A_RUN = 60
MOST_PANELS = 40
VIEWS = ("best_variants", "speedups", "resize_metrics", "resize_summary", "equal_progress", "outliers", "timeline")

Json = dict[str, Any]


def gather(report: Report) -> Json:
    analyses = report.analyses
    recorded = {metric for (metric,) in analyses.rows("SELECT DISTINCT metric FROM {resize_summary} WHERE max > 0")}
    if analyses.rows("SELECT 1 FROM {resizes} WHERE n_async > 0 LIMIT 1"):
        recorded.add(EQUAL_PROGRESS)
    metrics = {metric: words for metric, words in METRICS.items() if metric in recorded | {report.choices.metric}}
    panels = {metric: report.studies(metric) for metric in metrics}
    runs, thinning = _runs(analyses)
    if max(map(len, panels.values())) > MOST_PANELS:
        thinning = f"{thinning} Only the {MOST_PANELS} workloads with the most runs can be explored.".strip()
    return {
        "metrics": metrics,
        "metric": report.choices.metric,
        "parts": [part for part in PARTS if part in metrics],
        "fewestRuns": FEWEST_RUNS,
        "calls": _calls(analyses),
        "panels": {metric: [_panel(study) for study in own[:MOST_PANELS]] for metric, own in panels.items()},
        "runs": runs,
        "thinning": thinning,
    }


def _calls(analyses: Analyses) -> dict[str, str]:
    """How a reader calls each view on this source."""
    paths = [_relative(path) for path in analyses.source.paths]
    source = paths[0] if len(paths) == 1 else paths
    options = replace(analyses.source, condition=None).given_options()
    calls = {view: call(f"iter.{view}", source, **options) for view in VIEWS}
    options.pop("include_negative", None)
    calls["timeline"] = call("iter.timeline", source, **options)
    return calls | {"stages": call("stage_expand", source, **options)}


def _relative(path: str) -> str:
    return path.removeprefix(f"{with_slashes(os.getcwd())}/")


def _panel(study: Study) -> Json:
    places = {label: place for place, label in enumerate(study.variants)}
    cells: dict[str, Json] = {}
    entries: dict[tuple[str, str], Json] = {}
    for cell, variant, np, nc, *figures in study.shown(
        """SELECT cell, variant, own.np, own.nc, own.n, own.median, q1, q3, rank, tied_with_best, chosen
        FROM {summary} AS own LEFT JOIN {winners} USING (cell, variant) WHERE own.n > 0"""
    ):
        names = ("n", "median", "q1", "q3", "rank", "isTied", "isChosen")
        entries[cell, variant] = {"variant": places[variant], **dict(zip(names, map(_short, figures), strict=True))}
        cells.setdefault(cell, {"np": np, "nc": nc, "entries": []})["entries"].append(entries[cell, variant])
    for cell, variant, runs, values in study.shown(
        "SELECT cell, variant, list(run_id ORDER BY run_id), list(value ORDER BY run_id) FROM {values} GROUP BY ALL"
    ):
        entries[cell, variant] |= {"runs": runs, "values": list(map(_short, values))}

    # Speedups are over the baseline or, in a cell where that did not run, over the first variant that did.
    try:
        baseline = places[study.baseline().variant]
    except NothingToShow:
        baseline = None
    for own in cells.values():
        ran = [entry["variant"] for entry in own["entries"]]
        own["baseline"] = baseline if baseline in ran else ran[0]
    labels = list(places)
    for cell, variant, *interval in study.shown(
        """SELECT cell, variant, ci_low, speedup, ci_high FROM {ratios}
        SEMI JOIN (SELECT unnest(?::VARCHAR[]) AS cell, unnest(?::VARCHAR[]) AS baseline) USING (cell, baseline)
        WHERE speedup > 0""",
        list(cells),
        [labels[own["baseline"]] for own in cells.values()],
    ):
        entries[cell, variant]["speedup"] = list(map(_short, interval))

    outliers = study.shown("SELECT cell, variant, run_id, value, median, score FROM {outliers} WHERE metric = $metric")
    return {
        "campaign": study.panel.campaign,
        "name": study.analyses.describe(study.panel),
        "work": study.analyses.describe(replace(study.panel, plan=None)),
        "where": _where(study),
        "notes": [*study.too_few(), *study.coding_advice()],
        "variants": [
            {"label": own.variant, "name": own.full_name, **own.look()._asdict()} for own in study.all_variants
        ],
        "cells": cells,
        "outliers": [[cell, places[variant], *map(_short, figures)] for cell, variant, *figures in outliers],
    }


def _where(study: Study) -> str:
    """The shortest condition that tells this panel's rows from the others."""
    others = [panel for panel in study.analyses.panels(study.metric) if panel != study.panel]
    if not others:
        return ""
    if all(panel.campaign != study.panel.campaign for panel in others):
        return study.panel.of_campaign()
    return study.panel.condition()


def _runs(analyses: Analyses) -> tuple[Json, str]:
    """Each run by its id, and a sentence if their times are thinned."""
    [(run_count, times)] = analyses.rows(
        "SELECT count(DISTINCT run_id), sum(n_iters * (total_stages + 1)) FROM {groups}"
    )
    excess = max(1, math.ceil((times or 0) / MOST_TIMES))
    stride = min(excess, max(1, (times or 0) // max(run_count, 1) // FEWEST_TIMES_OF_A_RUN))
    every = math.ceil(excess / stride)
    filed = analyses.source.rows("groups", filename=True)
    analyses.connection.execute(
        f"CREATE OR REPLACE TEMP TABLE iter_filenames AS SELECT run_id, filename FROM {filed} WHERE group_idx = 0"
    )
    listed = analyses.rows(
        f"""SELECT run_id, filename, own.config_id, own.repetition, replace(sizes, '>', '→'),
            min(run_id) OVER peers, (row_number() OVER (peers ORDER BY run_id) - 1) % {every} = 0 OR is_outlier
        FROM {{run_variants}} AS own
        JOIN iter_filenames USING (run_id)
        LEFT JOIN (SELECT DISTINCT run_id, true AS is_outlier FROM {{outliers}} WHERE metric = 't_malleability')
            USING (run_id)
        WINDOW peers AS (PARTITION BY campaign, workload, conditions, sizes, variant) ORDER BY run_id"""
    )
    files: dict[str, int] = {}
    runs: dict[int, list[Any]] = {
        run_id: [files.setdefault(file, len(files)), config_id, repetition, sizes, first_peer, []]
        for run_id, file, config_id, repetition, sizes, first_peer, _ in listed
    }
    stages: dict[str, int] = {"iteration": 0}
    for run_id, group, is_async, start, count, stage, values in analyses.rows(
        f"""SELECT run_id, group_idx, is_async, before + first_iter_idx, n_iters,
            CASE WHEN phase_idx > 0 THEN phase_idx || '.' ELSE '' END || stage_idx || ' ' || stage_name,
            times[1:-1:{stride}]
        FROM {{timings}}
        JOIN (
            SELECT run_id, group_idx, sum(n_iters) OVER (PARTITION BY run_id ORDER BY group_idx) - n_iters AS before
            FROM {{groups}}
        ) USING (run_id, group_idx)
        WHERE (stage_idx IS NULL OR NOT has_overwritten_stages) AND run_id IN (SELECT unnest(?::BIGINT[]))
        ORDER BY run_id, group_idx, first_iter_idx, stage_idx NULLS FIRST""",
        [run_id for run_id, *_, is_kept in listed if is_kept],
    ):
        # A stretch is some iterations of one group, with a list of times for the whole iteration and for each stage.
        stretches = runs[run_id][-1]
        if stage is None:
            stretches.append([group, int(is_async), start, count, {}])
        stretches[-1][-1][stages.setdefault(stage or "iteration", len(stages))] = [_short(time, 4) for time in values]
    said = []
    if stride > 1:
        said.append(f"The timelines are thinned: they show one iteration in {stride}.")
    if every > 1:
        said.append(f"Timelines are thinned to one run in {every}, and the outliers.")
    if said:
        said.append("All statistics use every run and iteration.")
    return {"byId": runs, "files": list(map(_relative, files)), "stages": list(stages), "stride": stride}, " ".join(
        said
    )


def _short(value: Any, digits: int = 6) -> Any:
    if not isinstance(value, float):
        return value
    return float(f"{value:.{digits}g}") if math.isfinite(value) else None
