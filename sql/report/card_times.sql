-- The times of a run's iterations and stages, a row for each stretch. Of every `stride` iterations, the slowest is kept.
-- Option: stride INTEGER := 1
SELECT run_id, group_idx, np, is_async, before + first_iter_idx AS start, n_iters,
    coalesce(CASE WHEN phase_idx > 0 THEN phase_idx || '.' ELSE '' END || stage_idx || ' ' || stage_name, 'iteration') AS timed,
    unnest(iter_slowest(times, $stride))
FROM timings
JOIN (
    SELECT run_id, group_idx, np, (sum(n_iters) OVER (PARTITION BY run_id ORDER BY group_idx ASC) - n_iters)::BIGINT AS before FROM groups
) USING (run_id, group_idx)
WHERE stage_idx IS NULL OR NOT has_overwritten_stages
ORDER BY run_id ASC, start ASC, stage_idx ASC NULLS FIRST;
