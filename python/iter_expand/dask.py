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
from dask.dataframe.extensions import make_array_nonempty
from dask.delayed import delayed

from iter_expand._core.errors import UsageError, users_errors
from iter_expand._core.source import Share, Source, absolute, accepted
from iter_expand._core.sql import name, quiet_connection, task_connection, text
from iter_expand._export.dtypes import NestedDtype, storable_dtype

__all__ = ["encode_apply", "encode_fit", "read"]

# The tables whose rows each come from one run.
_TABLES = (
    "runs",
    "groups",
    "resizes",
    "iterations",
    "stages",
    "sync_iterations",
    "async_iterations",
    "parent_groups",
    "timeline",
)
_RUNS_PER_PARTITION = 250

# Dask tries each step on two made-up rows, and finds how to make them by the exact class of a dtype.
make_array_nonempty.register(NestedDtype, lambda dtype: pd.array([None, None], dtype=dtype))


def read(
    source: str | os.PathLike[str],
    table: str = "iterations",
    *,
    npartitions: int | None = None,
    ignore_errors: bool = False,
    repair: bool = False,
    running: bool = False,
    dead: str | None = None,
    accept: str | Sequence[str] | None = None,
) -> dd.DataFrame:
    """One of a campaign's tables as a lazy DataFrame, in key order. Workers must see `source` at the same path."""
    if table not in _TABLES:
        raise UsageError(f"table must be one of {', '.join(_TABLES)}, not {table!r}")
    if npartitions is not None and npartitions < 1:
        raise UsageError(f"npartitions must be at least 1, not {npartitions}")
    whole = Source(absolute(source), ignore_errors, repair, running=running, dead=dead, accept=accepted(accept))
    with users_errors(), quiet_connection() as connection:
        meta = _frame(connection, f"FROM {whole.rows(table)} LIMIT 0")
        whole.refuse_skipped_files(connection)
        files = whole.files(connection)
    count = npartitions or max(8, sum(file.runs or 0 for file in files) // _RUNS_PER_PARTITION)
    shares: list[Any] = whole.shares(files, count)
    if table == "runs" and len(shares) > 1:
        # Its columns are those of all files together.
        shares = [
            Share(replace(whole, runs=(own.runs[0] + offset, own.runs[1] + offset)), 0)
            for own, offset in shares
            if own.runs
        ]
    if npartitions:
        shares += [None] * (npartitions - len(shares))
    return cast(dd.DataFrame, dd.from_map(_read_share, shares, table=table, empty=meta, meta=meta, label="iter-expand"))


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
    return cast(pd.DataFrame, connection.sql(query).to_arrow_table().to_pandas(types_mapper=storable_dtype))


def _read_share(
    share: Share | None, table: str, empty: pd.DataFrame, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """Dask passes `columns` when later steps need only some. There may be more partitions than runs."""
    wanted = list(empty.columns if columns is None else columns)
    if share is None:
        return empty[wanted]
    with task_connection() as connection:
        rows = f"SELECT * REPLACE (run_id + {share.offset} AS run_id) FROM {share.source.rows(table)}"
        return _frame(connection, f"SELECT {', '.join(map(name, wanted or ['run_id']))} FROM ({rows})")[wanted]


def _with_part(part: pd.DataFrame) -> duckdb.DuckDBPyConnection:
    return task_connection().register("part", part)


def _fit(part: pd.DataFrame, spec: str) -> str:
    with _with_part(part) as connection:
        return str(connection.execute(f"FROM iter.encode_partial('part', {text(spec)})").fetchall()[0][0])


def _apply(part: pd.DataFrame, model: str) -> pd.DataFrame:
    with _with_part(part) as connection:
        return connection.execute("FROM iter.encode_apply('part', ?)", [model]).df()
