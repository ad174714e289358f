-- A name for each run that stays when others are added: the end of its file's path, its id, and its repetition.
WITH filed AS (
    SELECT run_id, regexp_extract(filename, '([^/]+/)?[^/]+$') AS file, config_id, repetition FROM keyed_runs
), numbered AS (
    SELECT *, row_number() OVER (PARTITION BY hash(encode(file), config_id, repetition) ORDER BY run_id ASC) - 1 AS nth FROM filed
)
SELECT run_id, concat_ws(':',
    file, CASE WHEN NOT suffix(lower(file), '_global.out') THEN 'R' || config_id END, repetition, CASE WHEN repetition IS NULL OR nth > 0 THEN nth END
) AS address
FROM numbered;
