table_name: proteo_slowdowns
description: The iterations that ran during a resize, each over the median of its own group before it.
sql: |
  SELECT concat_ws('; ', campaign, workload, series) AS study, cell, variant_name, slowdown
  FROM labelled_iterations JOIN (SELECT DISTINCT setup, series FROM variants) AS setups USING (setup)
  WHERE is_async AND NOT has_negative_timer
columns:
  - {column_name: study, type: VARCHAR, verbose_name: Study, groupby: true, filterable: true}
  - {column_name: cell, type: VARCHAR, verbose_name: Cell, groupby: true, filterable: true}
  - {column_name: variant_name, type: VARCHAR, verbose_name: Variant, groupby: true, filterable: true}
  - {column_name: slowdown, type: DOUBLE, verbose_name: Slowdown, groupby: true, filterable: true}
metrics: []
database_uuid: 7a47ab5d-73c1-56fb-a17e-ac4393222336
uuid: 4333093e-8b7e-5a7b-87e9-e9c03269952e
version: 1.0.0
