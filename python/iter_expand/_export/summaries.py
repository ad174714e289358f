"""A campaign as summaries that can be merged with those of other sites."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import Share, Source
from iter_expand._core.sql import exactly, literal, task_connection, text, value_of
from iter_expand._core.workers import run_all

FORMAT_VERSION = 2
KEYS = "workload, np, nc, variant, metric"
# Version 2 added these keys. `requested_variants` are what version 1 called the variant.
LATER_KEYS = "campaign, setup"
# Each share is planned as a query of its own, so smaller ones cost more than they spread.
RUNS_PER_SHARE = 2500
FEWEST_SHARES = 4
MOST_SHARES = 10_000
# The times of one share are all in memory.
ITERATIONS_PER_SHARE = 20_000_000

# An iteration counts towards the resize that ends its group. Last groups have no such resize, so no nc and no variant,
# and their setup has only their own factor.
SUMMARIES = f"""
WITH ended AS MATERIALIZED (
    SELECT run_id, group_idx, n_parents, t_total, campaign, workload, np, nc, variant, requested_variant,
        CASE WHEN nc IS NULL THEN series || ', factors ' || np || ':' || factor_s ELSE setup END AS own_setup,
        hash(campaign, workload, own_setup, np, nc, variant) AS key
    FROM groups
    LEFT JOIN (SELECT run_id, resize_idx AS group_idx, variant, requested_variant FROM resizes)
        USING (run_id, group_idx)
    WHERE run_id NOT IN (FROM uncounted) AND ((FROM keeps_negative) OR NOT has_negative_timer)
), keys AS MATERIALIZED (
    SELECT run_id, group_idx, key FROM ended
), listed AS (
    SELECT key, metric, list(value) AS sample
    FROM resize_metrics JOIN keys ON keys.run_id = resize_metrics.run_id AND group_idx = resize_idx GROUP BY ALL
    UNION ALL
    SELECT key, 't_total', list(t_total) FROM ended WHERE n_parents IS NULL AND nc IS NULL GROUP BY key
    UNION ALL
    SELECT key, CASE WHEN is_async THEN 'async_t_iter' ELSE 'sync_t_iter' END, list(t_iter)
    FROM iterations JOIN keys USING (run_id, group_idx) GROUP BY key, is_async
), described AS (
    SELECT key, any_value(COLUMNS(['campaign', 'workload', 'np', 'nc', 'variant'])), any_value(own_setup) AS setup,
        list_sort(list_distinct(list(requested_variant))) AS requested_variants
    FROM ended GROUP BY key
)
SELECT {KEYS}, iter_summarize(sample) AS summary, {LATER_KEYS}, requested_variants
FROM listed JOIN described USING (key)
"""
MERGED = f"""iter.merge_summaries(summary) AS summary, {LATER_KEYS},
    list_sort(list_distinct(flatten(list(requested_variants)))) AS requested_variants"""


def summarize(
    connection: duckdb.DuckDBPyConnection, source: Source, site: str, path: Path, scheduler: str | None = None
) -> None:
    if not site.strip():
        raise UsageError("--site needs a name")
    files = source.files(connection)
    if scheduler:
        runs = sum(file.runs or 0 for file in files)
        shares = source.shares(files, min(max(FEWEST_SHARES, runs // RUNS_PER_SHARE), MOST_SHARES))
    else:
        iterations = value_of(connection, f"SELECT count(*) FROM {source.rows('iterations')}")
        shares = source.shares(files, 1 + iterations // ITERATIONS_PER_SHARE)
    # A share sees neither the copies nor the populations in the others, so the doubts are settled here.
    connection.execute(f"SELECT count(*) FROM {source.rows('counted_runs')}").fetchall()
    copies = [run_id for (run_id,) in connection.execute(f"FROM {source.rows('copies')}").fetchall()]
    if len(shares) == 1:
        rows = f"FROM ({_query(Share(source, 0), copies)})"
    else:
        # The parts come back as Parquet files, which need no library beyond DuckDB on either side.
        parts = [path.with_name(f"{path.name}.{index}") for index in range(len(shares))]
        for part, content in zip(
            parts, run_all(partial(_summarize_share, copies), shares, "shares", scheduler), strict=True
        ):
            part.write_bytes(content)
        rows = _merged(parts)
    connection.execute(
        f"""COPY (
            SELECT {FORMAT_VERSION} AS format_version, {text(site)} AS site, * FROM ({rows})
            WHERE summary.n > 0 ORDER BY {KEYS}, {LATER_KEYS}
        ) TO {text(path)} (FORMAT parquet)"""
    )


def _query(share: Share, copies: list[int]) -> str:
    source = replace(share.source, accept=(*(share.source.accept or ()), "duplicate_run", "mixed_sources"))
    read = ("groups", "resizes", "iterations", "resize_metrics")
    bindings = ", ".join(f"{name} AS NOT MATERIALIZED (FROM {source.rows(name)})" for name in read)
    bindings += f", uncounted AS (SELECT unnest({literal(copies)}::BIGINT[]) - {share.offset})"
    return f"WITH {bindings}, keeps_negative AS (SELECT {source.include_negative}) FROM ({SUMMARIES})"


def _merged(parts: list[Path]) -> str:
    """Shares are consecutive runs, so many summaries are in one share only, and need no merging."""
    return f"""WITH parts AS NOT MATERIALIZED (
            SELECT *, hash({KEYS}, {LATER_KEYS}) AS key FROM read_parquet({exactly(parts)})
        ), repeated AS (
            SELECT key FROM parts GROUP BY key HAVING count(*) > 1
        )
        SELECT {KEYS}, {MERGED} FROM parts SEMI JOIN repeated USING (key) GROUP BY ALL
        UNION ALL
        SELECT * EXCLUDE (key) FROM parts ANTI JOIN repeated USING (key)"""


def _summarize_share(copies: list[int], share: Share) -> bytes:
    with task_connection() as connection, TemporaryDirectory() as folder:
        file = Path(folder) / "summaries.parquet"
        connection.execute(f"COPY ({_query(share, copies)}) TO {text(file)}")
        return file.read_bytes()
