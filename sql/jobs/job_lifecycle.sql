-- A row for each job in a table of events: job_id, time, state and, optionally, resources.
-- Example: FROM iter.job_lifecycle('examples/events.csv')
-- job_id: The job, as the events name it
-- state: The state after the last event
-- submit_time: When the job was first submitted
-- start_time: When it first started; NULL if it never did
-- end_time: When it ended; NULL if it has not
-- wait_s: Seconds from submission to the first start
-- run_s: Seconds running
-- paused_s: Seconds suspended or swapped out
-- requeued_s: Seconds back in the queue after the first start
-- turnaround_s: Seconds from submission to the end
-- phases: Phases begun
-- visited_resources: Each resource that the job ran on, and its ancestors by the slashes in its name
-- started_on: The first resource of each start
-- invalid_transitions: Each transition that should not happen, with its time
-- dcworms_wait_s: The waiting time as DCworms gives it: from submission to the latest start or resume
-- dcworms_completion_s: The completion time as DCworms gives it: the running time that it does not lose
CREATE MACRO job_lifecycle(events) AS TABLE
SELECT job_id, state, times[submit_at] AS submit_time, times[start_at] AS start_time, times[end_at] AS end_time,
    * EXCLUDE (job_id, state, times, submit_at, start_at, end_at, length, stretches)
FROM (SELECT job_id, times, unnest(history) FROM iter.main.job_histories(events))
ORDER BY job_id ASC NULLS LAST;
