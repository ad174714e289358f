-- The CREATE VIEW statements that define every table and view over one source, by its absolute path.
-- Example: FROM iter.view_sql('examples/sample')
-- sql: One statement
CREATE MACRO view_sql(source, ignore_errors := false, repair := false, dialect := NULL, include_negative := false, running := false, dead := NULL, accept := NULL, condition := NULL) AS TABLE
SELECT 'CREATE OR REPLACE VIEW ' || view.name || ' AS ' || view.stored_query || ';' AS sql
FROM (
    SELECT unnest(iter_view_definitions(source, {
        'ignore_errors': ignore_errors::BOOLEAN, 'repair': repair::BOOLEAN, 'dialect': dialect::VARCHAR,
        'include_negative': include_negative::BOOLEAN, 'running': running::BOOLEAN, 'dead': dead::VARCHAR, 'accept': accept::VARCHAR[],
        'condition': condition::VARCHAR
    }, [current_database(), current_schema()])) AS view
);
