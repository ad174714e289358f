// Charts, by ECharts. A data item's `lines` are its tooltip, and its `selects` is what a click near it selects.
"use strict";

const INK = "#1f2430";
const GRID_LINES = { lineStyle: { color: "#eef0f4" } };
// A finger or a mouse picks the nearest point within this many pixels.
const REACH = 20;

// For each of matplotlib's markers, the ECharts symbol and its rotation.
const SYMBOLS = {
  o: ["circle", 0], s: ["rect", 0], D: ["diamond", 0], "^": ["triangle", 0], v: ["triangle", 180],
  "<": ["triangle", 90], ">": ["triangle", 270],
  P: ["path://M1 0h1v1h1v1H2v1H1V2H0V1h1z", 0], X: ["path://M1 0h1v1h1v1H2v1H1V2H0V1h1z", 45],
  "*": ["path://M5 0l1.2 3.6H10L7 6l1.1 3.7L5 7.4 1.9 9.7 3 6 0 3.6h3.8z", 0],
  p: ["path://M5 0l5 3.8L8 10H2L0 3.8z", 0], h: ["path://M5 0l4.5 2.5v5L5 10 .5 7.5v-5z", 0], d: ["path://M3 0l3 5-3 5-3-5z", 0],
};

function chart(section, id, height, options) {
  const box = element("div", { id, class: "chart", style: `height: ${height}px` });
  section.append(box);
  const drawn = echarts.init(box, null, { renderer: "svg" });
  const isPicked = options.series.some((series) => series.data.some((item) => item.selects));
  const formatter = (item) => tooltipOf(item.data?.lines ?? [item.seriesName]);
  const tooltip = { confine: true, formatter, triggerOn: isPicked ? "none" : "mousemove|click" };
  drawn.setOption({ animation: false, textStyle: { fontFamily: "system-ui, sans-serif" }, tooltip, ...options });
  if (!isPicked) return;
  // ECharts would give the topmost symbol, which in a cluster is a neighbour of the one that was meant.
  drawn.getZr().on("mousemove", (event) => {
    const found = nearest(drawn, options.series, event);
    drawn.dispatchAction(found ? { type: "showTip", seriesIndex: found.seriesIndex, dataIndex: found.dataIndex } : { type: "hideTip" });
  });
  drawn.getZr().on("click", (event) => {
    const found = nearest(drawn, options.series, event);
    if (found?.item.selects) select(found.item.selects);
  });
}

function nearest(drawn, allSeries, { offsetX, offsetY }) {
  let found = null;
  if (!drawn.containPixel("grid", [offsetX, offsetY])) return found;
  allSeries.forEach((series, seriesIndex) => series.data.forEach((item, dataIndex) => {
    if (!item.selects) return;
    const [left, top] = drawn.convertToPixel({ seriesIndex }, item.value);
    const distance = Math.hypot(left - offsetX, top + (item.symbolOffset?.[1] ?? 0) - offsetY);
    if (distance < (found?.distance ?? REACH)) found = { seriesIndex, dataIndex, item, distance };
  }));
  return found;
}

function tooltipOf(lines) {
  return element("div", { style: "white-space: normal; max-width: 280px" }, ...lines.map((line) => element("div", {}, line)));
}

// A series' symbol and colour for a variant. One that moves data in the background is hollow.
function styled(variant) {
  const [symbol, symbolRotate] = SYMBOLS[variant.marker];
  const itemStyle = variant.fill === "full"
    ? { color: variant.colour, borderColor: INK, borderWidth: 0.5 }
    : { color: "white", borderColor: variant.colour, borderWidth: 1.5 };
  return { symbol, symbolRotate, itemStyle };
}

// An axis for these values: logarithmic where they span more than `widest` times the least.
function valueAxis(name, values, widest) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const greatest = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const isLog = least > 0 && greatest > widest * least;
  const rounded = (value) => Number(value.toPrecision(2));
  const formatter = (value) => String(Number(value.toPrecision(4)));
  // The ends of a logarithmic axis are no round numbers, so they get no label if it has two ticks without them.
  const labelsEnds = !isLog || greatest < 4 * least;
  return {
    type: isLog ? "log" : "value", name: isLog ? `${name}, log scale` : name, nameLocation: "middle", nameGap: 26,
    scale: true, splitLine: GRID_LINES, axisLabel: { hideOverlap: true, formatter, showMinLabel: labelsEnds, showMaxLabel: labelsEnds },
    // Whole powers of ten would leave most of the axis empty.
    ...(isLog ? { logBase: greatest > 100 * least ? 10 : 2, min: rounded(least / 1.1), max: rounded(greatest * 1.1) } : {}),
  };
}

// A chart with a row for each of these variants.
function byVariant(section, id, variants, options) {
  const labelWidth = Math.min(210, section.clientWidth * 0.36);
  const names = variants.map((own) => `${own.letter}  ${own.variant_name}`);
  const rowHeight = names.some((name) => name.length * 6 > 2 * labelWidth) ? 44 : 36;
  chart(section, id, 54 + (options.legend ? 40 : 0) + rowHeight * names.length, {
    grid: { left: labelWidth + 10, right: 18, top: options.legend ? 46 : 6, bottom: 46 },
    yAxis: {
      type: "category", data: names, inverse: true, axisTick: { show: false }, axisLine: { show: false },
      axisLabel: { width: labelWidth, overflow: "break", interval: 0, fontSize: 11, lineHeight: 13, color: INK },
    },
    ...options,
  });
}
