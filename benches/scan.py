"""Queries over 10 million iterations: against plain SQL, polars, the already flat file and a table in memory."""

import json
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import polars_peer
from harness import DATA, ROOT, Result, cached, campaign, faster, race, seconds, shell_peak, slower
from iter_expand._sql import quiet_connection

QUERIES = {
    "grouped": "SELECT np, nc, is_async, avg(t_iter) FROM {} GROUP BY ALL ORDER BY ALL",
    "stages": "SELECT np, avg(t_stages[2]) FROM {} WHERE is_async GROUP BY ALL ORDER BY ALL",
    "all_columns": """SELECT max(COLUMNS(* EXCLUDE (t_stages, stage_types, stage_times, stage_bytes))),
        max(t_stages[-1]), max(stage_types[-1]), max(stage_times[-1]), max(stage_bytes[-1]) FROM {}""",
    "count": "SELECT count(*) FROM {}",
}
AGAINST_SQL = {"grouped": 2, "stages": 4, "all_columns": 2, "count": 10}
Rows = list[tuple[Any, ...]]


def same(left: Rows, right: Rows) -> bool:
    cells = [pair for rows in zip(left, right, strict=True) for pair in zip(*rows, strict=True)]
    return all(math.isclose(a, b) if isinstance(a, float) else a == b for a, b in cells)


def run() -> Iterator[Result]:
    db = quiet_connection().execute((ROOT / "tools" / "peer.sql").read_text())

    def fetch(query: str) -> Rows:
        return db.execute(query).fetchall()

    runs, huge = campaign(), campaign(row_group=10_000)
    flat = cached("flat.parquet", lambda path: fetch(f"COPY (FROM sql_expand('{runs}')) TO '{path}'"))
    ours = f"iter_expand('{runs}')"
    fetch(f"CREATE TABLE loaded AS FROM {ours}")
    sources = {
        "iter_expand": ours,
        "plain SQL": f"sql_expand('{runs}')",
        "flat Parquet": f"'{flat}'",
        "table in memory": "loaded",
    }
    times = {}
    for name, query in QUERIES.items():
        contenders = {label: partial(fetch, query.format(source)) for label, source in sources.items()}
        contenders["polars"] = partial(polars_peer.query, name, str(runs))
        answers = {label: work() for label, work in contenders.items()}
        if wrong := [label for label, answer in answers.items() if not same(answer, answers["iter_expand"])]:
            raise SystemExit(f"{name}: iter_expand disagrees with {wrong}")
        took = times[name] = race(contenders, rounds=9)
        ahead = None if name == "count" else 1
        for rival, target in [
            ("plain SQL", AGAINST_SQL[name]),
            ("polars", ahead),
            ("flat Parquet", ahead),
            ("table in memory", None),
        ]:
            yield faster(f"`{name}`, speed against {rival}", took["iter_expand"], took[rival], target)
    (DATA / "scan.json").write_text(json.dumps(times))
    fetch("DROP TABLE loaded")

    one_group = f"iter_expand('{huge}')"
    for name in ["grouped", "all_columns"]:
        took = race({source: partial(fetch, QUERIES[name].format(source)) for source in [ours, one_group]})
        yield slower(f"`{name}`, time on one huge row group", took[one_group], took[ours], 1.3)
    first = race({"limit": partial(fetch, f"FROM {one_group} LIMIT 10")})["limit"]
    yield Result("`LIMIT 10` on one huge row group", first * 1000, " ms")
    for name in ["grouped", "all_columns"]:
        one_run = f"iter_expand('{runs}', runs := [7777, 7777])"
        took = race({source: partial(fetch, QUERIES[name].format(source)) for source in [ours, one_run]})
        yield faster(f"`{name}`, speed on one run against all", took[one_run], took[ours], 20)

    everything = QUERIES["all_columns"]
    yield Result("Shell's peak memory, `all_columns`", shell_peak(everything.format(ours)), " MB", "", 200, True)
    tenfold = f"iter_expand({[str(runs)] * 10})"
    yield Result(
        "The same on 100 million iterations",
        shell_peak(everything.format(tenfold)),
        " MB",
        "the file ten times",
        200,
        True,
    )
    yield Result("The same on one huge row group", shell_peak(everything.format(one_group)), " MB", "", 300, True)

    def store(is_ordered: bool) -> None:
        fetch(f"SET preserve_insertion_order = {is_ordered}; CREATE TABLE stored AS FROM {ours}; DROP TABLE stored")

    took = race({"ordered": partial(store, True), "not": partial(store, False)}, rounds=1)
    detail = f"{seconds(took['ordered'])} against {seconds(took['not'])} with `preserve_insertion_order = false`"
    yield Result("`CREATE TABLE AS` in order, time", took["ordered"] / took["not"], "x", detail)
