-- Each resize of each run, beside the median of its cell and variant.
SELECT panel, metric, CASE WHEN plan_key <> 0 THEN plan END AS plan, cell, letter, variant_name, run_id, resize_idx, address,
    value, median, value - median AS excess, score, is_outlier, is_excluded AS has_negative_timer
FROM (SELECT run_id, resize_idx, variant_key, plan_key, plan, metric, value, median, score, is_outlier, is_excluded FROM scored WHERE value IS NOT NULL)
JOIN entries USING (variant_key) JOIN addresses USING (run_id)
ORDER BY run_id ASC, resize_idx ASC, metric ASC;
