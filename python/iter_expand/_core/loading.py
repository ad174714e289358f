"""Finding the built extension, and loading it into a connection."""

import os
import re
from pathlib import Path
from typing import Protocol, TypeVar

import duckdb

from iter_expand._core.errors import Error, UsageError

OLDEST_DUCKDB = (1, 5, 0)
_PACKAGE = Path(__file__).resolve().parents[1]


class SQLiteConnection(Protocol):
    """What `sqlite3` and `apsw` connections have in common."""

    def enable_load_extension(self, enable: bool, /) -> None: ...

    def load_extension(self, path: str, /) -> None: ...


Connection = TypeVar("Connection", bound=duckdb.DuckDBPyConnection | SQLiteConnection)


def extension_path() -> Path:
    """The file to give to DuckDB's `LOAD`, or to SQLite's `.load`."""
    # A wheel has it in the first folder, and a checkout in the second.
    for folder in (_PACKAGE / "lib", _PACKAGE.parent.parent / "build"):
        if (folder / "iter_expand.duckdb_extension").is_file():
            return folder / "iter_expand.duckdb_extension"
    raise Error("the extension is missing: reinstall iter-expand or, in a checkout, run `make build`")


def load(connection: Connection) -> Connection:
    """Loads the extension into a DuckDB, `sqlite3` or `apsw` connection, and returns that connection.

    DuckDB must have been opened with `config={"allow_unsigned_extensions": True}`.
    """
    if isinstance(connection, duckdb.DuckDBPyConnection):
        if tuple(map(int, re.findall(r"\d+", duckdb.__version__)[:3])) < OLDEST_DUCKDB:
            raise UsageError(
                f"the extension needs DuckDB {'.'.join(map(str, OLDEST_DUCKDB))} or later, "
                f"and this is {duckdb.__version__}. "
                "Upgrade it, or run `iter-expand publish SOURCE campaign.duckdb` in another environment: "
                "DuckDB 1.0 and later open that file without the extension"
            )
        if connection.execute("SELECT current_setting('allow_unsigned_extensions')").fetchall() != [(True,)]:
            raise UsageError(
                "open DuckDB with config={'allow_unsigned_extensions': True}, or use iter_expand.connect()"
            )
        connection.load_extension(str(extension_path()))
        return connection
    if not hasattr(connection, "enable_load_extension"):
        raise UsageError("expected a DuckDB or SQLite connection that can load extensions; apsw's always can")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(str(extension_path()))
    finally:
        # Left on, it would let any SQL load any library.
        connection.enable_load_extension(False)
    return connection


def connect(database: str | os.PathLike[str] = ":memory:", read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with the extension loaded, to a database in memory or to the file `database`."""
    return load(duckdb.connect(os.fspath(database), read_only=read_only, config={"allow_unsigned_extensions": True}))
