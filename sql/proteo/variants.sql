-- Each variant that ran in each cell (np, nc) of each workload, with its codes. Every analysis compares these.
-- n_resizes: Resizes that ran
-- is_blocking: No data moves in the background, and no thread spawns
-- variant_idx: The variant's place within its workload, in the order of its codes
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist,
    count(*) AS n_resizes,
    max(blocking_spawn_strategy) AS blocking_spawn_strategy,
    -- Where the coding of strategies is unknown, async iterations are the only sign of a thread.
    adr_pct = 0 AND coalesce(max(blocking_spawn_strategy) = spawn_strategy, max(n_async) = 0) AS is_blocking,
    dense_rank() OVER (
        PARTITION BY workload
        ORDER BY adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant
    ) - 1 AS variant_idx
FROM resizes
GROUP BY workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist;
