-- No run records the time to equal progress. It is the run's own resize time, plus its variant's time to catch up.
SELECT *, t_malleability + t_catching_up AS t_equal_progress
FROM counted_resizes LEFT JOIN (SELECT variant_key, t_catching_up FROM catching_up) USING (variant_key);
