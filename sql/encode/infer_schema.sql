-- A schema for vectors: numeric columns are real; text, boolean and ENUM columns are finite.
-- Example: FROM iter.infer_schema('examples/homes.csv')
-- schema: The attributes in order, as JSON
CREATE MACRO infer_schema(table_name) AS TABLE FROM query(iter_schema_query(table_name)) AS inferred(schema);
