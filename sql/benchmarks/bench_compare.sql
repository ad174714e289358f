-- Whether each benchmark got slower between two sources of harness results. One process is one observation.
-- Example: FROM iter.bench_compare('examples/benchmarks/old', 'examples/benchmarks/new')
-- benchmark: Its name
-- params: Its parameters as one text; empty if it has none
-- n_old: Observations of the old side
-- n_new: Observations of the new side
-- ratio: New over old, of their geometric means, and where higher is better old over new; above 1 is worse
-- ci_low: Lower end of its 95% interval, by Welch's method
-- ci_high: Upper end of that interval
-- p: Welch's p-value
-- p_adjusted: The same, corrected by Holm's method
-- verdict: slower, faster, same, inconclusive, added or removed
-- unit_of_replication: process, or iteration where a side has only one
-- note: What to know before trusting the verdict
-- has_failed: The benchmark failed on the new side, in some run at least
-- old_value: The geometric mean of the old side's observations
-- new_value: That of the new side's
-- unit: Of those two. Times are in seconds
CREATE MACRO bench_compare(old, new, margin := 0.05, ignore_errors := false, metric := 'time', higher_is_better := NULL, statistic := 'median', accept := NULL) AS TABLE
WITH results AS MATERIALIZED (
    SELECT 'old' AS side, * EXCLUDE (metadata) FROM bench_runs($old, ignore_errors := $ignore_errors, accept := $accept::VARCHAR[])
    UNION ALL
    SELECT 'new', * EXCLUDE (metadata) FROM bench_runs($new, ignore_errors := $ignore_errors, accept := $accept::VARCHAR[])
), overlap AS (
    SELECT min(file) AS file FROM (SELECT DISTINCT side, file FROM results) GROUP BY iter_file_identity(file) HAVING count(DISTINCT side) > 1
), measured AS MATERIALIZED (
    SELECT side, run_id, measure,
        list(amount ORDER BY process_idx ASC, iter_idx ASC) FILTER (is_asked) AS amounts,
        any_value(CASE WHEN measure = 'time' THEN false ELSE higher_is_better END) AS is_higher_better,
        any_value(CASE WHEN seconds IS NULL THEN unit WHEN is_rate THEN 'ops/s' ELSE 's' END) AS unit
    FROM (
        SELECT *, metric COLLATE C AS measure, iter_metric_name(metric) COLLATE C = iter_metric_name($metric) AS is_asked,
            measure <> 'time' AND coalesce(starts_with(unit, 'ops/'), false) AS is_rate,
            CASE WHEN measure = 'time' THEN seconds ELSE coalesce(CASE WHEN is_rate THEN 1 / seconds ELSE seconds END, value) END AS amount
        FROM (
            SELECT 'old' AS side, * FROM bench_expand($old, ignore_errors := $ignore_errors, accept := $accept::VARCHAR[])
            UNION ALL
            SELECT 'new', * FROM bench_expand($new, ignore_errors := $ignore_errors, accept := $accept::VARCHAR[])
        )
        WHERE NOT is_warmup
    )
    -- Each of hyperfine's runs is a process with one value, so its minimum is taken over a file's runs.
    GROUP BY side, run_id, measure, CASE WHEN harness = 'hyperfine' AND $statistic = 'min' THEN 0 ELSE process_idx END
), asked AS (
    SELECT CASE
        WHEN (SELECT count(*) FROM overlap) > 0 THEN error((SELECT min(file) FROM overlap) || ' is on both sides, which would hide a change')
        WHEN iter_metric_name($metric) COLLATE C = 'time' THEN 'time'
        WHEN count(amounts) = 0
            THEN error(concat('no result has the metric ', $metric, '; they have ', string_agg(DISTINCT measure, ', ' ORDER BY measure ASC)))
        WHEN $higher_is_better IS NULL AND count(DISTINCT is_higher_better) FILTER (amounts IS NOT NULL) <> 1
            THEN error(concat('the results do not say which way ', $metric, ' is better; give higher_is_better := true or false'))
        ELSE 'cost'
    END AS quantity,
    coalesce($higher_is_better::BOOLEAN, bool_or(is_higher_better) FILTER (amounts IS NOT NULL), false) AS is_higher_better
    FROM measured
), processes AS (
    SELECT side, run_id, {'amounts': amounts, 'mean': NULL, 'stddev': NULL, 'n': NULL} AS process, unit FROM measured WHERE amounts IS NOT NULL
    UNION ALL
    SELECT side, run_id, {'amounts': [median_seconds], 'mean': summary_mean, 'stddev': summary_stddev, 'n': summary_n}, 's'
    FROM results
    WHERE CASE
        WHEN status <> 'summary_only' OR iter_metric_name($metric) COLLATE C <> 'time' THEN false
        WHEN $statistic = 'min' THEN error(file || ' holds no values, so no minimum can be taken; save them, or compare medians')
        ELSE true
    END
), by_side AS MATERIALIZED (
    SELECT encode(benchmark) AS name, encode(params) AS settings, side, any_value(harness) AS harness,
        coalesce(list(process) FILTER (process IS NOT NULL), []) AS processes, min(unit) AS unit,
        list(DISTINCT cpu) FILTER (cpu IS NOT NULL) AS cpus,
        bool_or(status = 'error' OR n_failed > 0) AS has_failed, bool_or(status = 'skipped') AS is_skipped
    FROM results LEFT JOIN processes USING (side, run_id)
    GROUP BY name, settings, side
), lone AS MATERIALIZED (
    FROM by_side QUALIFY count(*) OVER (PARTITION BY name, settings) = 1
), stood_for AS MATERIALIZED (
    -- Go does not print the whole name of a benchmark that ends early. It then stands for all that its side lacks of that name.
    SELECT ended.* REPLACE (other.settings AS settings), ended.settings AS printed
    FROM lone AS ended
    JOIN lone AS other ON other.name = ended.name AND other.side <> ended.side
    WHERE ended.harness = 'go' AND (ended.has_failed OR ended.is_skipped) AND len(ended.processes) = 0 AND len(other.processes) > 0
        AND iter_go_covers(decode(ended.settings), decode(other.settings))
    QUALIFY row_number() OVER (PARTITION BY other.name, other.settings ORDER BY ended.settings DESC) = 1
), sided AS MATERIALIZED (
    SELECT *, concat_ws('; ', CASE WHEN has_failed THEN 'failed (' || side || ')' END, CASE WHEN is_skipped THEN 'skipped (' || side || ')' END) AS remark
    FROM (
        FROM by_side ANTI JOIN (SELECT name, printed AS settings, side FROM stood_for) USING (name, settings, side)
        UNION ALL
        SELECT * EXCLUDE (printed) FROM stood_for
    )
), paired AS (
    SELECT name, settings,
        {'old': before.processes, 'new': after.processes, 'quantity': CASE WHEN is_higher_better THEN 'rate' ELSE quantity END} AS sides,
        coalesce(after.unit, before.unit) AS unit,
        concat_ws('; ', nullif(before.remark, ''), nullif(after.remark, '')) AS remarks,
        CASE WHEN NOT (list_has_all(before.cpus, after.cpus) AND list_has_all(after.cpus, before.cpus)) THEN 'machines differ' END AS machines,
        coalesce(after.has_failed, false) AS new_has_failed
    FROM (FROM sided WHERE side = 'old') AS before FULL JOIN (FROM sided WHERE side = 'new') AS after USING (name, settings), asked
    -- Not every benchmark of a suite reports every other metric.
    WHERE quantity = 'time' OR len(before.processes) > 0 OR len(after.processes) > 0 OR after.has_failed
), judged AS (
    SELECT unnest(list({'name': name, 'settings': settings, 'remarks': remarks, 'machines': machines, 'has_failed': new_has_failed, 'unit': unit})) AS known,
        unnest(iter_compare(list(sides), $margin::DOUBLE, $statistic)) AS outcome
    FROM paired
)
SELECT decode(known.name) AS benchmark, decode(known.settings) AS params,
    outcome.n_old, outcome.n_new, outcome.ratio, outcome.ci_low, outcome.ci_high, outcome.p, outcome.p_adjusted,
    outcome.verdict, outcome.unit_of_replication,
    nullif(concat_ws('; ', nullif(known.remarks, ''), outcome.note, known.machines), '') AS note,
    known.has_failed, outcome.old_value, outcome.new_value, known.unit
FROM judged
ORDER BY known.name ASC, known.settings ASC;
