-- Each variant against every other in its cell, as a ratio of medians with a 95% confidence interval.
-- baseline: The variant compared against. Columns that start with baseline_ are its own
-- speedup: baseline_median / median; above 1, the variant is the faster
-- ci_low: Lower end of the interval for speedup
-- ci_high: Upper end of the interval for speedup
WITH summary AS MATERIALIZED (
    SELECT * EXCLUDE (mean, stddev, min, q1, q3, max) FROM resize_summary
), baselines AS (
    SELECT workload, np, nc, metric, variant AS baseline,
        COLUMNS(* EXCLUDE (workload, np, nc, metric, variant, direction)) AS 'baseline_\0'
    FROM summary
)
SELECT
    * EXCLUDE (variant_idx, log_median_se, baseline_variant_idx, baseline_log_median_se),
    baseline_median / nullif(median, 0) AS speedup,
    speedup / exp(1.959963984540054 * sqrt(log_median_se ** 2 + baseline_log_median_se ** 2)) AS ci_low,
    speedup * speedup / nullif(ci_low, 0) AS ci_high
FROM summary JOIN baselines USING (workload, np, nc, metric)
WHERE variant <> baseline
ORDER BY workload, np, nc, metric, variant_idx, baseline_variant_idx;
