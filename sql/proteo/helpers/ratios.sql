-- Each sample against every other of its contest.
WITH limited AS MATERIALIZED (
    SELECT contest_key, variant_key, metric, plan_key, n, median, log_median_se, n_excluded
    FROM samples
    SEMI JOIN (
        SELECT contest_key FROM samples GROUP BY contest_key
        HAVING count(*) > 1 AND (
            count(*) <= iter_most_variants()
            OR error('a cell has more variants than the limit of ' || iter_most_variants() || ' for speedups, which pairs them all')
        )
    ) USING (contest_key)
)
SELECT own.*, base.variant_key AS baseline_key, base.n AS baseline_n, base.median AS baseline_median,
    base.median / nullif(own.median, 0) AS speedup,
    iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).low AS ci_low,
    iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).high AS ci_high
FROM limited AS own JOIN limited AS base ON base.contest_key = own.contest_key AND base.variant_key <> own.variant_key;
