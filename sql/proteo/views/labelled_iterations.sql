-- The iterations with words in place of codes, ready to chart.
-- mode: sync, or async if the iteration ran during a resize
-- slowdown: t_iter over the median sync time of the same group and phase, which makes sizes comparable
SELECT run_id, group_idx, iter_idx, phase_idx, np, is_async, CASE WHEN is_async THEN 'async' ELSE 'sync' END AS mode, is_dynamic,
    t_iter, t_iter / nullif(phase_labels.median_sync_t_iter, 0) AS slowdown,
    campaign, workload, setup, cell, direction, variant, variant_name, placement, spawn, redistribution, has_negative_timer
FROM iterations JOIN phase_labels USING (run_id, group_idx, phase_idx) JOIN group_labels USING (run_id, group_idx);
