-- Each resource that each job visited, with its ancestors by a table of name and parent.
-- Example: FROM iter.job_resources('examples/events.csv', 'examples/resources.csv')
-- job_id: The job, as the events name it
-- resource: A resource that the job ran on, or one above such a resource
CREATE MACRO job_resources(events, resource_tree) AS TABLE
WITH RECURSIVE __iter_visited AS (
    SELECT job_id, unnest(history.visited_resources) AS resource FROM iter.main.job_histories(events)
    UNION
    SELECT __iter_visited.job_id, tree.parent::VARCHAR
    FROM __iter_visited JOIN query_table(resource_tree) AS tree ON tree.name::VARCHAR = __iter_visited.resource
    WHERE tree.parent IS NOT NULL
)
FROM __iter_visited ORDER BY job_id ASC NULLS LAST, encode(resource) ASC;
