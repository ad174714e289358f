-- The observations far from the others of their cell and variant. No analysis drops them.
-- n: Values of the cell and variant
-- median: Their median
-- mad: Median distance from the median; where it is 0, nothing is an outlier
-- score: 0.6745 * |value - median| / mad, which is above 3.5
WITH observed AS MATERIALIZED (
    SELECT run_id, resize_idx, config_id, repetition, variant_key, metric, plan_key, value
    FROM observations
    WHERE value IS NOT NULL AND NOT is_excluded
), usual AS (
    SELECT variant_key, metric, plan_key, count(*) AS n, median(value) AS median, mad(value) AS mad FROM observed GROUP BY ALL
)
SELECT run_id, resize_idx, workload, np, nc, variant, metric, value, n, median, mad,
    0.6745 * abs(value - median) / nullif(mad, 0) AS score,
    labels.campaign, labels.setup, labels.series, labels.cell, labels.variant_name, labels.n_excluded,
    config_id, repetition
FROM observed JOIN usual USING (variant_key, metric, plan_key) JOIN contenders ON variant_key = keys.variant
WHERE score > 3.5
ORDER BY run_id ASC, resize_idx ASC, encode(metric) ASC;
