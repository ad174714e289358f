-- The runs that the analyses count. Every analysis reads this, so the doubt mixed_sources stops them all here.
-- Option: accept VARCHAR[] := NULL
SELECT run_id
FROM chosen_runs ANTI JOIN copies USING (run_id)
WHERE (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(printf(
        'runs that clearly differ would be pooled in %d of the configurations: %s with `iter-expand convert --campaign`, or pool them with accept := [''mixed_sources''].',
        count(*), min(detail)
    )) END
    FROM mixed_sources SEMI JOIN chosen_runs USING (configuration_key)
    WHERE NOT iter_accepts($accept, 'mixed_sources')
);
