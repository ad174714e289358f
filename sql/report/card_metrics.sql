-- The metrics that have a name, each in words, and whether these runs have it. A resize is made of those that are parts.
WITH recorded AS (
    SELECT metric FROM (
        SELECT max(COLUMNS(['t_malleability', 't_spawn', 't_redistribution', 't_total', 't_sr', 't_ar', 't_us', 't_rms', 't_spawn_real'])),
            max(n_async)::DOUBLE AS t_equal_progress
        FROM resizes
    ) UNPIVOT (greatest FOR metric IN (COLUMNS(*)))
    WHERE greatest > 0
)
SELECT metric, words, part, metric IN (SELECT metric FROM recorded) AS is_recorded
FROM (VALUES
    (1, 't_malleability', 'resize time', NULL), (2, 't_spawn', 'spawn time', 2), (3, 't_redistribution', 'redistribution time', NULL),
    (4, 't_total', 'total time', NULL), (5, 't_sr', 'sync redistribution time', 4), (6, 't_ar', 'async redistribution time', 5),
    (7, 't_us', 'user''s redistribution time', 3), (8, 't_rms', 'resource manager''s time', 1), (9, 't_spawn_real', 'second spawn timer', NULL),
    (10, 't_equal_progress', 'time to equal progress', NULL)
) AS named(position, metric, words, part)
ORDER BY position ASC;
