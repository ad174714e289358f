-- Each run with its configuration: the whole sequence of its sizes and of its variants.
-- sizes: The processes of each group, as 2>8>4
-- variant: The variant of each resize, separated by semicolons; none if there is no resize
WITH sized AS (
    SELECT run_id, any_value(workload) AS workload, string_agg(np, '>' ORDER BY group_idx) AS sizes,
        arg_min(np, group_idx) AS np, arg_max(np, group_idx) AS nc, any_value(t_total) AS t_total
    FROM groups
    GROUP BY run_id
), resized AS (
    SELECT run_id, string_agg(variant, '; ' ORDER BY resize_idx) AS variant,
        -- A code is given if all the run's resizes agree on it.
        if(count(DISTINCT COLUMNS('^(adr_pct|(spawn|redistribution)_(method|strategy))$')) = 1,
            min(COLUMNS('^(adr_pct|(spawn|redistribution)_(method|strategy))$')), NULL),
        -- A sum with a part missing is unknown.
        if(count(COLUMNS('^t_(spawn|redistribution|malleability)$')) = count(*),
            sum(COLUMNS('^t_(spawn|redistribution|malleability)$') ORDER BY resize_idx), NULL)
    FROM resizes
    GROUP BY run_id
)
SELECT * REPLACE (coalesce(variant, 'none') AS variant) FROM sized LEFT JOIN resized USING (run_id);
