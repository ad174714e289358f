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
    SELECT variant_key, metric, plan_key, count(value) AS recorded,
        list(value) FILTER (value IS NOT NULL AND NOT is_excluded) AS sample
    FROM observations
    GROUP BY variant_key, metric, plan_key
), joined AS (
    -- `own` is NULL where the sample pools all the contender's plans.
    SELECT *, keys.plans[plan_key] AS own FROM contenders JOIN listed ON variant_key = keys.variant
)
SELECT * EXCLUDE (variant_key, recorded, own, labels),
    struct_pack(
        campaign := labels.campaign,
        setup := coalesce(own.setup, labels.setup),
        series := coalesce(own.series, labels.series),
        cell := labels.cell,
        variant_name := labels.variant_name,
        n_excluded := coalesce(own.n_excluded, labels.n_excluded)
    ) AS labels,
    -- Samples with one contest_key compete. A sample_key names one of them.
    hash(keys.cell, metric, plan_key) AS contest_key,
    hash(keys.variant, metric, plan_key) AS sample_key,
    CASE WHEN own IS NOT NULL THEN encode(own.series) END AS plan_order,
    iter_describe(sample) AS figures
FROM joined
QUALIFY max(recorded) OVER (PARTITION BY keys.cell, metric, plan_key) > 0;
