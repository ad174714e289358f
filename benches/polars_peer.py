"""The expansion in polars, as fast as we could make it: each query unnests only the columns that it needs.

As a program it writes every column to Parquet: polars_peer.py RUNS.parquet OUT.parquet
"""

import sys
from collections.abc import Sequence

import polars as pl

SETTINGS = ["Dist", "Redistribution_Method", "Redistribution_Strategy", "Spawn_Method", "Spawn_Strategy"]
LISTS = ["t_stages", "stage_types", "stage_times", "stage_bytes"]


def expand(path: str, columns: Sequence[str] | None = None) -> pl.LazyFrame:
    group, is_async = pl.col("group_idx"), pl.col("is_async")
    timings = [name for name in ("T_iter", "T_stages") if columns is None or name.lower() in columns] or ["T_iter"]

    def own(name: str, step: int = 0) -> pl.Expr:
        return pl.col(name).list.get(group + step, null_on_oob=True)

    def coded(name: str, step: int) -> pl.Expr:
        return own(name, step).cast(pl.String if "Strategy" in name else pl.Int32)

    per_group = {
        "np": own("Groups").cast(pl.Int32),
        "nc": own("Groups", 1).cast(pl.Int32),
        "n_parents": pl.when(group > 0).then(own("Groups", -1)).cast(pl.Int32),
        "factor_s": own("FactorS"),
        "n_sync": pl.col(timings[0]).list.len().cast(pl.Int32) - own("Asynch_Iters"),
        "iter_idx": pl.int_ranges(pl.col(timings[0]).list.len(), dtype=pl.Int32),
    }
    per_group |= {
        prefix + name.lower() + "_": coded(name, step) for name in SETTINGS for step, prefix in enumerate(["", "next_"])
    }
    output = {name: pl.col(name) for name in ["run_id", "group_idx", "iter_idx", "is_async"]}
    output |= {
        "is_dynamic": group > 0,
        "np": pl.col("np"),
        "nc": pl.when(is_async).then("nc"),
        "n_parents": pl.col("n_parents"),
    }
    output |= {name.lower(): pl.col(name) for name in ["T_iter", "T_stages", "Total_Stages", "Granularity"]}
    output |= {name.lower(): pl.when(is_async).then(name) for name in ["SDR", "ADR", "DR"]} | {
        "factor_s": pl.col("factor_s")
    }
    for name in map(str.lower, SETTINGS):
        output |= {name: pl.col(f"{name}_"), f"next_{name}": pl.when(is_async).then(f"next_{name}_")}
    output |= {name.lower(): pl.col(name) for name in ["Stage_Types", "Stage_Times", "Stage_Bytes"]}
    output |= {"phase_idx": pl.lit(0, pl.Int32)}
    return (
        pl.scan_parquet(path, row_index_name="run_id")
        .with_columns(group_idx=pl.int_ranges("Total_Groups", dtype=pl.Int32))
        .explode("group_idx", *timings)
        .with_columns(**per_group)
        .explode("iter_idx", *timings)
        .with_columns(is_async=pl.col("iter_idx") >= pl.col("n_sync"))
        .select(**{name: output[name] for name in columns or output})
    )


def query(name: str, path: str) -> list[tuple[object, ...]]:
    """The counterparts of the queries in scan.py."""
    if name == "grouped":
        keys = ["np", "nc", "is_async"]
        frame = expand(path, [*keys, "t_iter"]).group_by(keys).agg(pl.mean("t_iter")).sort(keys, nulls_last=True)
    elif name == "stages":
        rows = expand(path, ["np", "is_async", "t_stages"]).filter("is_async")
        frame = rows.group_by("np").agg(pl.col("t_stages").list.get(1).mean()).sort("np")
    elif name == "all_columns":
        frame = expand(path).select(pl.exclude(LISTS).max(), pl.col(LISTS).list.last().max())
    else:
        frame = pl.scan_parquet(path).select(pl.col("T_iter").explode().list.len().sum())
    return frame.collect(engine="streaming").rows()


if __name__ == "__main__":
    expand(sys.argv[1]).sink_parquet(sys.argv[2])
