-- A table encoded by a model, as DOUBLE columns.
-- Example: SET VARIABLE m = (FROM iter.encode_fit('examples/homes.csv', '{"dummycode": ["district"]}')); FROM iter.encode_apply('examples/homes.csv', getvariable('m'))
CREATE MACRO encode_apply(table_name, model) AS TABLE FROM query(iter_apply_query(table_name, model));
