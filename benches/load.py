"""What `LOAD` costs, against opening a database."""

import statistics
import time
from collections.abc import Iterator

import duckdb

import iter_expand
from harness import Result, slower


def run() -> Iterator[Result]:
    def connect_and_load() -> tuple[float, float]:
        start = time.process_time()
        with duckdb.connect(config={"allow_unsigned_extensions": True}) as db:
            connected = time.process_time()
            db.load_extension(str(iter_expand.extension_path()))
            return connected - start, time.process_time() - connected

    connecting, loading = map(statistics.median, zip(*(connect_and_load() for _ in range(15)), strict=True))
    yield slower("CPU time of `LOAD` over `duckdb.connect()`", loading, connecting, 2.5)
