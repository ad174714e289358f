-- An encoded table turned back: categories as text, bins as their middles.
-- Example: SET VARIABLE m = (FROM iter.encode_fit('examples/homes.csv', '{"dummycode": ["district"]}')); CREATE TABLE x AS FROM iter.encode_apply('examples/homes.csv', getvariable('m')); FROM iter.encode_decode('x', getvariable('m'))
CREATE MACRO encode_decode(table_name, model) AS TABLE FROM query(iter_decode_query(table_name, model));
