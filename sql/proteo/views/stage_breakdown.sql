-- Where an iteration's time goes: each stage's median, by workload, size, and sync or async.
-- n: Times that are not missing
-- median: Their median seconds
-- share: The stage's part of the sum of the medians, which need not equal t_iter
-- n_excluded: Groups of this size that were left out, as their runs have a negative timer
WITH sizes AS (
    SELECT size_key, any_value(COLUMNS(['campaign', 'workload', 'measuring', 'np', 'factor_s'])),
        CASE WHEN min(series) = max(series) THEN min(series) ELSE min(measuring) END AS series,
        count(*) FILTER (is_excluded) AS n_excluded
    FROM keyed_groups SEMI JOIN counted_runs USING (run_id)
    GROUP BY size_key
), medians AS (
    SELECT size_key, is_async, phase_idx, timed AS stage_idx, min(stage_type) AS stage_type, min(stage_name) AS stage_name,
        iter_pooled(list(times)) AS figures
    FROM kept_timings
    WHERE timed >= 0
    GROUP BY ALL
), shared AS (
    -- The sum comes before the join, which gives each stage a copy of the workload's text.
    SELECT *, figures.median / nullif(sum(figures.median) OVER (PARTITION BY size_key, is_async, phase_idx), 0) AS share FROM medians
), placed AS (
    SELECT *, row_number() OVER (ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), encode(measuring), np, factor_s) ASC) AS place
    FROM sizes
)
SELECT workload, np, is_async, phase_idx, stage_idx, stage_type, figures.n, figures.median, share,
    campaign, series, factor_s, stage_name, n_excluded
FROM shared JOIN placed USING (size_key)
ORDER BY place ASC, is_async ASC, phase_idx ASC, stage_idx ASC;
