-- Each variant against every other in its cell, as a ratio of medians with a 95% confidence interval.
-- baseline: The variant compared against. Columns that start with baseline_ are its own
-- speedup: baseline_median / median; above 1, the variant is the faster
-- ci_low: Lower end of the interval for speedup
-- ci_high: Upper end of the interval for speedup
-- baseline_name: The baseline's variant_name
SELECT
    own.workload, own.np, own.nc, own.direction, own.variant,
    own.adr_pct, own.spawn_method, own.redistribution_method, own.redistribution_strategy, own.spawn_strategy, own.dist, own.next_dist,
    metric, n, median,
    base.variant AS baseline, base.adr_pct AS baseline_adr_pct, base.spawn_method AS baseline_spawn_method,
    base.redistribution_method AS baseline_redistribution_method, base.redistribution_strategy AS baseline_redistribution_strategy,
    base.spawn_strategy AS baseline_spawn_strategy, base.dist AS baseline_dist, base.next_dist AS baseline_next_dist,
    baseline_n, baseline_median, speedup, ci_low, ci_high,
    own.campaign, coalesce(plan_setup, own.setup) AS setup, coalesce(plan_series, own.series) AS series, own.cell, own.variant_name,
    ratios.n_excluded, base.variant_name AS baseline_name
FROM ratios JOIN contenders AS own USING (variant_key) LEFT JOIN plans USING (variant_key, plan_key)
JOIN contenders AS base ON base.variant_key = baseline_key
ORDER BY own.place ASC, encode(metric) ASC, CASE WHEN plan_key <> 0 THEN encode(coalesce(plan_series, own.series)) END ASC NULLS LAST,
    own.variant_idx ASC, base.variant_idx ASC;
