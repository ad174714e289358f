-- How much longer a resize takes in the background than its blocking twin: a row for each twin, or one with NULL.
-- twin: A blocking variant of the cell with the same methods and placement, and the spawn strategy less its thread
-- twin_n: The twin's n
-- twin_median: The twin's median seconds
-- alpha: median / twin_median
-- twin_name: The twin's variant_name
-- Option: metric VARCHAR := NULL
WITH measured AS MATERIALIZED (
    SELECT contenders.* EXCLUDE (n_excluded), contest_key, metric, n, median, samples.n_excluded
    FROM samples JOIN contenders USING (variant_key)
    WHERE $metric IS NOT NULL OR metric IN ('t_malleability', 't_spawn')
)
SELECT
    own.workload, own.np, own.nc, own.direction, own.variant,
    own.adr_pct, own.spawn_method, own.redistribution_method, own.redistribution_strategy, own.spawn_strategy, own.dist, own.next_dist,
    own.is_blocking, own.variant_idx, own.metric, own.n, own.median,
    twin.variant AS twin, twin.n AS twin_n, twin.median AS twin_median, own.median / nullif(twin.median, 0) AS alpha,
    own.campaign, own.setup, own.series, own.cell, own.variant_name, own.n_excluded, twin.variant_name AS twin_name
FROM measured AS own
LEFT JOIN measured AS twin
    ON twin.is_blocking AND NOT own.is_blocking AND twin.contest_key = own.contest_key
    AND twin.spawn_method = own.spawn_method AND twin.redistribution_method = own.redistribution_method
    AND twin.dist = own.dist AND twin.next_dist = own.next_dist
    -- Where the coding is unknown, so is which code stands for the thread. The twin then needs the very same code.
    AND twin.spawn_strategy = coalesce(own.blocking_spawn_strategy, own.spawn_strategy)
    -- The same code means another strategy in dialect C.
    AND suffix(twin.variant, 'dialect C') = suffix(own.variant, 'dialect C')
ORDER BY own.place ASC, encode(own.metric) ASC, own.variant_idx ASC, twin.variant_idx ASC NULLS LAST;
