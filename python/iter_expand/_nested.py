"""`nested_expand` for files, and for tables that are in memory."""

import os
import tempfile
import uuid
from pathlib import Path
from typing import Any

import duckdb

from iter_expand._core.errors import SourceError, UsageError, users_errors
from iter_expand._core.loading import connect
from iter_expand._core.source import absolute
from iter_expand._core.sql import call, name


def nested(source: Any, path: str, **options: object) -> duckdb.DuckDBPyRelation:
    """A row for each item of the lists along `path`, with the fields of its parents.

    `source` is a path, a glob or a list of those; or else a DataFrame, a DuckDB relation or an Arrow table, which
    needs pyarrow. The options are those of `nested_expand`.
    """
    connection = connect()
    for listed in ("keep", "accept"):
        if isinstance(options.get(listed), str):
            options[listed] = [options[listed]]
    with users_errors():
        if isinstance(source, str | os.PathLike | list | tuple):
            return connection.sql(f"FROM {call('nested_expand', absolute(source), path, **options)}")
        # The extension reads only files. The result is stored, so that it outlives the file.
        table = f"nested_{uuid.uuid4().hex}"
        with tempfile.TemporaryDirectory(prefix="iter-expand-") as folder:
            file = Path(folder) / "table.arrow"
            _write_arrow(source, file)
            expanded = call("nested_expand", absolute(file), path, **options)
            connection.execute(f"CREATE TEMPORARY TABLE {name(table)} AS FROM {expanded}")
        return connection.table(table)


def _write_arrow(source: Any, file: Path) -> None:
    import pyarrow as pa

    try:
        table = pa.table(source)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise SourceError(f"a column of the table has no one type: {error}. Save it as JSON, and name that") from error
    except (TypeError, ValueError) as error:
        raise UsageError(f"the source must be a path, a DataFrame, a relation or an Arrow table: {error}") from error
    with pa.ipc.new_stream(str(file), table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 14)
