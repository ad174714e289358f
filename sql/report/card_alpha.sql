-- How much longer each resize in the background takes than its blocking twin.
SELECT own.panel, metric, own.cell, own.letter, own.variant_name, own.mode, median, twin.variant_name AS twin_name, twin_median, alpha
FROM alpha
JOIN entries AS own ON own.campaign IS NOT DISTINCT FROM alpha.campaign AND own.workload = alpha.workload AND own.setup = alpha.setup
    AND own.cell = alpha.cell AND own.variant = alpha.variant
LEFT JOIN entries AS twin ON twin.cell_key = own.cell_key AND twin.variant = alpha.twin
WHERE NOT is_blocking
ORDER BY own.panel ASC, metric ASC, own.np ASC, own.nc ASC, own.position ASC, twin.position ASC;
