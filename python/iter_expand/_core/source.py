"""A source with its options, as any process can read it, whatever its working directory."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import duckdb

from iter_expand._core.errors import UsageError, without_query
from iter_expand._core.sql import call, literal
from iter_expand._core.system import with_slashes

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Definition(NamedTuple):
    """A table of a campaign, which has a function, or a view, which has plain SQL."""

    name: str
    query: str
    stored_query: str
    plain_query: str | None
    function: str | None
    help: str
    options: list[str]


class RunFile(NamedTuple):
    path: str
    format: str
    first_id: int
    runs: int | None
    history: str | None


class SkippedFile(NamedTuple):
    """One that lies among those of a source, is not read, and may hold runs."""

    path: str
    format: str
    reason: str


def joined(names: str | Sequence[str] | None) -> str | None:
    """Several dead repetitions, as the one text that the extension takes."""
    return names if names is None or isinstance(names, str) else ", ".join(names) or None


def accepted(names: str | Sequence[str] | None) -> tuple[str, ...] | None:
    """The names of doubts, as a `Source` keeps them."""
    return tuple(name.lower() for name in ([names] if isinstance(names, str) else names or ())) or None


def absolute(paths: Paths) -> tuple[str, ...]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return tuple(_absolute(os.fspath(path)) for path in listed)


def _absolute(path: str) -> str:
    if "://" in path:
        return path
    return with_slashes(os.path.join(os.getcwd(), os.path.expanduser(path)))


@dataclass(frozen=True)
class Source:
    paths: tuple[str, ...]
    ignore_errors: bool = False
    repair: bool = False
    dialect: str | None = None
    include_negative: bool = False
    runs: tuple[int, int] | None = None
    # SQL over the columns of the table `runs`, which each run must meet.
    condition: str | None = None
    running: bool = False
    dead: str | None = None
    # The doubts that the user has accepted.
    accept: tuple[str, ...] | None = None

    def accepts(self, doubt: str) -> bool:
        return doubt in (self.accept or ())

    def ensure_condition(self, connection: duckdb.DuckDBPyConnection) -> None:
        """A query would find a wrong name only once it runs."""
        if self.condition is None:
            return
        runs = self.rows("runs", filename=True, condition=None)
        try:
            connection.execute(f"DESCRIBE FROM {runs} WHERE ({self.condition}\n)")
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
            columns = ", ".join(connection.sql(f"FROM {runs}").columns)
            raise UsageError(
                f"the condition {self.condition!r} is no expression over the columns {columns}: {without_query(error)}"
            ) from error

    def why_empty(self) -> str:
        return f"no run meets the condition {self.condition}" if self.condition else "the source has no runs"

    def refuse_skipped_files(self, connection: duckdb.DuckDBPyConnection) -> None:
        """For a job whose own queries name the files, and so cannot see what lies beside them. It reads no run."""
        no_run = 2**62
        connection.execute(f"SELECT run_id FROM {self.rows('runs', runs=(no_run, no_run), condition=None)}").fetchall()

    def may_leave_out(self) -> bool:
        """Whether an option lets the extension pass over runs or blocks."""
        return self.ignore_errors or self.repair or self.running or self.dead is not None

    def given_options(self) -> dict[str, object]:
        given = {key: value for key, value in self.options().items() if value}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in given.items()}

    def options(self) -> dict[str, object]:
        """Each table and view takes those that it knows."""
        return {key: value for key, value in vars(self).items() if key != "paths"}

    def rows(self, relation: str, **options: object) -> str:
        """What to write after FROM for a table or a view. `options` override those of the source."""
        return f"query({self.query_text(relation, **options)})"

    def query_text(self, relation: str, **options: object) -> str:
        """An expression whose value is the SELECT of a table or a view."""
        return call("iter_view_query", relation, self.paths, self.options() | options, None)

    def definitions(self, connection: duckdb.DuckDBPyConnection) -> list[Definition]:
        listed = call("iter_view_definitions", self.paths, self.options(), None)
        return list(map(Definition._make, connection.execute(f"SELECT unnest({listed}, max_depth := 2)").fetchall()))

    def queries(self, connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
        return {definition.name: definition.query for definition in self.definitions(connection)}

    def files(self, connection: duckdb.DuckDBPyConnection) -> list[RunFile]:
        listed = f"SELECT filename, format, first_run_id, n_runs, history FROM run_files({literal(self.paths)})"
        return list(map(RunFile._make, connection.execute(listed).fetchall()))

    def skipped_files(self, connection: duckdb.DuckDBPyConnection) -> list[SkippedFile]:
        listed = f"""SELECT filename, format, reason FROM run_files({literal(self.paths)}, skipped := true)
            WHERE reason IS NOT NULL AND format IS NOT NULL"""
        return list(map(SkippedFile._make, connection.execute(listed).fetchall()))

    def share(self, files: Sequence[RunFile], first: int, last: int) -> "Share":
        """The runs from the id `first` to the id `last`."""
        if self.condition:
            # It may speak of run_id, so the ids must stay.
            return Share(replace(self, runs=(first, last)), 0)
        start = bisect_right(files, first, key=lambda file: file.first_id) - 1
        end = bisect_right(files, last, key=lambda file: file.first_id)
        offset = files[start].first_id
        paths = tuple(file.path for file in files[start:end])
        return Share(replace(self, paths=paths, runs=(first - offset, last - offset)), offset)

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
