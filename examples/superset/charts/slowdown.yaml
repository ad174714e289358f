slice_name: Slowdown during a resize
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: cell
  groupby: [variant_name]
  metrics:
    - {expressionType: SQL, sqlExpression: "median(slowdown)", label: slowdown}
  x_axis_title: Processes before and after
  x_axis_title_margin: 30
  y_axis_title: Iteration time, async over sync
  y_axis_title_position: Left
  y_axis_title_margin: 50
  y_axis_format: .2f
  truncate_metric: true
  color_scheme: supersetColors
  show_legend: true
  legendType: plain
  rich_tooltip: true
  row_limit: 10000
dataset_uuid: 4333093e-8b7e-5a7b-87e9-e9c03269952e
uuid: 90af469b-f54a-5e7f-b538-42f73eb331aa
version: 1.0.0
