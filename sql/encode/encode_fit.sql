-- Fits an encoding to a table, by a spec in the JSON of Apache SystemDS.
-- Example: FROM iter.encode_fit('examples/homes.csv', '{"dummycode": ["view"], "recode": ["district"]}')
-- model: The fitted model, as JSON
CREATE MACRO encode_fit(table_name, spec) AS TABLE FROM query(iter_fit_query(table_name, spec)) AS fitted(model);
