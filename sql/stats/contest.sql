-- Winners, ties and ratios for any table or view with the columns cell, variant and value, which has a row for each run. The methods are those of best_variants and speedups.
-- Example: CREATE VIEW mine AS SELECT np AS cell, variant, t_spawn AS value FROM resize_expand('examples/sample'); FROM iter.contest('mine')
-- cell: What the variants compete in
-- variant: What competes
-- n: Its values that are finite
-- median: Their median
-- rank: 1 for the cell's best median; NULL without values
-- tied_with_best: Kruskal-Wallis and Conover-Iman do not tell it from the best
-- ratio: Its median over the best's; NULL unless both are above 0
-- ci_low: Lower end of the ratio's 95% interval
-- ci_high: Upper end of that interval
CREATE MACRO contest(table_name, level := 0.05, higher_is_better := false) AS TABLE
WITH __iter_samples AS MATERIALIZED (
    SELECT cell, variant, list(value::DOUBLE) FILTER (isfinite(value::DOUBLE)) AS sample,
        list(CASE WHEN higher_is_better THEN -value::DOUBLE ELSE value::DOUBLE END) FILTER (isfinite(value::DOUBLE)) AS costs
    FROM query_table(table_name)
    GROUP BY cell, variant
), __iter_judged AS (
    SELECT cell, unnest(list(variant ORDER BY variant ASC NULLS LAST)) AS variant,
        unnest(list(iter_describe(sample) ORDER BY variant ASC NULLS LAST)) AS own,
        unnest(iter_contest(list(costs ORDER BY variant ASC NULLS LAST), 'ranks', level::DOUBLE, 0)) AS verdict
    FROM __iter_samples
    GROUP BY cell
), __iter_compared AS (
    SELECT *, any_value(own) FILTER (verdict.rank = 1) OVER (PARTITION BY cell) AS best FROM __iter_judged
)
SELECT cell, variant, own.n, own.median, verdict.rank AS rank, verdict.tied_with_best,
    CASE WHEN own.median > 0 AND best.median > 0 THEN own.median / best.median END AS ratio,
    CASE WHEN verdict.rank = 1 THEN ratio ELSE iter_ratio_interval(ratio, own.log_median_se, best.log_median_se).low END AS ci_low,
    CASE WHEN verdict.rank = 1 THEN ratio ELSE iter_ratio_interval(ratio, own.log_median_se, best.log_median_se).high END AS ci_high
FROM __iter_compared
ORDER BY cell ASC NULLS LAST, rank ASC NULLS LAST, variant ASC NULLS LAST;
