-- Each run, reduced to what the doubts of the analyses need. The runs of one configuration_key repeat one experiment.
-- Option: include_negative BOOLEAN := false
SELECT run_id, hash(encode(campaign), workload, setup, sizes, variant) AS configuration_key, fingerprint,
    campaign IS NOT NULL AS has_campaign, filename, config_id, repetition, t_total, t_malleability,
    has_negative_timer AND NOT $include_negative AS is_excluded
FROM run_facts;
