-- Whether spawned groups iterate as fast as launched ones of the same size, by the variant that made them.
-- metric: t_iter, or t_stage for the stage at stage_idx
-- stage_idx: The stage; NULL for whole iterations
-- n: Sync iterations of the spawned groups
-- median: Their median seconds
-- initial_n: Sync iterations of the groups that started at this np
-- initial_median: Their median seconds
-- coherence: median / initial_median; expected near 1, and NULL if no run started at np
WITH medians AS MATERIALIZED (
    SELECT * EXCLUDE (figures), figures.n, figures.median
    FROM (
        SELECT workload, np, n_parents, made_by AS variant, phase_idx, stage_idx, iter_pooled(list(times)) AS figures
        FROM timings JOIN group_variants USING (run_id, group_idx)
        WHERE NOT is_async
        GROUP BY ALL
    )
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
