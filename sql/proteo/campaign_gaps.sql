-- What a campaign lacks or holds twice.
-- gap: missing_repetitions, missing_variant or duplicate_run
-- n: How many runs there are
-- expected: The most common number of repetitions in the workload; 1 for a duplicate
-- duplicate_of: The first run with the same measurements
WITH configured AS MATERIALIZED (
    SELECT run_id, workload, sizes, np, nc, variant FROM run_variants
), repeated AS MATERIALIZED (
    SELECT workload, sizes, np, nc, variant, count(*) AS n FROM configured GROUP BY ALL
), usual AS (
    SELECT workload, arg_max(n, (configurations, n)) AS expected
    FROM (SELECT workload, n, count(*) AS configurations FROM repeated GROUP BY ALL)
    GROUP BY workload
), tried AS MATERIALIZED (
    SELECT workload, np, nc, variant FROM variants
), copies AS (
    SELECT run_id, min(run_id) OVER same AS duplicate_of, count(*) OVER same AS n
    FROM (SELECT run_id, hash("Groups", T_iter, T_spawn, T_SR, T_AR, T_total) AS measurements FROM runs)
    WINDOW same AS (PARTITION BY measurements)
)
SELECT 'missing_repetitions' AS gap, * FROM repeated JOIN usual USING (workload) WHERE n < expected
UNION ALL BY NAME
SELECT 'missing_variant' AS gap, *, np || '>' || nc AS sizes, 0::BIGINT AS n
FROM (SELECT DISTINCT workload, np, nc FROM tried)
JOIN (SELECT DISTINCT workload, variant FROM tried) USING (workload)
JOIN usual USING (workload)
ANTI JOIN tried USING (workload, np, nc, variant)
UNION ALL BY NAME
SELECT 'duplicate_run' AS gap, *, 1::BIGINT AS expected FROM configured JOIN copies USING (run_id) WHERE run_id > duplicate_of
ORDER BY ALL;
