"""How long LOAD takes."""

import statistics
import time
from collections.abc import Iterator

import duckdb

import iter_expand
from harness import Result


def run() -> Iterator[Result]:
    def load() -> float:
        with duckdb.connect(config={"allow_unsigned_extensions": True}) as db:
            start = time.perf_counter()
            db.load_extension(str(iter_expand.extension_path()))
            return time.perf_counter() - start

    yield Result("`LOAD`", 1000 * statistics.median(load() for _ in range(9)), " ms")
