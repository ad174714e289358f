-- Each variant that ran in each cell (np, nc), with the codes that Proteo used. Every analysis compares these.
-- full_name: The variant in words that are the same in every campaign
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist,
    n_resizes, blocking_spawn_strategy, is_blocking, variant_idx,
    campaign, setup, series, cell, variant_name, n_excluded, coding, conditions, full_name
FROM contenders
ORDER BY place ASC, variant_idx ASC;
