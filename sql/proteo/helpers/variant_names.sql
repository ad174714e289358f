-- The names of each variant, among all that its campaign ran.
-- variant_name: The variant in the fewest words that tell it from the campaign's others
SELECT campaign_key, unnest(iter_variant_names(list(codes)), recursive := true)
FROM (
    SELECT campaign_key, variant,
        arg_max(struct_pack(
            spawn_method := ran_spawn_method, spawn_strategy := ran_spawn_strategy, redistribution_method,
            redistribution_strategy := ran_redistribution_strategy, adr_pct, dist, next_dist, coding
        ), coding IS NOT NULL) AS codes
    FROM keyed_resizes
    GROUP BY campaign_key, variant
)
GROUP BY campaign_key;
