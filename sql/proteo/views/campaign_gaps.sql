-- What a campaign lacks, holds twice, or pools although it should not.
-- gap: missing_repetitions, missing_variant, duplicate_run or mixed_sources
-- n: How many runs there are
-- expected: The most common number of repetitions in the workload; 1 for a duplicate
-- duplicate_of: The first run with the same measurements
-- n_excluded: Further runs that were left out, as they have a negative timer
-- detail: For mixed_sources, the files that differ most
WITH configured AS MATERIALIZED (
    SELECT run_id, workload, sizes, np, nc, variant, campaign, setup, variant_name, is_excluded, t_total, t_malleability,
        hash(encode(campaign), workload) AS workload_key, hash(encode(campaign), workload, setup, sizes, variant) AS configuration_key
    FROM run_variants
), repeated AS MATERIALIZED (
    SELECT * EXCLUDE (run_id, is_excluded, t_total, t_malleability),
        count(*) FILTER (NOT is_excluded) AS n, count(*) FILTER (is_excluded) AS n_excluded
    FROM configured
    GROUP BY ALL
), usual AS MATERIALIZED (
    SELECT workload_key, arg_max(total, (configurations, total)) AS expected
    FROM (SELECT workload_key, n + n_excluded AS total, count(*) AS configurations FROM repeated GROUP BY ALL)
    GROUP BY workload_key
), tried AS MATERIALIZED (
    SELECT workload, np, nc, direction, variant, labels.campaign, labels.setup, labels.variant_name,
        keys.cell AS cell_key, keys.series AS series_key, hash(encode(labels.campaign), workload) AS workload_key
    FROM contenders
), untried AS (
    -- A variant is missed only in the direction in which the campaign ran it.
    SELECT *, np || '>' || nc AS sizes, 0::BIGINT AS n
    FROM (SELECT DISTINCT * EXCLUDE (variant, variant_name) FROM tried)
    JOIN (SELECT DISTINCT series_key, direction, variant, variant_name FROM tried) USING (series_key, direction)
    JOIN usual USING (workload_key)
    ANTI JOIN tried USING (cell_key, variant)
), copies AS (
    SELECT run_id, min(run_id) OVER same AS duplicate_of, count(*) OVER same AS n
    FROM (SELECT run_id, hash("Groups", T_iter, T_spawn, T_SR, T_AR, T_total) AS measurements FROM runs)
    WINDOW same AS (PARTITION BY measurements)
), filed AS (
    -- In stored runs, the repetitions of an id start again where the runs of another folder were added.
    SELECT run_id, filename, config_id,
        coalesce(repetition <= lag(repetition) OVER (PARTITION BY hash(encode(filename)), config_id ORDER BY run_id ASC), false) AS starts_again
    FROM filed_groups
    WHERE group_idx = 0
), placed AS (
    SELECT run_id, filename, config_id,
        count(*) FILTER (starts_again) OVER (PARTITION BY hash(encode(filename)), config_id ORDER BY run_id ASC) AS round
    FROM filed
), by_file AS (
    SELECT configuration_key, metric, hash(encode(filename), config_id, round) AS file_key,
        CASE WHEN config_id IS NULL OR suffix(lower(filename), '_global.out') THEN filename
            ELSE printf('%s (R%d, from run %d on)', filename, config_id, min(run_id)) END AS place,
        list(value) AS sample, median(value) AS median
    FROM (
        SELECT * FROM configured JOIN placed USING (run_id) WHERE campaign IS NULL AND NOT is_excluded
    ) UNPIVOT (value FOR metric IN (t_total, t_malleability))
    GROUP BY configuration_key, metric, file_key, filename, config_id
), mixed AS (
    -- Times clearly differ where the test leaves no doubt of a tenth, or little doubt of a half.
    SELECT configuration_key, metric, max(median) / nullif(min(median), 0) AS ratio,
        iter_contest(list(sample), 'ranks', 0.05, 0)[1].kruskal_p AS p,
        printf('median %s is %.3g s in %s but %.3g s in %s; give each a campaign', metric,
            min(median), arg_min(place, median), max(median), arg_max(place, median)) AS detail
    FROM by_file
    GROUP BY configuration_key, metric
    HAVING count(*) > 1 AND ((p < 0.001 AND ratio > 1.1) OR (p < 0.05 AND ratio > 1.5))
), gaps AS (
    SELECT 'missing_repetitions' AS gap, * FROM repeated JOIN usual USING (workload_key) WHERE n < expected
    UNION ALL BY NAME
    SELECT 'missing_variant' AS gap, * FROM untried
    UNION ALL BY NAME
    SELECT 'duplicate_run' AS gap, *, 1::BIGINT AS expected FROM configured JOIN copies USING (run_id) WHERE run_id > duplicate_of
    UNION ALL BY NAME
    SELECT 'mixed_sources' AS gap, * FROM repeated JOIN usual USING (workload_key)
    JOIN (SELECT configuration_key, arg_max(detail, ratio) AS detail FROM mixed GROUP BY ALL) USING (configuration_key)
)
SELECT gap, workload, sizes, np, nc, variant, n, expected, run_id, duplicate_of, campaign, setup, variant_name, n_excluded, detail
FROM gaps
ORDER BY encode(gap) ASC, encode(campaign) ASC NULLS LAST, (encode(workload), encode(sizes), encode(variant), encode(setup), run_id) ASC;
