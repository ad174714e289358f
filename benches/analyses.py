"""What the analyses and the report cost at 200,000 runs, and on tables."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb

from growth import tenfold, whole, with_variants
from harness import DATA, Result, cached, campaign, cpu_seconds, fetch, megabytes, shell_peak


def repeated(runs: int) -> Path:
    """Repetitions of 80 configurations. Each has a total of its own, or it would count as a copy."""
    rows = f"""SELECT runs.* REPLACE (T_total + range / 1e4 AS T_total)
        FROM '{with_variants(20)}' AS runs, range({runs // 1600})"""
    return cached(f"repeated-{runs}.parquet", lambda path: fetch(f"COPY ({rows}) TO '{path}' (ROW_GROUP_SIZE 10000)"))


def all_different(runs: int) -> Path:
    """Random settings make nearly every run a variant of its own, which no campaign does."""
    return campaign(runs, 10_000, "short")


def limited(limit: str) -> str:
    return f"SET memory_limit = '{limit}'; SET temp_directory = '{DATA}/spill'"


def on_a_table(view: str, runs: int) -> Callable[[], object]:
    fetch(f"CREATE TABLE IF NOT EXISTS runs{runs} AS FROM '{all_different(runs)}'")
    return partial(fetch, whole(view, Path(f"runs{runs}")))


def run() -> Iterator[Result]:
    for view, target in [("omega", 600), ("best_variants", 1000)]:
        peak = shell_peak(f"{limited('150MB')}; {whole(view, repeated(200_000))}")
        yield megabytes(f"`{view}` on 200,000 short runs", peak, detail="with `memory_limit = '150MB'`")
        yield megabytes(
            f"`{view}` on 200,000 runs that all differ", shell_peak(whole(view, all_different(200_000))), target
        )
    gaps = "`campaign_gaps`, {} runs that all differ"
    yield tenfold(gaps, 20_000, lambda runs: partial(fetch, whole("campaign_gaps", all_different(runs))))
    long = f"{limited('500MB')}; CREATE VIEW long AS FROM '{campaign(5000)}'; {whole('omega', Path('long'))}"
    yield megabytes("`omega` on a table of 5,000 long runs", shell_peak(long), detail="with `memory_limit = '500MB'`")
    report: list[str | Path] = [sys.executable, "-m", "iter_expand", "report", repeated(200_000), DATA / "report.html"]
    took, peak = cpu_seconds([*report, "--force"])
    yield Result("`report` on 200,000 short runs, CPU time", took, " s", f"in {peak:.0f} MB")
    fetch(limited("500MB"))
    for view in ["omega", "campaign_gaps"]:
        try:
            yield tenfold(f"`{view}` on a table under 500 MB, {{}} runs", 20_000, partial(on_a_table, view))
        except duckdb.OutOfMemoryException:
            yield Result(f"`{view}` on a table of 200,000 runs under 500 MB", math.inf, "x", "out of memory", 12, True)
    fetch("DROP TABLE runs20000; DROP TABLE runs200000; RESET memory_limit")
