-- Each group with the variant that made it and the one that ended it. Analyses join it to timings.
-- made_by: The variant of the resize that made the group
-- ended_by: The variant of the resize that ended it
SELECT run_id, group_idx, workload, np, nc, n_parents, n_async, made_by, ended_by
FROM groups
LEFT JOIN (SELECT run_id, resize_idx + 1 AS group_idx, variant AS made_by FROM resizes) USING (run_id, group_idx)
LEFT JOIN (SELECT run_id, resize_idx AS group_idx, variant AS ended_by FROM resizes) USING (run_id, group_idx);
