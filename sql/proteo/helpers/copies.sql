-- The runs that repeat an earlier run of their campaign to the microsecond, and so are not counted.
-- Option: accept VARCHAR[] := NULL
SELECT run_id
FROM keyed_runs
WHERE NOT iter_accepts($accept, 'duplicate_run')
QUALIFY run_id > min(run_id) OVER (PARTITION BY configuration_key, fingerprint);
