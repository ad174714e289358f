"""What changed between two campaigns, or between two sets of a benchmark harness's results."""

import math
import os
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from iter_expand._core.copies import Copies
from iter_expand._core.errors import UsageError, users_errors
from iter_expand._core.losses import Losses
from iter_expand._core.output import counted, say, whole_file
from iter_expand._core.source import Paths, Source, accepted, joined
from iter_expand._core.sql import call, hold_sources, literal, quiet_connection
from iter_expand._study.choices import TIMERS
from iter_expand._study.printed import Printed, as_markdown, markdown_text, shown

VERDICTS = ["slower", "faster", "inconclusive", "same", "added", "removed"]
FIGURES = "n_old, n_new, ratio, ci_low, ci_high, p_adjusted, verdict, note"


class Change(NamedTuple):
    """One row of a comparison. `low` and `high` are the ends of the ratio's 95% interval."""

    names: list[str]
    n_old: int
    n_new: int
    ratio: float | None
    low: float | None
    high: float | None
    p_adjusted: float | None
    verdict: str
    note: str | None
    has_failed: bool = False

    def remarks(self) -> list[str]:
        # The advice on one process has a semicolon of its own.
        return re.split("; (?!run)", self.note) if self.note else []


@dataclass
class Comparison:
    """What `compare` found. Printed, it is a table in Markdown."""

    # What the `names` of each change are.
    headings: list[str]
    changes: list[Change]
    # The results are a harness's, whose benchmarks can be summed up in one mean.
    is_suite: bool = False

    @property
    def is_slower(self) -> bool:
        return any(change.verdict == "slower" for change in self.changes)

    @property
    def is_broken(self) -> bool:
        """Whether a benchmark failed on the new side, or is gone from it."""
        return any(change.has_failed or change.verdict == "removed" for change in self.changes)

    def measured(self) -> list[Change]:
        return [change for change in self.changes if change.ratio is not None]

    def _geometric_mean(self) -> str:
        """Its interval adds those of the benchmarks in squares, which takes them to be independent."""
        counted_in = [change for change in self.changes if change.ratio and math.isfinite(change.ratio)]
        if not counted_in:
            return ""
        mean = statistics.geometric_mean(change.ratio or 1 for change in counted_in)
        reaches = [math.log(change.high / change.low) / 2 for change in counted_in if change.low and change.high]
        if len(reaches) == len(counted_in):
            reach = math.exp(math.hypot(*reaches) / len(reaches))
            interval = f"95% interval {shown(mean / reach)} to {shown(mean * reach)}"
        else:
            interval = "no interval, as some have none"
        return f"Geometric mean of {counted(len(counted_in), 'ratio')}: {shown(mean)} ({interval})\n\n"

    def __str__(self) -> str:
        remarks = dict.fromkeys(remark for change in self.changes for remark in change.remarks())
        numbers = {remark: number for number, remark in enumerate(remarks, 1)}
        headings = [*self.headings, "Verdict", "New / old", "95% interval", "Adjusted p", "n old", "n new"]
        if numbers:
            headings.append("Notes")
        rows: list[tuple[Any, ...]] = []
        for change in self.changes:
            interval = None if change.low is None else f"{shown(change.low)} to {shown(change.high)}"
            row = [*change.names, change.verdict, change.ratio, interval, change.p_adjusted, change.n_old, change.n_new]
            if numbers:
                row.append(", ".join(str(numbers[remark]) for remark in change.remarks()))
            rows.append(tuple(row))
        verdicts = Counter(change.verdict for change in self.changes)
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
        notes = "".join(f"\n{number}. {markdown_text(remark)}" for remark, number in numbers.items())
        mean = self._geometric_mean() if self.is_suite else ""
        return f"**{counts}**\n\n{mean}{as_markdown(Printed(headings, rows))}{notes}".rstrip()

    def _repr_markdown_(self) -> str:
        return str(self)


def compare(
    old: Paths,
    new: Paths,
    *,
    margin: float = 0.05,
    metric: str | None = None,
    figure: str | os.PathLike[str] | None = None,
    force: bool = False,
    ignore_errors: bool = False,
    repair: bool = False,
    dialect: str | None = None,
    include_negative: bool = False,
    running: bool = False,
    dead: str | Sequence[str] | None = None,
    accept: str | Sequence[str] | None = None,
) -> Comparison:
    """Says what changed between two campaigns, or between two sets of a benchmark harness's results.

    The result prints as a table. Its `changes` are the rows, and `is_slower` says whether anything got slower.

    Args:
        old: The earlier results: a file, a folder, a glob or a list of those.
        new: The later results.
        margin: The smallest change that counts, as a fraction.
        metric: What to compare, such as "B/op" or "t_spawn". The default is a harness's time, or all of Proteo's.
        figure: Also draw each ratio with its interval, to this `.pdf`, `.svg` or `.png`.
        force: Replace the figure if it exists.
        ignore_errors, repair, dialect, include_negative, running, dead, accept: As for `open`.
    """
    with reading() as (connection, copies):
        options = Source(
            (),
            ignore_errors,
            repair,
            dialect,
            include_negative,
            running=running,
            dead=joined(dead),
            accept=accepted(accept),
        )
        sides = [replace(options, paths=copies.paths_of(side)) for side in (old, new)]
        if figure is not None and os.path.exists(figure):
            named = [path for side in sides for path in side.paths if os.path.exists(path)]
            if any(os.path.samefile(figure, path) for path in named):
                raise UsageError(f"{figure} is part of the source, so it cannot be the output")
        are_harnesses = {is_harness(connection, side) for side in sides}
        if len(are_harnesses) > 1:
            raise UsageError(
                "one side is a Proteo campaign and the other a harness's results, so they cannot be compared"
            )
        if are_harnesses.pop():
            comparison = _of_harnesses(connection, *sides, margin=margin, metric=metric)
        else:
            comparison = _of_campaigns(connection, *sides, margin=margin, metric=metric)
            for side, label in zip(sides, ("old", "new"), strict=True):
                losses = Losses.of(side, connection)
                for sentence in losses.earlier() + losses.sentences():
                    say(f"{label}: {sentence}")
    if figure is not None and comparison.measured():
        _draw(comparison, margin, Path(figure), force)
    return comparison


@contextmanager
def reading() -> Iterator[tuple[duckdb.DuckDBPyConnection, Copies]]:
    copies = Copies()
    try:
        with users_errors(), quiet_connection() as connection:
            yield hold_sources(connection), copies
    finally:
        copies.remove()


def is_harness(connection: duckdb.DuckDBPyConnection, source: Source) -> bool:
    """Proteo's reader is asked first, as it knows its files by name and need not read them."""
    try:
        files = source.files(connection)
    except duckdb.Error:
        files = []
    if any(file.runs is not None for file in files):
        return False
    try:
        results = call("bench_runs", source.paths, ignore_errors=source.ignore_errors)
        connection.execute(f"SELECT 1 FROM {results} LIMIT 1").fetchall()
    except duckdb.Error:
        # If a file is named like a table of runs, Proteo's reader has the better reason.
        by_name = connection.execute("SELECT iter_format_by_name(unnest(?))", [list(source.paths)]).fetchall()
        if any(name not in (None, "json", "other") for (name,) in by_name):
            return False
        raise
    return True


def _of_harnesses(
    connection: duckdb.DuckDBPyConnection, old: Source, new: Source, *, margin: float, metric: str | None
) -> Comparison:
    compared = call(
        "iter.bench_compare", old.paths, new.paths, margin=margin, ignore_errors=old.ignore_errors, metric=metric
    )
    query = f"SELECT [benchmark, params], {FIGURES}, has_failed FROM {compared}"
    return replace(_comparison(connection, ["Benchmark", "Params"], query), is_suite=True)


def _of_campaigns(
    connection: duckdb.DuckDBPyConnection, old: Source, new: Source, *, margin: float, metric: str | None
) -> Comparison:
    if metric is not None and metric not in TIMERS:
        raise UsageError(f"the metric must be one of {', '.join(TIMERS)}, not {metric!r}")
    compared = call("iter.compare_campaigns", old.paths, new.paths, margin=margin, **old.options())
    # The workload and the setup are named only where the other columns do not tell the rows apart.
    runs = """CASE WHEN count(*) OVER (PARTITION BY cell, variant, metric) > 1
        THEN concat_ws('; ', campaign, workload, setup) ELSE '' END"""
    query = f"SELECT [{runs}, cell, variant_name, metric], {FIGURES} FROM {compared}"
    if metric:
        query += f" WHERE metric = {literal(metric)}"
    return _comparison(connection, ["Runs", "Cell", "Variant", "Metric"], query)


def _comparison(connection: duckdb.DuckDBPyConnection, headings: list[str], query: str) -> Comparison:
    """The worst comes first, and a name that no row has is left out."""
    changes = [Change(*row) for row in connection.execute(query).fetchall()]
    changes.sort(key=lambda change: (VERDICTS.index(change.verdict), -(change.ratio or 0), change.names))
    filled = [index for index in range(len(headings)) if any(change.names[index] for change in changes)]
    return Comparison(
        [headings[index] for index in filled],
        [change._replace(names=[change.names[index] for index in filled]) for change in changes],
    )


def _draw(comparison: Comparison, margin: float, output: Path, force: bool) -> None:
    from iter_expand._study.figures import changes, style

    rows = [
        (" ".join(filter(None, change.names)), change.ratio or 0, change.low, change.high, change.verdict)
        for change in comparison.measured()
        # A change from 0 or to 0 has no place on the axis.
        if change.ratio and math.isfinite(change.ratio)
    ]
    form = style.file_format(output)
    with whole_file(output, force) as partial:
        style.save(changes.changes(rows, margin), partial, form)
