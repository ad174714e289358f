-- How long each contender must iterate after its resize until it has got as far as any of its cell did meanwhile.
WITH resized AS (
    SELECT variant_key, cell_key, count(*) FILTER (isfinite(t_malleability)) AS n,
        median(t_malleability) FILTER (isfinite(t_malleability)) AS t_malleability,
        median(n_async::DOUBLE) AS async_iters, min(phase_idx) AS phase_idx
    FROM counted_resizes
    WHERE NOT is_excluded
    GROUP BY variant_key, cell_key
), made AS (
    SELECT made_key AS variant_key, min(size_key) AS size_key FROM counted_groups WHERE made_key IS NOT NULL GROUP BY ALL
), usual AS (
    SELECT size_key, phase_idx, iter_pooled(list(times)).median AS sync_t_iter
    FROM kept_timings
    WHERE timed < 0 AND NOT is_async
    GROUP BY size_key, phase_idx
)
SELECT variant_key, n, t_malleability, async_iters, sync_t_iter,
    max(async_iters) OVER (PARTITION BY cell_key) AS most_async_iters,
    CASE WHEN async_iters = most_async_iters THEN 0 ELSE sync_t_iter * (most_async_iters - async_iters) END AS t_catching_up
FROM resized JOIN made USING (variant_key) LEFT JOIN usual USING (size_key, phase_idx);
