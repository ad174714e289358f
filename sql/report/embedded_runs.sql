-- The runs that a saved page holds: about 10,000 at most, of its 40 largest panels, and the 2,000 farthest outliers.
WITH numbered AS (
    SELECT run_id, row_number() OVER (PARTITION BY configuration_key ORDER BY run_id ASC) - 1 AS nth,
        ceil(count(*) OVER () / 10000)::BIGINT AS every
    FROM keyed_runs SEMI JOIN counted_runs USING (run_id)
    SEMI JOIN (SELECT run_id FROM run_facts JOIN panel_of ON conditions_key = hash(encode(campaign), workload, conditions) WHERE panel <= 40) USING (run_id)
), farthest AS (
    SELECT run_id, true AS is_far FROM scored WHERE is_outlier GROUP BY run_id ORDER BY max(score) DESC, run_id ASC LIMIT 2000
)
SELECT run_id, coalesce(is_far, false) AS is_far,
    CASE WHEN every > 1 THEN printf('The page holds one run in %d, and the farthest outliers. All statistics use every run.', every) END AS thinning
FROM numbered LEFT JOIN farthest USING (run_id)
WHERE nth % every = 0 OR is_far;
