-- What a campaign lacks, holds twice, or pools although it should not.
-- gap: missing_repetitions, missing_variant, duplicate_run or mixed_sources
-- n: How many runs there are. A run that is stored twice counts once
-- expected: The most common number of repetitions in the workload; 1 for a duplicate
-- duplicate_of: The first run with the same measurements
-- n_excluded: Further runs that were left out, as they have a negative timer
-- detail: For mixed_sources, the files that differ most
WITH configurations AS MATERIALIZED (
    SELECT hash(encode(campaign), workload, setup, sizes, variant) AS configuration_key,
        any_value(COLUMNS(['campaign', 'workload', 'setup', 'measuring', 'sizes', 'np', 'nc', 'variant'])),
        any_value(hash(encode(campaign), workload)) AS workload_key
    FROM run_facts
    GROUP BY ALL
), named AS (
    SELECT campaign_key, variant, array_to_string(list_select(list(coalesce(variant_name, part)), list_grade_up(list(position), 'ASC')), '; ') AS variant_name
    FROM (
        SELECT *, unnest(string_split(variant, '; ')) AS part, generate_subscripts(string_split(variant, '; '), 1) AS position
        FROM (SELECT DISTINCT hash(encode(campaign)) AS campaign_key, variant FROM configurations)
    ) LEFT JOIN (SELECT campaign_key, variant AS part, variant_name FROM variant_names) USING (campaign_key, part)
    GROUP BY campaign_key, variant
), repeated AS MATERIALIZED (
    SELECT * EXCLUDE (campaign_key, measuring)
    FROM (SELECT *, hash(encode(campaign)) AS campaign_key FROM configurations) JOIN named USING (campaign_key, variant)
    JOIN (
        SELECT configuration_key, count(*) FILTER (NOT is_excluded) AS n, count(*) FILTER (is_excluded) AS n_excluded
        FROM keyed_runs ANTI JOIN copies USING (run_id)
        GROUP BY configuration_key
    ) USING (configuration_key)
), usual AS MATERIALIZED (
    SELECT workload_key, arg_max(total, (frequency, total)) AS expected
    FROM (SELECT workload_key, n + n_excluded AS total, count(*) AS frequency FROM repeated GROUP BY ALL)
    GROUP BY workload_key
), tried AS MATERIALIZED (
    SELECT any_value(COLUMNS(['workload', 'np', 'nc', 'direction', 'variant', 'campaign', 'cell_key', 'variant_name'])),
        CASE WHEN min(hash(setup)) = max(hash(setup)) THEN any_value(setup) ELSE any_value(conditions) END AS setup,
        any_value(hash(campaign_key, workload, measuring)) AS series_key, any_value(hash(encode(campaign), workload)) AS workload_key
    FROM keyed_resizes JOIN variant_names USING (campaign_key, variant)
    GROUP BY variant_key
), untried AS (
    -- A variant is missed only in the direction in which the campaign ran it.
    SELECT *, np || '>' || nc AS sizes, 0::BIGINT AS n
    FROM (SELECT DISTINCT * EXCLUDE (variant, variant_name) FROM tried)
    JOIN (SELECT DISTINCT series_key, direction, variant, variant_name FROM tried) USING (series_key, direction)
    JOIN usual USING (workload_key)
    ANTI JOIN tried USING (cell_key, variant)
), twins AS (
    SELECT run_id, configuration_key, min(run_id) OVER same AS duplicate_of, count(*) OVER same AS n, 1::BIGINT AS expected
    FROM keyed_runs
    WINDOW same AS (PARTITION BY fingerprint)
    QUALIFY run_id > duplicate_of
), gaps AS (
    SELECT 'missing_repetitions' AS gap, * FROM repeated JOIN usual USING (workload_key) WHERE n < expected
    UNION ALL BY NAME
    SELECT 'missing_variant' AS gap, * FROM untried
    UNION ALL BY NAME
    SELECT 'duplicate_run' AS gap, * FROM twins JOIN (SELECT * EXCLUDE (n, n_excluded) FROM repeated) USING (configuration_key)
    UNION ALL BY NAME
    SELECT 'mixed_sources' AS gap, * FROM repeated JOIN usual USING (workload_key)
    JOIN mixed_sources USING (configuration_key)
)
SELECT gap, workload, sizes, np, nc, variant, n, expected, run_id, duplicate_of, campaign, setup, variant_name, n_excluded, detail
FROM gaps
ORDER BY encode(gap) ASC, encode(campaign) ASC NULLS LAST, (encode(workload), encode(sizes), encode(variant), encode(setup), run_id) ASC;
