"""Campaigns and encodings on Dask. Each task opens its own DuckDB and reads only its share of the runs."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import dask.dataframe as dd
import duckdb
import pandas as pd
from dask.base import compute
from dask.delayed import delayed

from iter_expand._sql import Source, name, quiet_connection, task_connection, text

__all__ = ["encode_apply", "encode_fit", "read"]

# The tables whose rows each come from one run, with the tables that they read.
_TABLES: dict[str, list[str]] = {
    "runs": [],
    "groups": [],
    "resizes": [],
    "iterations": [],
    "stages": [],
    "sync_iterations": ["iterations"],
    "async_iterations": ["iterations"],
    "parent_groups": ["groups", "resizes"],
    "timeline": ["progress"],
}
_RUNS_PER_PARTITION = 250


def read(
    source: str | os.PathLike[str],
    table: str = "iterations",
    *,
    npartitions: int | None = None,
    ignore_errors: bool = False,
) -> dd.DataFrame:
    """One of a campaign's tables as a lazy DataFrame, in key order. Workers must see `source` at the same path."""
    if table not in _TABLES:
        raise ValueError(f"table must be one of {', '.join(_TABLES)}, not {table!r}")
    whole = Source.of(source, ignore_errors)
    with whole.connect([*_TABLES[table], table]) as connection:
        meta = _frame(connection, f"FROM {table} LIMIT 0")
        if npartitions is None:
            [(runs,)] = connection.execute(f"SELECT count(*) FROM {whole.call('read_runs')}").fetchall()
            npartitions = max(1, min(runs, 8), runs // _RUNS_PER_PARTITION)
    if npartitions < 1:
        raise ValueError(f"npartitions must be at least 1, not {npartitions}")
    shards = [replace(whole, shard=(index, npartitions)) for index in range(npartitions)]
    return cast(dd.DataFrame, dd.from_map(_read_shard, shards, table=table, meta=meta, label="iter-expand"))


def encode_fit(frame: dd.DataFrame, spec: str | Mapping[str, Any]) -> str:
    """The model that `iter.encode_fit` would give on all of `frame`. Only each partition's state leaves its worker."""
    spec = spec if isinstance(spec, str) else json.dumps(spec)
    states = compute(*(delayed(_fit)(part, spec) for part in frame.to_delayed()))
    [(model,)] = quiet_connection().execute("SELECT iter.encode_merge(?)", [list(states)]).fetchall()
    return str(model)


def encode_apply(frame: dd.DataFrame, model: str) -> dd.DataFrame:
    """`frame` encoded, lazily. The model is one node of the graph, so it is sent once and not with every task."""
    shared = delayed(model)
    parts = [delayed(_apply)(part, shared) for part in frame.to_delayed()]
    return cast(dd.DataFrame, dd.from_delayed(parts, meta=_apply(frame._meta, model)))


def _frame(connection: duckdb.DuckDBPyConnection, query: str) -> pd.DataFrame:
    """Arrow types, since NumPy's would change from partition to partition with the presence of NULLs."""
    return cast(pd.DataFrame, connection.sql(query).to_arrow_table().to_pandas(types_mapper=pd.ArrowDtype))


def _read_shard(source: Source, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Dask passes `columns` when later steps need only some."""
    selected = "*" if columns is None else ", ".join(map(name, columns or ["run_id"]))
    with source.connect([*_TABLES[table], table]) as connection:
        frame = _frame(connection, f"SELECT {selected} FROM {table}")
    return frame if columns is None else frame[list(columns)]


def _with_part(part: pd.DataFrame) -> duckdb.DuckDBPyConnection:
    return task_connection().register("part", part)


def _fit(part: pd.DataFrame, spec: str) -> str:
    with _with_part(part) as connection:
        return str(connection.execute(f"FROM iter.encode_partial('part', {text(spec)})").fetchall()[0][0])


def _apply(part: pd.DataFrame, model: str) -> pd.DataFrame:
    with _with_part(part) as connection:
        return connection.execute("FROM iter.encode_apply('part', ?)", [model]).df()
