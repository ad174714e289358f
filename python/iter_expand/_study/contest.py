"""The variants within one set of a harness's results, set against each other. One process is one value."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.output import say
from iter_expand._core.source import Paths, Source
from iter_expand._core.sql import call, value_of
from iter_expand._study.choices import FEWEST_RUNS
from iter_expand._study.comparison import reading, skipped_files
from iter_expand._study.printed import Printed, shown

# As in `size=15/align=0, procs=8`, or in Google Benchmark's `size:15/threads:4`.
NEXT_PARAMETER = r"(?:, |/)(?=[\w.-]+[=:]|#\d+$)"


# By whether it ties with the best.
OUTCOMES = {True: "tied", False: "worse", None: "not tested"}


class Result(NamedTuple):
    run_id: int
    harness: str
    benchmark: str
    params: str
    file: str
    has_failed: bool
    metadata: dict[str, str]

    def parameters(self) -> dict[str, str]:
        """Each parameter as it is written, by its name."""
        # pytest's id has only the values. An object among them prints with an address, which no two runs share.
        named = {key[7:]: value for key, value in self.metadata.items() if key.startswith("params.")}
        if self.harness == "pytest_benchmark" and named:
            return {key: f"{key}={re.sub(' at 0x[0-9a-fA-F]+', '', value)}" for key, value in named.items()}
        return {re.split("[=:]", part)[0]: part for part in re.split(NEXT_PARAMETER, self.params) if part}


def contest(paths: Paths, options: Source, by: str, metric: str, higher_is_better: bool | None) -> Printed:
    with reading() as (connection, copies):
        source = replace(options, paths=copies.paths_of(paths))
        listed = f"""SELECT run_id, harness, benchmark, params, file, status = 'error' OR n_failed > 0, metadata
            FROM {call("bench_runs", source.paths, **source.given_options())}"""
        results = list(map(Result._make, connection.execute(listed).fetchall()))
        for sentence in skipped_files(connection, source):
            say(sentence)
        entries = _entries(results, by)
        _store_values(connection, source, metric)
        connection.execute(
            """CREATE TEMP TABLE entered AS SELECT cell, variant, value
            FROM (SELECT unnest(?) AS run_id, unnest(?) AS cell, unnest(?) AS variant)
            LEFT JOIN measured USING (run_id)""",
            [list(entries), *map(list, zip(*entries.values(), strict=True))],
        )
        if higher_is_better is None:
            ways = value_of(connection, "SELECT list_distinct(list(is_higher_better)) FROM measured")
            if len(ways) != 1:
                raise UsageError(
                    f"the results do not say which way {metric} is better; give higher_is_better=True or false"
                )
            [higher_is_better] = ways
        unit = value_of(connection, "SELECT min(unit) FROM measured")
        contested = call("iter.contest", "entered", higher_is_better=higher_is_better)
        standings = connection.execute(f"FROM {contested}").fetchall()
    failed = {entries[result.run_id] for result in results if result.has_failed and result.run_id in entries}
    rows = []
    for cell, variant, n, median, rank, is_tied, ratio, low, high in standings:
        outcome = "no value" if rank is None else "best" if rank == 1 else OUTCOMES[is_tied]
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
    commands: dict[tuple[str, int], list[tuple[Result, str]]] = {}
    for result in results:
        parameters = result.parameters()
        if by in parameters:
            variant = parameters.pop(by)[len(by) + 1 :]
            others = ", ".join(parameters.values())
            entries[result.run_id] = (f"{result.benchmark} {others}".strip(), variant)
            if result.harness == "hyperfine":
                # The value is part of the command, so commands are matched by their order.
                seen[result.file, result.params] += 1
                commands.setdefault((others, seen[result.file, result.params]), []).append((result, variant))
        elif by == "benchmark":
            entries[result.run_id] = (result.params, result.benchmark)
    for (others, _), alike in commands.items():
        template = _template([(result.benchmark, variant) for result, variant in alike], f"{{{by}}}")
        entries |= {result.run_id: (f"{template} {others}".strip(), variant) for result, variant in alike}
    if not entries:
        names = sorted({name for result in results for name, part in result.parameters().items() if name != part})
        raise UsageError(f"no result has the parameter {by!r}; --by takes {', '.join([*names, 'benchmark'])}")
    return entries


def _template(commands: list[tuple[str, str]], placeholder: str) -> str:
    """What hyperfine was given, from the commands that it made of it, each with its value."""
    command, value = commands[0]
    starts = [start for start in range(len(command) + 1) if command.startswith(value, start)]
    candidates = [command[:start] + placeholder + command[start + len(value) :] for start in starts]
    for template in [*candidates, command.replace(value, placeholder)]:
        if all(template.replace(placeholder, own) == made for made, own in commands):
            return template
    return command


def _store_values(connection: duckdb.DuckDBPyConnection, source: Source, metric: str) -> None:
    """As the table `measured`, with a row for each process. A benchmark's own time is in seconds, even if a rate."""
    values, runs = (call(own, source.paths, **source.given_options()) for own in ("bench_expand", "bench_runs"))
    connection.execute(
        f"""CREATE TEMP TABLE measured AS
        SELECT run_id, median(CASE WHEN is_time THEN seconds ELSE value END) AS value,
            any_value(higher_is_better AND NOT is_time) AS is_higher_better, min(if(is_time, 's', unit)) AS unit
        FROM (SELECT *, metric = 'time' OR (seconds IS NOT NULL AND unit NOT LIKE 'ops/%') AS is_time FROM {values})
        WHERE iter_metric_name(metric) = iter_metric_name($1) AND NOT is_warmup AND (seconds IS NOT NULL OR NOT is_time)
        GROUP BY run_id, process_idx
        UNION ALL
        SELECT run_id, median_seconds, false, 's' FROM {runs}
        WHERE status = 'summary_only' AND iter_metric_name($1) = 'time'""",
        [metric],
    )
    if not value_of(connection, "SELECT count(*) FROM measured"):
        known = value_of(connection, f"SELECT string_agg(DISTINCT metric, ', ' ORDER BY metric) FROM {values}")
        raise UsageError(f"no result has the metric {metric}; they have {known or 'no values at all'}")
