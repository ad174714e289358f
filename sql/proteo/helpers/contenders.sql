-- The labels of each variant of each cell. Analyses work on keys, and join these last.
-- np: Processes before the resize
-- nc: Processes after it
-- spawn_method: Code of the spawn method that Proteo used: 0 Baseline, 1 Merge
-- spawn_strategy: Code of the spawn strategy that Proteo used, such as 0 or 1/2
-- redistribution_strategy: Code of the redistribution strategy that Proteo used
-- n_resizes: Resizes that ran, without the excluded ones
-- is_blocking: No data moves in the background, and no thread spawns
-- variant_idx: The variant's place within its workload, in the order of its codes
-- cell: The processes before and after the resize, as 2→8
-- variant_name: The variant in the fewest words that tell it from the campaign's others
-- n_excluded: How many were left out, as their runs have a negative timer or as drop_outliers asks
WITH counted AS MATERIALIZED (
    SELECT variant_key,
        any_value(COLUMNS(['campaign_key', 'cell_key', 'campaign', 'workload', 'conditions', 'measuring', 'np', 'nc', 'direction', 'variant'])),
        any_value(COLUMNS(['adr_pct', 'redistribution_method', 'dist', 'next_dist'])),
        any_value(COLUMNS('^ran_(.*)')) AS '\1',
        max(COLUMNS(['blocking_spawn_strategy', 'coding', 'n_async'])),
        min(plan_key) < max(plan_key) AS has_several_plans,
        -- With phases, setups of one plan may differ in the iterations that Proteo ignores.
        CASE WHEN min(hash(setup)) = max(hash(setup)) THEN any_value(setup)
            WHEN has_several_plans THEN any_value(conditions)
            ELSE concat_ws(', ', any_value(plan), any_value(conditions)) END AS setup,
        CASE WHEN has_several_plans THEN any_value(measuring) ELSE min(series) END AS series,
        count(*) FILTER (NOT is_excluded) AS n_resizes,
        count(*) FILTER (is_excluded) AS n_excluded
    FROM counted_resizes
    GROUP BY variant_key
), named AS (
    SELECT campaign_key, unnest(iter_variant_names(list(codes)), recursive := true)
    FROM (
        SELECT campaign_key, variant, arg_max(
            struct_pack(spawn_method, spawn_strategy, redistribution_method, redistribution_strategy, adr_pct, dist, next_dist, coding),
            coding IS NOT NULL
        ) AS codes
        FROM counted GROUP BY campaign_key, variant
    )
    GROUP BY campaign_key
), ranked AS (
    SELECT variant_key,
        dense_rank() OVER (
            PARTITION BY hash(campaign_key, workload)
            ORDER BY (adr_pct, spawn_method, redistribution_method, encode(redistribution_strategy), encode(spawn_strategy),
                dist, next_dist, encode(variant)) ASC
        ) - 1 AS variant_idx,
        dense_rank() OVER (
            ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), encode(measuring), np, nc, encode(conditions)) ASC
        ) AS place
    FROM counted
)
SELECT counted.* EXCLUDE (n_async),
    -- Where the coding of strategies is unknown, async iterations are the only sign of a thread.
    adr_pct = 0 AND coalesce(blocking_spawn_strategy = spawn_strategy, n_async = 0) AS is_blocking,
    variant_idx, place, np || '→' || nc AS cell, variant_name, full_name,
    hash(campaign_key, workload, measuring) AS series_key
FROM counted JOIN ranked USING (variant_key) JOIN named USING (campaign_key, variant);
