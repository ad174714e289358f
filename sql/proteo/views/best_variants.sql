-- Which variant wins each cell, and which tie with it.
-- rank: 1 for the lowest median, or mean if parametric; NULL where the step was not performed or the bound rules it out
-- kruskal_h: Kruskal-Wallis statistic over the cell's ranked variants
-- kruskal_p: Its p-value; NULL with one variant, one value each, or all values equal
-- p_vs_best: p-value against the variant of rank 1: Conover-Iman's, or Student's if parametric
-- p_vs_best_holm: The same, corrected by Holm's method over all pairs of the cell
-- shapiro_w: Shapiro-Wilk statistic of this variant's values
-- shapiro_p: Its p-value
-- tied_with_best: The method does not tell it from the best; NULL where no test was possible
-- within_tolerance: Its median is at most the tolerance above the lowest
-- chosen: Of the cell's tied variants, the one that ties in most cells and then the one with the lowest median; with choose := 'lowest', the best
-- few_repetitions: n is below 5, which is too few for a test to tell much
-- anova_f: One-way ANOVA's statistic over the cell's ranked variants
-- anova_p: Its p-value
-- n_ranked: Ranked variants of the cell; with 1, there was no contest
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx, metric,
    n, median, rank, kruskal_h, kruskal_p, p_vs_best, p_vs_best_holm,
    shapiro.w AS shapiro_w, shapiro.p AS shapiro_p, tied_with_best, within_tolerance, n < 5 AS few_repetitions, chosen,
    campaign, coalesce(plan_setup, setup) AS setup, coalesce(plan_series, series) AS series, cell, variant_name, own.n_excluded,
    anova_f, anova_p, n_ranked
FROM (SELECT *, iter_shapiro_wilk(sample) AS shapiro FROM samples) AS own
JOIN verdicts USING (sample_key) JOIN contenders USING (variant_key) LEFT JOIN plans USING (variant_key, plan_key)
ORDER BY place ASC, encode(metric) ASC, CASE WHEN plan_key <> 0 THEN encode(coalesce(plan_series, series)) END ASC NULLS LAST,
    rank ASC NULLS LAST, variant_idx ASC;
