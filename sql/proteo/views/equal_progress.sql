-- Blocking and background variants in one ranking: the time until each has resized and done as many iterations as any did meanwhile.
-- n: Resizes that have a t_malleability
-- t_malleability: Their median seconds
-- async_iters: Their median number of iterations in the background
-- most_async_iters: The highest async_iters of the cell
-- sync_t_iter: Median seconds of a sync iteration with nc processes, in the phase of the resize
-- t_equal_progress: t_malleability + sync_t_iter * (most_async_iters - async_iters)
-- rank: 1 for the lowest t_equal_progress of the cell
-- few_repetitions: n is below 5
WITH resized AS MATERIALIZED (
    SELECT variant_key, count(*) FILTER (isfinite(t_malleability)) AS n,
        median(t_malleability) FILTER (isfinite(t_malleability)) AS t_malleability,
        median(n_async::DOUBLE) AS async_iters, min(phase_idx) AS phase_idx
    FROM keyed_resizes
    WHERE NOT is_excluded
    GROUP BY variant_key
), made AS (
    SELECT made_key AS variant_key, min(size_key) AS size_key FROM keyed_groups WHERE made_key IS NOT NULL GROUP BY ALL
), usual AS (
    SELECT size_key, phase_idx, iter_pooled(list(times)).median AS sync_t_iter
    FROM kept_timings
    WHERE timed < 0 AND NOT is_async
    GROUP BY size_key, phase_idx
), caught_up AS (
    SELECT *,
        max(async_iters) OVER (PARTITION BY keys.cell) AS most_async_iters,
        t_malleability + CASE
            WHEN async_iters = most_async_iters THEN 0
            ELSE sync_t_iter * (most_async_iters - async_iters)
        END AS t_equal_progress
    FROM resized
    JOIN made USING (variant_key)
    LEFT JOIN usual USING (size_key, phase_idx)
    JOIN contenders ON variant_key = keys.variant
)
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, is_blocking, variant_idx,
    n, t_malleability, async_iters, most_async_iters, sync_t_iter, t_equal_progress,
    CASE WHEN t_equal_progress IS NOT NULL THEN rank() OVER (PARTITION BY keys.cell ORDER BY t_equal_progress ASC NULLS LAST) END AS rank,
    n < 5 AS few_repetitions,
    labels.campaign, labels.setup, labels.series, labels.cell, labels.variant_name, labels.n_excluded
FROM caught_up
ORDER BY keys.place ASC, rank ASC NULLS LAST, variant_idx ASC;
