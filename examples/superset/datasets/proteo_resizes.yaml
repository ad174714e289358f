table_name: proteo_resizes
description: Each variant of each cell. A cell that was run under several setups is named with its factors.
sql: |
  SELECT concat_ws('; ', campaign, workload, series) AS study,
      cell || CASE WHEN min(setup) OVER place <> max(setup) OVER place THEN ' ' || regexp_extract(setup, 'factors.*') ELSE '' END AS cell,
      variant_name, n, median, chosen,
      CASE WHEN n_ranked = 1 THEN 'no contest'
          ELSE coalesce(string_agg(CASE WHEN tied_with_best AND NOT chosen THEN variant_name END, ', ') OVER place_and_setup, 'none')
      END AS tied_with
  FROM best_variants
  WHERE metric = 't_malleability'
  WINDOW place AS (PARTITION BY campaign, workload, series, cell),
      place_and_setup AS (PARTITION BY campaign, workload, setup, cell)
columns:
  - {column_name: study, type: VARCHAR, verbose_name: Study, groupby: true, filterable: true}
  - {column_name: cell, type: VARCHAR, verbose_name: Cell, groupby: true, filterable: true}
  - {column_name: variant_name, type: VARCHAR, verbose_name: Variant, groupby: true, filterable: true}
  - {column_name: n, type: BIGINT, verbose_name: Resizes, groupby: true, filterable: true}
  - {column_name: median, type: DOUBLE, verbose_name: Median (s), groupby: true, filterable: true}
  - {column_name: chosen, type: BOOLEAN, verbose_name: Wins, groupby: true, filterable: true}
  - {column_name: tied_with, type: VARCHAR, verbose_name: Tied with, groupby: true, filterable: true}
metrics: []
database_uuid: 7a47ab5d-73c1-56fb-a17e-ac4393222336
uuid: 7ce84af8-32bb-5c78-aa9d-ce764e281467
version: 1.0.0
