-- Each variant of each cell.
SELECT * EXCLUDE (contest_key, position) FROM standings ORDER BY panel ASC, metric ASC, plan ASC, np ASC, nc ASC, position ASC;
