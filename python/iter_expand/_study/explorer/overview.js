// All cells at once: the heat map of winners, their table, and the outliers.
"use strict";

function letter(index) {
  return String.fromCharCode(65 + (index % 26)) + (index >= 26 ? Math.floor(index / 26) : "");
}

// The winner of a cell, and how clear its win is. NULL where no variant performed the step.
function outcomeOf(panel, cell) {
  const ranked = cell.entries.filter((entry) => entry.rank !== null);
  const winner = ranked.find((entry) => entry.isChosen);
  if (!winner) return null;
  const ties = ranked.filter((entry) => entry.isTied && entry !== winner);
  const hasTooFew = ranked.some((entry) => entry.n < DATA.fewestRuns);
  let words = "wins alone";
  if (ranked.length === 1) words = "the only variant that ran";
  else if (hasTooFew) words = "too few runs to test";
  else if (ties.length > 0) words = `ties with ${ties.map((entry) => panel.variants[entry.variant].name).join("; ")}`;
  return { winner, variant: panel.variants[winner.variant], ties, hasTooFew, words };
}

function outcomes(panel) {
  const all = Object.entries(panel.cells).map(([name, cell]) => ({ name, cell, ...outcomeOf(panel, cell) }));
  return all.filter((outcome) => outcome.winner);
}

function winnersSql(panel, metric) {
  if (metric === "t_equal_progress") {
    return sql("cell, variant, n, t_equal_progress", "equal_progress", panel.where, "rank = 1");
  }
  return sql("cell, variant, n, median", "best_variants", panel.where, `metric = ${quoted(metric)}`, "chosen");
}

function drawOverview({ panel, metric, cell: selected }) {
  const section = cleared("overview");
  section.append(element("h2", {}, `Winners by ${DATA.metrics[metric]}`));
  const won = outcomes(panel);
  if (won.length === 0) {
    section.append(hint("No resize of these runs recorded this metric."));
    return;
  }
  section.append(hint("Each cell shows its best variant, any that tie with it, and its median in seconds. Click one."));
  section.append(...panel.notes.map((note) => element("p", { class: "warning" }, note)));
  const sizes = (side) => [...new Set(won.map(({ cell }) => cell[side]))].sort((a, b) => a - b);
  const before = sizes("np");
  const after = sizes("nc");
  const isNarrow = section.clientWidth / after.length < 58;
  const squares = won.map(({ name, cell, winner, variant, ties, hasTooFew, words }) => {
    const tied = ties.length > 2 ? `+${ties.length}` : ties.map((entry) => `=${letter(entry.variant)}`).join("");
    const title = letter(winner.variant) + (hasTooFew ? " ?" : tied);
    const figure = isNarrow ? winner.median.toPrecision(winner.median < 0.1 ? 1 : 2).replace(/^0/, "") : shown(winner.median);
    const isSelected = name === selected;
    return {
      value: [after.indexOf(cell.nc), before.indexOf(cell.np), winner.variant],
      label: { show: true, color: INK, fontSize: isNarrow ? 9 : 12, lineHeight: isNarrow ? 12 : 16, formatter: () => `${title}\n${figure}` },
      itemStyle: { borderColor: isSelected ? INK : "white", borderWidth: isSelected ? 2.5 : 1, borderRadius: 4 },
      lines: [name, variant.name, `median ${shown(winner.median)} s of ${winner.n} runs`, capitalised(words)],
      selects: { cell: name, run: null },
      isSelected,
    };
  });
  // The selected square is drawn last, so that its frame is whole.
  squares.sort((a, b) => a.isSelected - b.isSelected);
  const axis = (name, data) => ({
    type: "category", name, data, nameLocation: "middle", axisLine: { show: false }, axisTick: { show: false },
  });
  chart(section, "heatmap", 60 + Math.min(58, 620 / before.length) * before.length, {
    grid: { left: 56, right: 4, top: 4, bottom: 46 },
    xAxis: { ...axis("Processes after the resize", after), nameGap: 28 },
    yAxis: { ...axis("Processes before", before), nameGap: 42, inverse: true },
    visualMap: {
      show: false, type: "piecewise",
      pieces: panel.variants.map((variant, value) => ({ value, color: `${variant.colour}66` })),
    },
    series: [{ type: "heatmap", data: squares, emphasis: { itemStyle: { borderColor: INK } } }],
  });
  const key = panel.variants.map((variant, index) =>
    element("span", { title: variant.label }, element("b", { style: `background: ${variant.colour}66` }, letter(index)), variant.name));
  section.append(element("div", { class: "key" }, ...key), winnersSql(panel, metric));
}

function drawWinners({ panel, metric }) {
  const columns = {
    Cell: "The processes before and after the resize",
    Variant: "Of those that tie for the best, the one that does so in most cells",
    "Median (s)": "The winner's median",
    n: "The winner's runs",
    Contest: "By Kruskal-Wallis and Conover-Iman, at the 5% level",
  };
  const rows = outcomes(panel).map(({ name, winner, variant, words }) =>
    [link(name, { cell: name, run: null }), variant.name, shown(winner.median), winner.n, words]);
  cleared("winners").append(element("h2", {}, "Every cell"), table(columns, rows), winnersSql(panel, metric));
}

function drawOutliers({ panel, metric }) {
  const section = cleared("outliers");
  section.append(element("h2", {}, "Outliers"));
  if (metric === "t_equal_progress") {
    section.append(hint("They are those of the resize time."));
    return;
  }
  const columns = {
    Run: "Its run_id. Click to see its iterations",
    Cell: "The processes before and after the resize",
    Variant: "Its variant",
    "Value (s)": "What this run measured",
    "Median (s)": "Of the runs of its cell and variant",
    Score: "Its distance from the median, in robust standard deviations",
  };
  const rows = [...panel.outliers].sort((a, b) => b[5] - a[5]).map(([cell, variant, run, value, median, score]) =>
    [link(run, { cell, run }), cell, panel.variants[variant].name, shown(value), shown(median), shown(score)]);
  section.append(
    hint("Runs far from the others of their cell and variant. No analysis drops them."),
    rows.length > 0 ? table(columns, rows) : element("p", {}, "None."),
    sql("run_id, cell, variant, value, median, score", "outliers", panel.where, `metric = ${quoted(metric)}`),
  );
}
