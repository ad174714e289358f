// One run: its iterations and its stages, over those of its peers.
"use strict";

const MOST_PEERS = 30;
const MOST_STAGES = 12;

function runOf(id) {
  const [file, configId, repetition, sizes, firstPeer, stretches] = DATA.runs.byId[id];
  const filename = DATA.runs.files[file];
  const origin = repetition === null ? filename : `${filename}, repetition ${repetition}`;
  return {
    id: Number(id), configId, sizes, firstPeer, origin,
    stretches: stretches.map(([group, isAsync, start, count, times]) => ({ group, isAsync, start, count, times })),
  };
}

// The runs with the same work, sizes and variant.
function peersOf(run) {
  const ids = Object.keys(DATA.runs.byId).filter((id) => DATA.runs.byId[id][4] === run.firstPeer && Number(id) !== run.id);
  return ids.map(runOf).filter((peer) => peer.stretches.length > 0).slice(0, MOST_PEERS);
}

// The points of a stage, or of whole iterations if `stage` is 0.
function pointsOf(run, stage) {
  return run.stretches.flatMap((stretch) => (stretch.times[stage] ?? []).map((time, index) => {
    const position = stretch.start + index * DATA.runs.stride;
    const size = run.sizes.split("→")[stretch.group];
    const lines = [`${shown(time)} s`, `run ${run.id}, iteration ${position}`, `${size} processes${stretch.isAsync ? ", during the resize" : ""}`];
    return { value: [position, time], lines, selects: { run: run.id } };
  }));
}

// A line where each new group starts, and a band over the iterations that ran during a resize.
function resizeMarks(run) {
  const starts = run.stretches.filter((stretch, index) => index > 0 && stretch.group !== run.stretches[index - 1].group);
  const sizes = run.sizes.split("→");
  const lines = starts.map(({ group, start }) => ({
    xAxis: start - 0.5, label: { formatter: () => `resize to ${sizes[group]}`, color: INK },
  }));
  const bands = run.stretches.filter((stretch) => stretch.isAsync).map(({ start, count }) =>
    [{ xAxis: start - 0.5 }, { xAxis: start + count - 0.5 }]);
  return {
    markLine: { silent: true, symbol: "none", lineStyle: { color: INK, type: "dashed" }, data: lines },
    markArea: { silent: true, itemStyle: { color: "#f2b13440" }, data: bands },
  };
}

function drawTimes(box, run, peers, stage, colour) {
  const own = pointsOf(run, stage);
  const others = peers.map((peer) => ({
    type: "line", name: `run ${peer.id}`, color: "#c4c9d4", lineStyle: { width: 1 }, symbol: "circle", symbolSize: 3,
    showSymbol: own.length <= 100, data: pointsOf(peer, stage),
  }));
  const line = {
    type: "line", name: `run ${run.id}`, color: colour, z: 5, symbol: "circle", symbolSize: own.length > 200 ? 3 : 7,
    data: own, ...resizeMarks(run),
  };
  const values = [...others, line].flatMap((series) => series.data.map((point) => point.value[1])).filter((time) => time !== null);
  chart(box, `times-${stage}`, stage === 0 ? 320 : 240, {
    grid: { left: 62, right: 24, top: 26, bottom: 72 },
    xAxis: { type: "value", name: "Iteration of the run", nameLocation: "middle", nameGap: 24, minInterval: 1, max: "dataMax", splitLine: { show: false } },
    yAxis: { ...valueAxis("Seconds", values, 50), nameGap: 46 },
    dataZoom: [
      { type: "slider", height: 18, bottom: 8, filterMode: "none", showDataShadow: false, labelPrecision: 0 },
      { type: "inside", filterMode: "none", zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false },
    ],
    series: [...others, line],
  });
}

function drawRun({ panel, cell, run: id }) {
  const section = cleared("run");
  section.hidden = id === null;
  if (id === null) return;
  const run = runOf(id);
  const entry = panel.cells[cell]?.entries.find((own) => own.runs.includes(id));
  const variant = entry && panel.variants[entry.variant];
  section.append(element("h2", {}, [`Run ${id}: ${run.sizes} processes`, variant?.name].filter(Boolean).join(", ")));
  section.append(element("p", {}, `From ${run.origin}${run.configId === null ? "" : ` (id ${run.configId})`}.`));
  const ofRun = `run_id = ${id}`;
  if (run.stretches.length === 0) {
    section.append(hint("The page holds no iterations of this run."), sql("run_iter_idx, t_iter", "timeline", ofRun));
    return;
  }
  const peers = peersOf(run);
  const during = run.stretches.some((stretch) => stretch.isAsync) ? " Shaded iterations ran during the resize." : "";
  section.append(hint(`In grey: ${peers.length} other runs with its sizes and variant.${during} Drag the handles below a chart to zoom. ${DATA.thinning}`));
  drawTimes(section, run, peers, 0, "#1f5fbf");
  section.append(sql("run_iter_idx, np, is_async, t_iter", "timeline", ofRun));

  const stages = [...new Set(run.stretches.flatMap((stretch) => Object.keys(stretch.times).map(Number)))].filter((stage) => stage > 0);
  if (stages.length === 0) return;
  const boxes = stages.slice(0, MOST_STAGES).map((stage) => element("div", {}, element("h3", {}, `Stage ${DATA.runs.stages[stage]}`)));
  section.append(element("div", { class: "columns" }, ...boxes));
  boxes.forEach((box, index) => drawTimes(box, run, peers, stages[index], "#1f5fbf"));
  if (stages.length > MOST_STAGES) section.append(hint(`And ${stages.length - MOST_STAGES} more stages.`));
  section.append(sql("group_idx, iter_idx, phase_idx, stage_idx, t_stage", "stages", ofRun));
}
