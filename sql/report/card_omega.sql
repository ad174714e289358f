-- How much slower the iterations are while a resize runs in the background.
SELECT own.panel, own.cell, own.letter, own.variant_name, phase_idx, async_iters_per_run, median, sync_median, omega
FROM omega
JOIN entries AS own ON own.campaign IS NOT DISTINCT FROM omega.campaign AND own.workload = omega.workload AND own.setup = omega.setup
    AND own.cell = omega.cell AND own.variant = omega.variant
WHERE metric = 't_iter'
ORDER BY own.panel ASC, own.np ASC, own.nc ASC, own.position ASC, phase_idx ASC;
