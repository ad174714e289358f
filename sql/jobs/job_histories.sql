-- What the other job macros start from: each job's event times, and all that the state machine made of its events.
-- Example: FROM iter.job_histories('examples/events.csv')
-- job_id: The job, as the events name it
-- times: The job's event times
-- history: A struct, whose fields that end in _at are positions in times
CREATE MACRO job_histories(events) AS TABLE
SELECT job_id, list("time") AS times, iter_lifecycle(list(__iter_event)) AS history
FROM (SELECT *, row_number() OVER () AS __iter_row FROM query_table(events)) AS __iter_event
GROUP BY job_id;
