-- The rows that a table's column vector stands for, in their original types.
-- Example: SET VARIABLE s = (FROM iter.infer_schema('examples/homes.csv')); CREATE TABLE v AS FROM iter.to_vectors('examples/homes.csv', getvariable('s')); FROM iter.from_vectors('v', getvariable('s'))
CREATE MACRO from_vectors(table_name, schema) AS TABLE FROM query(iter_from_vectors_query(table_name, schema));
