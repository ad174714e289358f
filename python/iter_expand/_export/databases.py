"""A database for BI tools, of plain tables or, if live, of views over the source."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.glossary import Glossary
from iter_expand._core.history import as_json
from iter_expand._core.loading import extension_path
from iter_expand._core.losses import Losses
from iter_expand._core.source import Definition, Source
from iter_expand._core.sql import name, text
from iter_expand._core.version import __version__
from iter_expand._core.workers import progress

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
    "labels",
    "FROM iter.labels()",
    "SELECT * FROM iter.labels()",
    None,
    None,
    "What each code means in each dialect.",
    [],
)


@dataclass
class Table:
    name: str
    help: str
    query: str
    is_view: bool
    types: dict[str, str]
    meanings: list[str]


def ensure_writable(output: Path, is_live: bool) -> None:
    if is_live and output.suffix.lower() in SQLITE_SUFFIXES:
        raise UsageError("live=True writes a DuckDB file; in SQLite, iter_create_views gives live views")
    if is_live and output.name.partition(".")[0].lower() == "iter":
        raise UsageError(f"{output}: live views call the macros in the database `iter`, so give the file another name")
    # DuckDB or SQLite would replay the old file's log onto the new one.
    for ending in (".wal", "-wal", "-journal"):
        if Path(f"{output}{ending}").exists():
            raise UsageError(f"{output}{ending} exists, so {output} is in use or was not closed; close or remove both")


def live_settings(output: Path) -> str:
    """What a tool must be told so that it can read a live file."""
    return (
        f"{output} holds views that need the extension. In a tool with DuckDB 1.5.0 or later:\n"
        f"  Open it read-only:        {output.absolute()}\n"
        "  Set, before it connects:  allow_unsigned_extensions=true\n"
        f"  Run, once it connects:    LOAD {text(extension_path())};"
    )


def publish(
    connection: duckdb.DuckDBPyConnection, source: Source, path: Path, title: str, losses: Losses, is_live: bool
) -> None:
    glossary = Glossary(connection)
    tables = []
    for definition in [*source.definitions(connection), LABELS]:
        if is_live:
            tables.append(_live_view(connection, definition, glossary))
        elif definition.name not in LEFT_OUT:
            tables.append(_flat_table(connection, source, definition, glossary))
    tables.append(_meta(source, title, losses, is_live))
    if path.suffix.lower() in SQLITE_SUFFIXES:
        _write_sqlite(connection, tables, path)
    else:
        _write_duckdb(connection, tables, path)


def _types(connection: duckdb.DuckDBPyConnection, query: str) -> dict[str, str]:
    return dict(connection.execute(f"SELECT column_name, column_type FROM (DESCRIBE ({query}))").fetchall())


def _live_view(connection: duckdb.DuckDBPyConnection, own: Definition, glossary: Glossary) -> Table:
    types = _types(connection, own.query)
    meanings = glossary.meanings(own.function or f"iter.{own.name}", list(types))
    return Table(own.name, own.help, own.stored_query, True, types, meanings)


def _flat_table(connection: duckdb.DuckDBPyConnection, source: Source, own: Definition, glossary: Glossary) -> Table:
    """Without its lists, and with other unusual types as text."""
    rows = f"FROM {source.rows('runs', filename=True)}" if own.name == "runs" else own.query
    types = {
        column: kind if kind in SCALAR_TYPES else "VARCHAR"
        for column, kind in _types(connection, rows).items()
        if not kind.endswith("]")
    }
    meanings = glossary.meanings(own.function or f"iter.{own.name}", list(types))
    if own.plain_query and own.name in PLAIN_VIEWS:
        return Table(own.name, own.help, own.plain_query, True, types, meanings)
    casts = ", ".join(f"{name(column)}::{kind} AS {name(column)}" for column, kind in types.items())
    return Table(own.name, own.help, f"SELECT {casts} FROM ({rows})", False, types, meanings)


def _meta(source: Source, title: str, losses: Losses, is_live: bool) -> Table:
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    left_out = "\n".join(losses.earlier() + losses.sentences())
    columns = [
        ("format_version", "INTEGER", FORMAT_VERSION, "Version of the layout of this database"),
        ("source", "VARCHAR", text(title), "What was published, as it was named"),
        ("published_at", "VARCHAR", text(now), "When, in UTC"),
        ("iter_expand_version", "VARCHAR", text(__version__), "The version that wrote this database"),
        ("is_live", "BOOLEAN", is_live, "Its views read the source afresh, and need the extension"),
        ("n_runs", "BIGINT", losses.runs, "Runs in the source at that time"),
        ("n_left_out", "BIGINT", losses.left_out(), "Of those, the runs skipped for errors or left out by a repair"),
        ("options", "VARCHAR", text(json.dumps(source.given_options())), "The options it was read with, as JSON"),
        ("left_out", "VARCHAR", text(left_out), "What was left out, then or when the runs were stored; a line each"),
        ("history", "VARCHAR", text(as_json(losses.history)), "The steps by which the runs were stored, as JSON"),
    ]
    query = "SELECT " + ", ".join(f"{value}::{kind} AS {column}" for column, kind, value, _ in columns)
    types = {column: kind for column, kind, _, _ in columns}
    meanings = [meaning for *_, meaning in columns]
    return Table("iter_expand_meta", "Where this database comes from.", query, False, types, meanings)


def _write_duckdb(connection: duckdb.DuckDBPyConnection, tables: list[Table], path: Path) -> None:
    connection.execute(f"ATTACH {text(path)} AS published (STORAGE_VERSION 'v1.0.0'); USE published")
    try:
        comments = []
        for table in progress(sorted(tables, key=lambda table: table.is_view), "tables"):
            kind = "VIEW" if table.is_view else "TABLE"
            connection.execute(f"CREATE {kind} {table.name} AS {table.query}")
            comments.append(f"COMMENT ON {kind} {table.name} IS {text(table.help)};")
            for column, meaning in zip(table.types, table.meanings, strict=True):
                comments.append(f"COMMENT ON COLUMN {table.name}.{name(column)} IS {text(meaning)};")
        connection.execute(f"BEGIN; {''.join(comments)} COMMIT")
    except BaseException:
        # A signal may interrupt this too. The file is then closed with its campaign.
        with suppress(duckdb.Error):
            connection.execute("USE memory; DETACH published")
        raise
    connection.execute("USE memory; DETACH published")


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
