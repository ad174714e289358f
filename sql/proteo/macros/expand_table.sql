-- The columns of iter_expand for runs that are already in a table, a view or a DataFrame.
-- Example: CREATE VIEW mine AS FROM read_runs('examples/sample'); FROM iter.expand_table('mine')
CREATE MACRO expand_table(table_name, ignore_errors := false) AS TABLE
FROM query(iter_view_query('iterations', iter_table_name(table_name), {'ignore_errors': ignore_errors::BOOLEAN}, NULL));
