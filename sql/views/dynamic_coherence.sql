-- Whether spawned groups iterate as fast as launched ones of the same size, by the variant that made them.
-- n: Sync iterations of the spawned groups
-- median: Their median seconds
-- initial_n: Sync iterations of the groups that started at this np
-- initial_median: Their median seconds
-- coherence: median / initial_median; expected near 1, and NULL if no run started at np
WITH keyed AS MATERIALIZED (
    -- Millions of rows are grouped by this number, and not by the labels that it stands for.
    SELECT group_key, workload, np, n_parents, made_by AS variant,
        dense_rank() OVER (ORDER BY workload, np, n_parents, made_by)::INTEGER AS origin_key
    FROM group_variants
), medians AS MATERIALIZED (
    FROM (SELECT DISTINCT workload, np, n_parents, variant, origin_key FROM keyed)
    JOIN (
        SELECT origin_key, phase_idx, stage_idx, count(value) AS n, median(value) AS median
        FROM timings JOIN keyed USING (group_key)
        WHERE NOT is_async
        GROUP BY ALL
    ) USING (origin_key)
)
SELECT
    spawned.workload, spawned.np, spawned.n_parents,
    variants.* EXCLUDE (workload, np, nc, n_resizes, blocking_spawn_strategy, is_blocking),
    spawned.phase_idx, if(spawned.stage_idx IS NULL, 't_iter', 't_stage') AS metric, spawned.stage_idx, spawned.n, spawned.median,
    coalesce(launched.n, 0) AS initial_n, launched.median AS initial_median, spawned.median / nullif(launched.median, 0) AS coherence
FROM medians AS spawned
JOIN variants ON variants.workload = spawned.workload AND variants.variant = spawned.variant
    AND variants.np = spawned.n_parents AND variants.nc = spawned.np
LEFT JOIN medians AS launched ON launched.n_parents IS NULL AND launched.workload = spawned.workload AND launched.np = spawned.np
    AND launched.phase_idx = spawned.phase_idx AND launched.stage_idx IS NOT DISTINCT FROM spawned.stage_idx
ORDER BY spawned.workload, spawned.np, spawned.n_parents, variant_idx, spawned.phase_idx, spawned.stage_idx NULLS FIRST;
