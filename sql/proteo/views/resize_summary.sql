-- Each metric by workload, cell and variant. A timer that nothing in a cell recorded has no rows there.
SELECT * EXCLUDE (n_resizes, blocking_spawn_strategy, is_blocking, labels, keys, sample, figures), figures.*, labels.*
FROM samples
ORDER BY keys.place ASC, variant_idx ASC, encode(metric) ASC;
