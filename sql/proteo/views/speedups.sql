-- Each variant against every other in its cell, as a ratio of medians with a 95% confidence interval.
-- baseline: The variant compared against. Columns that start with baseline_ are its own
-- speedup: baseline_median / median; above 1, the variant is the faster
-- ci_low: Lower end of the interval for speedup
-- ci_high: Upper end of the interval for speedup
-- baseline_name: The baseline's variant_name
WITH summary AS MATERIALIZED (
    SELECT * EXCLUDE (n_resizes, blocking_spawn_strategy, is_blocking, sample, figures), figures.n, figures.median, figures.log_median_se
    FROM samples
), baselines AS (
    SELECT keys.cell AS cell_key, metric AS baseline_metric, variant AS baseline,
        COLUMNS(* EXCLUDE (workload, np, nc, metric, variant, direction, keys)) AS 'baseline_\0'
    FROM summary
)
SELECT
    * EXCLUDE (variant_idx, log_median_se, labels, keys, cell_key, baseline_metric, baseline_variant_idx, baseline_log_median_se, baseline_labels),
    baseline_median / nullif(median, 0) AS speedup,
    speedup / exp(1.959963984540054 * sqrt(log_median_se ** 2 + baseline_log_median_se ** 2)) AS ci_low,
    speedup * speedup / nullif(ci_low, 0) AS ci_high,
    labels.*, baseline_labels.variant_name AS baseline_name
FROM summary JOIN baselines ON cell_key = keys.cell AND baseline_metric = metric AND baseline <> variant
ORDER BY keys.place ASC, encode(metric) ASC, variant_idx ASC, baseline_variant_idx ASC;
