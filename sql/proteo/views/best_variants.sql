-- Which variant wins each cell, and which tie with it.
-- Option: level DOUBLE := 0.05
-- Option: method VARCHAR := 'ranks'
-- Option: tolerance DOUBLE := 0.05
-- Option: bound DOUBLE := NULL
-- Option: choose VARCHAR := 'most_cells'
-- rank: 1 for the lowest median, or mean if parametric; NULL where the step was not performed or the bound rules it out
-- kruskal_h: Kruskal-Wallis statistic over the cell's ranked variants
-- kruskal_p: Its p-value; NULL with one variant, one value each, or all values equal
-- p_vs_best: p-value against the variant of rank 1: Conover-Iman's, or Student's if parametric
-- p_vs_best_holm: The same, corrected by Holm's method over all pairs of the cell
-- shapiro_w: Shapiro-Wilk statistic of this variant's values
-- shapiro_p: Its p-value
-- tied_with_best: The method does not tell it from the best
-- within_tolerance: Its median is at most the tolerance above the lowest
-- chosen: Of the cell's tied variants, the one that ties in most cells and then the one with the lowest median; with choose := 'lowest', the best
-- few_repetitions: n is below 5, which is too few for a test to tell much
-- anova_f: One-way ANOVA's statistic over the cell's ranked variants
-- anova_p: Its p-value
-- n_ranked: Ranked variants of the cell; with 1, there was no contest
WITH sampled AS MATERIALIZED (
    -- The values take memory at each step that carries them, so they go from here to the contest alone.
    FROM samples
), entered AS MATERIALIZED (
    -- A resource manager's bound admits only the variants whose resize is nearly as short as the cell's shortest.
    SELECT * EXCLUDE (resize_s),
        CASE
            WHEN $bound IS NULL THEN true
            WHEN $bound > 0 AND $bound < 1 THEN coalesce(resize_s <= (1 + $bound) * min(resize_s) OVER (PARTITION BY keys.cell), false)
            ELSE error('bound must be between 0 and 1')
        END AS is_admitted
    FROM (
        SELECT *, max(figures.median) FILTER (metric = 't_malleability' AND figures.median > 0) OVER (PARTITION BY keys.variant) AS resize_s
        FROM (SELECT * EXCLUDE (sample), iter_shapiro_wilk(sample) AS shapiro FROM sampled)
    )
), verdicts AS (
    SELECT unnest(list_select(sample_keys, places)) AS sample_key,
        unnest(iter_contest(list_select(field, places), $method, $level, $tolerance)) AS verdict
    FROM (
        SELECT list(sample_key) AS sample_keys, list(CASE WHEN is_admitted THEN sample END) AS field,
            list_grade_up(list(variant_idx), 'ASC') AS places
        FROM sampled JOIN (
            -- A median that is not above 0 means that the step was not performed.
            SELECT sample_key, is_admitted AND figures.median > 0 AS is_admitted FROM entered
        ) USING (sample_key)
        GROUP BY contest_key
    )
), judged AS (
    SELECT entered.*, verdict.*,
        CASE $choose
            WHEN 'most_cells' THEN count(*) FILTER (verdict.tied_with_best) OVER (PARTITION BY keys.series, metric, plan_key, variant)
            WHEN 'lowest' THEN -verdict.rank
            ELSE error('choose must be most_cells or lowest')
        END AS claim
    FROM entered JOIN verdicts USING (sample_key)
)
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx, metric,
    figures.n, figures.median, rank, kruskal_h, kruskal_p, p_vs_best, p_vs_best_holm,
    shapiro.w AS shapiro_w, shapiro.p AS shapiro_p, tied_with_best, within_tolerance, figures.n < 5 AS few_repetitions,
    tied_with_best AND 1 = row_number() OVER (
        PARTITION BY contest_key ORDER BY tied_with_best DESC, claim DESC NULLS LAST, figures.median ASC NULLS LAST, variant_idx ASC
    ) AS chosen,
    labels.campaign, labels.setup, labels.series, labels.cell, labels.variant_name, labels.n_excluded,
    anova_f, anova_p, n_ranked
FROM judged
ORDER BY keys.place ASC, encode(metric) ASC, plan_order ASC NULLS LAST, rank ASC NULLS LAST, variant_idx ASC;
