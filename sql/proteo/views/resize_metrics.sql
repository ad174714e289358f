-- The observations that analyses compare: a row for each resize and metric.
SELECT run_id, resize_idx, workload, np, nc, variant, metric, value, campaign, setup, conditions
FROM observations
WHERE NOT is_excluded;
