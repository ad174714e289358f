-- Each variant of each cell. `labels` are the columns that every analysis ends in, and `keys` is for their own use.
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
-- n_excluded: How many were left out, as their runs have a negative timer
WITH by_plan AS (
    SELECT variant_key, plan_key,
        any_value(COLUMNS(['cell_key', 'campaign', 'workload', 'conditions', 'measuring', 'np', 'nc', 'direction', 'variant'])),
        any_value(COLUMNS(['adr_pct', 'redistribution_method', 'dist', 'next_dist'])),
        any_value(COLUMNS('^ran_(.*)')) AS '\1',
        max(COLUMNS(['blocking_spawn_strategy', 'coding', 'n_async'])),
        -- With phases, setups of one plan may differ in the iterations that Proteo ignores.
        CASE WHEN min(setup) = max(setup) THEN min(setup) ELSE concat_ws(', ', min(plan), min(conditions)) END AS setup,
        min(series) AS series,
        count(*) FILTER (NOT is_excluded) AS n_resizes,
        count(*) FILTER (is_excluded) AS n_excluded
    FROM keyed_resizes
    GROUP BY variant_key, plan_key
), counted AS MATERIALIZED (
    SELECT variant_key,
        any_value(COLUMNS(['cell_key', 'campaign', 'workload', 'conditions', 'measuring', 'np', 'nc', 'direction', 'variant'])),
        any_value(COLUMNS('^(adr_pct|dist|next_dist|(spawn|redistribution)_(method|strategy))$')),
        max(COLUMNS(['blocking_spawn_strategy', 'coding', 'n_async'])),
        CASE WHEN count(*) = 1 THEN min(setup) ELSE min(conditions) END AS setup,
        CASE WHEN count(*) = 1 THEN min(series) ELSE min(measuring) END AS series,
        sum(n_resizes)::BIGINT AS n_resizes,
        sum(n_excluded)::BIGINT AS n_excluded,
        map(list(plan_key), list(struct_pack(setup, series, n_excluded))) AS plans
    FROM by_plan
    GROUP BY variant_key
), named AS (
    SELECT campaign_key, unnest(iter_variant_names(list(codes)), recursive := true)
    FROM (
        SELECT hash(encode(campaign)) AS campaign_key, arg_max(counted, coding IS NOT NULL) AS codes
        FROM counted GROUP BY campaign_key, variant
    )
    GROUP BY campaign_key
), ranked AS (
    SELECT *,
        dense_rank() OVER (
            PARTITION BY hash(encode(campaign), workload)
            ORDER BY (adr_pct, spawn_method, redistribution_method, encode(redistribution_strategy), encode(spawn_strategy),
                dist, next_dist, encode(variant)) ASC
        ) - 1 AS variant_idx
    FROM (SELECT *, hash(encode(campaign)) AS campaign_key FROM counted) JOIN named USING (campaign_key, variant)
)
SELECT
    workload, np, nc, direction, variant,
    adr_pct, spawn_method, redistribution_method, redistribution_strategy, spawn_strategy, dist, next_dist,
    n_resizes, blocking_spawn_strategy,
    -- Where the coding of strategies is unknown, async iterations are the only sign of a thread.
    adr_pct = 0 AND coalesce(blocking_spawn_strategy = spawn_strategy, n_async = 0) AS is_blocking,
    variant_idx,
    struct_pack(campaign, setup, series, cell := np || '→' || nc, variant_name, n_excluded) AS labels,
    struct_pack(
        variant := variant_key,
        cell := cell_key,
        series := hash(encode(campaign), workload, measuring),
        plans,
        conditions,
        full_name,
        coding,
        spawn,
        redistribution,
        place := dense_rank() OVER (
            ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), encode(measuring), np, nc, encode(conditions)) ASC
        )
    ) AS keys
FROM ranked;
