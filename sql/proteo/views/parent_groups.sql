-- Each spawned group beside its parent, with the resize that made it. The two are compared in the phase of the resize.
SELECT
    child.run_id AS run_id, child.group_idx AS group_idx, parent.group_idx AS parent_group_idx, child.workload AS workload,
    child.np AS np, child.n_parents AS n_parents, direction, variant,
    child.spawn_method AS spawn_method, child.spawn_strategy AS spawn_strategy,
    child.redistribution_method AS redistribution_method, child.redistribution_strategy AS redistribution_strategy,
    child.dist AS dist, parent.dist AS parent_dist, adr_pct,
    t_spawn, t_sr, t_ar, t_malleability, parent.n_async AS n_async,
    coalesce(later.n_sync, 0) AS n_sync, later.median_sync_t_iter AS median_sync_t_iter,
    coalesce(earlier.n_sync, 0) AS parent_n_sync, earlier.median_sync_t_iter AS parent_median_sync_t_iter,
    child.campaign AS campaign, child.config_id AS config_id, child.repetition AS repetition,
    child.setup AS setup, child.series AS series, child.has_negative_timer AS has_negative_timer,
    resizes.phase_idx AS phase_idx
FROM groups AS child
JOIN groups AS parent ON parent.run_id = child.run_id AND parent.group_idx = child.group_idx - 1
JOIN resizes ON resizes.run_id = parent.run_id AND resizes.resize_idx = parent.group_idx
LEFT JOIN phase_labels AS earlier
    ON earlier.run_id = parent.run_id AND earlier.group_idx = parent.group_idx AND earlier.phase_idx = resizes.phase_idx
LEFT JOIN phase_labels AS later
    ON later.run_id = child.run_id AND later.group_idx = child.group_idx AND later.phase_idx = resizes.phase_idx
ORDER BY child.run_id ASC, child.group_idx ASC;
