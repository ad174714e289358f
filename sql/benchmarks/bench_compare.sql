-- Whether each benchmark got slower between two sources of harness results. One process is one observation.
-- Example: FROM iter.bench_compare('examples/benchmarks/old', 'examples/benchmarks/new')
-- benchmark: Its name
-- params: Its parameters as one text; empty if it has none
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
CREATE MACRO bench_compare(old, new, margin := 0.05, ignore_errors := false) AS TABLE
WITH results AS MATERIALIZED (
    SELECT 'old' AS side, * EXCLUDE (metadata) FROM bench_runs(old, ignore_errors := ignore_errors)
    UNION ALL
    SELECT 'new', * EXCLUDE (metadata) FROM bench_runs(new, ignore_errors := ignore_errors)
), processes AS (
    SELECT side, run_id, process_idx, list(seconds ORDER BY iter_idx ASC) AS seconds
    FROM (
        SELECT 'old' AS side, * FROM bench_expand(old, ignore_errors := ignore_errors)
        UNION ALL
        SELECT 'new', * FROM bench_expand(new, ignore_errors := ignore_errors)
    )
    WHERE metric COLLATE C = 'time' AND NOT is_warmup
    GROUP BY ALL
    UNION ALL
    SELECT side, run_id, 0, [median_seconds] FROM results WHERE status = 'summary_only'
), by_side AS (
    SELECT encode(benchmark) AS name, encode(params) AS settings, side,
        coalesce(list(seconds) FILTER (seconds IS NOT NULL), []) AS processes, list(DISTINCT cpu) FILTER (cpu IS NOT NULL) AS cpus,
        concat_ws('; ', max(CASE WHEN status = 'error' THEN 'failed (' || side || ')' END), max(CASE WHEN status = 'skipped' THEN 'skipped (' || side || ')' END)) AS remark
    FROM results LEFT JOIN processes USING (side, run_id)
    GROUP BY name, settings, side
), paired AS (
    SELECT name, settings, {'old': before.processes, 'new': after.processes} AS sides,
        concat_ws('; ', nullif(before.remark, ''), nullif(after.remark, '')) AS remark,
        CASE WHEN NOT (list_has_all(before.cpus, after.cpus) AND list_has_all(after.cpus, before.cpus)) THEN 'machines differ' END AS machines
    FROM (FROM by_side WHERE side = 'old') AS before FULL JOIN (FROM by_side WHERE side = 'new') AS after USING (name, settings)
), judged AS (
    SELECT unnest(list({'name': name, 'settings': settings, 'remark': remark, 'machines': machines})) AS known,
        unnest(iter_compare(list(sides), margin::DOUBLE)) AS outcome
    FROM paired
)
SELECT decode(known.name) AS benchmark, decode(known.settings) AS params,
    outcome.* REPLACE (nullif(concat_ws('; ', nullif(known.remark, ''), outcome.note, known.machines), '') AS note)
FROM judged
ORDER BY known.name ASC, known.settings ASC;
