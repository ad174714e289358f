-- Each group with the variant that made it and the one that ended it.
-- made_by: The variant of the resize that made the group
-- ended_by: The variant of the resize that ended it
-- is_excluded: Analyses leave the run out, as it has a negative timer
SELECT run_id, group_idx, workload, np, nc, n_parents, n_async, made_by, ended_by, campaign, setup, is_excluded FROM keyed_groups;
