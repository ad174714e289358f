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


def parents(path: str) -> pl.LazyFrame:
    sizes = pl.col("Groups").cast(pl.List(pl.Int32))
    lists = {
        "group_idx": pl.int_ranges(1, sizes.list.len(), dtype=pl.Int32),
        "n_parents": sizes.list.head(sizes.list.len() - 1),
        "np": sizes.list.slice(1),
        "t_spawn": pl.col("T_spawn"),
    }
    return pl.scan_parquet(path, row_index_name="run_id").select("run_id", **lists).explode(*lists)


def query(name: str, path: str) -> list[tuple[object, ...]]:
    """The counterparts of the queries in race.py."""

    def mean_time(keys: list[str], kept: pl.Expr | bool = True) -> pl.LazyFrame:
        rows = expand(path, ["np", "nc", "is_async", "t_iter", *{*keys} - {"np", "nc", "is_async"}]).filter(kept)
        return rows.group_by(keys).agg(pl.mean("t_iter")).sort(keys, nulls_last=True)

    is_chosen, first_stage = pl.col("run_id") == 7777, pl.col("t_stages").list.first()
    stages = expand(path, ["np", "is_async", "t_stages"]).filter("is_async")
    one_run = expand(path, ["run_id", "t_iter", "t_stages"]).filter(is_chosen)
    frame = {
        "grouped": mean_time(["np", "nc", "is_async"]),
        "stages": stages.group_by("np").agg(pl.col("t_stages").list.get(1).mean()).sort("np"),
        "all_columns": expand(path).select(pl.exclude(LISTS).max(), pl.col(LISTS).list.last().max()),
        "count": pl.scan_parquet(path).select(pl.col("T_iter").explode().list.len().sum()),
        "async": mean_time(["np", "nc"], pl.col("is_async")),
        "cell": mean_time(["spawn_method"], (pl.col("np") == 2) & (pl.col("nc") == 160)),
        "one_run": one_run.select(pl.len(), pl.sum("t_iter"), first_stage.sum()),
        "parents": parents(path).group_by("n_parents", "np").agg(pl.len(), pl.mean("t_spawn")).sort("n_parents", "np"),
        "one_parent": parents(path).filter(is_chosen).drop("run_id").sort("group_idx"),
        "store": expand(path, ["run_id", "group_idx", "iter_idx", "is_async", "np", "nc", "t_iter"]),
    }[name].collect(engine="streaming")
    return [(frame.height,)] if name == "store" else frame.rows()


if __name__ == "__main__":
    expand(sys.argv[1]).sink_parquet(sys.argv[2])
