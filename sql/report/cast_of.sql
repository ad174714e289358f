-- The variants of each panel, with the letter, the name and the look that each keeps whatever is shown of it.
-- Option: baseline VARCHAR := NULL
WITH entered AS MATERIALIZED (
    SELECT panel, variant, cell_key, any_value(campaign_key) AS campaign_key, max(n_async) AS n_async, max(blocking_spawn_strategy) AS blocking_spawn_strategy,
        arg_max(struct_pack(
            adr_pct, spawn_method := ran_spawn_method, redistribution_method, redistribution_strategy := ran_redistribution_strategy,
            spawn_strategy := ran_spawn_strategy, dist, next_dist, coding
        ), coding IS NOT NULL) AS codes
    FROM keyed_resizes JOIN panel_of ON conditions_key = hash(encode(campaign), workload, conditions)
    GROUP BY panel, variant, cell_key
), looks AS (
    SELECT unnest(iter_looks(list(codes)), recursive := true)
    FROM (SELECT arg_max(codes, codes.coding IS NOT NULL) AS codes FROM entered GROUP BY variant)
), by_panel AS (
    SELECT panel, variant, any_value(campaign_key) AS campaign_key, any_value(codes) AS codes, count(*) FILTER (rivals > 0) AS contests
    FROM (SELECT *, count(*) OVER (PARTITION BY cell_key) - 1 AS rivals FROM entered)
    GROUP BY panel, variant
), placed AS (
    SELECT *, row_number() OVER (
        PARTITION BY panel ORDER BY (codes.adr_pct, codes.spawn_method, codes.redistribution_method, encode(codes.redistribution_strategy),
            encode(codes.spawn_strategy), codes.dist, codes.next_dist, encode(variant)) ASC
    ) - 1 AS position
    FROM by_panel JOIN variant_names USING (campaign_key, variant) JOIN looks USING (variant)
)
SELECT panel, position, chr(65 + position::INTEGER % 26) || CASE WHEN position < 26 THEN '' ELSE (position // 26)::VARCHAR END AS letter,
    variant, variant_name, full_name, shared_words, unsaid_words, colour, marker, fill,
    -- The baseline is the one asked for, or else the one that meets a rival in most cells.
    row_number() OVER (
        PARTITION BY panel
        ORDER BY lower($baseline) IN (lower(variant), lower(variant_name), lower(full_name)) DESC NULLS LAST, contests DESC, position ASC
    ) AS baseline_rank,
    codes.coding IS NULL AND regexp_matches(full_name, '[SR]S=') AS has_codes
FROM placed;
