-- Which variant wins each cell, and which tie with it at the 5% level.
-- rank: 1 for the lowest median; NULL where the median is not above 0, which means that the step was not performed
-- kruskal_h: Kruskal-Wallis statistic over the cell's ranked variants
-- kruskal_p: Its p-value; NULL with one variant, one value each, or all values equal
-- p_vs_best: Conover-Iman p-value against the variant of rank 1
-- p_vs_best_holm: The same, corrected by Holm's method over all pairs of the cell
-- shapiro_w: Shapiro-Wilk statistic of this variant's values
-- shapiro_p: Its p-value
-- tied_with_best: The tests do not tell it from the best
-- within_tolerance: Its median is at most 5% above the best
-- chosen: Of the cell's tied variants, the one that ties in most cells of the workload
-- few_repetitions: n is below 5
WITH samples AS (
    SELECT workload, np, nc, metric, variant, list(value) AS sample FROM resize_metrics GROUP BY ALL
), ranked AS MATERIALIZED (
    SELECT * EXCLUDE (mean, stddev, min, q1, q3, max, log_median_se),
        CASE WHEN median > 0 THEN row_number() OVER (PARTITION BY workload, np, nc, metric ORDER BY median <= 0, median, variant_idx) END AS rank
    FROM resize_summary JOIN samples USING (workload, np, nc, metric, variant)
), pooled AS (
    SELECT workload, np, nc, metric, arg_min(variant, rank) AS best, min(median) AS best_median,
        flatten(list(sample)) AS observations, flatten(list(repeat([variant], len(sample)))) AS labels
    FROM ranked WHERE rank IS NOT NULL GROUP BY ALL
), pairs AS (
    SELECT workload, np, nc, metric, if(pair.a = best, pair.b, pair.a) AS variant, pair.p, pair.p_holm
    FROM (SELECT workload, np, nc, metric, best, unnest(iter_conover_iman(observations, labels)) AS pair FROM pooled)
    WHERE best IN (pair.a, pair.b)
), judged AS (
    SELECT ranked.* EXCLUDE (sample),
        overall.h AS kruskal_h, overall.p AS kruskal_p,
        if(rank = 1 AND kruskal_p IS NOT NULL, 1, pairs.p) AS p_vs_best,
        if(rank = 1 AND kruskal_p IS NOT NULL, 1, pairs.p_holm) AS p_vs_best_holm,
        iter_shapiro_wilk(sample).w AS shapiro_w, iter_shapiro_wilk(sample).p AS shapiro_p,
        rank IS NOT NULL AND coalesce(kruskal_p > 0.05 OR p_vs_best >= 0.05, true) AS tied_with_best,
        rank IS NOT NULL AND median <= 1.05 * best_median AS within_tolerance,
        n < 5 AS few_repetitions
    FROM ranked
    LEFT JOIN (SELECT workload, np, nc, metric, best_median, iter_kruskal_wallis(observations, labels) AS overall FROM pooled)
        USING (workload, np, nc, metric)
    LEFT JOIN pairs USING (workload, np, nc, metric, variant)
)
SELECT * EXCLUDE (cells_tied),
    tied_with_best
        AND row_number() OVER (PARTITION BY workload, np, nc, metric ORDER BY tied_with_best DESC, cells_tied DESC, variant_idx) = 1 AS chosen
FROM (SELECT *, count(*) FILTER (tied_with_best) OVER (PARTITION BY workload, metric, variant) AS cells_tied FROM judged)
ORDER BY workload, np, nc, metric, rank, variant_idx;
