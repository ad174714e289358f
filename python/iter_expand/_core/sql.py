"""Quoting for SQL, and connections for the commands."""

import glob
import math
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import duckdb

from iter_expand._core.loading import connect
from iter_expand._core.signals import interruptible

Rows = list[tuple[Any, ...]]


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: str | os.PathLike[str]) -> str:
    return "'" + os.fspath(value).replace("'", "''") + "'"


def literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{text(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return str(value)
    return text(str(value))


def call(function: str, *arguments: object, **options: object) -> str:
    """Options that are None are left out."""
    named = [f"{key} := {literal(value)}" for key, value in options.items() if value is not None]
    return f"{function}({', '.join([*map(literal, arguments), *named])})"


def value_of(connection: duckdb.DuckDBPyConnection, query: str) -> Any:
    """The one value that a query gives."""
    [(value,)] = connection.execute(query).fetchall()
    return value


def exactly(paths: Sequence[str | os.PathLike[str]]) -> str:
    """The arguments by which `read_parquet` means these very files: no name is a glob, and no folder a partition."""
    return f"{literal([glob.escape(os.path.abspath(path)) for path in paths])}, hive_partitioning = false"


def quiet(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """For our own queries: a signal interrupts them, and DuckDB's progress bar is off, as we show ours."""
    return interruptible(connection).execute("SET enable_progress_bar = false")


def quiet_connection() -> duckdb.DuckDBPyConnection:
    return quiet(connect())


def hold_sources(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Until it is closed, the connection sees each source as it first saw it, even if jobs still write to it."""
    is_pinned = value_of(connection, "SELECT iter_expand_api()") == "v2"
    holding = "FROM iter_hold_sources('')" if is_pinned else "SELECT iter_hold_sources()"
    return connection.execute(f"PREPARE iter_held AS {holding}")


@cache
def _task_database() -> duckdb.DuckDBPyConnection:
    return connect().execute("SET threads = 1")


def task_connection() -> duckdb.DuckDBPyConnection:
    """For a task that has one core. A process loads the extension once, however many tasks it runs."""
    return quiet(_task_database().cursor())
