-- Each row as a vector: a real value as it is, a state as its position from 0, NULL as NULL.
-- Example: SET VARIABLE s = (FROM iter.infer_schema('examples/homes.csv')); FROM iter.to_vectors('examples/homes.csv', getvariable('s'))
-- vector: A DOUBLE for each attribute
CREATE MACRO to_vectors(table_name, schema) AS TABLE FROM query(iter_to_vectors_query(table_name, schema));
