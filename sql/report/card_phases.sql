-- Each phase of each group of a run: its iterations beside its peers', and how much they slowed while it resized.
WITH own AS (
    SELECT run_id, group_idx, phase_idx,
        coalesce(max(n_iters) FILTER (NOT is_async), 0) AS n_sync, max(median_t_iter) FILTER (NOT is_async) AS sync_t_iter,
        coalesce(max(n_iters) FILTER (is_async), 0) AS n_async, max(median_t_iter) FILTER (is_async) AS async_t_iter,
        sum(list_sum(times)) AS seconds
    FROM timings SEMI JOIN counted_runs USING (run_id)
    WHERE stage_idx IS NULL
    GROUP BY ALL
)
SELECT own.*, async_t_iter / nullif(sync_t_iter, 0) AS slowdown,
    median(seconds) FILTER (NOT is_excluded) OVER peers AS peers_seconds,
    median(async_t_iter / nullif(sync_t_iter, 0)) FILTER (NOT is_excluded) OVER peers AS peers_slowdown
FROM own JOIN keyed_runs USING (run_id)
WINDOW peers AS (PARTITION BY configuration_key, group_idx, phase_idx)
ORDER BY run_id ASC, group_idx ASC, phase_idx ASC;
