-- The resource history: a row for each stretch in which a job's phase, state and allocation did not change.
-- Example: FROM iter.job_stretches('examples/events.csv')
-- job_id: The job, as the events name it
-- stretch_idx: The stretch's position in its job, from 0
-- phase_idx: The phase, from 0; NULL before the first start
-- state: The state during the stretch
-- start_time: When the stretch began
-- end_time: When it ended; NULL if it has not
-- duration_s: Its seconds
-- resources: The allocation, while the job runs or is paused
CREATE MACRO job_stretches(events) AS TABLE
SELECT job_id, stretch_idx, stretch.phase_idx, stretch.state, times[stretch.first_at] AS start_time, times[stretch.last_at] AS end_time,
    stretch.duration_s, stretch.resources
FROM (
    SELECT job_id, times, unnest(history.stretches) AS stretch, generate_subscripts(history.stretches, 1) - 1 AS stretch_idx
    FROM iter.main.job_histories(events)
)
ORDER BY job_id ASC NULLS LAST, stretch_idx ASC;
