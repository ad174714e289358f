-- Whether each resize paid for itself.
-- cost: Seconds not spent on useful iterations: t_malleability - n_async * parent_median_sync_t_iter
-- gain_per_iter: Seconds that each later iteration saves
-- break_even_iters: cost / gain_per_iter; NULL if iterations did not get faster
-- paid_off: The new group ran at least that many sync iterations
SELECT
    run_id, parent_group_idx AS resize_idx, workload, n_parents AS np, parent_groups.np AS nc, direction, variant,
    t_malleability, n_async, parent_n_sync, parent_median_sync_t_iter, n_sync, median_sync_t_iter,
    t_malleability - CASE WHEN n_async = 0 THEN 0 ELSE n_async * parent_median_sync_t_iter END AS cost,
    parent_median_sync_t_iter - median_sync_t_iter AS gain_per_iter,
    CASE WHEN gain_per_iter > 0 THEN cost / gain_per_iter END AS break_even_iters,
    gain_per_iter > 0 AND n_sync >= break_even_iters AS paid_off,
    unnest(labels)
FROM parent_groups
JOIN (SELECT run_id, resize_idx AS parent_group_idx, variant_key FROM keyed_resizes WHERE NOT is_excluded) USING (run_id, parent_group_idx)
JOIN (SELECT keys.variant AS variant_key, labels FROM contenders) USING (variant_key)
ORDER BY run_id ASC, resize_idx ASC;
