-- What each column means. A view lists only the columns that it introduces.
-- Example: FROM iter.glossary() WHERE function_name = 'iter_expand'
-- function_name: A name from iter.functions()
-- column_name: One of its columns
-- meaning: What the column holds
CREATE MACRO glossary() AS TABLE SELECT unnest(iter_columns(), max_depth := 2);
