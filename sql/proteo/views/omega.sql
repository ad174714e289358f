-- How much a background resize slows an iteration, and each of its stages. Variants without async iterations have no rows.
-- metric: t_iter, or t_stage for the stage at stage_idx
-- stage_idx: The stage; NULL for whole iterations
-- n: Async iterations
-- median: Their median seconds
-- sync_n: Sync iterations of all groups of this workload, measuring, np and factor
-- sync_median: Their median seconds
-- omega: median / sync_median; above 1 is slower
-- own_sync_n: Sync iterations of only the groups that these resizes ended
-- own_sync_median: Their median seconds
-- omega_own: median / own_sync_median
-- async_iters_per_run: Async iterations for each resize that ran
-- async_time_per_run: Their seconds for each resize that ran
WITH overlapping AS MATERIALIZED (
    -- The variants that have async iterations, each with the size at which they ran.
    SELECT DISTINCT ended_key, size_key FROM counted_groups WHERE n_async > 0
), by_size AS (
    SELECT size_key, phase_idx, timed, iter_pooled(list(times)) AS usual
    FROM kept_timings SEMI JOIN overlapping USING (size_key)
    WHERE NOT is_async
    GROUP BY ALL
), by_variant AS (
    SELECT ended_key, size_key, phase_idx, timed, min(stage_name) AS stage_name,
        iter_pooled(list(times) FILTER (is_async)) AS during, iter_pooled(list(times) FILTER (NOT is_async)) AS own
    FROM kept_timings SEMI JOIN overlapping USING (ended_key)
    GROUP BY ALL
    HAVING bool_or(is_async)
)
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, n_resizes, variant_idx,
    phase_idx, CASE WHEN timed < 0 THEN 't_iter' ELSE 't_stage' END AS metric, nullif(timed, -1) AS stage_idx,
    during.n, during.median,
    coalesce(usual.n, 0) AS sync_n, usual.median AS sync_median, during.median / nullif(usual.median, 0) AS omega,
    own.n AS own_sync_n, own.median AS own_sync_median, during.median / nullif(own.median, 0) AS omega_own,
    during.n::DOUBLE / n_resizes AS async_iters_per_run, during.total / n_resizes AS async_time_per_run,
    campaign, setup, series, cell, variant_name, n_excluded, stage_name
FROM (SELECT * FROM by_variant LEFT JOIN by_size USING (size_key, phase_idx, timed))
JOIN contenders ON ended_key = variant_key
ORDER BY place ASC, variant_idx ASC, phase_idx ASC, timed ASC;
