table_name: proteo_findings
description: What is wrong or missing, counted by kind.
sql: |
  SELECT 'note' AS severity, 'runs' AS finding, n_runs AS n, n_left_out || ' left out when published' AS example FROM iter_expand_meta
  UNION ALL
  SELECT severity, check_name, count(*), min(detail) FROM findings GROUP BY severity, check_name
  UNION ALL
  SELECT 'warning', gap, count(*), min(concat_ws(', ', sizes, variant_name, detail)) FROM campaign_gaps GROUP BY gap
columns:
  - {column_name: severity, type: VARCHAR, verbose_name: Severity, groupby: true, filterable: true}
  - {column_name: finding, type: VARCHAR, verbose_name: Finding, groupby: true, filterable: true}
  - {column_name: n, type: BIGINT, verbose_name: Count, groupby: true, filterable: true}
  - {column_name: example, type: VARCHAR, verbose_name: Example, groupby: true, filterable: true}
metrics: []
database_uuid: 7a47ab5d-73c1-56fb-a17e-ac4393222336
uuid: 1247f46a-26f0-50ee-855a-67b8477fbd38
version: 1.0.0
