-- The observations far from the others of their cell and variant. No analysis drops them.
-- mad: Median distance from the median; where it is 0, nothing is an outlier
-- score: 0.6745 * |value - median| / mad, which is above 3.5
WITH observed AS MATERIALIZED (
    FROM resize_metrics WHERE value IS NOT NULL
), usual AS (
    SELECT workload, np, nc, variant, metric, count(*) AS n, median(value) AS median, mad(value) AS mad FROM observed GROUP BY ALL
)
SELECT *, 0.6745 * abs(value - median) / nullif(mad, 0) AS score
FROM observed JOIN usual USING (workload, np, nc, variant, metric)
WHERE score > 3.5
ORDER BY run_id, resize_idx, metric;
