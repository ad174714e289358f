// One run: where its time went, beside its peers, and its iterations and stages over theirs.
"use strict";

const MOST_PEERS = 30;
const MOST_STAGES = 12;

const excessColumn = text("excess", "Over it (s)", (seconds) => (seconds > 0 ? "+" : "") + shown(seconds));

async function drawRun(section, { run, metrics }) {
  section.hidden = !run;
  if (!run) return;
  const where = { run_id: run.run_id };
  section.append(heading(`Run ${run.address}: ${run.sizes} processes`));
  section.append(hint(`From ${run.filename}${run.repetition === null ? "" : `, repetition ${run.repetition}`}. Its run_id is ${run.run_id}.`));
  if (run.has_negative_timer) section.append(warning("It has a negative timer, so the statistics leave it out."));
  const total = await tabled({ card: "runs", where }, [figure("t_total", "Total (s)"), figure("peers_t_total", "Peers' median (s)"), excessColumn]);
  const timers = metrics.filter((own) => own.part || own.metric === "t_malleability");
  const resizes = await tabled({ card: "values", where: { ...where, metric: timers.map((own) => own.metric) } }, [
    text("cell", "Resize"), variantColumn, text("metric", "Timer", (metric) => timers.find((own) => own.metric === metric).words),
    figure("value", "Seconds"), figure("median", "Peers' median (s)"), excessColumn,
  ], { others: ["letter", "is_outlier"], mark: (row) => (row.is_outlier ? { class: "marked" } : {}), ifEmpty: "It has no resize." });
  const phases = await tabled({ card: "phases", where }, [
    text("group_idx", "Group"), text("phase_idx", "Phase"), text("n_sync", "Iterations"), figure("seconds", "All (s)"),
    figure("peers_seconds", "Peers' median (s)"), text("n_async", "More during the resize"), figure("slowdown", "Their slowdown"),
    figure("peers_slowdown", "Peers' slowdown"),
  ]);
  const part = (title, ...content) => [element("h3", {}, title), ...content];
  section.append(element("div", { class: "columns" },
    element("div", {}, ...part("Its resizes", resizes.block)),
    element("div", {}, ...part("The whole run", total.block), ...part("Its groups and phases", phases.block))));
  if (!phases.problem) await drawTimelines(section, run);
}

async function drawTimelines(section, run) {
  const others = await engine.ask({ card: "runs", columns: ["run_id", "address"], where: { first_peer: run.first_peer } });
  const peers = others.filter((own) => own.run_id !== run.run_id).slice(0, MOST_PEERS);
  const { rows, box } = await answer({
    card: "times", options: engine.stride > 1 ? { stride: engine.stride } : {},
    columns: ["run_id", "group_idx", "np", "is_async", "start", "n_iters", "timed", "positions", "seconds"],
    where: { run_id: [run, ...peers].map((own) => own.run_id) },
  });
  const stages = distinct(rows.filter((row) => row.run_id === run.run_id).map((row) => row.timed));
  section.append(element("h3", {}, "Its iterations"));
  if (stages.length === 0) {
    section.append(hint(["The page holds no iterations of this run.", ...engine.thinning].join(" ")));
    return;
  }
  const timed = peers.filter((peer) => rows.some((row) => row.run_id === peer.run_id));
  const during = rows.some((row) => row.run_id === run.run_id && row.is_async) ? ["Shaded iterations ran during the resize."] : [];
  section.append(hint([`In grey: ${timed.length} of its peers.`, ...during, "Drag the handles below a chart to zoom.", ...engine.thinning].join(" ")));
  const drawStage = (parent, index) => drawTimes(parent, index, run, timed, rows.filter((row) => row.timed === stages[index]));
  drawStage(section, 0);
  const boxes = stages.slice(1, 1 + MOST_STAGES).map((stage) => element("div", {}, element("h3", {}, `Stage ${stage}`)));
  section.append(element("div", { class: "columns" }, ...boxes));
  boxes.forEach((own, index) => drawStage(own, 1 + index));
  if (stages.length > 1 + MOST_STAGES) section.append(hint(`And ${stages.length - 1 - MOST_STAGES} more stages.`));
  section.append(box);
}

// Each stretch is some iterations of one group of one run.
function drawTimes(parent, index, run, peers, stretches) {
  const stretchesOf = ({ run_id: id }) => stretches.filter((stretch) => stretch.run_id === id);
  const pointsOf = (own) => stretchesOf(own).flatMap((stretch) => stretch.seconds.map((time, place) => {
    const position = stretch.start + stretch.positions[place];
    const lines = [`${shown(time)} s`, `${own.address}, iteration ${position}`, `${stretch.np} processes${stretch.is_async ? ", during the resize" : ""}`];
    return { value: [position, time], lines };
  }));
  const points = pointsOf(run);
  const grey = peers.map((peer) => ({
    type: "line", name: peer.address, color: "#c4c9d4", lineStyle: { width: 1 }, symbol: "circle", symbolSize: 3,
    showSymbol: points.length <= 100, data: pointsOf(peer),
  }));
  const line = {
    type: "line", name: run.address, color: "#1f5fbf", z: 5, symbol: "circle", symbolSize: points.length > 200 ? 3 : 7,
    data: points, ...resizeMarks(stretchesOf(run)),
  };
  const values = [...grey, line].flatMap((series) => series.data.map((point) => point.value[1]));
  chart(parent, `times-${index}`, index === 0 ? 320 : 240, {
    grid: { left: 62, right: 24, top: 26, bottom: 72 },
    xAxis: { type: "value", name: "Iteration of the run", nameLocation: "middle", nameGap: 24, minInterval: 1, max: "dataMax", splitLine: { show: false } },
    yAxis: { ...valueAxis("Seconds", values, 50), nameGap: 46 },
    dataZoom: [{ type: "slider", height: 18, bottom: 8, filterMode: "none", showDataShadow: false, labelPrecision: 0 }],
    series: [...grey, line],
  });
}

// A line where each new group starts, and a band over the iterations that ran during a resize.
function resizeMarks(stretches) {
  const starts = stretches.filter((stretch, index) => index > 0 && stretch.group_idx !== stretches[index - 1].group_idx);
  const lines = starts.map(({ np, start }) => ({ xAxis: start - 0.5, label: { formatter: () => `resize to ${np}`, color: INK } }));
  const bands = stretches.filter((stretch) => stretch.is_async)
    .map(({ start, n_iters: count }) => [{ xAxis: start - 0.5 }, { xAxis: start + count - 0.5 }]);
  return {
    markLine: { silent: true, symbol: "none", lineStyle: { color: INK, type: "dashed" }, data: lines },
    markArea: { silent: true, itemStyle: { color: "#f2b13440" }, data: bands },
  };
}
