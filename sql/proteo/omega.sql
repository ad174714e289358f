-- How much a background resize slows an iteration, and each of its stages. Variants without async iterations have no rows.
-- metric: t_iter, or t_stage for the stage at stage_idx
-- stage_idx: The stage; NULL for whole iterations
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
WITH grouped AS MATERIALIZED (
    SELECT run_id, group_idx, workload, np, nc, ended_by AS variant,
        max(n_async) OVER (PARTITION BY workload, np, nc, ended_by) > 0 AS overlaps_resize
    FROM group_variants
), by_size AS (
    SELECT workload, np, phase_idx, stage_idx, iter_pooled(list(times)) AS usual
    FROM timings JOIN grouped USING (run_id, group_idx)
    WHERE NOT is_async
    GROUP BY ALL
), by_variant AS (
    SELECT workload, np, nc, variant, phase_idx, stage_idx,
        iter_pooled(list(times) FILTER (is_async)) AS during, iter_pooled(list(times) FILTER (NOT is_async)) AS own
    FROM timings JOIN grouped USING (run_id, group_idx)
    WHERE overlaps_resize
    GROUP BY ALL
    HAVING bool_or(is_async)
)
SELECT
    variants.* EXCLUDE (blocking_spawn_strategy, is_blocking),
    by_variant.phase_idx, if(by_variant.stage_idx IS NULL, 't_iter', 't_stage') AS metric, by_variant.stage_idx,
    during.n, during.median,
    coalesce(usual.n, 0) AS sync_n, usual.median AS sync_median, during.median / nullif(usual.median, 0) AS omega,
    own.n AS own_sync_n, own.median AS own_sync_median, during.median / nullif(own.median, 0) AS omega_own,
    during.n / n_resizes AS async_iters_per_run, during.total / n_resizes AS async_time_per_run
FROM variants
JOIN by_variant USING (workload, np, nc, variant)
LEFT JOIN by_size ON by_size.workload = variants.workload AND by_size.np = variants.np
    AND by_size.phase_idx = by_variant.phase_idx AND by_size.stage_idx IS NOT DISTINCT FROM by_variant.stage_idx
ORDER BY variants.workload, variants.np, nc, variant_idx, by_variant.phase_idx, by_variant.stage_idx NULLS FIRST;
