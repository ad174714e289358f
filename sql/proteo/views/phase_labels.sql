-- Each phase of each group, with its usual time. Iterations of different phases do different work.
-- n_sync: The group's iterations in this phase outside a resize
-- n_async: Those during the resize that ends the group
-- median_sync_t_iter: Median seconds of the sync ones
SELECT run_id, group_idx, phase_idx,
    coalesce(max(n_iters) FILTER (NOT is_async), 0) AS n_sync,
    coalesce(max(n_iters) FILTER (is_async), 0) AS n_async,
    max(median_t_iter) FILTER (NOT is_async) AS median_sync_t_iter
FROM timings
WHERE stage_idx IS NULL
GROUP BY run_id, group_idx, phase_idx;
