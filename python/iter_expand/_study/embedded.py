"""The rows of the report's cards, as the page embeds them. They are the engine's, and nothing is computed here."""

import math
from typing import Any

import duckdb

from iter_expand._core.sql import literal
from iter_expand._study.analyses import Analyses
from iter_expand._study.choices import EQUAL_PROGRESS
from iter_expand._study.report import MISPAIRED, Report, is_mispairing

# Times of iterations and stages. Each takes about seven bytes.
MOST_TIMES = 1_000_000
# Thinning stops where a run would keep fewer times than this. Then only some runs keep theirs.
FEWEST_TIMES_OF_A_RUN = 60
MOST_RUNS = 10_000
# Of a campaign with more runs, this many of the farthest outliers are kept too.
MOST_OUTLIERS = 2_000
MOST_PANELS = 40
MOST_FINDINGS = 2_000
# The cards that have a row for each metric.
OF_METRICS = ("winners", "standings", "values", "alpha")

Json = dict[str, Any]


def embedded(report: Report, is_temporary: bool) -> Json:
    analyses = report.analyses
    chosen = report.choices.metric
    options: dict[str, object] = {"baseline": report.choices.baseline}
    thinning = _choose_runs(analyses, options)
    panels = f"panel <= {MOST_PANELS}"
    runs = "run_id IN (SELECT run_id FROM iter_embedded_runs)"
    recorded = [own.metric for own in analyses.metrics.values() if own.is_recorded or own.metric == chosen]
    # One query gives all timers. Each other metric takes one of its own.
    others = [own for own in dict.fromkeys([*recorded, chosen]) if own == EQUAL_PROGRESS or own not in recorded]

    def card(name: str, where: str = "true", limit: str = "", **more: object) -> Json:
        parts = [f"FROM {analyses.card(name, **options, **more)} WHERE {where} {limit}"]
        if name in OF_METRICS:
            parts[0] += f" AND list_contains({literal(recorded)}::VARCHAR[], metric)"
            parts += [f"FROM {analyses.card(name, **options, metric=own)} WHERE {where}" for own in others]
        return _columns(analyses.connection, " UNION ALL ".join(parts))

    cards = {name: card(name, panels) for name in ("panels", "variants", "winners", "standings", "alpha")}
    cards |= {"metrics": card("metrics"), "values": card("values", runs), "runs": card("runs", runs)}
    cards["findings"] = card("findings", limit=f"LIMIT {MOST_FINDINGS}")
    stride = 1
    try:
        stride, timed, said = _choose_times(analyses)
        cards |= {"omega": card("omega", panels), "phases": card("phases", runs)}
        cards["times"] = card("times", timed, stride=stride)
        thinning += said
    except duckdb.Error as error:
        if not is_mispairing(error):
            raise
        cards |= {name: {"error": MISPAIRED} for name in ("omega", "phases", "times")}
    if len(report.studies) > MOST_PANELS:
        thinning.append(f"Only the {MOST_PANELS} workloads with the most runs can be explored.")
    return {
        "call": _call(report, is_temporary),
        "metric": chosen,
        "rules": _rules_in_words(report),
        "stride": stride,
        "thinning": thinning,
        "cards": cards,
    }


def _rules_in_words(report: Report) -> Json:
    rules = report.choices.rules
    return {"winner": rules.winner_in_words("$metric"), "ties": rules.ties_in_words()}


def _call(report: Report, is_temporary: bool) -> Json:
    """How a reader calls `iter.report` on this source, from any folder."""
    source = report.analyses.source
    options = source.given_options() | report.choices.rules.changed() | {"baseline": report.choices.baseline}
    given = [f"{key} := {literal(value)}" for key, value in options.items() if value is not None]
    if is_temporary:
        preface = "-- These runs were in no file. Store them as runs.parquet first, with convert.\n"
        return {"preface": preface, "source": "'runs.parquet'", "options": given}
    paths = source.paths[0] if len(source.paths) == 1 else source.paths
    return {"preface": "", "source": literal(paths), "options": given}


def _choose_runs(analyses: Analyses, options: dict[str, object]) -> list[str]:
    """Makes the table of the runs that can be opened, and says so if they are not all."""
    runs, values = analyses.card("runs", **options), analyses.card("values", **options)
    [(count,)] = analyses.fetch(f"SELECT count(*) FROM {runs} WHERE panel <= {MOST_PANELS}")
    every = max(1, math.ceil(count / MOST_RUNS))
    analyses.connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE iter_embedded_runs AS
        SELECT run_id, far.run_id IS NOT NULL AS is_outlier,
            (row_number() OVER (PARTITION BY first_peer ORDER BY run_id) - 1) AS nth
        FROM {runs} LEFT JOIN (
            SELECT run_id FROM {values} WHERE is_outlier GROUP BY ALL
            ORDER BY max(score) DESC, run_id LIMIT {MOST_OUTLIERS}
        ) AS far USING (run_id)
        WHERE panel <= {MOST_PANELS} QUALIFY nth % {every} = 0 OR is_outlier"""
    )
    if every == 1:
        return []
    return [f"The page holds one run in {every}, and the farthest outliers. All statistics use every run."]


def _choose_times(analyses: Analyses) -> tuple[int, str, list[str]]:
    """Of how many iterations one is kept, the condition on the runs that keep any, and what to say of it."""
    [(count, times)] = analyses.rows(
        """SELECT count(DISTINCT run_id), coalesce(sum(n_iters * (total_stages + 1)), 0)
        FROM {groups} SEMI JOIN iter_embedded_runs USING (run_id)"""
    )
    excess = max(1, math.ceil(times / MOST_TIMES))
    stride = min(excess, max(1, times // max(count, 1) // FEWEST_TIMES_OF_A_RUN))
    every = math.ceil(excess / stride)
    said = [f"The timelines are thinned: they show the slowest of every {stride} iterations."] if stride > 1 else []
    if every > 1:
        said.append(f"One in {every} of the runs here has a timeline, and so has each outlier.")
    is_kept = f"is_outlier OR row_number() OVER (ORDER BY run_id) % {every} = 0"
    return stride, f"run_id IN (SELECT run_id FROM iter_embedded_runs QUALIFY {is_kept})", said


def _columns(connection: duckdb.DuckDBPyConnection, query: str) -> Json:
    """Column by column. One of texts is its distinct `words`, and for each row the one that it `picks`."""
    result = connection.execute(query)
    names = [column for column, *_ in result.description]
    rows = result.fetchall()
    columns: Json = {}
    for position, name in enumerate(names):
        cells = [row[position] for row in rows]
        if any(isinstance(cell, str) for cell in cells):
            words = {word: pick for pick, word in enumerate(dict.fromkeys(cells))}
            columns[name] = {"words": list(words), "picks": [words[cell] for cell in cells]}
        elif name == "positions":
            # Where nothing is thinned they only count up, and the page knows that.
            columns[name] = [None if cell == list(range(len(cell))) else cell for cell in cells]
        else:
            columns[name] = [_short(cell) for cell in cells]
    return {"columns": columns, "count": len(rows)}


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return [_short(item) for item in value]
    if not isinstance(value, float):
        return value
    return float(f"{value:.7g}") if math.isfinite(value) else None
