-- The model of a whole table, from a list of the states of its parts in their order.
-- Example: SELECT iter.encode_merge([state, state]) FROM iter.encode_partial('examples/homes.csv', '{"recode": ["district"]}')
CREATE MACRO encode_merge(states) AS iter_merge_states(states);
