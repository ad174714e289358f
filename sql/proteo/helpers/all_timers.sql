-- A row for each resize and timer, of excluded runs too.
-- metric: What is measured, such as t_spawn, t_malleability or t_total
-- value: Its seconds; NULL if missing
SELECT * EXCLUDE (is_first_visit) REPLACE (
    CASE WHEN isfinite(value) THEN value END AS value,
    -- Planned iterations change how long a run takes, but not how long its resize does.
    CASE WHEN metric = 't_total' THEN plan_key ELSE 0 END AS plan_key
)
FROM (
    SELECT run_id, resize_idx, cell_key, variant_key, plan_key, is_excluded, is_first_visit,
        workload, np, nc, variant, campaign, setup, plan, conditions, config_id, repetition,
        t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total
    FROM counted_resizes
) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_rms, t_redistribution, t_malleability, t_total))
-- A run that passes through a cell twice still has only one total.
WHERE metric <> 't_total' OR is_first_visit;
