"""Finding the built extension, and loading it into a connection."""

import os
import re
import sys
from pathlib import Path
from typing import Protocol, TypeVar

import duckdb

OLDEST_DUCKDB = (1, 5, 6)
_PACKAGE = Path(__file__).resolve().parent


class SQLiteConnection(Protocol):
    """What `sqlite3` and `apsw` connections have in common."""

    def enable_load_extension(self, enable: bool, /) -> None: ...

    def load_extension(self, path: str, /) -> None: ...


Connection = TypeVar("Connection", bound=duckdb.DuckDBPyConnection | SQLiteConnection)


def _library(name: str) -> Path:
    """From the wheel or, in a checkout, from `make build`."""
    for folder in (_PACKAGE / "lib", _PACKAGE.parent.parent / "build"):
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"{name} is missing: reinstall iter-expand or, in a checkout, run `make build`")


def extension_path() -> Path:
    """The file to give to DuckDB's `LOAD`."""
    return _library("iter_expand.duckdb_extension")


def sqlite_extension_path() -> Path:
    """The file to give to SQLite's `.load`."""
    return _library("iter_expand.dylib" if sys.platform == "darwin" else "iter_expand.so")


def load(connection: Connection) -> Connection:
    """Loads the extension into a DuckDB, `sqlite3` or `apsw` connection, and returns that connection.

    DuckDB must have been opened with `config={"allow_unsigned_extensions": True}`.
    """
    if isinstance(connection, duckdb.DuckDBPyConnection):
        if tuple(map(int, re.findall(r"\d+", duckdb.__version__)[:3])) < OLDEST_DUCKDB:
            raise ValueError(
                f"the extension needs DuckDB {'.'.join(map(str, OLDEST_DUCKDB))} or later, "
                f"and this is {duckdb.__version__}. "
                "Upgrade it, or run `iter-expand publish SOURCE campaign.duckdb` in another environment: "
                "DuckDB 1.0 and later open that file without the extension"
            )
        if connection.execute("SELECT current_setting('allow_unsigned_extensions')").fetchall() != [(True,)]:
            raise ValueError(
                "open DuckDB with config={'allow_unsigned_extensions': True}, or use iter_expand.connect()"
            )
        connection.load_extension(str(extension_path()))
        return connection
    if not hasattr(connection, "enable_load_extension"):
        raise TypeError("expected a DuckDB or SQLite connection that can load extensions; apsw's always can")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(str(sqlite_extension_path()))
    finally:
        # Left on, it would let any SQL load any library.
        connection.enable_load_extension(False)
    return connection


def connect(database: str | os.PathLike[str] = ":memory:", read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with the extension loaded."""
    return load(duckdb.connect(os.fspath(database), read_only=read_only, config={"allow_unsigned_extensions": True}))
