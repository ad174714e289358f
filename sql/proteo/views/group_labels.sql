-- Each group in words: the cell and variant of the resize that ends it or, for the last group, that made it.
-- placement: spread or compact
-- spawn: The spawn method and its strategy, as Proteo used them
-- redistribution: The redistribution method and its strategy, as Proteo used them
SELECT run_id, group_idx, campaign, workload, setup, coalesce(cell, np::VARCHAR) AS cell, direction,
    coalesce(variant, 'none') AS variant, coalesce(variant_name, 'none') AS variant_name,
    iter_placement(dist) AS placement, spawn, redistribution,
    median_sync_t_iter, has_negative_timer
FROM keyed_groups
LEFT JOIN (
    SELECT keys.variant AS variant_key, labels.cell, direction, variant, labels.variant_name, keys.spawn, keys.redistribution
    FROM contenders
) ON variant_key = coalesce(ended_key, made_key);
