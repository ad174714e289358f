-- The observations that analyses compare: a row for each resize and metric.
-- metric: What is measured, such as t_spawn, t_malleability or t_total
-- value: Its seconds; NULL if missing
SELECT run_id, resize_idx, workload, np, nc, variant, metric, if(isfinite(value), value, NULL) AS value
FROM (
    SELECT run_id, resize_idx, workload, np, nc, variant,
        t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total,
        row_number() OVER (PARTITION BY run_id, np, nc, variant ORDER BY resize_idx) AS visit
    FROM resizes
) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total))
-- A run that passes through a cell twice still has only one total.
WHERE metric <> 't_total' OR visit = 1;
