-- Each metric of whole runs, by workload and configuration. Resize timers are added up within a run first.
-- np: Processes in the first group
-- nc: Processes in the last group
WITH described AS (
    SELECT * EXCLUDE (run_id, value), iter_describe(list(value)) AS figures
    FROM (FROM run_variants) UNPIVOT INCLUDE NULLS (value FOR metric IN (t_total, t_malleability, t_spawn, t_redistribution))
    GROUP BY ALL
)
SELECT * EXCLUDE (figures), unnest(figures) FROM described ORDER BY workload, np, nc, sizes, variant, metric;
