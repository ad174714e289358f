-- Each metric by workload, cell and variant. A timer that nothing in a cell recorded has no rows there.
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx, metric,
    n, median, mean, stddev, min, q1, q3, max, log_median_se,
    campaign, coalesce(plan_setup, setup) AS setup, coalesce(plan_series, series) AS series, cell, variant_name, samples.n_excluded
FROM samples JOIN contenders USING (variant_key) LEFT JOIN plans USING (variant_key, plan_key)
ORDER BY place ASC, variant_idx ASC, encode(metric) ASC, CASE WHEN plan_key <> 0 THEN encode(coalesce(plan_series, series)) END ASC NULLS LAST;
