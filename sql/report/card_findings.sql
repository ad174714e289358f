-- What is wrong in the files, and what the campaign lacks.
WITH campaigns AS (
    SELECT filename, string_agg(DISTINCT campaign, ', ' ORDER BY campaign ASC) AS campaign FROM run_facts GROUP BY filename
)
FROM (
    SELECT severity, check_name AS kind, coalesce(own.campaign, campaigns.campaign) AS campaign, parse_filename(filename) AS place, run_id, detail
    FROM findings LEFT JOIN (SELECT run_id, campaign FROM run_facts) AS own USING (run_id) LEFT JOIN campaigns USING (filename)
    UNION ALL
    SELECT 'gap', gap, campaign, replace(sizes, '>', '→') || ', ' || variant_name, run_id, CASE gap
        WHEN 'duplicate_run' THEN 'a copy of run ' || duplicate_of
        WHEN 'mixed_sources' THEN detail
        ELSE printf('%d of %d runs', n, expected)
    END
    FROM campaign_gaps
)
ORDER BY list_position(['error', 'warning', 'gap'], severity) ASC, kind ASC, campaign ASC NULLS LAST, run_id ASC NULLS LAST, place ASC;
