-- How much longer a resize takes in the background than its blocking twin: a row for each twin, or one with NULL.
-- twin: A blocking variant of the cell with the same methods and placement, and the spawn strategy less its thread
-- twin_n: The twin's n
-- twin_median: The twin's median seconds
-- alpha: median / twin_median
WITH measured AS MATERIALIZED (
    SELECT variants.* EXCLUDE (n_resizes), metric, n, median
    FROM variants JOIN resize_summary USING (workload, np, nc, variant)
    WHERE metric IN ('t_malleability', 't_spawn')
)
SELECT own.* EXCLUDE (blocking_spawn_strategy),
    twin.variant AS twin, twin.n AS twin_n, twin.median AS twin_median, own.median / nullif(twin.median, 0) AS alpha
FROM measured AS own
LEFT JOIN measured AS twin
    ON twin.is_blocking AND NOT own.is_blocking
    AND twin.workload = own.workload AND twin.np = own.np AND twin.nc = own.nc AND twin.metric = own.metric
    AND twin.spawn_method = own.spawn_method AND twin.redistribution_method = own.redistribution_method
    AND twin.dist = own.dist AND twin.next_dist = own.next_dist
    AND twin.spawn_strategy = coalesce(own.blocking_spawn_strategy, own.spawn_strategy)
ORDER BY own.workload, own.np, own.nc, own.metric, own.variant_idx, twin.variant_idx;
