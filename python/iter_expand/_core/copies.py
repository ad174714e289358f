"""Temporary files for the sources that can be read only once, or only by this process: pipes, DataFrames, relations."""

import atexit
import os
import shutil
import stat
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import absolute


class Copies:
    """The files stay until `remove` or the end of the process, since a relation may outlive its campaign."""

    def __init__(self) -> None:
        # What each copy was made from, by its path.
        self.originals: dict[str, str] = {}
        self._folders: list[str] = []

    def paths_of(self, source: Any) -> tuple[str, ...]:
        """The absolute paths by which the extension can read a source any number of times."""
        if isinstance(source, duckdb.DuckDBPyRelation):
            path = self._new_file("relation.parquet", "relation")
            source.to_parquet(path)
            return (path,)
        if hasattr(source, "to_pickle"):
            # A pickle keeps Proteo's tuples of mixed types.
            path = self._new_file("DataFrame.pkl", "DataFrame")
            source.to_pickle(path)
            return (path,)
        listed = [source] if isinstance(source, str | os.PathLike) else source
        if not isinstance(listed, list | tuple) or not all(isinstance(path, str | os.PathLike) for path in listed):
            raise UsageError(
                "expected a path, a list of paths, a pandas DataFrame or a DuckDB relation, "
                f"found {type(source).__name__}"
            )
        return tuple(self._drained(path) if _is_pipe(path) else path for path in absolute(listed))

    def remove(self) -> None:
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _new_file(self, name: str, original: str) -> str:
        folder = tempfile.mkdtemp(prefix="iter-expand-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        self._folders.append(folder)
        [path] = absolute(os.path.join(folder, name))
        self.originals[path] = original
        return path

    def _drained(self, pipe: str) -> str:
        path = self._new_file(os.path.basename(pipe), pipe)
        with open(pipe, "rb") as content, open(path, "wb") as copy:
            shutil.copyfileobj(content, copy)
        # The extension knows an archive by its name, which /dev/stdin lacks.
        if not Path(path).suffix and (ending := _archive_ending(path)):
            os.rename(path, path + ending)
            self.originals[path + ending] = self.originals.pop(path)
            return path + ending
        return path


def _is_pipe(path: str) -> bool:
    return os.path.exists(path) and (stat.S_ISFIFO(os.stat(path).st_mode) or stat.S_ISSOCK(os.stat(path).st_mode))


def _archive_ending(path: str) -> str | None:
    if tarfile.is_tarfile(path):
        return ".tar"
    return ".zip" if zipfile.is_zipfile(path) else None
