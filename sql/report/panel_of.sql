-- Which runs can share a figure: those of one campaign and workload that were timed alike, as long as no cell comes twice.
-- A cell comes twice if it ran under two sets of factors. The panel with the most runs is the first.
WITH by_conditions AS (
    SELECT hash(encode(campaign), workload, conditions) AS conditions_key, any_value(hash(encode(campaign), workload, measuring)) AS series_key,
        list(DISTINCT sizes) AS sequences, count(*) AS runs, min(run_id) AS first_run
    FROM run_facts
    GROUP BY ALL
), layered AS (
    SELECT series_key, unnest(own, recursive := true), unnest(iter_layers(own)) AS layer
    FROM (SELECT series_key, list(struct_pack(conditions_key, runs, first_run, sequences)) AS own FROM by_conditions GROUP BY series_key)
), totalled AS (
    SELECT conditions_key, sum(runs) OVER same AS all_runs, min(first_run) OVER same AS earliest, max(layer) OVER (PARTITION BY series_key) > 0 AS is_layered
    FROM layered
    WINDOW same AS (PARTITION BY series_key, layer)
)
SELECT conditions_key, dense_rank() OVER (ORDER BY all_runs DESC, earliest ASC) AS panel, is_layered FROM totalled;
