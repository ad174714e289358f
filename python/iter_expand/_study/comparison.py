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
from iter_expand._core.losses import Losses, count_copies
from iter_expand._core.output import counted, say, whole_file
from iter_expand._core.source import Paths, Source, accepted, joined
from iter_expand._core.sql import call, hold_sources, quiet_connection
from iter_expand._study.analyses import Analyses
from iter_expand._study.printed import Printed, as_markdown, markdown_text, shown

VERDICTS = ["slower", "faster", "inconclusive", "same", "added", "removed"]
FIGURES = "n_old, n_new, ratio, ci_low, ci_high, p_adjusted, verdict, note"
MORE_VALUES = (
    "no row could be tested, as a side has only one value. Run the harness 5 times or more on each side, and pass "
    "every file; or have it keep its values, as with --benchmark-repetitions, -count or --benchmark-save-data"
)
# The units in which a time is printed, each with how many of it make a second.
TIME_UNITS = {"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9}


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
    old_value: float | None = None
    new_value: float | None = None
    unit: str | None = None

    @property
    def is_untested(self) -> bool:
        """Both sides have it, neither skipped it, and yet there is no test."""
        is_skipped = any(remark.startswith("skipped") for remark in self.remarks())
        return self.p_adjusted is None and self.verdict == "inconclusive" and not is_skipped

    def values(self) -> list[str | None]:
        """The old and the new one, in one unit that suits both."""
        both = [self.old_value, self.new_value]
        unit, scale = self.unit or "", 1.0
        if unit == "s":
            least = min((value for value in both if value), default=1)
            unit, scale = next((own for own in TIME_UNITS.items() if least * own[1] >= 1), ("ns", 1e9))
        return [None if value is None else f"{shown(value * scale)} {unit}".strip() for value in both]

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
    is_strict: bool = False

    @property
    def exit_status(self) -> int:
        """That of the command: 1 if anything is slower or fails `strict`, 2 if nothing could be tested, or else 0."""
        is_tested = any(change.p_adjusted is not None for change in self.changes)
        if self.is_slower or (self.is_strict and self.is_broken):
            return 1
        if not is_tested:
            return 2
        return int(self.is_strict and any(change.is_untested for change in self.changes))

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
        headings = [
            *self.headings,
            "Verdict",
            "Old",
            "New",
            "New / old",
            "95% interval",
            "Adjusted p",
            "n old",
            "n new",
        ]
        if numbers:
            headings.append("Notes")
        rows: list[tuple[Any, ...]] = []
        for change in self.changes:
            interval = None if change.low is None else f"{shown(change.low)} to {shown(change.high)}"
            row: list[Any] = [*change.names, change.verdict, *change.values(), change.ratio, interval]
            row += [change.p_adjusted, change.n_old, change.n_new]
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
    condition: str | None = None,
    strict: bool = False,
    higher_is_better: bool | None = None,
    statistic: str = "median",
) -> Comparison:
    """Says what changed between two campaigns, or between two sets of a benchmark harness's results.

    The result prints as a table. Its `changes` are the rows, `is_slower` says whether anything got slower, and
    `exit_status` is that of the command.

    Args:
        old: The earlier results: a file, a folder, a glob or a list of those.
        new: The later results.
        margin: The smallest change that counts, as a fraction.
        metric: What to compare, such as "B/op" or "t_spawn". The default is a harness's time, or all of Proteo's.
        figure: Also draw each ratio with its interval, to this `.pdf`, `.svg` or `.png`.
        force: Replace the figure if it exists.
        ignore_errors, repair, dialect, include_negative, running, dead, accept, condition: As for `open`.
        strict: `exit_status` is also 1 if a benchmark failed, was removed or could not be tested.
        higher_is_better: Which way a harness's metric is better, where its results do not say.
        statistic: What stands for one process of a harness: "median" or "min".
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
            condition=condition,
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
            if others := set(options.given_options()) - {"ignore_errors", "accept"}:
                raise UsageError(f"{min(others)} is for Proteo's runs, and these are a harness's results")
            before, after = sides
            comparison = _of_harnesses(
                connection,
                before,
                after,
                margin=margin,
                metric=metric,
                higher_is_better=higher_is_better,
                statistic=statistic,
            )
            remarks = [skipped_files(connection, side) for side in sides]
        else:
            if higher_is_better is not None or statistic != "median":
                raise UsageError("a direction and a statistic are for a harness's results, and these are Proteo's runs")
            comparison = _of_campaigns(connection, *sides, margin=margin, metric=metric)
            remarks = [_losses(connection, side) for side in sides]
        for label, said in zip(("old", "new"), remarks, strict=True):
            for sentence in said:
                say(f"{label}: {sentence}")
    comparison.is_strict = strict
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


def skipped_files(connection: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    """A sentence for each file of a harness's that `ignore_errors` skips."""
    if not source.ignore_errors:
        return []
    damaged = f"SELECT filename, reason FROM {call('bench_files', source.paths)} WHERE is_damaged"
    return [f"skipped {path}: {reason}" for path, reason in connection.execute(damaged).fetchall()]


def _losses(connection: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    losses = Losses.of(source, connection)
    losses.copies = count_copies(source, connection)
    return losses.earlier() + losses.sentences()


def is_harness(connection: duckdb.DuckDBPyConnection, source: Source) -> bool:
    """Proteo's reader is asked first, as it knows its files by name and need not read them."""
    try:
        files = source.files(connection)
    except duckdb.Error:
        files = []
    if any(file.runs is not None for file in files):
        return False
    try:
        results = call("bench_runs", source.paths, ignore_errors=source.ignore_errors, accept=source.accept)
        connection.execute(f"SELECT 1 FROM {results} LIMIT 1").fetchall()
    except duckdb.Error:
        # If a file is named like a table of runs, Proteo's reader has the better reason.
        by_name = connection.execute("SELECT iter_format_by_name(unnest(?))", [list(source.paths)]).fetchall()
        if any(name not in (None, "json", "other") for (name,) in by_name):
            return False
        raise
    return True


def _of_harnesses(connection: duckdb.DuckDBPyConnection, old: Source, new: Source, **method: object) -> Comparison:
    compared = call("iter.bench_compare", old.paths, new.paths, **old.given_options(), **method)
    query = f"SELECT [benchmark, params], {FIGURES}, has_failed, old_value, new_value, unit FROM {compared}"
    return replace(_comparison(connection, ["Benchmark", "Params"], query), is_suite=True)


def _of_campaigns(
    connection: duckdb.DuckDBPyConnection, old: Source, new: Source, *, margin: float, metric: str | None
) -> Comparison:
    for side in (old, new):
        side.ensure_condition(connection)
    if metric is not None:
        Analyses(connection, old).ensure_metric(metric)
    compared = call("iter.compare_campaigns", old.paths, new.paths, margin=margin, metric=metric, **old.options())
    # The workload and the setup are named only where the other columns do not tell the rows apart.
    runs = """CASE WHEN count(*) OVER (PARTITION BY cell, variant, metric) > 1
        THEN concat_ws('; ', campaign, workload, setup) ELSE '' END"""
    unit = r"CASE WHEN regexp_full_match(metric, 't_\w+') THEN 's' END"
    query = (
        f"SELECT [{runs}, cell, variant_name, metric], {FIGURES}, false, old_value, new_value, {unit} FROM {compared}"
    )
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
