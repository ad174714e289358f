-- Iteration times and stage times in one long table, so that an analysis is written once for both.
-- metric: t_iter, or t_stage for the stage at stage_idx
SELECT (run_id << 16) + group_idx AS group_key, *
FROM (
    SELECT run_id, group_idx, is_async, phase_idx, 't_iter' AS metric, NULL::INTEGER AS stage_idx, t_iter AS value FROM iterations
    UNION ALL
    SELECT run_id, group_idx, is_async, phase_idx, 't_stage', stage_idx, t_stage FROM stages
);
