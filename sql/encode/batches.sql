-- A table's column vector in batches of a size, in order. The last may be shorter.
-- Example: CREATE TABLE v AS SELECT [i, 1.0] AS vector FROM range(7) AS t(i); FROM iter.batches('v', 3)
-- batch_idx: The batch's position, from 0
-- n: Its number of vectors
-- vectors: Those vectors
CREATE MACRO batches(table_name, batch_size) AS TABLE
SELECT __iter_place // batch_size::BIGINT AS batch_idx, count(*) AS n, list(vector ORDER BY __iter_place ASC) AS vectors
FROM (SELECT vector, row_number() OVER () - 1 AS __iter_place FROM query_table(table_name))
WHERE if(batch_size >= 1 AND batch_size = batch_size::BIGINT, true, error(concat('the batch size must be a whole number from 1, found ', batch_size)))
GROUP BY batch_idx
ORDER BY batch_idx ASC;
