"""A source with its options, as any process can read it, whatever its working directory."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import duckdb

from iter_expand._sql import literal

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Definition(NamedTuple):
    """A table of a campaign, which has a function, or a view, which has plain SQL."""

    name: str
    query: str
    stored_query: str
    plain_query: str | None
    function: str | None
    help: str


class RunFile(NamedTuple):
    path: str
    first_id: int
    runs: int | None


@dataclass(frozen=True)
class Source:
    paths: tuple[str, ...]
    ignore_errors: bool = False
    repair: bool = False
    dialect: str | None = None
    include_negative: bool = False
    runs: tuple[int, int] | None = None

    @staticmethod
    def absolute(paths: Paths) -> tuple[str, ...]:
        listed = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        return tuple(path if "://" in path else os.path.join(os.getcwd(), os.path.expanduser(path)) for path in listed)

    def options(self) -> dict[str, object]:
        """Those that every table and view takes."""
        return {"ignore_errors": self.ignore_errors, "repair": self.repair, "dialect": self.dialect, "runs": self.runs}

    def call(self, function: str, **options: object) -> str:
        given = {key: value for key, value in self.options().items() if value} | options
        named = "".join(f", {key} := {literal(value)}" for key, value in given.items() if value is not None)
        return f"{function}({literal(self.paths[0] if len(self.paths) == 1 else self.paths)}{named})"

    def definitions(self, connection: duckdb.DuckDBPyConnection) -> list[Definition]:
        options = self.options() | {"include_negative": self.include_negative}
        packed = ", ".join(f"{key} := {literal(value)}" for key, value in options.items())
        listed = f"SELECT unnest(iter_view_definitions({literal(self.paths)}, struct_pack({packed})), max_depth := 2)"
        return list(map(Definition._make, connection.execute(listed).fetchall()))

    def queries(self, connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
        return {definition.name: definition.query for definition in self.definitions(connection)}

    def files(self, connection: duckdb.DuckDBPyConnection) -> list[RunFile]:
        listed = f"SELECT filename, first_run_id, n_runs FROM run_files({literal(self.paths)})"
        return list(map(RunFile._make, connection.execute(listed).fetchall()))

    def share(self, files: Sequence[RunFile], first: int, last: int) -> "Share":
        start, end = (bisect_right(files, run, key=lambda file: file.first_id) for run in (first, last))
        own, offset = files[start - 1 : end], files[start - 1].first_id
        return Share(
            replace(self, paths=tuple(file.path for file in own), runs=(first - offset, last - offset)), offset
        )

    def shares(self, files: Sequence[RunFile], count: int) -> "list[Share]":
        """At most `count` nearly equal ones. A file that cannot be counted would be in none, so then: the whole."""
        total = sum(file.runs or 0 for file in files)
        if total == 0 or (not self.ignore_errors and any(file.runs is None for file in files)):
            return [Share(self, 0)]
        count = min(count, total)
        return [self.share(files, total * index // count, total * (index + 1) // count - 1) for index in range(count)]


class Share(NamedTuple):
    """Some consecutive runs, addressed within their own files so that no other file has to be opened."""

    source: Source
    # What to add to a run_id of that source.
    offset: int
