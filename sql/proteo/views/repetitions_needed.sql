-- How many runs each cell and variant needs before its median is known to within a margin, with 95% confidence.
-- Option: margin DOUBLE := 0.05
-- needed: Runs in all, and never fewer than 5: n * (1.96 * log_median_se / ln(1 + margin))^2. NULL if the step was not performed
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx, metric, n, median,
    CASE
        WHEN $margin IS NULL OR NOT $margin > 0 THEN error('margin must be above 0')
        WHEN median <= 0 THEN NULL
        ELSE greatest(5, ceil(n * (1.96 * log_median_se / ln(1 + $margin)) ** 2))::BIGINT
    END AS needed,
    campaign, setup, series, cell, variant_name, n_excluded
FROM resize_summary;
