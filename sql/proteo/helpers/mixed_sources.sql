-- The configurations whose runs clearly come from two populations, although no campaign sets them apart.
WITH filed AS (
    -- In stored runs, the repetitions of an id start again where the runs of another folder were added.
    SELECT run_id, configuration_key, hash(encode(filename), config_id) AS file_key, t_total, t_malleability, is_excluded,
        coalesce(repetition <= lag(repetition) OVER (PARTITION BY hash(encode(filename), config_id) ORDER BY run_id ASC), false) AS starts_again
    FROM keyed_runs
    WHERE NOT has_campaign
), placed AS MATERIALIZED (
    -- A sum, since DuckDB works out a running count(*) with a FILTER in quadratic time.
    SELECT run_id, configuration_key, t_total, t_malleability, is_excluded,
        hash(file_key, sum(starts_again::INTEGER) OVER (PARTITION BY file_key ORDER BY run_id ASC)) AS origin_key
    FROM filed
), by_origin AS (
    SELECT configuration_key, metric, min(run_id) AS first_run, list(ln(value)) AS logarithms, median(value) AS median
    FROM (
        FROM placed
        SEMI JOIN (SELECT configuration_key FROM placed GROUP BY ALL HAVING min(origin_key) < max(origin_key)) USING (configuration_key)
        ANTI JOIN copies USING (run_id)
        WHERE NOT is_excluded
    ) UNPIVOT (value FOR metric IN (t_total, t_malleability))
    WHERE value > 0 AND isfinite(value)
    GROUP BY configuration_key, metric, origin_key
), tested AS (
    SELECT configuration_key, metric, min(median) AS least, max(median) AS greatest, greatest / least AS ratio,
        arg_min(first_run, median) AS fastest, arg_max(first_run, median) AS slowest,
        iter_contest(list(logarithms), 'ranks', 0.05, 0)[1] AS test
    FROM by_origin
    GROUP BY configuration_key, metric
    HAVING count(*) BETWEEN 2 AND iter_most_compared()
), suspected AS (
    -- Ranks keep a few outliers from raising the doubt. Only the test of means can reach a level that allows for the
    -- number of tests, and then only where the difference dwarfs the noise.
    SELECT *, ratio > 1.1 AND test.kruskal_p < 0.05 AND test.anova_p < 0.002 / count(*) OVER () AS is_suspect FROM tested
), certain AS (
    -- Ranks of few runs prove little, unless the difference is large or shows in many configurations.
    FROM suspected
    QUALIFY is_suspect AND (test.kruskal_p < 0.001 OR (test.kruskal_p < 0.01 AND ratio > 1.5) OR sum(is_suspect::INTEGER) OVER () >= 0.2 * count(*) OVER ())
), origins AS (
    SELECT run_id, CASE WHEN config_id IS NULL OR suffix(lower(filename), '_global.out') THEN filename
        ELSE printf('%s (R%d, from run %d on)', filename, config_id, run_id) END AS origin
    FROM keyed_runs
    WHERE run_id IN (SELECT unnest([fastest, slowest]) FROM certain)
)
SELECT configuration_key,
    arg_max(printf('median %s is %.3g s in %s but %.3g s in %s; give each a campaign', metric, least, fast.origin, greatest, slow.origin), ratio) AS detail
FROM certain JOIN origins AS fast ON fast.run_id = fastest JOIN origins AS slow ON slow.run_id = slowest
GROUP BY configuration_key;
