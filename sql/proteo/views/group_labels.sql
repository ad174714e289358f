-- Each group in words: the cell and variant of the resize that ends it or, for the last group, that made it.
-- cell: The processes before and after the resize, as 2→8
-- placement: spread or compact
-- spawn: The spawn method and its strategy, as Proteo used them
-- redistribution: The redistribution method and its strategy, as Proteo used them
SELECT run_id, group_idx, campaign, workload, setup, coalesce(cell, np::VARCHAR) AS cell, direction,
    coalesce(variant, 'none') AS variant, coalesce(variant_name, 'none') AS variant_name,
    iter_placement(dist) AS placement, spawn, redistribution,
    median_sync_t_iter, has_negative_timer
FROM keyed_groups
LEFT JOIN (
    SELECT variant_key, np || '→' || nc AS cell, direction, variant, variant_name, spawn, redistribution
    FROM (SELECT DISTINCT variant_key, campaign_key, np, nc, direction, variant FROM keyed_resizes)
    JOIN variant_names USING (campaign_key, variant)
) ON variant_key = coalesce(ended_key, made_key);
