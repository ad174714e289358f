"""The figures of several sites, and of all together."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.sql import exactly, quiet_connection, text
from iter_expand._export.summaries import FORMAT_VERSION, KEYS, LATER_KEYS, MERGED

FIGURES = "SELECT * EXCLUDE (format_version, summary, requested_variants) FROM merged"
# Gives the files of version 1 the later columns.
LATER_COLUMNS = (
    "SELECT NULL::VARCHAR AS campaign, NULL::VARCHAR AS setup, NULL::VARCHAR[] AS requested_variants WHERE false"
)

# A row of version 1 has no setup, and calls a variant by its codes as written, in the coding that the order of keys
# suggested. It joins the later rows of those codes if they are all of one setup and variant, and else stays apart.
PLACED = f"""
WITH asked AS (
    SELECT DISTINCT {KEYS}, {LATER_KEYS},
        unnest(CASE WHEN variant IS NULL THEN [NULL] ELSE requested_variants END) AS requested
    FROM stored WHERE setup IS NOT NULL
), placed AS (
    SELECT workload, np, nc, metric, earlier, any_value(struct_pack(variant, campaign, setup)) AS place
    FROM (SELECT *, unnest([requested, requested || ', dialect C']) AS earlier FROM asked)
    GROUP BY ALL HAVING count(DISTINCT struct_pack(variant, campaign, setup)) = 1
)
SELECT stored.* REPLACE (
    coalesce(place.variant, stored.variant) AS variant, coalesce(place.campaign, stored.campaign) AS campaign,
    coalesce(place.setup, stored.setup) AS setup)
FROM stored LEFT JOIN placed
    ON stored.setup IS NULL
    AND (stored.workload, stored.np, stored.metric) = (placed.workload, placed.np, placed.metric)
    AND stored.nc IS NOT DISTINCT FROM placed.nc AND stored.variant IS NOT DISTINCT FROM earlier
"""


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
        f"""SELECT {turn} AS turn, site, {KEYS}, summary, {LATER_KEYS}, requested_variants
        FROM {_stored(file)} WHERE site = {text(site)}"""
        for turn, (site, file) in enumerate(sites.items())
    )
    connection.execute(
        f"""CREATE TABLE merged AS
        WITH stored AS MATERIALIZED ({rows})
        SELECT {FORMAT_VERSION} AS format_version, if(site IS NULL, 'global', 'site') AS scope, site, {KEYS},
            unnest(iter.summary_stats(summary)), summary, {LATER_KEYS}, requested_variants
        FROM (FROM stored UNION ALL BY NAME SELECT {KEYS}, {MERGED} FROM ({PLACED}) GROUP BY ALL)
        ORDER BY turn NULLS LAST, {KEYS}, {LATER_KEYS}"""
    )
    return connection


def _stored(file: Path) -> str:
    return f"(SELECT *, file_row_number FROM read_parquet({exactly([file])}) UNION ALL BY NAME {LATER_COLUMNS})"


def _sites(connection: duckdb.DuckDBPyConnection, file: Path) -> list[str]:
    """The global rows of a merged file are left out: its sites' own rows are merged afresh."""
    stored = _stored(file)
    try:
        versions = connection.execute(f"SELECT DISTINCT format_version FROM {stored}").fetchall()
        for (version,) in versions:
            if version not in range(1, FORMAT_VERSION + 1):
                raise UsageError(
                    f"{file}: its format version is {version}, and this release reads up to {FORMAT_VERSION}"
                )
        sites = connection.execute(
            f"""SELECT site, count(iter.summary_stats(summary)) = count(DISTINCT ({KEYS}, {LATER_KEYS})) FROM {stored}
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
