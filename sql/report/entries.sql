-- Each contender as the cards name it.
SELECT variant_key, cell_key, panel, position, letter, cast_of.variant_name, variant, baseline_rank, cell, np, nc, campaign, workload, setup,
    CASE WHEN is_blocking THEN 'blocking' ELSE 'in the background' END AS mode
FROM contenders JOIN panel_of ON conditions_key = hash(encode(campaign), workload, conditions) JOIN cast_of USING (panel, variant);
