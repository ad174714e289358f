"""Pickles against pandas, and how long an interrupt takes to stop a pass over a large text file."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd

import jobs
from campaign import SHAPES, as_proteo_frame, make_runs
from harness import Result, cached, connection, faster, fetch, race


def write_pickle(runs: int, shape: str, path: Path) -> None:
    as_proteo_frame(make_runs(runs, SHAPES[shape])).to_pickle(path)


def write_lines(path: Path) -> None:
    lines = as_proteo_frame(make_runs(1000, SHAPES["bench"])).to_json(orient="records", lines=True)
    with path.open("w") as file:
        file.writelines([lines] * 20)


def seconds_to_stop(query: str) -> float:
    timer, start = threading.Timer(0.1, connection().interrupt), time.perf_counter()
    timer.start()
    with suppress(duckdb.InterruptException):
        fetch(query)
        raise SystemExit(f"ended before it was interrupted: {query}")
    return time.perf_counter() - start - 0.1


def run() -> Iterator[Result]:
    for length, runs, shape in [("long", 2000, "bench"), ("short", 100_000, "short")]:
        path = cached(f"{length}.pkl", partial(write_pickle, runs, shape))
        query = f"SELECT count(COLUMNS(*)) FROM read_runs('{path}')"
        took = race({"ours": partial(fetch, query), "pandas": partial(pd.read_pickle, path)}, rounds=3)
        yield faster(f"A pickle of {length} runs, speed against `read_pickle`", took["ours"], took["pandas"], 1)

    lines, log = str(cached("runs.jsonl", write_lines)), str(jobs.sacct_log())
    for what, query in {
        "a scan of 1 GB of JSON Lines": f"SELECT sum(t_iter) FROM iter_expand('{lines}')",
        "the count of five such files": f"SELECT sum(t_iter) FROM iter_expand({[lines] * 5})",
        "10 million lines of `sacct`": f"SELECT count(*) FROM read_sacct({[log] * 10})",
    }.items():
        yield Result(f"Time to interrupt {what}", 1000 * seconds_to_stop(query), " ms", "", 500, at_most=True)
