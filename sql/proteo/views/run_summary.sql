-- Each metric of whole runs, by workload and configuration. Resize timers are added up within a run first.
-- metric: t_total, t_malleability, t_spawn or t_redistribution
-- n: Values that are not missing
-- median: Their median
-- mean: Their mean
-- stddev: Their sample standard deviation
-- min: The least
-- q1: The first quartile
-- q3: The third quartile
-- max: The greatest
-- log_median_se: Standard error of the logarithm of the median
-- n_excluded: Runs that were left out, as they have a negative timer
WITH described AS (
    SELECT * EXCLUDE (run_id, config_id, repetition, is_excluded, value), hash(encode(campaign)) AS campaign_key,
        iter_describe(list(value) FILTER (NOT is_excluded AND isfinite(value))) AS figures, count(*) FILTER (is_excluded) AS n_excluded
    FROM (FROM run_variants) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_total, t_malleability, t_spawn, t_redistribution))
    GROUP BY ALL
)
SELECT * EXCLUDE (campaign, setup, variant_name, campaign_key, figures, n_excluded), figures.*, campaign, setup, variant_name, n_excluded
FROM described
ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), np, nc, encode(sizes), encode(setup), encode(variant), encode(metric)) ASC;
