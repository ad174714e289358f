"""What each command does with its arguments. Modules that need an extra are imported only when they are used."""

import gc
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from iter_expand import _expand, _publish, _shell, _summaries
from iter_expand._output import UsageError, scratch_beside, whole_file
from iter_expand._sql import Source, quiet_connection, text
from iter_expand._workers import working

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def _opened(arguments: Namespace, beside: Path | None = None) -> Iterator[tuple[Source, "pd.DataFrame | None"]]:
    """The source and, if it is a pickle, its table. A cluster needs the pickle's copy `beside` the shared output."""
    path, frame = arguments.source, None
    with ExitStack() as stack:
        if {".pkl", ".pickle"} & {suffix.lower() for suffix in Path(path).suffixes[-2:]} and not path.endswith(
            ".parquet"
        ):
            from iter_expand import _pickles

            folder = (
                stack.enter_context(scratch_beside(beside))
                if beside
                else stack.enter_context(tempfile.TemporaryDirectory())
            )
            with working("reading the pickle"):
                frame, path = _pickles.read(Path(path)), Path(folder) / "runs.parquet"
                _pickles.write_parquet(frame, path)
        source = Source.of(path, getattr(arguments, "ignore_errors", False))
        try:
            yield source, frame
        except duckdb.Error as error:
            raise UsageError(_in_shell_terms(str(error), source, arguments)) from error


def _in_shell_terms(message: str, source: Source, arguments: Namespace) -> str:
    """The extension's message, with the source as the user wrote it and a way out that fits the command line."""
    fact, has_advice, _ = message.partition("\nSkip such runs")
    fact = fact.partition("\n\nLINE ")[0].partition(" Error: ")[2] or fact
    skip = (
        "Skip such runs with --ignore-errors"
        if "ignore_errors" in arguments
        else "Drop such runs with `convert --ignore-errors`"
    )
    return fact.replace(source.path, arguments.source) + (
        f" {skip}, or list them with `iter-expand check`." if has_advice else ""
    )


@contextmanager
def _writing(arguments: Namespace) -> Iterator[tuple[Source, Path]]:
    beside = arguments.output if getattr(arguments, "scheduler", None) else None
    with whole_file(arguments.output, arguments.force) as partial, _opened(arguments, beside) as (source, _):
        yield source, partial


def shell(arguments: Namespace) -> int:
    if arguments.source is None:
        return _shell.shell(None, arguments.rest)
    with _opened(arguments) as (source, _):
        return _shell.shell(source, arguments.rest)


def check(arguments: Namespace) -> int:
    options = [
        f"{name} := {text(str(value))}" for name in ("repetitions", "max_t_iter") if (value := getattr(arguments, name))
    ]
    counts = {"error": 0, "warning": 0}
    with _opened(arguments) as (source, _), working("checking"):
        findings = quiet_connection().execute(f"FROM {source.call('check_runs', *options)}").fetchall()
    for severity, check_name, filename, run, group, detail in findings:
        counts[severity] += 1
        place = filename.replace(source.path, arguments.source)
        place += "".join(f", {what} {index}" for what, index in (("run", run), ("group", group)) if index is not None)
        print(f"{severity}: {place}: {detail} [{check_name}]")
    print(", ".join(f"{count} {severity}{'s' * (count != 1)}" for severity, count in counts.items()))
    return 1 if counts["error"] else 0


def convert(arguments: Namespace) -> None:
    if arguments.output.suffix.lower() in (".pkl", ".pickle", ".json", ".jsonl", ".csv", ".arrow", ".feather"):
        raise UsageError(f"{arguments.output}: convert writes Parquet, so name the output *.parquet")
    with _writing(arguments) as (source, partial), working("converting"):
        dialect = f"coalesce(dialect, {text(arguments.dialect)})" if arguments.dialect else "dialect"
        runs = f"SELECT * REPLACE ({dialect} AS dialect) FROM {source.call('read_runs')}"
        # A row group is what is held in memory, and by default it would be the whole campaign.
        quiet_connection().execute(f"COPY ({runs}) TO {text(partial)} (FORMAT parquet, ROW_GROUP_SIZE 2048)")


def expand(arguments: Namespace) -> None:
    if arguments.max_rows < 1:
        raise UsageError(f"MAX_ROWS must be at least 1, not {arguments.max_rows}")
    if arguments.format == "pkl" and arguments.layout != "proteo":
        raise UsageError("--layout default needs --format parquet or csv")
    # The collector would walk millions of new tuples and lists again and again, and none of them is part of a cycle.
    gc.disable()
    with _opened(arguments, Path(f"{arguments.name}0") if arguments.scheduler else None) as (source, frame):
        options = arguments.format, arguments.layout, arguments.scheduler
        written = _expand.expand(source, arguments.name, arguments.max_rows, *options, cells=frame)
    names = [f"{arguments.name}{index}.{arguments.format}" for index in sorted({0, len(written) - 1})]
    print(f"Wrote {' to '.join(names)}" if written else "The source has no iterations, so nothing was written")


def publish(arguments: Namespace) -> None:
    # DuckDB or SQLite would replay the old file's log onto the new one.
    for log in (Path(f"{arguments.output}{ending}") for ending in (".wal", "-wal", "-journal")):
        if log.exists():
            raise UsageError(f"{log} exists, so {arguments.output} is in use or was not closed; close or remove both")
    with _writing(arguments) as (source, partial):
        _publish.publish(source, partial)


def report(arguments: Namespace) -> None:
    from iter_expand import _report

    with _writing(arguments) as (source, partial):
        _report.report(source, arguments.source, partial)


def summarize(arguments: Namespace) -> None:
    with _writing(arguments) as (source, partial):
        _summaries.summarize(source, arguments.site, partial, arguments.scheduler)


def merge(arguments: Namespace) -> None:
    merged = _summaries.merge(arguments.files)
    if arguments.output is None:
        _summaries.write_csv(merged, sys.stdout)
        return
    with whole_file(arguments.output, arguments.force) as partial:
        if partial.suffix.lower() == ".csv":
            with partial.open("w", encoding="utf-8", newline="") as output:
                _summaries.write_csv(merged, output)
        else:
            merged.execute(f"COPY merged TO {text(partial)} (FORMAT parquet)")
