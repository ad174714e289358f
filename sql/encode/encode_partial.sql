-- Fits an encoding to one part of a table, for encode_merge.
-- Example: FROM iter.encode_partial('examples/homes.csv', '{"recode": ["district"]}')
-- state: What the part contributes, as JSON
CREATE MACRO encode_partial(table_name, spec) AS TABLE FROM query(iter_partial_query(table_name, spec)) AS fitted(state);
