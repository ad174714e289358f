"""An output may lie among the files of its own source. It must then be neither read as a part of it nor replace one."""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import duckdb

from iter_expand._output import UsageError
from iter_expand._source import Source
from iter_expand._sql import text

ORIGIN_KEY = "iter_expand_origin"


def origin(source: Source, output: Path) -> str:
    """What `convert` notes in its output, to know it again. It shows nothing of the paths."""
    return hashlib.sha256(
        os.fsencode("\0".join(os.path.relpath(path, output.parent) for path in source.paths))
    ).hexdigest()


def apart(source: Source, outputs: Iterable[Path], connection: duckdb.DuckDBPyConnection) -> Source:
    """The source without what an earlier call wrote to `outputs`. Refuses an output that would replace runs."""
    existing = {_identity(output): output for output in outputs if output.is_file()}
    if not existing:
        return source
    files = [file.path for file in source.files(connection)]
    for path in files + [path for path in source.paths if os.path.isfile(path)]:
        output = existing.get(_identity(path))
        if output and (
            path in source.paths or (_holds_runs(path, connection) and not _is_from(source, output, connection))
        ):
            raise UsageError(f"{output} is part of the source, so it cannot be the output")
    is_part_of = _raw_sets(files)
    for output in existing.values():
        if is_part_of(output) or any(path.startswith(f"{output.absolute()}/") for path in files):
            raise UsageError(f"{output} is part of the source, so it cannot be the output")
    others = [path for path in files if _identity(path) not in existing]
    # A folder's pickles and CSV files count only while it has no other table.
    others = others or _hidden_tables(os.path.dirname(files[0]))
    return source if others == files else replace(source, paths=tuple(others))


def _identity(path: str | Path) -> tuple[int, int] | None:
    status = os.stat(path) if os.path.exists(path) else None
    return status and (status.st_dev, status.st_ino)


def _holds_runs(path: str, connection: duckdb.DuckDBPyConnection) -> bool:
    """A damaged file may, so only one that lacks the columns does not."""
    findings = connection.execute(f"SELECT detail FROM check_runs({text(path)}, runs := [0, 0])").fetchall()
    return not any(
        "Total_Groups" in detail and detail.startswith(("missing column", "no header")) for (detail,) in findings
    )


def _is_from(source: Source, output: Path, connection: duckdb.DuckDBPyConnection) -> bool:
    file = text(glob.escape(str(output.absolute())))
    noted = f"SELECT value FROM parquet_kv_metadata({file}) WHERE key = {text(ORIGIN_KEY)}"
    try:
        return connection.execute(noted).fetchall() == [(origin(source, output).encode(),)]
    except duckdb.Error:
        return False


def _raw_sets(files: list[str]) -> Callable[[Path], bool]:
    """Tells whether a path is that of a group file beside one of these Global files."""
    sets = {os.path.realpath(path).rpartition("_")[0] for path in files if "_global.out" in path.lower()}
    return lambda path: re.sub(r"_G\d+NP\d+ID\d+\.out[.\w]*$", "", os.path.realpath(path)) in sets


def _hidden_tables(folder: str) -> list[str]:
    for pattern in ("*.pkl", "*.pickle", "*.csv"):
        if glob.glob(os.path.join(glob.escape(folder), pattern)):
            return [os.path.join(folder, pattern)]
    raise UsageError(f"{folder} holds nothing but the output")
