-- The rows of all_timers, for the one metric that is asked for.
SELECT run_id, resize_idx, cell_key, variant_key, CASE WHEN $uses_t_total THEN plan_key ELSE 0 END AS plan_key, is_excluded,
    workload, np, nc, variant, campaign, setup, plan, conditions, config_id, repetition,
    $metric_name AS metric, CASE WHEN isfinite(worked_out) THEN worked_out END AS value
FROM (SELECT *, CAST($expression AS DOUBLE) AS worked_out FROM (SELECT *$stand_ins FROM resizes_to_measure))
WHERE metric <> 't_total' OR is_first_visit;
