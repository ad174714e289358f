slice_name: Winners by cell
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [cell, variant_name, median, n, tied_with]
  adhoc_filters:
    - {expressionType: SQL, clause: WHERE, sqlExpression: chosen}
  order_by_cols: ['["cell", true]']
  column_config:
    median: {d3NumberFormat: .3f}
  show_cell_bars: false
  row_limit: 10000
dataset_uuid: 7ce84af8-32bb-5c78-aa9d-ce764e281467
uuid: eccb16a5-fd5a-582a-af9e-f902a0eeb191
version: 1.0.0
