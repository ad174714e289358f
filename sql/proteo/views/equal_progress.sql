-- Blocking and background variants in one ranking: the time until each has resized and done as many iterations as any did meanwhile.
-- n: Resizes that have a t_malleability
-- t_malleability: Their median seconds
-- async_iters: Their median number of iterations in the background
-- most_async_iters: The highest async_iters of the cell
-- sync_t_iter: Median seconds of a sync iteration with nc processes, in the phase of the resize
-- t_equal_progress: t_malleability + sync_t_iter * (most_async_iters - async_iters)
-- rank: 1 for the lowest t_equal_progress of the cell
-- few_repetitions: n is below 5
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, is_blocking, variant_idx,
    n, t_malleability, async_iters, most_async_iters, sync_t_iter, t_malleability + t_catching_up AS t_equal_progress,
    CASE WHEN t_equal_progress IS NOT NULL THEN rank() OVER (PARTITION BY cell_key ORDER BY t_malleability + t_catching_up ASC NULLS LAST) END AS rank,
    n < 5 AS few_repetitions,
    campaign, setup, series, cell, variant_name, n_excluded
FROM catching_up JOIN contenders USING (variant_key)
ORDER BY place ASC, rank ASC NULLS LAST, variant_idx ASC;
