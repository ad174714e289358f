-- The stages of each iteration with words in place of codes, ready to chart.
-- mode: sync, or async if the iteration ran during a resize
-- slowdown: t_stage over the stage's median sync time in the same group
SELECT run_id, group_idx, iter_idx, phase_idx, stage_idx, stage_name, np, is_async,
    CASE WHEN is_async THEN 'async' ELSE 'sync' END AS mode, is_dynamic,
    t_stage, t_stage / nullif(median_sync_t_stage, 0) AS slowdown,
    campaign, workload, setup, cell, direction, variant, variant_name, placement, spawn, redistribution, has_negative_timer
FROM stages JOIN stage_labels USING (run_id, group_idx, phase_idx, stage_idx) JOIN group_labels USING (run_id, group_idx);
