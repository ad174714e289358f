-- Each contender's values of each metric that its cell recorded. Samples with one contest_key compete.
-- n: Values that are not missing
-- median: Their median
-- mean: Their mean
-- stddev: Their sample standard deviation
-- min: The least
-- q1: The first quartile
-- q3: The third quartile
-- max: The greatest
-- log_median_se: Standard error of the logarithm of the median
WITH recorded AS (
    SELECT DISTINCT hash(cell_key, metric, plan_key) AS contest_key FROM measures WHERE value IS NOT NULL
), listed AS (
    SELECT variant_key, metric, plan_key, contest_key, count(*) FILTER (is_excluded) AS n_excluded,
        list(value) FILTER (value IS NOT NULL AND NOT is_excluded) AS sample
    FROM (SELECT *, hash(cell_key, metric, plan_key) AS contest_key FROM observations) SEMI JOIN recorded USING (contest_key)
    GROUP BY ALL
)
SELECT *, hash(variant_key, metric, plan_key) AS sample_key, unnest(iter_describe(sample)) FROM listed;
