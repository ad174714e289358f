-- Whether each benchmark got slower between two sources of harness results. One process is one observation.
-- Example: FROM iter.bench_compare('examples/benchmarks/old', 'examples/benchmarks/new')
-- benchmark: Its name
-- params: Its parameters as one text; empty if it has none
-- n_old: Observations of the old side
-- n_new: Observations of the new side
-- ratio: New over old, of their geometric means, and for a rate old over new; above 1 is worse
-- ci_low: Lower end of its 95% interval, by Welch's method
-- ci_high: Upper end of that interval
-- p: Welch's p-value
-- p_adjusted: The same, corrected by Holm's method
-- verdict: slower, faster, same, inconclusive, added or removed
-- unit_of_replication: process, or iteration where a side has only one
-- note: What to know before trusting the verdict
-- has_failed: The benchmark failed on the new side, in some run at least
CREATE MACRO bench_compare(old, new, margin := 0.05, ignore_errors := false, metric := 'time') AS TABLE
WITH results AS MATERIALIZED (
    SELECT 'old' AS side, * EXCLUDE (metadata) FROM bench_runs(old, ignore_errors := ignore_errors)
    UNION ALL
    SELECT 'new', * EXCLUDE (metadata) FROM bench_runs(new, ignore_errors := ignore_errors)
), measured AS MATERIALIZED (
    SELECT side, run_id, process_idx, own.metric AS measure,
        list(CASE WHEN own.metric COLLATE C = 'time' THEN seconds ELSE coalesce(seconds, value) END ORDER BY iter_idx ASC)
            FILTER (own.metric COLLATE C = metric) AS amounts,
        count(seconds) = 0 AND iter_is_rate(own.metric, any_value(unit)) AS is_rate
    FROM (
        SELECT 'old' AS side, * FROM bench_expand(old, ignore_errors := ignore_errors)
        UNION ALL
        SELECT 'new', * FROM bench_expand(new, ignore_errors := ignore_errors)
    ) AS own
    WHERE NOT is_warmup
    GROUP BY side, run_id, process_idx, own.metric
), asked AS (
    SELECT CASE
        WHEN metric COLLATE C = 'time' THEN 'time'
        WHEN count(amounts) > 0 THEN 'cost'
        ELSE error(concat('no result has the metric ', metric, '; they have ', string_agg(DISTINCT measure, ', ' ORDER BY measure ASC)))
    END AS quantity
    FROM measured
), processes AS (
    SELECT side, run_id, amounts, is_rate FROM measured WHERE amounts IS NOT NULL
    UNION ALL
    SELECT side, run_id, [median_seconds], false FROM results WHERE status = 'summary_only' AND metric COLLATE C = 'time'
), by_side AS MATERIALIZED (
    SELECT encode(benchmark) AS name, encode(params) AS settings, side, any_value(harness) AS harness,
        coalesce(list(amounts) FILTER (amounts IS NOT NULL), []) AS processes, bool_or(is_rate) AS is_rate,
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
        {'old': before.processes, 'new': after.processes, 'quantity': CASE WHEN quantity = 'cost' AND coalesce(before.is_rate, after.is_rate) THEN 'rate' ELSE quantity END} AS sides,
        concat_ws('; ', nullif(before.remark, ''), nullif(after.remark, '')) AS remarks,
        CASE WHEN NOT (list_has_all(before.cpus, after.cpus) AND list_has_all(after.cpus, before.cpus)) THEN 'machines differ' END AS machines,
        coalesce(after.has_failed, false) AS new_has_failed
    FROM (FROM sided WHERE side = 'old') AS before FULL JOIN (FROM sided WHERE side = 'new') AS after USING (name, settings), asked
    -- Not every benchmark of a suite reports every other metric.
    WHERE quantity = 'time' OR len(before.processes) > 0 OR len(after.processes) > 0 OR after.has_failed
), judged AS (
    SELECT unnest(list({'name': name, 'settings': settings, 'remarks': remarks, 'machines': machines, 'has_failed': new_has_failed})) AS known,
        unnest(iter_compare(list(sides), margin::DOUBLE)) AS outcome
    FROM paired
)
SELECT decode(known.name) AS benchmark, decode(known.settings) AS params,
    outcome.n_old, outcome.n_new, outcome.ratio, outcome.ci_low, outcome.ci_high, outcome.p, outcome.p_adjusted,
    outcome.verdict, outcome.unit_of_replication,
    nullif(concat_ws('; ', nullif(known.remarks, ''), outcome.note, known.machines), '') AS note,
    known.has_failed
FROM judged
ORDER BY known.name ASC, known.settings ASC;
