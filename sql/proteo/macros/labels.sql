-- What each code means in each dialect. A code whose meaning the dialect does not settle has no row.
-- Example: FROM iter.labels() WHERE dialect = 'D' AND field = 'stage_type'
-- dialect: C, D or E
-- field: The name of the column that holds the code
-- code: The code, as text
-- label: Its meaning; combined strategies are joined by +
CREATE MACRO labels() AS TABLE
FROM (SELECT unnest(iter_labels(), recursive := true)) ORDER BY (encode(dialect), encode(field), length(code), encode(code)) ASC;
