-- Each group with the resizes around it. Groups of one size_key do the same work, so their iterations may be pooled.
-- Option: include_negative BOOLEAN := false
SELECT *,
    hash(encode(campaign), workload, measuring, np, factor_s) AS size_key,
    has_negative_timer AND NOT $include_negative AS is_excluded
FROM groups
LEFT JOIN (SELECT run_id, resize_idx + 1 AS group_idx, variant AS made_by, variant_key AS made_key FROM keyed_resizes)
    USING (run_id, group_idx)
LEFT JOIN (SELECT run_id, resize_idx AS group_idx, variant AS ended_by, variant_key AS ended_key FROM keyed_resizes)
    USING (run_id, group_idx);
