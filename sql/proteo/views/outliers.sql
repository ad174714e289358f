-- The observations far from the others of their cell and variant. Only drop_outliers leaves them out.
-- n: Values of the cell and variant
-- median: Their median
-- mad: Median distance from the median; where it is 0, nothing is an outlier
-- score: 0.6745 * |value - median| / mad, which is above 3.5
SELECT run_id, resize_idx, workload, np, nc, variant, metric, value, n, median, mad, score,
    campaign, setup, series, cell, variant_name, n_excluded, config_id, repetition
FROM (
    SELECT run_id, resize_idx, variant_key, metric, value, n, median, mad, score, config_id, repetition FROM scored WHERE is_outlier
) JOIN contenders USING (variant_key)
ORDER BY run_id ASC, resize_idx ASC, encode(metric) ASC;
