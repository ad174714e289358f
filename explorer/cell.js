// One cell: each run of each variant, the speedups, the parts of the resize, and what it costs in the background.
"use strict";

const PART_COLOURS = ["#f2b134", "#9ec5e8", "#d98cb3", "#2a9d8f", "#e8703a"];

async function drawCell(section, selection) {
  const { request, cell, words, unit } = selection;
  section.hidden = cell === undefined;
  if (cell === undefined) return;
  section.append(heading(`From ${cell.replace("→", " to ")} processes`));
  const standings = await tabled(request("standings", { cell }), [
    variantColumn, text("mode", "Resizes"), text("n", "n"), text("n_excluded", "Left out", (count) => String(count || "")),
    figure("median", `Median${unit}`), figure("speedup", "Speedup"), figure("ci_low", "95% from"), figure("ci_high", "to"), text("result", "Result"),
  ], { others: ["letter", "baseline", "q1", "q3"] });
  if (standings.rows.length === 0) {
    section.append(warning(standings.problem ?? `No run of this cell has a ${words}${selection.plan ? ` under the plan ${selection.plan}` : ""}.`));
    return;
  }
  const runs = await tabled(request("values", { cell }), [
    text("address", "Run", (run) => link(run, { run })), variantColumn, figure("value", `Value${unit}`), figure("score", "Score"),
    flag("has_negative_timer", "Left out"),
  ], { others: ["letter", "run_id", "is_outlier"], mark: (row) => (row.is_outlier ? { class: "marked" } : {}) });
  drawRepetitions(section, standings.rows, runs.rows, selection);
  section.append(element("h3", {}, `Speedups over ${standings.rows[0].baseline}`), standings.block);
  await drawParts(section, selection);
  if (standings.rows.some((row) => row.mode !== "blocking")) await drawCosts(section, selection);
  section.append(element("h3", {}, "Its runs"), hint(["Outliers are marked.", ...engine.thinning].join(" ")), runs.block);
}

function drawRepetitions(section, standings, runs, { variants, words, unit }) {
  section.append(hint("Each point is one run, and the bar is their median. Choose a point, or a run in the table below."));
  const counted = runs.filter((run) => !run.has_negative_timer);
  const points = standings.map(({ letter, variant_name: name }, row) => {
    // Neighbours in value are set at different heights, so that each can be picked.
    const own = counted.filter((run) => run.letter === letter).sort((a, b) => a.value - b.value);
    const data = own.map((run, index) => ({
      value: [run.value, row], symbolOffset: [0, 6 * ((2 * index) % 5) - 12],
      lines: [shown(run.value) + unit.replace(/[()]/g, ""), run.address], selects: { run: run.address },
    }));
    return { type: "scatter", name, symbolSize: 8, ...styled(variants.find((variant) => variant.letter === letter)), data };
  });
  const medians = {
    type: "scatter", name: "median", symbol: "rect", symbolSize: [2, 32], itemStyle: { color: INK, opacity: 1 }, z: 1,
    data: standings.map((own, row) => ({ value: [own.median, row] })),
  };
  const xAxis = valueAxis(capitalised(words) + unit, counted.map((run) => run.value), 3);
  byVariant(section, "repetitions", standings, { xAxis, series: [...points, medians] });
}

async function drawParts(section, { panel, cell, metrics }) {
  const parts = metrics.filter((own) => own.part).sort((a, b) => a.part - b.part);
  const where = { panel, cell, metric: [...parts.map((own) => own.metric), "t_malleability"] };
  const { rows, box } = await answer({ card: "standings", columns: ["letter", "variant_name", "metric", "median"], where });
  const variants = rows.filter((row) => row.metric === "t_malleability");
  const items = (metric, words) => variants.map(({ letter }, position) => {
    const median = rows.find((row) => row.letter === letter && row.metric === metric)?.median ?? null;
    return { value: [median, position], lines: [`${words}: median ${shown(median)} s`] };
  });
  const bars = parts.map(({ metric, words, part }) => ({
    type: "bar", stack: "parts", name: words, barMaxWidth: 18, color: PART_COLOURS[part - 1], data: items(metric, words),
  }));
  const whole = { type: "scatter", name: "whole resize", symbol: "diamond", color: INK, z: 5, data: items("t_malleability", "whole resize") };
  section.append(element("h3", {}, "The parts of the resize"), hint("Timers may overlap or leave gaps, so they need not add up to the whole."));
  byVariant(section, "parts", variants, {
    aria: { enabled: true, label: { enabled: false }, decal: { show: true } },
    legend: { top: 0, left: 0, itemGap: 8, textStyle: { fontSize: 11 } },
    xAxis: { ...valueAxis("Median time (s)", [0], 1), scale: false }, series: [...bars, whole],
  });
  section.append(box);
}

async function drawCosts(section, { panel, cell }) {
  const alpha = await tabled({ card: "alpha", where: { panel, cell, metric: "t_malleability" } }, [
    variantColumn, figure("median", "In the background (s)"), text("twin_name", "Blocking twin", (name) => name ?? "none ran"),
    figure("twin_median", "Blocking (s)"), figure("alpha", "Alpha"),
  ], { others: ["letter"] });
  const omega = await tabled({ card: "omega", where: { panel, cell } }, [
    variantColumn, text("phase_idx", "Phase"), figure("async_iters_per_run", "Iterations meanwhile"),
    figure("median", "Each (s)"), figure("sync_median", "Usual (s)"), figure("omega", "Omega"),
  ], { others: ["letter"], ifEmpty: "No iteration ran during these resizes." });
  section.append(
    element("h3", {}, "What it costs to resize in the background"),
    hint("Alpha is how many times as long the resize takes in the background as when it blocks the run."), alpha.block,
    hint("Omega is how many times as long an iteration takes meanwhile."), omega.block);
}

// Shows in the cell's chart which run is open.
function markRun(run) {
  const box = document.getElementById("repetitions");
  if (!box) return;
  const drawn = echarts.getInstanceByDom(box);
  const sized = (item) => (item.selects ? { ...item, symbolSize: item.selects.run === run?.address ? 16 : 8 } : item);
  drawn.setOption({ series: drawn.getOption().series.map((series) => ({ data: series.data.map(sized) })) });
}
