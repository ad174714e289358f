-- Each run that counts. Its peers, which have the same first_peer, repeat the same experiment.
SELECT run_id, address, panel, filename, config_id, repetition, replace(sizes, '>', '→') AS sizes, t_total,
    median(t_total) FILTER (NOT is_excluded) OVER peers AS peers_t_total, t_total - peers_t_total AS excess,
    min(run_id) OVER peers AS first_peer, is_excluded AS has_negative_timer
FROM keyed_runs SEMI JOIN counted_runs USING (run_id) JOIN addresses USING (run_id)
JOIN (SELECT run_id, sizes, hash(encode(campaign), workload, conditions) AS conditions_key FROM run_facts) USING (run_id)
JOIN panel_of USING (conditions_key)
WINDOW peers AS (PARTITION BY configuration_key)
ORDER BY run_id ASC;
