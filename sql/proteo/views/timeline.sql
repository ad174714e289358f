-- Each run as one sequence of iterations, ready to plot across its resizes.
-- resize_offset: Iterations since the resize that ends the group began: negative before it, NULL in the last group
SELECT run_id, group_idx, iter_idx, phase_idx, np, is_async, t_iter, run_iter_idx, cumulative_time,
    CASE WHEN nc IS NOT NULL THEN iter_idx - n_sync END AS resize_offset
FROM progress;
