slice_name: Findings
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [severity, finding, n, example]
  order_by_cols: ['["severity", true]', '["finding", true]']
  show_cell_bars: false
  row_limit: 10000
dataset_uuid: 1247f46a-26f0-50ee-855a-67b8477fbd38
uuid: e2ecebf8-96a9-5a27-81c5-96b97e007cb1
version: 1.0.0
