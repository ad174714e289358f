-- The ids to run again: each from the lowest to the highest that has too few sound runs.
-- Example: FROM iter.resubmit('examples/sample', repetitions := 20)
-- config_id: The number in R<id>
-- sound: Its runs that can be read and have no negative timer
-- missing: How many more it needs
-- campaign: The campaign, whose ids are its own
CREATE MACRO resubmit(source, repetitions := 20, repair := false, include_negative := false) AS TABLE
WITH counted AS MATERIALIZED (
    SELECT hash(encode(campaign)) AS campaign_key, campaign, config_id, sum(sound)::BIGINT AS sound
    FROM (
        SELECT campaign, config_id, (include_negative OR NOT has_negative_timer)::INTEGER AS sound
        FROM group_expand(source, ignore_errors := true, repair := repair) WHERE group_idx = 0
        UNION ALL
        -- An id of which no run can be read shows only in the name of its file.
        SELECT campaign, config_id, 0 FROM run_files(source)
    )
    GROUP BY ALL
), ids AS (
    SELECT campaign_key, campaign, unnest(CASE
        WHEN count(config_id) > 0 AND max(config_id) - min(config_id) < 1000000 THEN generate_series(min(config_id), max(config_id))
        WHEN count(config_id) > 0 THEN error('the ids lie more than the limit of 1000000 apart')
        WHEN sum(sound) > 0 THEN error('these runs have no config_id, which only raw results and their copies keep; count them with check_runs')
    END) AS config_id
    FROM counted
    GROUP BY campaign_key, campaign
)
SELECT config_id, coalesce(sound, 0) AS sound, repetitions::BIGINT - coalesce(counted.sound, 0) AS missing, ids.campaign
FROM ids LEFT JOIN counted USING (campaign_key, config_id)
WHERE missing > 0
ORDER BY encode(ids.campaign) ASC NULLS LAST, config_id ASC;
