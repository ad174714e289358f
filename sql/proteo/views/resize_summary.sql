-- Each metric by workload, cell and variant. A timer that nothing in a cell recorded has no rows there.
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx, metric,
    figures.n, figures.median, figures.mean, figures.stddev, figures.min, figures.q1, figures.q3, figures.max, figures.log_median_se,
    labels.campaign, labels.setup, labels.series, labels.cell, labels.variant_name, labels.n_excluded
FROM samples
ORDER BY keys.place ASC, variant_idx ASC, encode(metric) ASC, plan_order ASC NULLS LAST;
