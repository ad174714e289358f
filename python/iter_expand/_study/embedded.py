"""The rows of the report's cards, as the page embeds them. They are the engine's, and nothing is computed here."""

import math
from typing import Any

import duckdb

from iter_expand._core.sql import literal
from iter_expand._study.analyses import Analyses
from iter_expand._study.choices import EQUAL_PROGRESS, Rules
from iter_expand._study.report import MISPAIRED, Report, is_mispairing

# The card `embedded_runs` has the runs of as many.
MOST_PANELS = 40
MOST_FINDINGS = 2_000
# The cards that have a row for each metric.
OF_METRICS = ("winners", "standings", "values", "alpha")

Json = dict[str, Any]


def embedded(report: Report, is_temporary: bool) -> Json:
    analyses = report.analyses
    chosen = report.choices.metric
    options: dict[str, object] = {"baseline": report.choices.baseline}
    kept = analyses.card("embedded_runs")
    thinning = [said for (said,) in analyses.fetch(f"SELECT DISTINCT thinning FROM {kept}") if said]
    panels = f"panel <= {MOST_PANELS}"
    runs = _among(analyses, kept)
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
        timed = analyses.card("timed_runs")
        [(stride, said)] = analyses.fetch(f"SELECT coalesce(max(stride), 1), max(thinning) FROM {timed}")
        cards |= {"omega": card("omega", panels), "phases": card("phases", runs)}
        cards["times"] = card("times", _among(analyses, timed), stride=stride)
        thinning += [said] if said else []
    except duckdb.Error as error:
        if not is_mispairing(error):
            raise
        cards |= {name: {"error": MISPAIRED} for name in ("omega", "phases", "times")}
    if len(report.studies) > MOST_PANELS:
        thinning.append(f"Only the {MOST_PANELS} workloads with the most runs can be explored.")
    return {
        "call": _call(report, is_temporary),
        "metric": chosen,
        "rules": rules_in_words(report.choices.rules),
        "stride": stride,
        "thinning": thinning,
        "cards": cards,
    }


def _among(analyses: Analyses, runs: str) -> str:
    """DuckDB applies a list before a card's joins, and keeps its order. With a subquery it does neither."""
    ids = ", ".join(str(run_id) for (run_id,) in analyses.fetch(f"SELECT run_id FROM {runs}"))
    return f"run_id IN ({ids or 'NULL'})"


def rules_in_words(rules: Rules) -> Json:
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
