-- Every function, view and macro, with a line of help and an example.
-- Example: FROM iter.functions()
-- name: What to call
-- kind: table function, scalar function, view, table macro or macro
-- parameters: Its parameters
-- help: What it gives
-- example: A query that runs from the root of the repository
CREATE MACRO functions() AS TABLE SELECT unnest(iter_functions(), max_depth := 2);
