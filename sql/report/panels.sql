-- The cards of the report, each as a query. `card` is panels, metrics, variants, winners, standings, values, alpha, omega, runs, phases, times or findings.
-- panel: The runs that can share a figure. The one with the most runs is 1
-- title: What its runs do, with what tells it from the other panels in front
-- campaign: The campaign of its runs
-- workload: Their workload, as the views give it
-- measuring: Their Rigid and Capture_Method
-- work: What an iteration does, in words and units
-- plan: The planned iterations. A panel has a row for each plan, which keeps runs apart for t_total only
-- runs: The runs of the panel and plan, as they are stored
-- cells: The cells that those runs pass through
-- setups: Each text that a view may give as the setup of those runs
-- series: Each text that a view may give as their series
WITH planned AS MATERIALIZED (
    SELECT panel, plan, any_value(COLUMNS(['campaign', 'workload', 'work', 'measuring', 'is_layered'])), min(conditions) AS conditions,
        sum(runs)::BIGINT AS runs, min(first_run) AS first_run, list_sort(list_distinct(flatten(list(iter_cells(sizes)))), 'ASC') AS cells,
        list_sort(list_distinct(flatten(list([setup, concat_ws(', ', plan, conditions), conditions]))), 'ASC') AS setups,
        list_sort(list_distinct(flatten(list([series, measuring]))), 'ASC') AS series
    FROM (
        SELECT hash(encode(campaign), workload, conditions) AS conditions_key, campaign, workload, measuring, conditions, plan, setup, series, sizes,
            min(work) AS work, count(*) AS runs, min(run_id) AS first_run
        FROM run_facts GROUP BY ALL
    ) JOIN panel_of USING (conditions_key)
    GROUP BY panel, plan
), titled AS (
    SELECT unnest(list(panel)) AS panel, unnest(iter_titles(list(own))) AS title
    FROM (
        SELECT panel, arg_min(struct_pack(campaign, work, workload, measuring, conditions := CASE WHEN is_layered THEN conditions END), first_run) AS own
        FROM planned GROUP BY panel
    )
)
SELECT panel, title, campaign, workload, work, measuring, plan, runs, cells, setups, series
FROM planned JOIN titled USING (panel)
ORDER BY panel ASC, runs DESC, first_run ASC;
