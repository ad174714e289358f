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
WITH observed AS (
    SELECT * REPLACE (CASE WHEN metric = 't_total' THEN concat_ws(', ', plan, conditions) ELSE conditions END AS conditions)
    FROM (FROM run_variants SEMI JOIN counted_runs USING (run_id)) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_total, t_malleability, t_spawn, t_redistribution))
), described AS (
    SELECT * EXCLUDE (run_id, config_id, repetition, setup, plan, is_excluded, value), hash(encode(campaign)) AS campaign_key,
        CASE WHEN min(setup) = max(setup) THEN min(setup) END AS only_setup,
        iter_describe(list(value) FILTER (NOT is_excluded AND isfinite(value))) AS figures,
        count(*) FILTER (is_excluded) AS n_excluded
    FROM observed
    GROUP BY ALL
)
SELECT workload, sizes, np, nc, variant,
    redistribution_method, redistribution_strategy, spawn_method, spawn_strategy, adr_pct, metric,
    figures.n, figures.median, figures.mean, figures.stddev, figures.min, figures.q1, figures.q3, figures.max, figures.log_median_se,
    campaign, coalesce(only_setup, conditions) AS setup, variant_name, n_excluded
FROM described
ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), np, nc, encode(sizes), encode(setup), encode(variant), encode(metric)) ASC;
