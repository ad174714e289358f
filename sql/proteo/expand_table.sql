-- The columns of iter_expand for runs that are already in a table, a view or a DataFrame.
-- Example: CREATE VIEW mine AS FROM read_runs('examples/sample'); FROM iter.expand_table('mine')
CREATE MACRO expand_table(table_name, ignore_errors := false) AS TABLE
SELECT unnest(iter_iterations_of_run(table_name, __iter_id, __iter_run, ignore_errors, NULL), max_depth := 2)
FROM (SELECT row_number() OVER () - 1 AS __iter_id, __iter_run FROM query_table(table_name) AS __iter_run);
