-- Winners, ties and ratios for any table or view with the columns variant and value, and cell if there are several contests. It has a row for each run. The methods are those of best_variants and speedups.
-- Example: CREATE VIEW mine AS SELECT np AS cell, variant, t_spawn AS value FROM resize_expand('examples/sample'); FROM iter.contest('mine')
-- cell: What the variants compete in
-- variant: What competes
-- n: Its values that are not NULL. Infinity is a value, and NaN is the worst
-- median: Their median
-- rank: 1 for the cell's best median; NULL without values
-- tied_with_best: Kruskal-Wallis and Conover-Iman do not tell it from the best; NULL where no test was possible
-- ratio: Its median over the best's; NULL unless both are above 0
-- ci_low: Lower end of the ratio's 95% interval
-- ci_high: Upper end of that interval
CREATE MACRO contest(table_name, level := 0.05, higher_is_better := false) AS TABLE
WITH __iter_samples AS (
    SELECT cell, variant, list(value::DOUBLE) FILTER (value IS NOT NULL) AS sample
    FROM (FROM query_table(table_name) UNION ALL BY NAME SELECT NULL AS cell WHERE false)
    GROUP BY cell, variant
)
FROM (
    SELECT cell, unnest(list(variant ORDER BY variant ASC NULLS LAST)) AS variant,
    unnest(iter_placings(list(sample ORDER BY variant ASC NULLS LAST), level::DOUBLE, higher_is_better::BOOLEAN), recursive := true)
FROM __iter_samples
    GROUP BY cell
)
ORDER BY cell ASC NULLS LAST, rank ASC NULLS LAST, variant ASC NULLS LAST;
