-- Wait and bounded slowdown by job size, in classes that double, from a table of jobs.
-- Example: CREATE VIEW jobs AS FROM read_sacct('examples/jobs.sacct'); FROM iter.wait_by_size('jobs')
-- min_procs: The smallest size in the class; NULL for jobs of unknown size
-- max_procs: The largest
-- n_jobs: Jobs in the class
-- n_wait: Those that started, with a known wait
-- median_wait_s: Their median wait
-- mean_wait_s: Their mean wait
-- n_slowdown: Those that have also ended
-- median_bounded_slowdown: Their median of max(1, (wait_s + run_s) / max(run_s, threshold_s))
-- mean_bounded_slowdown: Their mean of the same
CREATE MACRO wait_by_size(jobs, threshold_s := 10) AS TABLE
SELECT size_class // 2 + 1 AS min_procs, size_class AS max_procs, count(*) AS n_jobs,
    count(waited) AS n_wait, median(waited) AS median_wait_s, avg(waited) AS mean_wait_s,
    count(slowdown) AS n_slowdown, median(slowdown) AS median_bounded_slowdown, avg(slowdown) AS mean_bounded_slowdown
FROM (
    SELECT CASE WHEN procs > 0 THEN pow(2, ceil(log2(procs)))::BIGINT END AS size_class,
        CASE WHEN start_time IS NOT NULL THEN wait_s END AS waited,
        CASE WHEN end_time IS NOT NULL AND waited + run_s IS NOT NULL THEN greatest(1, (waited + run_s)::DOUBLE / nullif(greatest(run_s, threshold_s), 0)) END AS slowdown
    FROM query_table(jobs)
)
GROUP BY size_class
ORDER BY size_class ASC NULLS LAST;
