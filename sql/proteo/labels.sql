-- What each code means in each dialect. A code whose meaning the dialect does not settle has no row.
-- Example: FROM iter.labels() WHERE dialect = 'D' AND field = 'stage_type'
-- dialect: C, D or E
-- field: The name of the column that holds the code
-- code: The code, as text
-- label: Its meaning; combined strategies are joined by +
CREATE MACRO labels() AS TABLE
WITH named(dialects, field, first_code, names) AS (VALUES
    ('CDE', 'dist', 1, ['spread', 'compact']),
    ('CDE', 'spawn_method', 0, ['Baseline', 'Merge']),
    ('CDE', 'redistribution_method', 0, ['all-to-all', 'p2p', 'RMA-lock', 'RMA-lock-all']),
    ('C', 'redistribution_method', 4, ['non-blocking barrier']),
    ('CDE', 'capture_method', 0, ['maximum', 'mean', 'median']),
    ('C', 'spawn_strategy', 1, ['none', 'thread', 'single', NULL, NULL, 'thread+single']),
    ('C', 'redistribution_strategy', 1, ['none', 'thread', 'non-blocking barrier', NULL, NULL, 'thread+non-blocking barrier']),
    ('DE', 'spawn_strategy', 0, ['none', 'thread', 'single', 'intercommunicator', 'multiple', 'parallel']),
    ('DE', 'redistribution_strategy', 0, ['none', 'thread', 'wait for sources', 'wait for targets']),
    -- Stage types from 3 on were renumbered during the life of dialect C.
    ('CDE', 'stage_type', 0, ['compute pi', 'compute matrix', 'point-to-point']),
    ('DE', 'stage_type', 3, ['non-blocking point-to-point', 'wait', 'broadcast', 'allgather', 'reduce', 'allreduce']),
    ('E', 'stage_type', 9, ['file write', 'file read'])
), single AS (
    SELECT dialect, field, (first_code + place - 1)::VARCHAR AS code, label
    FROM named, unnest(string_split(dialects, '')) AS each_dialect(dialect), unnest(names) WITH ORDINALITY AS each_name(label, place)
    WHERE label IS NOT NULL
), listed AS (
    -- D and E list the codes of a combined strategy, in any order.
    WITH RECURSIVE combined AS (
        FROM single WHERE dialect <> 'C' AND field LIKE '%strategy' AND code <> '0'
        UNION ALL
        SELECT dialect, field, combined.code || '/' || single.code, combined.label || '+' || single.label
        FROM combined JOIN single USING (dialect, field)
        WHERE single.code <> '0' AND NOT contains(combined.code, single.code)
    )
    FROM combined
)
FROM (FROM single UNION FROM listed) ORDER BY dialect, field, length(code), code;
