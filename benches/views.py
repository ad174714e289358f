"""Each analysis over 2,520 runs of 1,000 iterations and 4 stages, against a plain median of the table that it reads."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import study
from harness import Result, cached, race, seconds
from iter_expand._sql import quiet_connection

MEDIANS = {"resize_expand": "t_spawn", "iter_expand": "t_iter", "stage_expand": "t_stage"}
READS = {
    "omega": "stage_expand",
    "dynamic_coherence": "stage_expand",
    "stage_breakdown": "stage_expand",
    "timeline": "iter_expand",
}
SMALL = [
    "run_summary",
    "resize_summary",
    "speedups",
    "best_variants",
    "alpha",
    "resize_payoff",
    "outliers",
    "campaign_gaps",
]


def write_study(path: Path) -> None:
    cells = list(permutations([2, 4, 8, 12, 16, 24, 32], 2))
    variants = [study.VARIANTS[index] for index in (1, 3, 4)]
    runs = [run for runs in study.configurations(cells, variants, repetitions=20, iterations=500) for run in runs]
    pq.write_table(pa.Table.from_pylist(runs), path, row_group_size=500)


def run() -> Iterator[Result]:
    db, source = quiet_connection(), cached("study.parquet", write_study)

    def fetch(query: str) -> object:
        return db.execute(query).fetchall()

    for view, table in (dict.fromkeys(SMALL, "resize_expand") | READS).items():
        # Every column is computed, and no time goes into handing rows to Python.
        whole, plain = (
            f"SELECT max(COLUMNS(*)) FROM iter.{view}('{source}')",
            f"SELECT median({MEDIANS[table]}) FROM {table}('{source}')",
        )
        took = race({"view": partial(fetch, whole), "median": partial(fetch, plain)}, rounds=5)
        detail = f"a median of `{table}` takes {seconds(took['median'])}"
        yield Result(f"`iter.{view}`", took["view"] * 1000, " ms", detail, round(max(250, 3000 * took["median"])), True)
