"""`iter-expand summarize` and `merge`: a campaign as mergeable summaries, and the figures of several sites."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import duckdb

from iter_expand._output import UsageError
from iter_expand._sql import Source, quiet_connection, text
from iter_expand._workers import run_all

FORMAT_VERSION = 1
KEYS = "workload, np, nc, variant, metric"
RUNS_PER_SHARD = 500
MOST_SHARDS = 10_000

# An iteration counts towards the resize that ends its group. Last groups have no such resize, so no nc and no variant.
SUMMARIES = f"""
SELECT {KEYS}, iter.partial_summary(value) AS summary
FROM (
    SELECT {KEYS}, value FROM resize_metrics
    UNION ALL
    SELECT workload, np, nc, NULL, 't_total', t_total FROM groups WHERE n_parents IS NULL AND nc IS NULL
    UNION ALL
    SELECT workload, own.np, own.nc, ended_by, if(is_async, 'async_t_iter', 'sync_t_iter'), t_iter
    FROM iterations JOIN group_variants AS own USING (run_id, group_idx)
)
GROUP BY ALL
"""


def summarize(source: Source, site: str, path: Path, scheduler: str | None = None) -> None:
    if not site.strip():
        raise UsageError("--site needs a name")
    shards = [source]
    if scheduler:
        [(runs,)] = quiet_connection().execute(f"SELECT count(*) FROM {source.call('read_runs')}").fetchall()
        count = max(1, min(runs, max(16, runs // RUNS_PER_SHARD), MOST_SHARDS))
        shards = [replace(source, shard=(index, count)) for index in range(count)]
    parts = run_all(_summarize_shard, shards, "shards", scheduler)
    # The parts came back as Parquet files, which need no library beyond DuckDB on either side.
    files = [path.with_name(f"{path.name}.{index}") for index in range(len(parts))]
    for file, content in zip(files, parts, strict=True):
        file.write_bytes(content)
    quiet_connection().execute(
        f"""COPY (
            SELECT {FORMAT_VERSION} AS format_version, {text(site)} AS site, {KEYS},
                iter.merge_summaries(summary) AS summary
            FROM read_parquet([{", ".join(map(text, files))}]) GROUP BY ALL HAVING sum(summary.n) > 0 ORDER BY {KEYS}
        ) TO {text(path)} (FORMAT parquet)"""
    )


def _summarize_shard(source: Source) -> bytes:
    with (
        source.connect(["groups", "resizes", "iterations", "group_variants", "resize_metrics"]) as connection,
        TemporaryDirectory() as folder,
    ):
        file = Path(folder) / "summaries.parquet"
        connection.execute(f"COPY ({SUMMARIES}) TO {text(file)}")
        return file.read_bytes()


def merge(files: Sequence[Path]) -> duckdb.DuckDBPyConnection:
    """A connection with the table `merged`: each site's rows in the order given, then the global ones, with no site."""
    connection = quiet_connection()
    sites: dict[str, Path] = {}
    for file in files:
        for site in _sites(connection, file):
            if site in sites:
                raise UsageError(f"the site '{site}' is given twice, in {sites[site]} and in {file}")
            sites[site] = file
    rows = " UNION ALL ".join(
        f"SELECT {place} AS place, site, {KEYS}, summary FROM read_parquet({text(file)}) WHERE site = {text(site)}"
        for place, (site, file) in enumerate(sites.items())
    )
    connection.execute(
        f"""CREATE TABLE merged AS
        WITH per_site AS ({rows})
        SELECT {FORMAT_VERSION} AS format_version, if(site IS NULL, 'global', 'site') AS scope, site, {KEYS},
            unnest(iter.summary_stats(summary)), summary
        FROM (FROM per_site UNION ALL SELECT NULL, NULL, {KEYS}, iter.merge_summaries(summary)
            FROM per_site GROUP BY {KEYS})
        ORDER BY place NULLS LAST, {KEYS}"""
    )
    return connection


def _sites(connection: duckdb.DuckDBPyConnection, file: Path) -> list[str]:
    """The global rows of a merged file are left out: its sites' own rows are merged afresh."""
    stored = f"read_parquet({text(file)}, file_row_number = true)"
    try:
        versions = connection.execute(f"SELECT DISTINCT format_version FROM {stored}").fetchall()
        for (version,) in versions:
            if version not in range(1, FORMAT_VERSION + 1):
                raise UsageError(
                    f"{file}: its format version is {version}, and this release reads up to {FORMAT_VERSION}"
                )
        sites = connection.execute(
            f"""SELECT site, count(iter.summary_stats(summary)) = count(DISTINCT ({KEYS})) FROM {stored}
            WHERE site IS NOT NULL GROUP BY site ORDER BY min(file_row_number)"""
        ).fetchall()
    except duckdb.BinderException as error:
        raise UsageError(f"{file} was not written by `iter-expand summarize`") from error
    except duckdb.Error as error:
        raise UsageError(f"{file}: {error}") from error
    for site, is_once in sites:
        if not is_once:
            raise UsageError(f"the site '{site}' is given twice in {file}")
    if not sites:
        raise UsageError(f"{file} holds no summaries")
    return [site for site, _ in sites]


def write_csv(merged: duckdb.DuckDBPyConnection, output: TextIO) -> None:
    def inert(cell: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        return "'" + cell if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    result = merged.execute("SELECT * EXCLUDE (format_version, summary) FROM merged")
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(column[0] for column in result.description)
    writer.writerows(map(inert, row) for row in result.fetchall())
