"""`iter-expand compare`: what changed between two campaigns, or between two sets of a harness's results."""

from collections import Counter
from typing import Any, NamedTuple

import duckdb

from iter_expand._output import UsageError
from iter_expand._printed import Printed, as_markdown, markdown_text, shown
from iter_expand._source import Source
from iter_expand._sql import literal

VERDICTS = ["slower", "faster", "inconclusive", "same", "added", "removed"]
FIGURES = "n_old, n_new, ratio, ci_low, ci_high, p_adjusted, verdict, note"


class Change(NamedTuple):
    names: list[str]
    n_old: int
    n_new: int
    ratio: float | None
    low: float | None
    high: float | None
    p_adjusted: float | None
    verdict: str
    note: str | None


class Comparison(NamedTuple):
    headings: list[str]
    changes: list[Change]


def is_harness(connection: duckdb.DuckDBPyConnection, source: Source) -> bool:
    """Proteo's reader is asked first, as it knows its files by name and need not read them."""
    try:
        if any(file.runs is not None for file in source.files(connection)):
            return False
    except duckdb.Error:
        pass
    try:
        connection.execute(
            f"SELECT 1 FROM bench_runs({literal(source.paths)}, ignore_errors := {source.ignore_errors}) LIMIT 1"
        ).fetchall()
    except duckdb.Error:
        # Proteo's reader has the better reason if it is a damaged table of runs.
        if not any(
            path.lower().endswith((".parquet", ".pkl", ".arrow", ".csv", "_global.out")) for path in source.paths
        ):
            raise
        return False
    return True


def compare(
    connection: duckdb.DuckDBPyConnection, old: Source, new: Source, margin: float, metric: str | None
) -> Comparison:
    sides = (
        f"{literal(old.paths)}, {literal(new.paths)}, margin := {literal(margin)}, ignore_errors := {old.ignore_errors}"
    )
    kinds = {is_harness(connection, side) for side in (old, new)}
    if len(kinds) > 1:
        raise UsageError(
            "one side is a Proteo campaign and the other holds a harness's results, so they cannot be compared"
        )
    if kinds.pop():
        headings, rows = (
            ["Benchmark", "Params"],
            f"SELECT [benchmark, params], {FIGURES} FROM iter.bench_compare({sides})",
        )
    else:
        options = (
            f"repair := {old.repair}, dialect := {literal(old.dialect)}, include_negative := {old.include_negative}"
        )
        headings = ["Runs", "Cell", "Variant", "Metric"]
        # The workload and the setup are named only where the other columns do not tell the rows apart.
        runs = """CASE WHEN count(*) OVER (PARTITION BY cell, variant, metric) > 1
            THEN concat_ws('; ', campaign, workload, setup) ELSE '' END"""
        rows = f"SELECT [{runs}, cell, variant_name, metric], {FIGURES} FROM iter.compare_campaigns({sides}, {options})"
        rows += f" WHERE metric = {literal(metric)}" if metric else ""
    changes = [Change(*row) for row in connection.execute(rows).fetchall()]
    changes.sort(key=lambda change: (VERDICTS.index(change.verdict), -(change.ratio or 0), change.names))
    filled = [index for index in range(len(headings)) if any(change.names[index] for change in changes)]
    return Comparison(
        [headings[index] for index in filled],
        [change._replace(names=[change.names[index] for index in filled]) for change in changes],
    )


def markdown(comparison: Comparison) -> str:
    def remarks(change: Change) -> list[str]:
        """The advice on one process has a semicolon of its own."""
        return (
            [remark.replace("\0", "; run") for remark in change.note.replace("; run", "\0").split("; ")]
            if change.note
            else []
        )

    changes = comparison.changes
    numbers = {
        remark: number
        for number, remark in enumerate(dict.fromkeys(remark for change in changes for remark in remarks(change)), 1)
    }

    def row(change: Change) -> tuple[Any, ...]:
        interval = change.low and f"{shown(change.low)} to {shown(change.high)}"
        noted = [", ".join(str(numbers[remark]) for remark in remarks(change))] * bool(numbers)
        return (
            *change.names,
            change.verdict,
            change.ratio,
            interval,
            change.p_adjusted,
            change.n_old,
            change.n_new,
            *noted,
        )

    headings = [
        *comparison.headings,
        "Verdict",
        "New / old",
        "95% interval",
        "Adjusted p",
        "n old",
        "n new",
        *["Notes"] * bool(numbers),
    ]
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(change.verdict for change in changes).items())
    notes = "".join(f"\n{number}. {markdown_text(remark)}" for remark, number in numbers.items())
    return f"**{counts}**\n\n{as_markdown(Printed(headings, list(map(row, changes))))}{notes}".rstrip()
