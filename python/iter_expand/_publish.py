"""`iter-expand publish`: a database of plain tables, for tools that have no extension and maybe an old engine."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import duckdb

from iter_expand._sql import Definition, Glossary, Source, name, text
from iter_expand._workers import progress

FORMAT_VERSION = 1
SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db3")
# These only serve other views.
LEFT_OUT = ("timings", "group_variants", "progress")
# The types that BI tools import, each with SQLite's name for it.
SCALAR_TYPES = {"BOOLEAN": "INTEGER", "INTEGER": "INTEGER", "BIGINT": "INTEGER", "DOUBLE": "REAL", "VARCHAR": "TEXT"}
KEYS = ("run_id", "group_idx", "resize_idx", "iter_idx", "stage_idx")


@dataclass
class Table:
    name: str
    query: str
    is_view: bool
    types: dict[str, str]
    meanings: dict[str, str]


def publish(source: Source, path: Path) -> None:
    with source.connect() as connection:
        tables = list(_tables(connection, source))
        (_write_sqlite if path.suffix.lower() in SQLITE_SUFFIXES else _write_duckdb)(connection, tables, path)


def _tables(connection: duckdb.DuckDBPyConnection, source: Source) -> Iterator[Table]:
    glossary = Glossary(connection)
    labels = Definition("labels", "FROM iter.labels()", False, None)
    for table, query, is_view, function in [*source.definitions(connection), labels]:
        if table in LEFT_OUT:
            continue
        rows = f"FROM {source.call('read_runs', 'filename := true')}" if table == "runs" else query
        described = connection.execute(f"SELECT column_name, column_type FROM (DESCRIBE ({rows}))").fetchall()
        flat = {column: kind for column, kind in described if not kind.endswith("]")}
        types = {column: kind if kind in SCALAR_TYPES else "VARCHAR" for column, kind in flat.items()}
        selected = ", ".join(f"{name(column)}::{kind} AS {name(column)}" for column, kind in types.items())
        meanings = {column: glossary.meaning(function or f"iter.{table}", column) for column in types}
        yield Table(table, query if is_view else f"SELECT {selected} FROM ({rows})", is_view, types, meanings)
    version = {"format_version": "Version of the layout of this database"}
    yield Table(
        "iter_expand_meta",
        f"SELECT {FORMAT_VERSION} AS format_version",
        False,
        dict.fromkeys(version, "INTEGER"),
        version,
    )


def _write_duckdb(connection: duckdb.DuckDBPyConnection, tables: list[Table], path: Path) -> None:
    connection.execute(f"ATTACH {text(path)} AS published (STORAGE_VERSION 'v1.0.0')")
    for table in progress([table for table in tables if not table.is_view], "tables"):
        connection.execute(f"CREATE TABLE published.{table.name} AS {table.query}")
    # Out of the way, so that the names below are those of the new tables.
    for (view,) in connection.execute(
        "SELECT view_name FROM duckdb_views() WHERE temporary AND NOT internal"
    ).fetchall():
        connection.execute(f"DROP VIEW temp.{view}")
    connection.execute("USE published")
    for table in tables:
        if table.is_view:
            connection.execute(f"CREATE VIEW {table.name} AS {table.query}")
    comments = [
        f"COMMENT ON COLUMN {table.name}.{name(column)} IS {text(meaning)};"
        for table in tables
        for column, meaning in table.meanings.items()
    ]
    connection.execute(f"BEGIN; {''.join(comments)} COMMIT; USE memory; DETACH published")


def _write_sqlite(connection: duckdb.DuckDBPyConnection, tables: list[Table], path: Path) -> None:
    # The file is renamed into place only when complete, so it needs no journal.
    with closing(sqlite3.connect(path)) as output, output:
        output.execute("PRAGMA journal_mode = OFF")
        output.execute("CREATE TABLE iter_expand_columns (table_name TEXT, column_name TEXT, meaning TEXT)")
        for table in progress(tables, "tables"):
            meanings = [(table.name, *entry) for entry in table.meanings.items()]
            output.executemany("INSERT INTO iter_expand_columns VALUES (?, ?, ?)", meanings)
            if table.is_view:
                output.execute(f"CREATE VIEW {table.name} AS {table.query}")
                continue
            columns = ", ".join(f"{name(column)} {SCALAR_TYPES[kind]}" for column, kind in table.types.items())
            output.execute(f"CREATE TABLE {table.name} ({columns})")
            connection.execute(table.query)
            while rows := connection.fetchmany(10_000):
                output.executemany(f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(table.types))})", rows)
            if "run_id" in table.types:
                keys = ", ".join(key for key in KEYS if key in table.types)
                output.execute(f"CREATE INDEX {table.name}_key ON {table.name} ({keys})")
