"""`iter-expand publish`: a database for BI tools, of plain tables or, if live, of views over the source."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import duckdb

from iter_expand._glossary import Glossary
from iter_expand._losses import Losses
from iter_expand._source import Definition, Source
from iter_expand._sql import name, quiet_connection, text
from iter_expand._version import __version__
from iter_expand._workers import progress

FORMAT_VERSION = 1
SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db3")
# These only serve other views.
LEFT_OUT = ("timings", "group_variants", "progress")
# These are cheap over the stored tables, and would double the file.
PLAIN_VIEWS = ("sync_iterations", "async_iterations", "parent_groups", "labelled_iterations", "labelled_stages")
# The types that BI tools import, each with SQLite's name for it.
SCALAR_TYPES = {"BOOLEAN": "INTEGER", "INTEGER": "INTEGER", "BIGINT": "INTEGER", "DOUBLE": "REAL", "VARCHAR": "TEXT"}
KEYS = ("run_id", "group_idx", "resize_idx", "iter_idx", "stage_idx")
LABELS = Definition(
    "labels", "FROM iter.labels()", "SELECT * FROM iter.labels()", None, None, "What each code means in each dialect."
)


@dataclass
class Table:
    name: str
    help: str
    query: str
    is_view: bool
    types: dict[str, str]
    meanings: list[str]


def publish(source: Source, path: Path, title: str, losses: Losses, is_live: bool) -> None:
    with quiet_connection() as connection:
        tables = [*_tables(connection, source, is_live), _meta(title, losses, is_live)]
        (_write_sqlite if path.suffix.lower() in SQLITE_SUFFIXES else _write_duckdb)(connection, tables, path)


def _tables(connection: duckdb.DuckDBPyConnection, source: Source, is_live: bool) -> Iterator[Table]:
    glossary = Glossary(connection)
    for own in [*source.definitions(connection), LABELS]:
        if own.name in LEFT_OUT and not is_live:
            continue
        rows = f"FROM {source.call('read_runs', filename=True)}" if own.name == "runs" and not is_live else own.query
        types = dict(connection.execute(f"SELECT column_name, column_type FROM (DESCRIBE ({rows}))").fetchall())
        if not is_live:
            types = {
                column: kind if kind in SCALAR_TYPES else "VARCHAR"
                for column, kind in types.items()
                if not kind.endswith("]")
            }
        casts = ", ".join(f"{name(column)}::{kind} AS {name(column)}" for column, kind in types.items())
        flat = f"SELECT {casts} FROM ({rows})"
        view = own.stored_query if is_live else own.plain_query if own.name in PLAIN_VIEWS else None
        meanings = glossary.meanings(own.function or f"iter.{own.name}", list(types))
        yield Table(own.name, own.help, view or flat, view is not None, types, meanings)


def _meta(title: str, losses: Losses, is_live: bool) -> Table:
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    columns = {
        "format_version": ("INTEGER", FORMAT_VERSION, "Version of the layout of this database"),
        "source": ("VARCHAR", text(title), "What was published, as it was named"),
        "published_at": ("VARCHAR", text(now), "When, in UTC"),
        "iter_expand_version": ("VARCHAR", text(__version__), "The version that wrote this database"),
        "is_live": ("BOOLEAN", is_live, "Its views read the source afresh, and need the extension"),
        "n_runs": ("BIGINT", losses.runs, "Runs in the source at that time"),
        "n_left_out": (
            "BIGINT",
            losses.skipped + losses.withheld,
            "Of those, the runs skipped for errors or left out by a repair",
        ),
    }
    query = "SELECT " + ", ".join(f"{value}::{kind} AS {column}" for column, (kind, value, _) in columns.items())
    types, meanings = {column: own[0] for column, own in columns.items()}, [own[2] for own in columns.values()]
    return Table("iter_expand_meta", "Where this database comes from.", query, False, types, meanings)


def _write_duckdb(connection: duckdb.DuckDBPyConnection, tables: list[Table], path: Path) -> None:
    connection.execute(f"ATTACH {text(path)} AS published (STORAGE_VERSION 'v1.0.0'); USE published")
    comments = []
    for table in progress(sorted(tables, key=lambda table: table.is_view), "tables"):
        kind = "VIEW" if table.is_view else "TABLE"
        connection.execute(f"CREATE {kind} {table.name} AS {table.query}")
        comments.append(f"COMMENT ON {kind} {table.name} IS {text(table.help)};")
        explained = zip(table.types, table.meanings, strict=True)
        comments += [
            f"COMMENT ON COLUMN {table.name}.{name(column)} IS {text(meaning)};" for column, meaning in explained
        ]
    connection.execute(f"BEGIN; {''.join(comments)} COMMIT; USE memory; DETACH published")


def _write_sqlite(connection: duckdb.DuckDBPyConnection, tables: list[Table], path: Path) -> None:
    # The file is renamed into place only when complete, so it needs no journal.
    with closing(sqlite3.connect(path)) as output, output:
        output.execute("PRAGMA journal_mode = OFF")
        output.execute("CREATE TABLE iter_expand_columns (table_name TEXT, column_name TEXT, meaning TEXT)")
        output.execute("CREATE TABLE iter_expand_tables (table_name TEXT, meaning TEXT)")
        for table in progress(tables, "tables"):
            meanings = [(table.name, *entry) for entry in zip(table.types, table.meanings, strict=True)]
            output.executemany("INSERT INTO iter_expand_columns VALUES (?, ?, ?)", meanings)
            output.execute("INSERT INTO iter_expand_tables VALUES (?, ?)", [table.name, table.help])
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
