"""An output may lie among the files of its own source. It must then be neither read as a part of it nor replace one."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import RunFile, Source, absolute
from iter_expand._core.sql import text, value_of
from iter_expand._core.system import with_slashes

ORIGIN_KEY = "iter_expand_origin"


def origin(source: Source, output: Path) -> str:
    """What `convert` notes in its output, to know it again. It shows nothing of the paths."""
    return hashlib.sha256(os.fsencode("\0".join(_relative(path, output.parent) for path in source.paths))).hexdigest()


def _relative(path: str, folder: Path) -> str:
    is_on_same_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(absolute(folder)[0])[0].lower()
    return with_slashes(os.path.relpath(path, folder)) if is_on_same_drive else path


def apart(source: Source, outputs: Iterable[Path], connection: duckdb.DuckDBPyConnection) -> Source:
    """The source without what an earlier call wrote to `outputs`. Refuses an output that would replace runs."""
    existing = {identity(output): output for output in outputs if output.is_file()}
    if not existing:
        return source
    files = source.files(connection)
    read = {identity(file.path): file.path for file in files}
    named = {identity(path) for path in source.paths}
    for key, output in existing.items():
        is_others_runs = (
            key in read and _may_hold_runs(read[key], connection) and not _is_from(source, output, connection)
        )
        if key in named or is_others_runs or _holds_part_of(files, output):
            raise UsageError(f"{output} is part of the source, so it cannot be the output")
    others = [file.path for file in files if identity(file.path) not in existing]
    if len(others) == len(files):
        return source
    return replace(source, paths=tuple(others or _hidden_by_output(source, files[0].path, connection)))


def identity(path: str | Path) -> tuple[int, int] | None:
    """What all names of one file have in common."""
    if not os.path.exists(path):
        return None
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _may_hold_runs(path: str, connection: duckdb.DuckDBPyConnection) -> bool:
    """Whether the file might hold runs. A damaged file counts as yes."""
    findings = f"check_runs({text(path)}, runs := [0, 0])"
    return not value_of(connection, f"SELECT count(*) FROM {findings} WHERE check_name = 'no_runs'")


def _is_from(source: Source, output: Path, connection: duckdb.DuckDBPyConnection) -> bool:
    file = text(glob.escape(str(output.absolute())))
    noted = f"SELECT value FROM parquet_kv_metadata({file}) WHERE key = {text(ORIGIN_KEY)}"
    try:
        return connection.execute(noted).fetchall() == [(origin(source, output).encode(),)]
    except duckdb.Error:
        return False


def _holds_part_of(files: list[RunFile], output: Path) -> bool:
    """Whether the output is an archive with one of these files in it, or a group file of one of their sets."""
    sets = {os.path.realpath(file.path).rpartition("_")[0] for file in files if file.format == "raw"}
    if re.sub(r"_G\d+NP\d+ID\d+\.out[.\w]*$", "", os.path.realpath(output)) in sets:
        return True
    return any(file.path.startswith(f"{absolute(output)[0]}/") for file in files)


def _hidden_by_output(source: Source, output: str, connection: duckdb.DuckDBPyConnection) -> list[str]:
    """A folder's pickles, or else its CSV files, are read only while it has no other table."""
    folder = os.path.dirname(output)
    beside = [file for file in source.skipped_files(connection) if os.path.dirname(file.path) == folder]
    for wanted in ("pickle", "csv"):
        if found := [file.path for file in beside if file.format == wanted]:
            return found
    raise UsageError(f"{folder} holds nothing but the output")
