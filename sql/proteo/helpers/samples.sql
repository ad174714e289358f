-- Each contender's values of each metric that its cell recorded.
-- n: Values that are not missing
-- median: Their median
-- mean: Their mean
-- stddev: Their sample standard deviation
-- min: The least
-- q1: The first quartile
-- q3: The third quartile
-- max: The greatest
-- log_median_se: Standard error of the logarithm of the median
WITH listed AS (
    SELECT variant_key, metric, count(value) AS recorded, list(value) FILTER (value IS NOT NULL AND NOT is_excluded) AS sample
    FROM observations
    GROUP BY variant_key, metric
)
SELECT contenders.*, metric, sample, iter_describe(sample) AS figures
FROM contenders JOIN listed ON variant_key = keys.variant
QUALIFY max(recorded) OVER (PARTITION BY keys.cell, metric) > 0;
