slice_name: Resize time by variant
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: cell
  groupby: [variant_name]
  metrics:
    - {expressionType: SQL, sqlExpression: "max(median)", label: seconds}
  x_axis_title: Processes before and after
  x_axis_title_margin: 30
  y_axis_title: Median resize time (s)
  y_axis_title_position: Left
  y_axis_title_margin: 50
  y_axis_format: .2f
  truncate_metric: true
  color_scheme: supersetColors
  show_legend: true
  legendType: plain
  rich_tooltip: true
  row_limit: 10000
dataset_uuid: 7ce84af8-32bb-5c78-aa9d-ce764e281467
uuid: 8a84abec-9287-5e22-853d-a98eb3f98e03
version: 1.0.0
