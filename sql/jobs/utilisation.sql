-- Busy processors over time, from a table of jobs or segments. Jobs with no known start are left out.
-- Example: CREATE VIEW jobs AS FROM read_swf('examples/jobs.swf'); FROM iter.utilisation('jobs', bucket_s := 600, capacity := 64)
-- bucket_start: The start of a stretch of bucket_s seconds
-- proc_seconds: Processor-seconds used in it
-- busy_procs: Processors in use, on average
-- utilisation: busy_procs / capacity
CREATE MACRO utilisation(jobs, bucket_s := 3600, capacity := NULL) AS TABLE
WITH __iter_jobs AS (
    -- A table of the user's own need not have that column.
    FROM query_table(jobs)
    UNION ALL BY NAME
    SELECT NULL::STRUCT(start_time TIMESTAMP, end_time TIMESTAMP, proc_seconds DOUBLE)[] AS allocations WHERE false
), __iter_held AS (
    SELECT unnest(CASE
        WHEN allocations IS NOT NULL THEN list_transform(allocations, lambda own: {
            'since': epoch(own.start_time), 'until': epoch(own.end_time), 'proc_seconds': own.proc_seconds
        })
        WHEN requeued_s > 0 THEN error('a job was requeued, and only the column allocations says when it ran; keep that column')
        -- A job that is still running counts as far as the log has seen it. Where the clocks went back, its end looks too early.
        ELSE [{
            'since': epoch(start_time),
            'until': greatest(epoch(end_time), epoch(start_time) + run_s + coalesce(paused_s, 0)),
            'proc_seconds': proc_seconds::DOUBLE
        }]
    END, recursive := true)
    FROM __iter_jobs
), __iter_spans AS (
    FROM __iter_held WHERE if(bucket_s > 0, proc_seconds > 0, error('bucket_s must be a number of seconds above 0'))
), __iter_changes AS MATERIALIZED (
    -- A job changes the load twice, so the work does not grow with the number of buckets that it spans.
    SELECT bucket, fsum(change) AS lasting, fsum(change * ((bucket + 1) * bucket_s - moment)) AS within
    FROM (
        SELECT *, floor(moment / bucket_s)::BIGINT AS bucket
        FROM (
            SELECT unnest([since, until]) AS moment, unnest([1, -1]) * proc_seconds::DOUBLE / (until - since) AS change
            FROM __iter_spans WHERE until > since
        )
    )
    GROUP BY bucket
)
SELECT make_timestamp((bucket * bucket_s * 1e6)::BIGINT) AS bucket_start,
    greatest(0, coalesce(within, 0) + bucket_s * coalesce(fsum(lasting) OVER (ORDER BY bucket ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)) AS proc_seconds,
    proc_seconds / bucket_s AS busy_procs,
    busy_procs / nullif(capacity::DOUBLE, 0) AS utilisation
FROM (SELECT unnest(generate_series(min(bucket), max(bucket))) AS bucket FROM __iter_changes) LEFT JOIN __iter_changes USING (bucket)
ORDER BY bucket ASC;
