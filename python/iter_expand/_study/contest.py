"""The variants within one set of a harness's results, set against each other. One process is one value."""

import re
from collections import Counter
from typing import NamedTuple

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import Paths
from iter_expand._core.sql import call, value_of
from iter_expand._study.choices import FEWEST_RUNS
from iter_expand._study.comparison import reading
from iter_expand._study.printed import Printed, shown

# As in `size=15/align=0, procs=8`, or in Google Benchmark's `size:15/threads:4`.
NEXT_PARAMETER = r"(?:, |/)(?=[\w.-]+[=:]|#\d+$)"


class Result(NamedTuple):
    run_id: int
    harness: str
    benchmark: str
    params: str
    file: str
    has_failed: bool

    def parameters(self) -> dict[str, str]:
        """Each parameter as it is written, by its name."""
        return {re.split("[=:]", part)[0]: part for part in re.split(NEXT_PARAMETER, self.params) if part}


def contest(source: Paths, by: str, metric: str, ignore_errors: bool) -> Printed:
    with reading() as (connection, copies):
        paths = copies.paths_of(source)
        listed = f"""SELECT run_id, harness, benchmark, params, file, status = 'error' OR n_failed > 0
            FROM {call("bench_runs", paths, ignore_errors=ignore_errors)}"""
        results = list(map(Result._make, connection.execute(listed).fetchall()))
        entries = _entries(results, by)
        _store_values(connection, paths, metric, ignore_errors)
        connection.execute(
            """CREATE TEMP TABLE entered AS SELECT cell, variant, value
            FROM (SELECT unnest(?) AS run_id, unnest(?) AS cell, unnest(?) AS variant)
            LEFT JOIN measured USING (run_id)""",
            [list(entries), *map(list, zip(*entries.values(), strict=True))],
        )
        is_rate = bool(value_of(connection, "SELECT bool_or(is_rate) FROM measured"))
        unit = value_of(connection, "SELECT min(unit) FROM measured")
        standings = connection.execute(f"FROM {call('iter.contest', 'entered', higher_is_better=is_rate)}").fetchall()
    failed = {entries[result.run_id] for result in results if result.has_failed and result.run_id in entries}
    rows = []
    for cell, variant, n, median, rank, is_tied, ratio, low, high in standings:
        outcome = "no value" if rank is None else "best" if rank == 1 else "tied" if is_tied else "worse"
        if (cell, variant) in failed:
            outcome = "failed" if rank is None else f"{outcome}; some runs failed"
        interval = f"{shown(low)} to {shown(high)}" if low and rank != 1 else None
        rows.append((cell, variant, n, median, ratio, interval, outcome))
    notes = []
    if any(0 < n < FEWEST_RUNS for _, _, n, *_ in rows):
        notes.append(
            f"Too few runs to test where n is below {FEWEST_RUNS}. One process is one value, "
            "so run the harness more often and pass every file."
        )
    if len(entries) < len(results):
        notes.append(f"Left out: {len(results) - len(entries)} of {len(results)} results, which have no {by}.")
    median_heading = f"Median ({unit})" if unit else "Median"
    return Printed(["Benchmark", by, "n", median_heading, "Over the best", "95% interval", "Result"], rows, notes)


def _entries(results: list[Result], by: str) -> dict[int, tuple[str, str]]:
    """The cell and the variant of each result that has the parameter."""
    entries = {}
    seen: Counter[tuple[str, str]] = Counter()
    commands: dict[tuple[str, int], str] = {}
    for result in results:
        parameters = result.parameters()
        if by in parameters:
            variant = parameters.pop(by)[len(by) + 1 :]
            others = ", ".join(parameters.values())
            name = result.benchmark
            if result.harness == "hyperfine":
                # The value is part of the command, so commands are matched by their order.
                seen[result.file, result.params] += 1
                template = name.replace(variant, f"{{{by}}}") if name.count(variant) == 1 else name
                name = commands.setdefault((others, seen[result.file, result.params]), template)
            entries[result.run_id] = (f"{name} {others}".strip(), variant)
        elif by == "benchmark":
            entries[result.run_id] = (result.params, result.benchmark)
    if not entries:
        names = sorted({name for result in results for name, part in result.parameters().items() if name != part})
        raise UsageError(f"no result has the parameter {by!r}; --by takes {', '.join([*names, 'benchmark'])}")
    return entries


def _store_values(connection: duckdb.DuckDBPyConnection, paths: Paths, metric: str, ignore_errors: bool) -> None:
    """As the table `measured`, with a row for each process."""
    values = call("bench_expand", paths, ignore_errors=ignore_errors)
    connection.execute(
        f"""CREATE TEMP TABLE measured AS
        SELECT run_id, median(coalesce(seconds, value)) AS value,
            count(seconds) = 0 AND iter_is_rate(min(metric), min(unit)) AS is_rate,
            CASE WHEN count(seconds) > 0 THEN 's' ELSE min(unit) END AS unit
        FROM {values} WHERE metric = $1 AND NOT is_warmup AND (seconds IS NOT NULL OR metric <> 'time')
        GROUP BY run_id, process_idx
        UNION ALL
        SELECT run_id, median_seconds, false, 's' FROM {call("bench_runs", paths, ignore_errors=ignore_errors)}
        WHERE status = 'summary_only' AND $1 = 'time'""",
        [metric],
    )
    if not value_of(connection, "SELECT count(*) FROM measured"):
        known = value_of(connection, f"SELECT string_agg(DISTINCT metric, ', ' ORDER BY metric) FROM {values}")
        raise UsageError(f"no result has the metric {metric}; they have {known or 'no values at all'}")
