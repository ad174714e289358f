dashboard_title: Proteo campaign
slug: proteo
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID: {id: GRID_ID, type: GRID, children: [ROW-tables, ROW-bars], parents: [ROOT_ID]}
  ROW-tables:
    {id: ROW-tables, type: ROW, children: [CHART-winners, CHART-findings], parents: [ROOT_ID, GRID_ID], meta: {background: BACKGROUND_TRANSPARENT}}
  CHART-winners:
    id: CHART-winners
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-tables]
    meta: {chartId: 1, uuid: eccb16a5-fd5a-582a-af9e-f902a0eeb191, width: 7, height: 34}
  CHART-findings:
    id: CHART-findings
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-tables]
    meta: {chartId: 2, uuid: e2ecebf8-96a9-5a27-81c5-96b97e007cb1, width: 5, height: 34}
  ROW-bars:
    {id: ROW-bars, type: ROW, children: [CHART-resize_time, CHART-slowdown], parents: [ROOT_ID, GRID_ID], meta: {background: BACKGROUND_TRANSPARENT}}
  CHART-resize_time:
    id: CHART-resize_time
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-bars]
    meta: {chartId: 3, uuid: 8a84abec-9287-5e22-853d-a98eb3f98e03, width: 7, height: 54}
  CHART-slowdown:
    id: CHART-slowdown
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-bars]
    meta: {chartId: 4, uuid: 90af469b-f54a-5e7f-b538-42f73eb331aa, width: 5, height: 54}
metadata:
  # Times of different workloads must never share a bar, so one study is always chosen.
  native_filter_configuration:
    - id: NATIVE_FILTER-study
      name: Study
      type: NATIVE_FILTER
      filterType: filter_select
      targets:
        - {column: {name: study}, datasetUuid: 7ce84af8-32bb-5c78-aa9d-ce764e281467}
      controlValues: {enableEmptyFilter: true, defaultToFirstItem: true, multiSelect: false}
      requiredFirst: true
      defaultDataMask: {extraFormData: {}, filterState: {}, ownState: {}}
      cascadeParentIds: []
      scope: {rootPath: [ROOT_ID], excluded: [2]}
  filter_bar_orientation: HORIZONTAL
  cross_filters_enabled: false
  color_scheme: supersetColors
uuid: 067f3853-dcb2-55b7-a7d8-cb2c8a7db84c
version: 1.0.0
