-- What changed between two campaigns: a row for each workload, cell, variant and metric. One run is one observation.
-- Example: FROM iter.compare_campaigns('examples/sample', 'examples/sample')
-- workload: Granularity, DR to six digits, and each stage's type, time and bytes
-- np: Processes before the resize
-- nc: Processes after it
-- variant: Methods, strategies, adr_pct and placement as one label
-- metric: What is measured, such as t_spawn, t_malleability or t_total
-- n_old: Observations of the old side
-- n_new: Observations of the new side
-- ratio: New time over old, of their geometric means; above 1 is slower
-- ci_low: Lower end of its 95% interval, by Welch's method
-- ci_high: Upper end of that interval
-- p: Welch's p-value
-- p_adjusted: The same, corrected by Holm's method
-- verdict: slower, faster, same, inconclusive, added or removed
-- unit_of_replication: process, or iteration where a side has only one
-- note: What to know before trusting the verdict
-- campaign: Where a side holds several campaigns, they are matched by this name; otherwise NULL
-- setup: Planned iterations, Rigid, Capture_Method and each size's FactorS, as far as the compared runs share them
-- cell: The processes before and after the resize, as 2→8
-- variant_name: The variant in the fewest words that tell it from the others of both sides
-- n_excluded: Resizes of both sides that were left out, as their runs have a negative timer
-- old_value: The geometric mean of the old side
-- new_value: That of the new side
CREATE MACRO compare_campaigns(old, new, margin := 0.05, ignore_errors := false, repair := false, dialect := NULL, include_negative := false, running := false, dead := NULL, accept := NULL, condition := NULL, metric := NULL) AS TABLE
WITH __iter_observed AS (
    SELECT false AS is_new, * FROM $database.main.resize_metrics(
        $old, ignore_errors := $ignore_errors, repair := $repair, dialect := $dialect, include_negative := $include_negative,
        running := $running, dead := $dead, accept := $accept, condition := $condition, metric := $metric
    )
    UNION ALL
    SELECT true, * FROM $database.main.resize_metrics(
        $new, ignore_errors := $ignore_errors, repair := $repair, dialect := $dialect, include_negative := $include_negative,
        running := $running, dead := $dead, accept := $accept, condition := $condition, metric := $metric
    )
), __iter_tried AS MATERIALIZED (
    SELECT false AS is_new, * FROM $database.main.variants(
        $old, ignore_errors := $ignore_errors, repair := $repair, dialect := $dialect, include_negative := $include_negative,
        running := $running, dead := $dead, accept := $accept, condition := $condition
    )
    UNION ALL
    SELECT true, * FROM $database.main.variants(
        $new, ignore_errors := $ignore_errors, repair := $repair, dialect := $dialect, include_negative := $include_negative,
        running := $running, dead := $dead, accept := $accept, condition := $condition
    )
), __iter_matching AS (
    SELECT max(campaigns) > 1 AS by_name FROM (SELECT count(DISTINCT hash(encode(campaign))) AS campaigns FROM __iter_tried GROUP BY is_new)
), __iter_by_run AS (
    SELECT hash(CASE WHEN by_name THEN encode(campaign) END, workload, np, nc, variant) AS variant_key,
        conditions, metric, is_new, run_id, setup, list(value) AS times, max(value) AS longest
    FROM __iter_observed, __iter_matching
    GROUP BY ALL
), __iter_paired AS (
    -- A step that neither side performed has no row.
    SELECT variant_key, conditions, metric, CASE WHEN min(setup) = max(setup) THEN min(setup) ELSE conditions END AS setup,
        {'old': list({'amounts': times}) FILTER (NOT is_new), 'new': list({'amounts': times}) FILTER (is_new)} AS sides
    FROM __iter_by_run
    GROUP BY variant_key, conditions, metric
    HAVING max(longest) > 0
), __iter_judged AS (
    SELECT metric, unnest(list(variant_key)) AS variant_key, unnest(list(conditions)) AS compared, unnest(list(setup)) AS setup,
        unnest(iter_compare(list(sides), $margin::DOUBLE, 'median')) AS outcome
    FROM __iter_paired GROUP BY metric
), __iter_named AS (
    SELECT unnest(iter_variant_names(list(codes)), recursive := true)
    FROM (SELECT arg_max(__iter_tried, coding IS NOT NULL) AS codes FROM __iter_tried GROUP BY variant)
), __iter_described AS (
    SELECT hash(CASE WHEN by_name THEN encode(campaign) END, workload, np, nc, variant) AS variant_key, conditions,
        any_value(CASE WHEN by_name THEN campaign END) AS matched, any_value(COLUMNS(['workload', 'np', 'nc', 'variant', 'cell'])),
        sum(n_excluded)::BIGINT AS n_excluded
    FROM __iter_tried, __iter_matching
    GROUP BY variant_key, conditions
)
SELECT workload, np, nc, variant, metric, outcome.* EXCLUDE (old_value, new_value),
    matched AS campaign, setup, cell, variant_name, n_excluded, outcome.old_value, outcome.new_value
FROM __iter_judged JOIN __iter_described USING (variant_key) JOIN __iter_named USING (variant)
-- For t_total, the plan comes before the conditions.
WHERE compared = conditions OR (starts_with(compared, 'iters ') AND suffix(compared, ', ' || conditions))
ORDER BY encode(matched) ASC NULLS LAST, (encode(workload), np, nc, encode(setup), encode(variant), encode(metric)) ASC;
