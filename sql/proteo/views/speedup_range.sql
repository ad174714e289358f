-- For each direction, variant and baseline: the least and the greatest speedup and overhead, and the cells that have them.
-- n_cells: Cells in which both ran
-- min_speedup: The least baseline_median / median
-- min_speedup_cell: Its cell, which also has the greatest overhead
-- max_speedup: The greatest
-- max_speedup_cell: Its cell, which also has the least overhead
-- min_overhead: The least median / baseline_median; above 1, the variant is the slower
-- min_overhead_cell: Its cell
-- max_overhead: The greatest
-- max_overhead_cell: Its cell
-- few_repetitions: In some cell, the variant or the baseline has fewer than 5 runs
WITH ranged AS (
    SELECT hash(encode(campaign)) AS campaign_key, campaign, workload, series, direction, metric, variant, variant_name, baseline, baseline_name,
        count(*) AS n_cells,
        min(speedup) AS min_speedup, arg_min(cell, (speedup, np, nc)) AS min_speedup_cell,
        max(speedup) AS max_speedup, arg_min(cell, (-speedup, np, nc)) AS max_speedup_cell,
        min(least(n, baseline_n)) < 5 AS few_repetitions
    FROM speedups
    WHERE speedup > 0
    GROUP BY ALL
)
SELECT workload, direction, variant, baseline, metric, n_cells,
    min_speedup, min_speedup_cell, max_speedup, max_speedup_cell,
    1 / max_speedup AS min_overhead, max_speedup_cell AS min_overhead_cell,
    1 / min_speedup AS max_overhead, min_speedup_cell AS max_overhead_cell,
    few_repetitions, campaign, series, variant_name, baseline_name
FROM ranged
ORDER BY encode(campaign) ASC NULLS LAST, (encode(workload), encode(series), encode(metric), encode(direction), encode(variant), encode(baseline)) ASC;
