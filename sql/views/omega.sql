-- How much a background resize slows an iteration, and each of its stages. Variants without async iterations have no rows.
-- n: Async iterations
-- median: Their median seconds
-- sync_n: Sync iterations of all groups of this workload and np
-- sync_median: Their median seconds
-- omega: median / sync_median; above 1 is slower
-- own_sync_n: Sync iterations of only the groups that these resizes ended
-- own_sync_median: Their median seconds
-- omega_own: median / own_sync_median
-- async_iters_per_run: Async iterations for each resize that ran
-- async_time_per_run: Their seconds for each resize that ran
WITH keyed AS MATERIALIZED (
    -- Millions of rows are grouped by these numbers, and not by the labels that they stand for.
    SELECT group_key, workload, np, nc, ended_by AS variant,
        dense_rank() OVER (ORDER BY workload, np)::INTEGER AS size_key,
        dense_rank() OVER (ORDER BY workload, np, nc, ended_by)::INTEGER AS variant_key,
        max(n_async) OVER (PARTITION BY workload, np, nc, ended_by) > 0 AS overlaps_resize
    FROM group_variants
), by_size AS (
    SELECT size_key, phase_idx, stage_idx, count(value) AS sync_n, median(value) AS sync_median
    FROM timings JOIN keyed USING (group_key)
    WHERE NOT is_async
    GROUP BY ALL
), by_variant AS MATERIALIZED (
    SELECT variant_key, is_async, phase_idx, stage_idx, count(value) AS n, median(value) AS median, sum(value) AS total
    FROM timings JOIN keyed USING (group_key)
    WHERE overlaps_resize
    GROUP BY ALL
)
SELECT
    variants.* EXCLUDE (blocking_spawn_strategy, is_blocking),
    during.phase_idx, if(during.stage_idx IS NULL, 't_iter', 't_stage') AS metric, during.stage_idx, during.n, during.median,
    coalesce(sync_n, 0) AS sync_n, sync_median, during.median / nullif(sync_median, 0) AS omega,
    coalesce(own.n, 0) AS own_sync_n, own.median AS own_sync_median, during.median / nullif(own.median, 0) AS omega_own,
    during.n / n_resizes AS async_iters_per_run, during.total / n_resizes AS async_time_per_run
FROM variants
JOIN (SELECT DISTINCT workload, np, nc, variant, size_key, variant_key FROM keyed) AS keys USING (workload, np, nc, variant)
JOIN by_variant AS during ON during.variant_key = keys.variant_key AND during.is_async
LEFT JOIN by_variant AS own ON own.variant_key = keys.variant_key AND NOT own.is_async
    AND own.phase_idx = during.phase_idx AND own.stage_idx IS NOT DISTINCT FROM during.stage_idx
LEFT JOIN by_size ON by_size.size_key = keys.size_key
    AND by_size.phase_idx = during.phase_idx AND by_size.stage_idx IS NOT DISTINCT FROM during.stage_idx
ORDER BY workload, np, nc, variant_idx, during.phase_idx, during.stage_idx NULLS FIRST;
