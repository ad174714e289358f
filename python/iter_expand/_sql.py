"""Quoting for SQL, and connections for the commands."""

import glob
import os
from collections.abc import Sequence
from functools import cache
from typing import Any

import duckdb

from iter_expand._loading import connect
from iter_expand._signals import interruptible

Rows = list[tuple[Any, ...]]


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: str | os.PathLike[str]) -> str:
    return "'" + os.fspath(value).replace("'", "''") + "'"


def literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    return "NULL" if value is None else str(value) if isinstance(value, int) else text(str(value))


def exactly(paths: Sequence[str | os.PathLike[str]]) -> str:
    """The arguments by which `read_parquet` means these very files: no name is a glob, and no folder a partition."""
    return f"{literal([glob.escape(os.path.abspath(path)) for path in paths])}, hive_partitioning = false"


def quiet_connection() -> duckdb.DuckDBPyConnection:
    """Without DuckDB's own progress bar, as the commands show theirs."""
    return interruptible(connect()).execute("SET enable_progress_bar = false")


@cache
def _task_database() -> duckdb.DuckDBPyConnection:
    return connect().execute("SET threads = 1")


def task_connection() -> duckdb.DuckDBPyConnection:
    """For a task that has one core. A process loads the extension once, however many tasks it runs."""
    return interruptible(_task_database().cursor()).execute("SET enable_progress_bar = false")
