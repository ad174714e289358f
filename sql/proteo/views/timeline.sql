-- Each run as one sequence of iterations, ready to plot across its resizes.
-- resize_offset: Iterations since the resize that ends the group began: negative before it, NULL in the last group
SELECT * EXCLUDE (nc, n_sync), CASE WHEN nc IS NOT NULL THEN iter_idx - n_sync END AS resize_offset FROM progress;
