-- The times that analyses pool. `timed` is the stage, or -1 for whole iterations.
-- Option: skip_iters INTEGER := 0
SELECT size_key, made_key, ended_key, is_async, phase_idx, coalesce(stage_idx, -1) AS timed, stage_type, stage_name,
    CASE
        WHEN $skip_iters = 0 THEN times
        WHEN $skip_iters > 0 THEN times[greatest($skip_iters - first_iter_idx, 0) + 1:]
        ELSE error('skip_iters must be at least 0')
    END AS times
FROM timings JOIN counted_groups USING (run_id, group_idx)
WHERE NOT is_excluded AND (stage_idx IS NULL OR NOT has_overwritten_stages);
