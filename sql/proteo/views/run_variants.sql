-- Each run with its configuration: the whole sequence of its sizes and of its variants.
-- Option: include_negative BOOLEAN := false
-- sizes: The processes of each group, as 2>8>4
-- np: Processes in the first group
-- nc: Processes in the last group
-- variant: The variant of each resize, separated by semicolons; none if there is no resize
-- adr_pct: ADR as a percentage of SDR + ADR. This and the codes are NULL unless all the run's resizes agree
-- t_spawn: Seconds to create processes, over all resizes
-- t_redistribution: t_sr + t_ar, over all resizes
-- t_malleability: Seconds of all resizes
-- variant_name: The variant_name of each resize, separated by semicolons
-- is_excluded: Analyses leave the run out, as it has a negative timer
WITH ran AS (
    SELECT run_id, resize_idx, variant_name, redistribution_method, ran_redistribution_strategy AS redistribution_strategy,
        ran_spawn_method AS spawn_method, ran_spawn_strategy AS spawn_strategy, adr_pct, t_spawn, t_redistribution
    FROM keyed_resizes JOIN variant_names USING (campaign_key, variant)
), resized AS (
    SELECT run_id, array_to_string(list_select(list(variant_name), list_grade_up(list(resize_idx), 'ASC')), '; ') AS variant_name,
        CASE WHEN min(COLUMNS('_(pct|method|strategy)$')) = max(COLUMNS('_(pct|method|strategy)$')) THEN min(COLUMNS('_(pct|method|strategy)$')) END,
        -- A sum with a part missing is unknown.
        CASE WHEN count(COLUMNS('^t_')) = count(*) THEN sum(COLUMNS('^t_') ORDER BY resize_idx ASC) END
    FROM ran
    GROUP BY run_id
)
SELECT run_id, workload, sizes, np, nc, t_total, variant,
    redistribution_method, redistribution_strategy, spawn_method, spawn_strategy, adr_pct,
    t_spawn, t_redistribution, t_malleability,
    campaign, config_id, repetition, setup, has_negative_timer AND NOT $include_negative AS is_excluded,
    coalesce(variant_name, 'none') AS variant_name, plan, conditions
FROM run_facts LEFT JOIN resized USING (run_id)
ORDER BY run_id ASC;
