-- The CREATE VIEW statements that define every table and view over one source, by its absolute path.
-- Example: FROM iter.view_sql('examples/sample')
-- sql: One statement
CREATE MACRO view_sql(source, ignore_errors := false) AS TABLE
SELECT 'CREATE OR REPLACE VIEW ' || view.name || ' AS ' || view.query || ';' AS sql
FROM (SELECT unnest(iter_view_definitions(source, ignore_errors)) AS view);
