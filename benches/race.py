"""Ten queries on long runs and on short ones: against plain SQL, polars, and the rows already flat in Parquet."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb

import polars_peer
from harness import DATA, ROOT, Result, cached, campaign, connection, faster, fetch, portable_connection, race, same
from iter_expand._core.sql import Rows

# The runs, the runs in a row group, and their shape in tools/campaign.py.
CAMPAIGNS = {"long": (10_000, 500, "bench"), "short": (300_000, 15_000, "short")}
QUERIES = {
    "grouped": "SELECT np, nc, is_async, avg(t_iter) FROM {rows} GROUP BY ALL ORDER BY ALL",
    "stages": "SELECT np, avg(t_stages[2]) FROM {rows} WHERE is_async GROUP BY ALL ORDER BY ALL",
    "all_columns": """SELECT max(COLUMNS(* EXCLUDE (t_stages, stage_types, stage_times, stage_bytes))),
        max(t_stages[-1]), max(stage_types[-1]), max(stage_times[-1]), max(stage_bytes[-1]) FROM {rows}""",
    "count": "SELECT count(*) FROM {rows}",
    "async": "SELECT np, nc, avg(t_iter) FROM {async_rows} GROUP BY ALL ORDER BY ALL",
    "cell": "SELECT spawn_method, avg(t_iter) FROM {rows} WHERE np = 2 AND nc = 160 GROUP BY ALL ORDER BY ALL",
    "one_run": "SELECT count(*), sum(t_iter), sum(t_stages[1]) FROM {rows} WHERE run_id = 7777",
    "parents": "SELECT n_parents, np, count(*), avg(t_spawn) FROM {parents} GROUP BY ALL ORDER BY ALL",
    "one_parent": "SELECT group_idx, n_parents, np, t_spawn FROM {parents} WHERE run_id = 7777 ORDER BY ALL",
    "store": """CREATE TEMP TABLE stored AS
        SELECT run_id, group_idx, iter_idx, is_async, np, nc, t_iter FROM {rows}""",
}
# Against plain SQL. Any other query must reach 1.
TARGETS = {
    "long": {"grouped": 2, "stages": 4, "all_columns": 2, "count": 10, "one_parent": 0.9},
    "short": {"grouped": 2, "all_columns": 2, "one_parent": 0.9},
}
OURS, PORTABLE, SQL = "iter_expand", "the portable file", "plain SQL"
OLDER = "1.5.5"
OLDER_PORTABLE, OLDER_SQL = f"{PORTABLE} in DuckDB {OLDER}", f"{SQL} in DuckDB {OLDER}"
# Each file against the plain SQL of its own DuckDB.
MEAN_TARGETS = {
    (OURS, SQL): {"long": 5, "short": 4.3},
    (PORTABLE, SQL): {"long": 2.8, "short": 2.6},
    (OLDER_PORTABLE, OLDER_SQL): {"long": 2.6, "short": 2.6},
}


def answer(db: duckdb.DuckDBPyConnection, query: str) -> Rows:
    try:
        return db.execute(query).fetchall()
    finally:
        db.execute("DROP TABLE IF EXISTS stored")


def contenders(name: str, runs: Path) -> dict[str, Callable[[], Rows]]:
    """The flat file has no row for a parent, so it sits those queries out."""

    def query(
        db: duckdb.DuckDBPyConnection, rows: str, async_rows: str | None = None, parents: str = ""
    ) -> Callable[[], Rows]:
        async_rows = async_rows or f"(FROM {rows} WHERE is_async)"
        return partial(answer, db, QUERIES[name].format(rows=rows, async_rows=async_rows, parents=parents))

    flat = cached(f"flat-{runs.name}", lambda path: fetch(f"COPY (FROM sql_expand('{runs}')) TO '{path}'"))
    ours = [f"iter_expand('{runs}')", f"iter.async_iterations('{runs}')", f"iter.parent_groups('{runs}')"]
    entered: dict[str, Callable[[], Rows]] = {
        OURS: query(connection(), *ours),
        PORTABLE: query(portable_connection(), *ours),
        SQL: query(connection(), f"sql_expand('{runs}')", parents=f"sql_parents('{runs}')"),
        "polars": partial(polars_peer.query, name, str(runs)),
    }
    return entered if "{parents}" in QUERIES[name] else entered | {"flat Parquet": query(connection(), f"'{flat}'")}


def timed(name: str, entered: dict[str, Callable[[], Rows]]) -> dict[str, float]:
    answers = {label: work() for label, work in entered.items()}
    if wrong := [label for label, rows in answers.items() if not same(rows, answers[SQL])]:
        raise SystemExit(f"{name}: {SQL} disagrees with {wrong}")
    return race(entered, rounds=9)


def timed_in_older(name: str, runs: Path) -> dict[str, float]:
    """A process holds only one DuckDB, so this file is run as a program for the other."""
    path = os.pathsep.join([str(ROOT / ".venv" / f"duckdb-{OLDER}"), *sys.path])
    printed = subprocess.check_output([sys.executable, __file__, name, runs], env=os.environ | {"PYTHONPATH": path})
    took = json.loads(printed)
    return {OLDER_PORTABLE: took[PORTABLE], OLDER_SQL: took[SQL]}


def run() -> Iterator[Result]:
    times: dict[str, dict[str, dict[str, float]]] = {}
    for length, shape in CAMPAIGNS.items():
        for name in QUERIES:
            took = timed(name, contenders(name, campaign(*shape)))
            yield faster(f"{length} `{name}`, speed against {SQL}", took[OURS], took[SQL], TARGETS[length].get(name, 1))
            yield Result(f"The same with {PORTABLE} alone", took[SQL] / took[PORTABLE], "x")
            for rival in sorted(took.keys() - {OURS, PORTABLE, SQL}):
                yield Result(f"The same against {rival}", took[rival] / took[OURS], "x")
            took |= timed_in_older(name, campaign(*shape))
            yield Result(f"The same with {OLDER_PORTABLE}", took[OLDER_SQL] / took[OLDER_PORTABLE], "x")
            times.setdefault(length, {})[name] = took
        for (file, sql), targets in MEAN_TARGETS.items():
            mean = statistics.geometric_mean(took[sql] / took[file] for took in times[length].values())
            yield Result(f"{length}, geometric mean of {file} against {SQL}", mean, "x", "", targets[length])
    (DATA / "race.json").write_text(json.dumps(times))


if __name__ == "__main__":
    if duckdb.__version__ != OLDER:
        raise SystemExit(f"DuckDB {OLDER} is not installed; `make bench` installs it")
    both = contenders(sys.argv[1], Path(sys.argv[2]))
    print(json.dumps(timed(sys.argv[1], {label: both[label] for label in (PORTABLE, SQL)})))
