-- Each stage of each group by its name, with its usual time. Runs with Capture_Method=1 have no rows.
-- median_sync_t_stage: Median seconds of the stage in the group's sync iterations
SELECT run_id, group_idx, phase_idx, stage_idx, min(stage_name) AS stage_name,
    max(CASE WHEN NOT is_async THEN iter_pooled([times]).median END) AS median_sync_t_stage
FROM timings
WHERE stage_idx IS NOT NULL AND NOT has_overwritten_stages
GROUP BY ALL;
