-- The labels of each plan of the contenders that have several. Samples that a plan keeps apart bear these.
SELECT variant_key, plan_key,
    CASE WHEN min(setup) = max(setup) THEN min(setup) ELSE concat_ws(', ', min(plan), min(conditions)) END AS plan_setup,
    min(series) AS plan_series
FROM counted_resizes SEMI JOIN (SELECT variant_key FROM contenders WHERE has_several_plans) USING (variant_key)
GROUP BY variant_key, plan_key;
