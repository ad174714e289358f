"""Other routes to an answer, each against the best one: slow formats, archives, tables and long lists of ids."""

import os
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Literal

import study
from harness import DATA, Result, cached, campaign, fetch, larger, measure, race_queries, shell_peak, slower
from raw_writer import write_set
from views import study_file

COMMAND = [sys.executable, "-m", "iter_expand"]


def write_sets(folder: Path) -> None:
    """3,333 small ones. Each round of the configurations has its own seed, as copies would be stored only once."""
    rounds = (study.configurations(repetitions=3, iterations=5, stages=2, seed=seed) for seed in count())
    for set_id, runs in enumerate(islice(chain.from_iterable(rounds), 3333)):
        write_set(folder, set_id, runs)


def pack(source: Path, mode: Literal["w", "w:gz"], path: Path) -> None:
    with tarfile.open(path, mode) as archive:
        archive.add(source, source.name)


def analyses() -> Iterator[Result]:
    parquet = study_file(504)
    lines = cached("study-504.jsonl", lambda path: fetch(f"COPY (FROM '{parquet}') TO '{path}' (FORMAT json)"))
    fetch(f"CREATE OR REPLACE TEMP TABLE stored_runs AS FROM '{parquet}'")
    omega = "SELECT max(COLUMNS(*)) FROM iter.omega('{}')".format
    scan = f"SELECT sum(t_iter), sum(t_stages[1]) FROM iter_expand('{lines}')"
    took = race_queries({"json": omega(lines), "scan": scan, "parquet": omega(parquet), "table": omega("stored_runs")})
    least = took["scan"] + took["parquet"]
    yield slower("`omega` on JSON, over one scan plus `omega` on Parquet", took["json"], least, 1.5)
    yield slower("`omega` on a table, over the same runs in Parquet", took["table"], took["parquet"], 2.5)
    parents = "SELECT max(COLUMNS(*)) FROM iter.parent_groups('{}')".format
    took = race_queries({"parquet": parents(parquet), "table": parents("stored_runs")})
    yield slower("The same of `parent_groups`, which reads less of a file", took["table"], took["parquet"])


def table_memory(folder: Path) -> Iterator[Result]:
    """Against what DuckDB needs to scan the same table."""
    runs = campaign(5000)
    database = cached(
        "stored-5000.duckdb",
        lambda path: fetch(f"ATTACH '{path}' AS s; CREATE TABLE s.runs AS FROM '{runs}'; DETACH s"),
    )
    start = f"SET memory_limit = '300MB'; SET temp_directory = '{folder}'; ATTACH '{database}' AS s (READ_ONLY)"
    expanding = shell_peak(f"{start}; SELECT max(t_iter), max(t_stages) FROM iter.expand_table('s.runs')")
    scanning = shell_peak(f"{start}; SELECT max(T_iter), max(T_stages) FROM s.runs")
    yield larger("Memory of `expand_table` under a limit of 300 MB, over a scan of the table", expanding, scanning, 1.3)


def commands(folder: Path) -> Iterator[Result]:
    sets = cached("small-sets", write_sets)
    archive = cached("small-sets.tar.gz", partial(pack, sets, "w:gz"))
    direct, _ = measure([*COMMAND, "publish", archive, "a.duckdb"], folder)
    converting, _ = measure([*COMMAND, "convert", archive, "runs.parquet"], folder)
    publishing, _ = measure([*COMMAND, "publish", "runs.parquet", "b.duckdb"], folder)
    yield slower("`publish` of 3,333 sets in a `.tar.gz`, over `convert` first", direct, converting + publishing, 1.3)

    pinned = measure([*COMMAND, "convert", sets, "pinned.parquet"], folder)
    os.environ["ITER_EXPAND_API"] = "v1"
    try:
        portable = measure([*COMMAND, "convert", sets, "portable.parquet"], folder)
    finally:
        del os.environ["ITER_EXPAND_API"]
    yield slower("`convert` of those sets, pinned file over portable", pinned[0], portable[0], 1)
    yield larger("Its memory", pinned[1], portable[1], 1)


def run() -> Iterator[Result]:
    yield from analyses()
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        yield from table_memory(Path(folder))
        yield from commands(Path(folder))

    short = campaign(300_000, 15_000, "short")
    query = f"SELECT sum(t_iter) FROM iter_expand('{short}') WHERE run_id IN {{}}".format
    few = tuple(range(0, 30_000, 30))
    many = tuple(range(0, 300_000, 30))
    took = race_queries({"few": query(few), "many": query(many)}, 3)
    yield slower("`run_id IN` 10,000 ids, over 1,000", took["many"], took["few"], 10)

    packed = cached("short.tar", partial(pack, short, "w"))
    peaks = [shell_peak(f"SELECT sum(t_iter) FROM iter_expand('{packed}')", threads) for threads in (8, 1)]
    yield larger("Memory of Parquet in an archive, on 8 threads over one", peaks[0], peaks[1], 1.3)
