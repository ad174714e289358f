-- The groups of the runs that count, reduced to their keys.
SELECT run_id, group_idx, size_key, made_key, ended_key, n_async, is_excluded FROM keyed_groups SEMI JOIN counted_runs USING (run_id);
