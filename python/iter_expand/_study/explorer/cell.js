// One cell: each repetition of each variant, the speedups, and the parts of the resize.
"use strict";

const PART_COLOURS = ["#f2b134", "#9ec5e8", "#d98cb3", "#2a9d8f", "#e8703a"];

function drawCell(selection) {
  const { panel, cell: name } = selection;
  const section = cleared("cell");
  const cell = panel.cells[name];
  section.hidden = !cell;
  if (!cell) return;
  section.append(element("h2", {}, `From ${cell.np} to ${cell.nc} processes`));
  if (cell.entries.some((entry) => entry.n < DATA.fewestRuns)) {
    section.append(element("p", { class: "warning" }, `Too few runs to test: a variant has fewer than ${DATA.fewestRuns}.`));
  }
  drawRepetitions(section, cell, selection);
  drawSpeedups(section, cell, selection);
  drawParts(section, cell, selection);
}

// A chart with a row for each of these entries.
function byVariant(section, id, panel, entries, options) {
  const labelWidth = Math.min(210, section.clientWidth * 0.36);
  const names = entries.map((entry) => `${letter(entry.variant)}  ${panel.variants[entry.variant].name}`);
  const rowHeight = names.some((name) => name.length * 6 > 2 * labelWidth) ? 44 : 34;
  chart(section, id, 54 + (options.legend ? 40 : 0) + rowHeight * entries.length, {
    grid: { left: labelWidth + 10, right: 18, top: options.legend ? 46 : 6, bottom: 46 },
    yAxis: {
      type: "category", data: names, inverse: true, axisTick: { show: false }, axisLine: { show: false },
      axisLabel: { width: labelWidth, overflow: "break", interval: 0, fontSize: 11, lineHeight: 13, color: INK },
    },
    ...options,
  });
}

function drawRepetitions(section, cell, { panel, metric, cell: name, run: selected }) {
  section.append(hint("Each point is one run, and the bar is their median. Click a point to see that run."));
  const points = cell.entries.map((entry, row) => ({
    type: "scatter", name: panel.variants[entry.variant].name, ...styled(panel.variants[entry.variant]),
    data: entry.values.map((value, index) => {
      const run = runOf(entry.runs[index]);
      return {
        value: [value, row], symbolSize: run.id === selected ? 16 : 9,
        // Points are spread over their row in the order of the runs, so that equal ones stay apart.
        symbolOffset: [0, ((index * 7) % 17) - 8],
        lines: [`${shown(value)} s`, `run ${run.id}`, run.origin], selects: { cell: name, run: run.id },
      };
    }),
  }));
  const medians = {
    type: "scatter", name: "median", symbol: "rect", symbolSize: [2, 26], itemStyle: { color: INK, opacity: 1 }, z: 1,
    data: cell.entries.map((entry, row) => ({
      value: [entry.median, row],
      lines: [`median ${shown(entry.median)} s of ${entry.n} runs`, `quartiles ${shown(entry.q1)} to ${shown(entry.q3)} s`],
    })),
  };
  const values = cell.entries.flatMap((entry) => entry.values);
  byVariant(section, "repetitions", panel, cell.entries, {
    xAxis: valueAxis(`${capitalised(DATA.metrics[metric])} (s)`, values, 20), series: [...points, medians],
  });
  const recorded = metric === "t_equal_progress" ? "t_malleability" : metric;
  if (recorded !== metric) {
    section.append(hint("A point is a run's resize time, plus the time that its variant takes to catch up."));
  }
  section.append(sql("run_id, variant, value", "resize_metrics", panel.where, `np = ${cell.np} AND nc = ${cell.nc}`, `metric = ${quoted(recorded)}`));
}

function drawSpeedups(section, cell, { panel, metric, cell: name }) {
  const baseline = panel.variants[cell.baseline];
  const columns = {
    Variant: "Its full name",
    n: "Its runs",
    "Median (s)": "Their median",
    Speedup: "The baseline's median over its own; above 1 is faster",
    "95% interval": "Of the speedup",
    Result: "By Kruskal-Wallis and Conover-Iman, at the 5% level",
  };
  const rows = cell.entries.map((entry) => {
    const [low, speedup, high] = entry.speedup ?? [null, null, null];
    const result = entry.isChosen ? "chosen" : entry.isTied ? "tied" : "";
    const interval = entry.variant === cell.baseline ? "baseline" : low === null ? "" : `${shown(low)} to ${shown(high)}`;
    return [`${letter(entry.variant)}  ${panel.variants[entry.variant].name}`, entry.n, shown(entry.median), shown(speedup), interval, result];
  });
  const query = metric === "t_equal_progress"
    ? sql("variant, n, t_equal_progress", "equal_progress", panel.where, `cell = ${quoted(name)}`)
    : sql("variant, n, median, speedup, ci_low, ci_high", "speedups", panel.where, `cell = ${quoted(name)}`,
      `metric = ${quoted(metric)}`, `baseline = ${quoted(baseline.label)}`);
  section.append(element("h3", {}, `Speedups over ${baseline.name}`), table(columns, rows), query);
}

function drawParts(section, cell, { panel, cell: name }) {
  const medianOf = (metric, entry) => {
    const same = DATA.panels[metric]?.find((other) => other.work === panel.work && name in other.cells);
    const label = panel.variants[entry.variant].label;
    return same?.cells[name].entries.find((other) => same.variants[other.variant].label === label)?.median ?? null;
  };
  const items = (metric) => cell.entries.map((entry, row) => {
    const median = medianOf(metric, entry);
    return { value: [median, row], lines: [`${DATA.metrics[metric]}: median ${shown(median)} s`] };
  });
  const bars = DATA.parts.map((part, index) => ({
    type: "bar", stack: "parts", name: DATA.metrics[part], barMaxWidth: 18, color: PART_COLOURS[index], data: items(part),
  }));
  const whole = { type: "scatter", name: "whole resize", symbol: "diamond", color: INK, z: 5, data: items("t_malleability") };
  section.append(element("h3", {}, "The parts of the resize"), hint("Timers may overlap or leave gaps, so they need not add up to the whole."));
  byVariant(section, "parts", panel, cell.entries, {
    aria: { enabled: true, label: { enabled: false }, decal: { show: true } },
    legend: { top: 0, left: 0, itemGap: 8, textStyle: { fontSize: 11 } },
    xAxis: { ...valueAxis("Median time (s)", [0], 1), scale: false }, series: [...bars, whole],
  });
  const metrics = [...DATA.parts, "t_malleability"].map(quoted).join(", ");
  section.append(sql("variant, metric, median", "resize_summary", panel.where, `cell = ${quoted(name)}`, `metric IN (${metrics})`));
}
