-- The runs whose timelines a saved page holds, and of how many iterations it keeps one, so that it has about a million times.
WITH sized AS (
    SELECT count(DISTINCT run_id) AS runs, sum(n_iters * (total_stages + 1)) AS total FROM groups SEMI JOIN embedded_runs USING (run_id)
), thinned AS (
    -- Thinning stops where a run would keep fewer than 60 times. Then only some runs keep theirs.
    SELECT greatest(1, ceil(total / 1e6))::BIGINT AS excess, least(excess, greatest(1, total // runs // 60))::BIGINT AS stride,
        ceil(excess / stride)::BIGINT AS every
    FROM sized
)
SELECT run_id, stride, nullif(concat_ws(' ',
    CASE WHEN stride > 1 THEN printf('The timelines are thinned: they show the slowest of every %d iterations.', stride) END,
    CASE WHEN every > 1 THEN printf('One in %d of the runs here has a timeline, and so has each outlier.', every) END
), '') AS thinning
FROM embedded_runs, thinned
QUALIFY is_far OR row_number() OVER (ORDER BY run_id ASC) % every = 0;
