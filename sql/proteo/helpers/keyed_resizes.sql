-- Each resize with what it competes on. Analyses join by these hashes: they are short, and equal where campaign is NULL.
-- hash() follows the collation, so the user's own text goes in as bytes.
-- Option: include_negative BOOLEAN := false
SELECT *,
    hash(encode(campaign)) AS campaign_key,
    hash(encode(campaign), workload, conditions, np, nc) AS cell_key,
    hash(encode(campaign), workload, conditions, np, nc, variant) AS variant_key,
    hash(plan) AS plan_key,
    has_negative_timer AND NOT $include_negative AS is_excluded
FROM resizes
WHERE resize_idx + 1 < iter_most_groups() OR error('a run has more groups than the limit of ' || iter_most_groups() || ' for analyses');
