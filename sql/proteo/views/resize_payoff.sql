-- Whether each resize paid for itself, within the phase in which it happened.
-- cost: t_malleability, less what its async iterations would have taken the parent outside a resize
-- gain_per_iter: Seconds that each later iteration of that phase saves; NULL unless both groups ran it outside a resize
-- break_even_iters: cost / gain_per_iter; NULL if iterations did not get faster
-- paid_off: The new group ran at least that many sync iterations of that phase
WITH overlapped AS (
    -- The sum is unknown if the parent ran some phase only in the background.
    SELECT run_id, group_idx AS parent_group_idx,
        CASE WHEN count(median_sync_t_iter) = count(*) THEN sum(n_async * median_sync_t_iter ORDER BY phase_idx ASC) END AS useful
    FROM phase_labels
    WHERE n_async > 0
    GROUP BY run_id, group_idx
)
SELECT
    run_id, parent_group_idx AS resize_idx, workload, n_parents AS np, parent_groups.np AS nc, direction, variant,
    t_malleability, n_async, parent_n_sync, parent_median_sync_t_iter, n_sync, median_sync_t_iter,
    t_malleability - CASE WHEN n_async = 0 THEN 0 ELSE useful END AS cost,
    parent_median_sync_t_iter - median_sync_t_iter AS gain_per_iter,
    CASE WHEN gain_per_iter > 0 THEN cost / gain_per_iter END AS break_even_iters,
    gain_per_iter > 0 AND n_sync >= break_even_iters AS paid_off,
    campaign, setup, series, cell, variant_name, n_excluded, phase_idx
FROM parent_groups
LEFT JOIN overlapped USING (run_id, parent_group_idx)
JOIN (SELECT run_id, resize_idx AS parent_group_idx, variant_key FROM counted_resizes WHERE NOT is_excluded) USING (run_id, parent_group_idx)
JOIN (SELECT variant_key, cell, variant_name, n_excluded FROM contenders) USING (variant_key)
ORDER BY run_id ASC, resize_idx ASC;
