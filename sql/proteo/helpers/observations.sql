-- A row for each resize and metric, of excluded runs too.
-- metric: What is measured, such as t_spawn, t_malleability or t_total
-- value: Its seconds; NULL if missing
SELECT * EXCLUDE (is_first_visit) REPLACE (CASE WHEN isfinite(value) THEN value END AS value)
FROM (
    SELECT run_id, resize_idx, workload, np, nc, variant, campaign, setup, variant_key, is_excluded, is_first_visit,
        t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total
    FROM keyed_resizes
) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total))
-- A run that passes through a cell twice still has only one total.
WHERE metric <> 't_total' OR is_first_visit;
