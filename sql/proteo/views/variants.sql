-- Each variant that ran in each cell (np, nc), with the codes that Proteo used. Every analysis compares these.
-- full_name: The variant in words that are the same in every campaign
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist,
    n_resizes, blocking_spawn_strategy, is_blocking, variant_idx,
    labels.campaign, labels.setup, labels.series, labels.cell, labels.variant_name, labels.n_excluded,
    keys.coding, keys.conditions, keys.full_name
FROM contenders
ORDER BY keys.place ASC, variant_idx ASC;
