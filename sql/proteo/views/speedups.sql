-- Each variant against every other in its cell, as a ratio of medians with a 95% confidence interval.
-- baseline: The variant compared against. Columns that start with baseline_ are its own
-- speedup: baseline_median / median; above 1, the variant is the faster
-- ci_low: Lower end of the interval for speedup
-- ci_high: Upper end of the interval for speedup
-- baseline_name: The baseline's variant_name
WITH summary AS MATERIALIZED (
    SELECT * EXCLUDE (sample, figures), figures.n, figures.median, figures.log_median_se FROM samples
    QUALIFY count(*) OVER (PARTITION BY contest_key) <= iter_most_variants()
        OR error('a cell has more variants than the limit of ' || iter_most_variants() || ' for speedups, which pairs them all')
)
SELECT
    own.workload, own.np, own.nc, own.direction, own.variant,
    own.adr_pct, own.spawn_method, own.redistribution_method, own.redistribution_strategy, own.spawn_strategy, own.dist, own.next_dist,
    own.metric, own.n, own.median,
    base.variant AS baseline, base.adr_pct AS baseline_adr_pct, base.spawn_method AS baseline_spawn_method,
    base.redistribution_method AS baseline_redistribution_method, base.redistribution_strategy AS baseline_redistribution_strategy,
    base.spawn_strategy AS baseline_spawn_strategy, base.dist AS baseline_dist, base.next_dist AS baseline_next_dist,
    base.n AS baseline_n, base.median AS baseline_median,
    base.median / nullif(own.median, 0) AS speedup,
    iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).low AS ci_low,
    iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).high AS ci_high,
    own.labels.campaign, own.labels.setup, own.labels.series, own.labels.cell, own.labels.variant_name, own.labels.n_excluded,
    base.labels.variant_name AS baseline_name
FROM summary AS own
JOIN summary AS base ON base.contest_key = own.contest_key AND base.variant <> own.variant
ORDER BY own.keys.place ASC, encode(own.metric) ASC, own.plan_order ASC NULLS LAST, own.variant_idx ASC, base.variant_idx ASC;
