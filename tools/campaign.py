"""Seeded synthetic Proteo campaigns: campaign.py OUT.parquet [--runs N] [--shape bench|short|mixed]."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

# (lowest, highest) number of groups per run, iterations per group, stages per run
SHAPES = {
    "bench": ((2, 3), (300, 500), (4, 4)),  # about 1,000 iterations a run, like a real asynchronous campaign
    "short": ((2, 2), (5, 10), (2, 2)),  # 15 iterations a run, like every result that Proteo's authors have published
    "mixed": ((1, 5), (0, 12), (1, 5)),  # single groups, empty groups, groups that are all asynchronous
}


def nest(lengths: np.ndarray, values: Any) -> pa.ListArray:
    offsets = pa.array(np.concatenate([[0], np.cumsum(lengths)]), pa.int32())
    return pa.ListArray.from_arrays(offsets, values if isinstance(values, pa.Array) else pa.array(values))


def make_runs(runs: int, shape: tuple[tuple[int, int], ...], seed: int = 1) -> pa.Table:
    """The 27-column runs table, typed as pandas would write it."""
    rng = np.random.default_rng(seed)
    group_range, iteration_range, stage_range = shape
    groups = rng.integers(*group_range, runs, endpoint=True)
    stages = rng.integers(*stage_range, runs, endpoint=True)
    iterations = rng.integers(*iteration_range, groups.sum(), endpoint=True)
    asynchronous = np.minimum(rng.integers(0, 20, groups.sum()), iterations)
    asynchronous[np.cumsum(groups) - 1] = 0
    stages_per_iteration = np.repeat(np.repeat(stages, groups), iterations)
    sdr, adr = rng.integers(0, 5, (2, runs)) * 10**9

    def seconds(count: int, scale: float) -> np.ndarray:
        return np.round(rng.gamma(8, scale, count), 6)

    def per_group(choices: list[Any]) -> pa.ListArray:
        return nest(groups, rng.choice(choices, groups.sum()))

    def per_resize() -> pa.ListArray:
        return nest(groups - 1, seconds((groups - 1).sum(), 0.1))

    return pa.table(
        {
            "Total_Resizes": groups - 1,
            "Total_Groups": groups,
            "Total_Stages": stages,
            "Granularity": rng.choice([1000, 100000], runs),
            "SDR": sdr,
            "ADR": adr,
            "DR": sdr + adr,
            "Redistribution_Method": per_group([0, 1, 2, 3]),
            "Redistribution_Strategy": per_group([0, 1, 2]),
            "Spawn_Method": per_group([0, 1]),
            "Spawn_Strategy": per_group([0, 1, 4, 5]),
            "Groups": per_group([2, 10, 20, 40, 80, 160]),
            "FactorS": per_group([1.0, 0.5, 0.25]),
            "Dist": per_group([1, 2]),
            "Stage_Types": nest(stages, rng.integers(0, 9, stages.sum())),
            "Stage_Times": nest(stages, seconds(stages.sum(), 0.01)),
            "Stage_Bytes": nest(stages, rng.integers(0, 9, stages.sum()) * 1024),
            "Iters": nest(groups, iterations - asynchronous),
            "Asynch_Iters": nest(groups, asynchronous),
            "T_iter": nest(groups, nest(iterations, seconds(iterations.sum(), 0.04))),
            "T_stages": nest(
                groups, nest(iterations, nest(stages_per_iteration, seconds(stages_per_iteration.sum(), 0.01)))
            ),
            "T_spawn": per_resize(),
            "T_US": per_resize(),
            "T_SR": per_resize(),
            "T_AR": per_resize(),
            "T_Malleability": per_resize(),
            "T_total": seconds(runs, 40.0),
        }
    )


def as_proteo_frame(runs: pa.Table) -> pd.DataFrame:
    """The same runs as Proteo pickles them: nested tuples in object cells."""

    def tuples(cell: Any) -> Any:
        return tuple(map(tuples, cell)) if isinstance(cell, list) else cell

    return pd.DataFrame([{name: tuples(cell) for name, cell in run.items()} for run in runs.to_pylist()])


def write_campaign(path: Path, runs: int, shape: str = "bench", seed: int = 1, row_group: int = 500) -> None:
    """Writes a row group at a time, so that memory does not grow with the campaign."""
    parts = (
        make_runs(min(row_group, runs - start), SHAPES[shape], seed + start) for start in range(0, runs, row_group)
    )
    first = next(parts)
    with pq.ParquetWriter(path, first.schema, compression="snappy") as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(part)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--shape", choices=SHAPES, default="bench")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--row-group", type=int, default=500, help="runs per row group")
    args = parser.parse_args()
    write_campaign(args.out, args.runs, args.shape, args.seed, args.row_group)
