-- Each metric by workload, cell and variant. A timer that nothing in a cell recorded has no rows there.
-- n: Values that are not missing
-- median: Their median
-- mean: Their mean
-- stddev: Their sample standard deviation
-- min: The least
-- q1: The first quartile
-- q3: The third quartile
-- max: The greatest
-- log_median_se: Standard error of the logarithm of the median
WITH described AS (
    SELECT workload, np, nc, variant, metric, iter_describe(list(value)) AS figures FROM resize_metrics GROUP BY ALL
)
SELECT variants.* EXCLUDE (n_resizes, blocking_spawn_strategy, is_blocking), metric, unnest(figures)
FROM variants JOIN described USING (workload, np, nc, variant)
QUALIFY max(figures.n) OVER (PARTITION BY workload, np, nc, metric) > 0
ORDER BY workload, np, nc, variant_idx, metric;
