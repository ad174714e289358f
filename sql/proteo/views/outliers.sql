-- The observations far from the others of their cell and variant. No analysis drops them.
-- n: Values of the cell and variant
-- median: Their median
-- mad: Median distance from the median; where it is 0, nothing is an outlier
-- score: 0.6745 * |value - median| / mad, which is above 3.5
WITH observed AS MATERIALIZED (
    SELECT run_id, resize_idx, variant_key, metric, value FROM observations WHERE value IS NOT NULL AND NOT is_excluded
), usual AS (
    SELECT variant_key, metric, count(*) AS n, median(value) AS median, mad(value) AS mad FROM observed GROUP BY ALL
)
SELECT run_id, resize_idx, workload, np, nc, variant, metric, value, n, median, mad,
    0.6745 * abs(value - median) / nullif(mad, 0) AS score, labels.*
FROM observed JOIN usual USING (variant_key, metric) JOIN contenders ON variant_key = keys.variant
WHERE score > 3.5
ORDER BY run_id ASC, resize_idx ASC, encode(metric) ASC;
