-- Whether spawned groups iterate as fast as launched ones of the same size, by the variant that made them.
-- np: Processes in the spawned groups
-- n_parents: Processes in their parents
-- metric: t_iter, or t_stage for the stage at stage_idx
-- stage_idx: The stage; NULL for whole iterations
-- n: Sync iterations of the spawned groups
-- median: Their median seconds
-- initial_n: Sync iterations of the groups that started at this np
-- initial_median: Their median seconds
-- coherence: median / initial_median; expected near 1, and NULL if no run started at np
WITH medians AS MATERIALIZED (
    SELECT size_key, made_key, phase_idx, timed, min(stage_name) AS stage_name, iter_pooled(list(times)) AS figures
    FROM kept_timings
    WHERE NOT is_async
    GROUP BY ALL
), launched AS (
    SELECT size_key, phase_idx, timed, figures AS initial FROM medians WHERE made_key IS NULL
), placed AS (
    SELECT *, row_number() OVER (ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), nc, place, variant_idx) ASC) AS position
    FROM contenders
)
SELECT
    workload, nc AS np, placed.np AS n_parents, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist, variant_idx,
    phase_idx, CASE WHEN timed < 0 THEN 't_iter' ELSE 't_stage' END AS metric, nullif(timed, -1) AS stage_idx,
    figures.n, figures.median,
    coalesce(initial.n, 0) AS initial_n, initial.median AS initial_median, figures.median / nullif(initial.median, 0) AS coherence,
    campaign, setup, series, cell, variant_name, n_excluded, stage_name
FROM (SELECT * FROM medians LEFT JOIN launched USING (size_key, phase_idx, timed))
JOIN placed ON made_key = variant_key
ORDER BY position ASC, phase_idx ASC, timed ASC;
