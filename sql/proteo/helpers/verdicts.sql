-- How each sample fares in its contest. This is the one place that decides who wins.
-- Option: level DOUBLE := 0.05
-- Option: method VARCHAR := 'ranks'
-- Option: tolerance DOUBLE := 0.05
-- Option: bound DOUBLE := NULL
-- Option: choose VARCHAR := 'most_cells'
WITH bounded AS (
    -- A resource manager's bound admits only the variants whose resize is nearly as short as the cell's shortest.
    SELECT variant_key, seconds <= (1 + $bound) * min(seconds) OVER (PARTITION BY cell_key) AS is_short
    FROM (
        SELECT variant_key, cell_key, median(t_malleability) AS seconds FROM counted_resizes
        WHERE $bound IS NOT NULL AND NOT is_excluded AND isfinite(t_malleability)
        GROUP BY variant_key, cell_key HAVING seconds > 0
    )
), entered AS NOT MATERIALIZED (
    SELECT sample_key, contest_key, variant_idx, median, sample,
        hash(series_key, variant, metric, plan_key) AS career_key,
        -- A median that is not above 0 means that the step was not performed.
        median > 0 AND CASE
            WHEN $bound IS NULL THEN true
            WHEN $bound > 0 AND $bound < 1 THEN is_short
            ELSE error('bound must be between 0 and 1')
        END AS competes
    FROM samples JOIN contenders USING (variant_key) LEFT JOIN bounded USING (variant_key)
), judged AS MATERIALIZED (
    SELECT unnest(list_select(sample_keys, places)) AS sample_key,
        unnest(iter_contest(list_select(field, places), $method, $level, $tolerance), recursive := true)
    FROM (
        SELECT list(sample_key) AS sample_keys, list(CASE WHEN competes THEN sample END) AS field,
            list_grade_up(list(variant_idx), 'ASC') AS places
        FROM entered
        GROUP BY contest_key
    )
), claims AS (
    SELECT sample_key, contest_key, median, variant_idx,
        CASE $choose
            WHEN 'most_cells' THEN count(*) OVER (PARTITION BY career_key)
            WHEN 'lowest' THEN -rank
            ELSE error('choose must be most_cells or lowest')
        END AS claim
    FROM entered JOIN (SELECT sample_key, rank FROM judged WHERE tied_with_best) USING (sample_key)
)
SELECT *, sample_key IN (SELECT arg_min(sample_key, (-claim, median, variant_idx)) FROM claims GROUP BY contest_key) AS chosen
FROM judged;
