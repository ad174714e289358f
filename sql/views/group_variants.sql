-- Each group with the variant that made it and the one that ended it. Analyses join it to timings.
-- group_key: run_id and group_idx as one number, which millions of rows join on faster than on two
-- made_by: The variant of the resize that made the group
-- ended_by: The variant of the resize that ended it
SELECT run_id, group_idx, (run_id << 16) + group_idx AS group_key, workload, np, nc, n_parents, n_async, made_by, ended_by
FROM groups
LEFT JOIN (SELECT run_id, resize_idx + 1 AS group_idx, variant AS made_by FROM resizes) USING (run_id, group_idx)
LEFT JOIN (SELECT run_id, resize_idx AS group_idx, variant AS ended_by FROM resizes) USING (run_id, group_idx);
