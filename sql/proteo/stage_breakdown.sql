-- Where an iteration's time goes: each stage's median, by workload, size, and sync or async.
-- share: The stage's part of the sum of the medians, which need not equal t_iter
WITH keyed AS MATERIALIZED (
    SELECT run_id, workload, dense_rank() OVER (ORDER BY workload)::INTEGER AS workload_key FROM groups WHERE group_idx = 0
), medians AS (
    SELECT workload_key, np, is_async, phase_idx, stage_idx, any_value(stage_type) AS stage_type,
        count(t_stage) AS n, median(t_stage) AS median
    FROM stages JOIN keyed USING (run_id)
    GROUP BY ALL
)
SELECT workload, medians.* EXCLUDE (workload_key),
    median / nullif(sum(median) OVER (PARTITION BY workload, np, is_async, phase_idx), 0) AS share
FROM medians JOIN (SELECT DISTINCT workload, workload_key FROM keyed) USING (workload_key)
ORDER BY workload, np, is_async, phase_idx, stage_idx;
