-- Each sample with its verdict in words, and its speedup over the best baseline that its contest has.
WITH own AS (
    SELECT *, first_value(variant_key) OVER preferred AS baseline_key, first_value(variant_name) OVER preferred AS baseline
    FROM (SELECT * EXCLUDE (sample) FROM samples) JOIN entries USING (variant_key) JOIN verdicts USING (sample_key)
    WINDOW preferred AS (PARTITION BY contest_key ORDER BY coalesce(median > 0, false) DESC, baseline_rank ASC)
)
SELECT contest_key, panel, own.metric, plan, cell, np, nc, position, letter, variant_name, mode,
    own.n, own.n_excluded, own.median, q1, q3, rank, tied_with_best, chosen, baseline,
    CASE WHEN NOT own.median > 0 THEN NULL WHEN variant_key = baseline_key THEN 1 ELSE speedup END AS speedup, ci_low, ci_high,
    CASE
        WHEN own.n = 0 AND own.n_excluded > 0 THEN 'all runs left out'
        WHEN own.n = 0 THEN 'not recorded'
        WHEN own.median <= 0 THEN 'not performed'
        WHEN rank IS NULL THEN 'ruled out by the bound'
        WHEN chosen AND rank > 1 THEN 'chosen'
        WHEN rank = 1 THEN 'lowest'
        WHEN tied_with_best THEN 'tied'
        WHEN tied_with_best IS NULL THEN 'no test possible'
        ELSE 'slower'
    END AS result
FROM own
LEFT JOIN ratios USING (contest_key, variant_key, baseline_key)
LEFT JOIN (SELECT DISTINCT plan_key, plan FROM keyed_resizes) AS planned ON planned.plan_key = own.plan_key;
