-- The ids that have too few sound runs. `planned` lists the ids, or names the folder or the glob of their
-- configuration files. Without it, the ids that left a file count as planned, and so do those between them if they are the
-- fewer. A last repetition that has not finished is taken to be running, unless `repair` or `dead` comes without `running`.
-- Example: FROM iter.resubmit('examples/sample', repetitions := 20, planned := [0, 1, 7])
-- config_id: The number in R<id>
-- sound: Its finished runs that can be read and have no negative timer
-- missing: How many more it needs
-- campaign: The campaign, whose ids are its own
CREATE MACRO resubmit(source, repetitions := 20, repair := false, include_negative := false, running := false, dead := NULL, planned := NULL, accept := NULL, condition := NULL) AS TABLE
WITH __iter_files AS MATERIALIZED (
    FROM run_files($source)
), __iter_counted AS MATERIALIZED (
    SELECT hash(encode(campaign)) AS campaign_key, campaign, config_id, sum(sound)::BIGINT AS sound
    FROM (
        SELECT campaign, config_id, any_value($include_negative OR NOT has_negative_timer)::INTEGER AS sound
        FROM query(iter_view_query('run_facts', $source, {
            'ignore_errors': true, 'repair': $repair::BOOLEAN, 'running': $running OR (NOT $repair AND $dead IS NULL), 'dead': $dead::VARCHAR,
            'accept': $accept::VARCHAR[], 'condition': $condition::VARCHAR
        }, NULL))
        GROUP BY encode(campaign), campaign, config_id, CASE WHEN iter_accepts($accept::VARCHAR[], 'duplicate_run') THEN run_id ELSE fingerprint END
        UNION ALL
        -- Runs that only wait to be paired need not be run again.
        SELECT campaign, config_id, 1
        FROM check_runs($source, repair := $repair, running := $running OR (NOT $repair AND $dead IS NULL), dead := $dead, accept := $accept::VARCHAR[])
        JOIN __iter_files USING (filename)
        WHERE check_name = 'mispaired_repetitions' AND severity = 'error' AND NOT $repair
        UNION ALL
        -- An id of which no run can be read shows only in the name of its file.
        SELECT campaign, config_id, 0 FROM __iter_files
    )
    GROUP BY ALL
), __iter_planned AS (
    SELECT CASE
        WHEN $planned IS NULL THEN NULL
        WHEN typeof($planned) <> 'VARCHAR' THEN list_distinct($planned::VARCHAR::BIGINT[])
        WHEN count(id) > 0 THEN list_distinct(list(id))
        ELSE error('planned: ' || $planned::VARCHAR || ' names no configuration file with an id, such as config0.ini')
    END AS ids
    FROM (
        SELECT iter_planned_id(file) AS id
        FROM glob(CASE WHEN typeof($planned) = 'VARCHAR' THEN [$planned::VARCHAR, $planned::VARCHAR || '/**'] ELSE [''] END)
    )
), __iter_ids AS (
    SELECT campaign_key, campaign, unnest(CASE
        WHEN count(config_id) = 0 AND sum(sound) > 0
            THEN error('these runs have no config_id, which only raw results and their copies keep; count them with check_runs')
        WHEN $planned IS NOT NULL THEN any_value(ids)
        WHEN 2 * count(config_id) <= max(config_id) - min(config_id) + 1 THEN list(config_id) FILTER (config_id IS NOT NULL)
        ELSE generate_series(min(config_id), max(config_id))
    END) AS config_id
    FROM __iter_counted, __iter_planned
    GROUP BY campaign_key, campaign
)
SELECT config_id, coalesce(sound, 0) AS sound, $repetitions::BIGINT - coalesce(__iter_counted.sound, 0) AS missing, __iter_ids.campaign
FROM __iter_ids LEFT JOIN __iter_counted USING (campaign_key, config_id)
WHERE missing > 0
ORDER BY encode(__iter_ids.campaign) ASC NULLS LAST, config_id ASC;
