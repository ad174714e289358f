"""Job logs of a million lines, against pandas parsing the same fields. pandas does not join a job's records."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from harness import Result, cached, faster, fetch, race

SWF = """SELECT i + 1, i * 7, hash(i) % 5000, hash(i, 1) % 90000, 1 + hash(i, 2) % 256,
    (hash(i, 3) % 9000000) / 100, -1, 32, 86400, -1, 1, i % 300, i % 20, -1, 1, 1, -1, -1
    FROM range(1_000_000) AS t(i)"""
SACCT = """SELECT i // 2 || if(i % 2 = 1, '.batch', '') AS JobID, 'main' AS Partition, 'user' || i % 97 AS User,
    if(i % 9 = 0, 'CANCELLED by 7', 'COMPLETED') AS State, '0:0' AS ExitCode,
    TIMESTAMP '2025-01-01' + to_seconds(i * 5) AS Submit, Submit + to_seconds(hash(i) % 5000) AS Start,
    Start + to_seconds(hash(i, 1) % 80000) AS "End", (TIME '00:00' + ("End" - Start))::VARCHAR AS Elapsed,
    '00:00:00' AS Suspended, '1-00:00:00' AS Timelimit, 4 AS NNodes, 128 AS NCPUS, 'n[01-04]' AS NodeList,
    'job' || i % 1000 AS JobName FROM range(1_000_000) AS t(i)"""


def pandas_swf(path: Path) -> float:
    log = pd.read_csv(path, sep=r"\s+", comment=";", header=None, na_values=["-1"])
    log["submit"] = pd.to_datetime(log[1], unit="s")
    log["start"] = log["submit"] + pd.to_timedelta(log[2], unit="s")
    log["end"] = log["start"] + pd.to_timedelta(log[3], unit="s")
    log["state"] = log[10].map({0: "FAILED", 1: "SUCCESS", 5: "CANCELED"})
    return float(log[3].sum())


def pandas_sacct(path: Path) -> float:
    log = pd.read_csv(path, sep="|", dtype={"JobID": str}, na_values=["Unknown", "None"])
    log = log[~log["JobID"].str.contains(".", regex=False)]
    for name in ["Submit", "Start", "End"]:
        log[name] = pd.to_datetime(log[name], format="ISO8601")
    for name in ["Elapsed", "Suspended", "Timelimit"]:
        log[name] = pd.to_timedelta(log[name].str.replace("-", " days ")).dt.total_seconds()
    log["State"] = log["State"].str.split(" ").str[0]
    log["wait"] = (log["Start"] - log["Submit"]).dt.total_seconds()
    return float(log["Elapsed"].sum())


def written(name: str, query: str, options: str) -> Path:
    return cached(name, lambda path: fetch(f"COPY ({query}) TO '{path}' (FORMAT csv, QUOTE '', {options})"))


def sacct_log() -> Path:
    return written("log.sacct", SACCT, "DELIMITER '|', TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%S'")


def run() -> Iterator[Result]:
    def ours(function: str, path: Path) -> float:
        return float(fetch(f"SELECT sum(run_s), count(COLUMNS(*)) FROM {function}('{path}')")[0][0])

    logs: list[tuple[str, Path, Callable[[Path], float]]] = [
        ("read_swf", written("log.swf", SWF, "HEADER false, DELIMITER ' '"), pandas_swf),
        ("read_sacct", sacct_log(), pandas_sacct),
    ]
    for function, path, theirs in logs:
        if ours(function, path) != theirs(path):
            raise SystemExit(f"{function} disagrees with pandas")
        took = race({"ours": partial(ours, function, path), "pandas": partial(theirs, path)}, rounds=3)
        yield faster(f"`{function}`, speed against pandas", took["ours"], took["pandas"], 2)
