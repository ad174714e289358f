-- Each cell: its winner, and how clear that is. `sign` is the same in a few characters.
WITH by_contest AS (
    SELECT any_value(COLUMNS(['panel', 'metric', 'plan', 'cell', 'np', 'nc'])),
        any_value(COLUMNS(['letter', 'variant_name', 'median', 'n'])) FILTER (chosen),
        count(rank) AS ranked, min(n) FILTER (rank IS NOT NULL) AS fewest,
        list(letter ORDER BY rank ASC) FILTER (tied_with_best AND NOT chosen) AS tied_letters,
        string_agg(variant_name, '; ' ORDER BY rank ASC) FILTER (tied_with_best AND NOT chosen) AS tied_names,
        bool_or(rank > 1 AND tied_with_best IS NULL) AS is_untested,
        string_agg(variant_name || ': ' || result, '; ' ORDER BY position ASC) FILTER (rank IS NULL) AS absent,
        bool_and(result = 'not performed') AS is_not_performed
    FROM standings
    GROUP BY contest_key
)
SELECT panel, metric, plan, cell, np, nc, letter, variant_name, median, n,
    CASE
        WHEN ranked = 0 THEN '–'
        WHEN ranked = 1 THEN '*'
        WHEN fewest < 5 OR is_untested THEN '?'
        WHEN len(tied_letters) > 2 THEN '+' || len(tied_letters)
        ELSE coalesce('=' || array_to_string(tied_letters, '='), '')
    END AS sign,
    concat_ws('; ', CASE
        WHEN is_not_performed THEN 'the step was not performed'
        WHEN ranked = 0 THEN 'no winner'
        WHEN ranked = 1 AND absent IS NULL THEN 'the only variant that ran'
        WHEN ranked = 1 THEN 'no contest'
        WHEN fewest < 5 THEN 'too few runs to test'
        WHEN is_untested THEN 'no test was possible'
        WHEN tied_names IS NOT NULL THEN 'ties with ' || tied_names
        ELSE 'wins alone'
    END, CASE WHEN NOT is_not_performed THEN absent END) AS contest
FROM by_contest
ORDER BY panel ASC, metric ASC, plan ASC, np ASC, nc ASC;
