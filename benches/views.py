"""Each analysis over 2,520 runs of 1,000 iterations and 4 stages, against a plain median of the table that it reads."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, permutations
from pathlib import Path

import study
from harness import Result, race_queries, seconds, stored_runs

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


def study_file(count: int) -> Path:
    """42 cells and 3 variants."""
    cells = list(permutations([2, 4, 8, 12, 16, 24, 32], 2))
    variants = [study.VARIANTS[index] for index in (1, 3, 4)]
    repeated = partial(study.configurations, cells, variants, count // len(cells) // len(variants), 500)
    return stored_runs(f"study-{count}.parquet", lambda: chain.from_iterable(repeated()))


def run() -> Iterator[Result]:
    source = study_file(2520)
    for view, table in (dict.fromkeys(SMALL, "resize_expand") | READS).items():
        # Every column is computed, and no time goes into handing rows to Python.
        whole, plain = (
            f"SELECT max(COLUMNS(*)) FROM iter.{view}('{source}')",
            f"SELECT median({MEDIANS[table]}) FROM {table}('{source}')",
        )
        took = race_queries({"view": whole, "median": plain})
        detail, target = (
            f"a median of `{table}` takes {seconds(took['median'])}",
            round(max(250, 3000 * took["median"])),
        )
        yield Result(f"`iter.{view}`", took["view"] * 1000, " ms", detail, target, True, took["view"])
