"""The SQL that several commands share: quoting, the views over a source, and what their columns mean."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import duckdb

from iter_expand._loading import connect


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: str | os.PathLike[str]) -> str:
    return "'" + os.fspath(value).replace("'", "''") + "'"


def texts(values: Sequence[str]) -> str:
    return "[" + ", ".join(map(text, values)) + "]"


def quiet_connection() -> duckdb.DuckDBPyConnection:
    """Without DuckDB's own progress bar, which cannot follow this extension's scans."""
    return connect().execute("SET enable_progress_bar = false")


@cache
def _task_database() -> duckdb.DuckDBPyConnection:
    return connect().execute("SET threads = 1")


def task_connection() -> duckdb.DuckDBPyConnection:
    """For a task that has one core. A process loads the extension once, however many tasks it runs."""
    return _task_database().cursor().execute("SET enable_progress_bar = false")


class Definition(NamedTuple):
    """A table of a campaign, which has a function, or a view."""

    name: str
    query: str
    is_core: bool
    function: str | None


@dataclass(frozen=True)
class Source:
    """A source as any process can read it, whatever its working directory."""

    path: str
    ignore_errors: bool = False
    shard: tuple[int, int] | None = None

    @classmethod
    def of(cls, path: str | os.PathLike[str], ignore_errors: bool = False) -> "Source":
        path = os.fspath(path)
        return cls(path if "://" in path else os.path.join(os.getcwd(), os.path.expanduser(path)), ignore_errors)

    def call(self, function: str, *options: str) -> str:
        shard = [f"shard := {list(self.shard)}"] if self.shard else []
        return f"{function}({', '.join([text(self.path), f'ignore_errors := {self.ignore_errors}', *shard, *options])})"

    def definitions(self, connection: duckdb.DuckDBPyConnection) -> list[Definition]:
        listed = "SELECT unnest(iter_view_definitions(?, false), max_depth := 2)"
        found = map(Definition._make, connection.execute(listed, [self.path]).fetchall())
        return [one._replace(query=f"FROM {self.call(one.function)}") if one.function else one for one in found]

    def connect(self, only: Collection[str] | None = None) -> duckdb.DuckDBPyConnection:
        """A connection in which the tables and views of this source, or only some, go by their bare names."""
        connection = task_connection() if self.shard else quiet_connection()
        for definition in self.definitions(connection):
            if only is None or definition.name in only:
                connection.execute(f"CREATE TEMP VIEW {definition.name} AS {definition.query}")
        return connection


class Glossary:
    """What columns mean. A view explains those that it introduces; the others mean what they do where they began."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        rows = connection.execute("FROM iter.glossary()").fetchall()
        self._own: dict[tuple[str, str], str] = {(function, column): meaning for function, column, meaning in rows}
        self._first: dict[str, str] = {}
        for function, column, meaning in rows:
            if function != "read_runs":
                self._first.setdefault(column, meaning)

    def meaning(self, function: str, column: str) -> str:
        known = self._own.get((function, column)) or self._first.get(column)
        if known is None and column.startswith("baseline_"):
            return f"The baseline's {column.removeprefix('baseline_')}"
        return known or "From the source file"
