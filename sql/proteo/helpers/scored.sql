-- Each measure with its distance from the others of its cell and variant.
WITH usual AS (
    SELECT variant_key, metric, plan_key, count(*) AS n, median(value) AS median, mad(value) AS mad
    FROM measures
    WHERE value IS NOT NULL AND NOT is_excluded
    GROUP BY ALL
)
SELECT *, 0.6745 * abs(value - median) / nullif(mad, 0) AS score, coalesce(score > 3.5 AND NOT is_excluded, false) AS is_outlier
FROM measures LEFT JOIN usual USING (variant_key, metric, plan_key);
