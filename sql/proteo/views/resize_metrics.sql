-- The observations that analyses compare: a row for each resize and metric.
-- metric: What is measured, such as t_spawn, t_malleability or t_total
-- value: Its seconds; NULL if missing
-- conditions: What the setups of compared values must share. For t_total it includes the plan
SELECT run_id, resize_idx, workload, np, nc, variant, metric, value, campaign, setup,
    CASE WHEN plan_key = 0 THEN conditions ELSE concat_ws(', ', plan, conditions) END AS conditions
FROM observations
WHERE NOT is_excluded;
