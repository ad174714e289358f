"""Timing contenders against each other, and the inputs that several suites share."""

import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from campaign import write_campaign
from iter_expand._commands.shell import shell_command
from iter_expand._core.sql import Rows, quiet_connection
from raw_writer import Run

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "build" / "bench"


@dataclass
class Result:
    """One figure. A target is a least value, or with `at_most` a greatest."""

    what: str
    value: float
    unit: str
    detail: str = ""
    target: float | None = None
    at_most: bool = False
    # Our own time, where the figure is a ratio of times.
    seconds: float | None = None

    def row(self) -> str:
        target = ""
        if self.target is not None:
            is_met = self.value <= self.target if self.at_most else self.value >= self.target
            target = f"{'≤' if self.at_most else '≥'} {self.target:g}{self.unit}" + ("" if is_met else ", **missed**")
        digits = 0 if self.value >= 50 else 1 if self.value >= 5 else 2
        return f"| {self.what} | {self.value:.{digits}f}{self.unit} | {target} | {self.detail} |"


def seconds(took: float) -> str:
    return f"{took * 1000:.0f} ms" if took < 1 else f"{took:.1f} s"


def faster(what: str, ours: float, theirs: float, target: float | None = None) -> Result:
    return Result(what, theirs / ours, "x", f"{seconds(ours)} against {seconds(theirs)}", target, seconds=ours)


def slower(what: str, ours: float, theirs: float, target: float | None = None) -> Result:
    return Result(what, ours / theirs, "x", f"{seconds(ours)} against {seconds(theirs)}", target, True, ours)


def megabytes(what: str, peak: float, target: float | None = None, detail: str = "") -> Result:
    return Result(what, peak, " MB", detail, target, at_most=True)


def larger(what: str, ours: float, theirs: float, target: float | None = None) -> Result:
    return Result(what, ours / theirs, "x", f"{ours:.0f} MB against {theirs:.0f} MB", target, at_most=True)


def race(contenders: Mapping[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Median seconds. Contenders take turns, so that a busy moment of the machine hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken) for name, taken in times.items()}


# A child inherits its parent's peak, so the one that is measured is started by a small process.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
print(usage.ru_utime + usage.ru_stime)
sys.exit(status != 0)
"""


def _usage(words: Sequence[str | Path], folder: Path | None) -> list[float]:
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    launcher: list[str | Path] = [sys.executable, "-S", "-c", MEASURE, *words]
    done = subprocess.run(launcher, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE)
    return list(map(float, done.stdout.split()))


def measure(words: Sequence[str | Path], folder: Path | None = None) -> tuple[float, float]:
    """A program's seconds and its peak memory in MB."""
    took, peak, _ = _usage(words, folder)
    return took, peak


def cpu_seconds(words: Sequence[str | Path]) -> tuple[float, float]:
    """The same, with the time of all its threads."""
    _, peak, took = _usage(words, None)
    return took, peak


def shell_peak(query: str, threads: int = 2) -> float:
    return measure([*shell_command(), "-bail", "-c", f"SET threads = {threads}; {query}"])[1]


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """An input that is made once and kept under build/."""
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        make(unfinished := path.with_name(f"partial-{name}"))
        unfinished.rename(path)
    return path


def campaign(runs: int = 10_000, row_group: int = 500, shape: str = "bench") -> Path:
    """Random runs, by default of about 1,000 iterations and 4 stages."""
    return cached(f"{shape}-{runs}-{row_group}.parquet", lambda path: write_campaign(path, runs, shape, 1, row_group))


def stored_runs(name: str, runs: Callable[[], Iterable[Run]], row_group: int = 500) -> Path:
    return cached(name, lambda path: pq.write_table(pa.Table.from_pylist(list(runs())), path, row_group_size=row_group))


@cache
def connection() -> duckdb.DuckDBPyConnection:
    return quiet_connection().execute((ROOT / "tools" / "peer.sql").read_text())


@cache
def portable_connection() -> duckdb.DuckDBPyConnection:
    """A database of its own, in which the portable file works alone."""
    with patch.dict(os.environ, ITER_EXPAND_API="v1"):
        return quiet_connection()


def fetch(query: str) -> Rows:
    return connection().execute(query).fetchall()


def race_queries(queries: Mapping[str, str], rounds: int = 5) -> dict[str, float]:
    return race({name: partial(fetch, query) for name, query in queries.items()}, rounds)


def same(left: Rows, right: Rows) -> bool:
    cells = [pair for rows in zip(left, right, strict=True) for pair in zip(*rows, strict=True)]
    return all(math.isclose(a, b) if isinstance(a, float) else a == b for a, b in cells)
