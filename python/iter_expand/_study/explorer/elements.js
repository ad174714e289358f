// The building blocks of the page. All text goes in as text nodes, so none of it is ever read as markup.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const INK = "#1f2430";
const GRID_LINES = { lineStyle: { color: "#eef0f4" } };

// For each of matplotlib's markers, the ECharts symbol and its rotation.
const SYMBOLS = {
  o: ["circle", 0], s: ["rect", 0], D: ["diamond", 0], "^": ["triangle", 0], v: ["triangle", 180],
  "<": ["triangle", 90], ">": ["triangle", 270],
  P: ["path://M1 0h1v1h1v1H2v1H1V2H0V1h1z", 0], X: ["path://M1 0h1v1h1v1H2v1H1V2H0V1h1z", 45],
  "*": ["path://M5 0l1.2 3.6H10L7 6l1.1 3.7L5 7.4 1.9 9.7 3 6 0 3.6h3.8z", 0],
  p: ["path://M5 0l5 3.8L8 10H2L0 3.8z", 0], h: ["path://M5 0l4.5 2.5v5L5 10 .5 7.5v-5z", 0], d: ["path://M3 0l3 5-3 5-3-5z", 0],
};

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function hint(...children) {
  return element("p", { class: "hint" }, ...children);
}

// Three digits, as in the printed tables.
function shown(number) {
  if (number === null || number === undefined) return "";
  return Math.abs(number) >= 99.95 || number === 0 ? number.toFixed(0) : number.toPrecision(3);
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function quoted(text) {
  return `'${text.replaceAll("'", "''")}'`;
}

// The query that gives a view's numbers.
function sql(columns, view, ...conditions) {
  const query = `SELECT ${columns}\nFROM ${DATA.calls[view]}\nWHERE ${conditions.filter(Boolean).join("\n  AND ")};`;
  return element("details", {}, element("summary", {}, "SQL"), element("pre", {}, query));
}

// `columns` maps each heading to its tooltip.
function table(columns, rows) {
  const headings = Object.entries(columns).map(([name, title]) => element("th", { title, tabindex: 0 }, name));
  const lines = rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  const whole = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}));
  for (const line of lines) whole.tBodies[0].append(line);
  return element("div", { class: "scrolls" }, whole);
}

function sortBy(heading) {
  const isDescending = heading.getAttribute("aria-sort") === "ascending";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  const body = heading.closest("table").tBodies[0];
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const compare = (a, b) => {
    const difference = Number(text(a)) - Number(text(b));
    return Number.isNaN(difference) ? text(a).localeCompare(text(b), "en", { numeric: true }) : difference;
  };
  for (const row of [...body.rows].sort((a, b) => (isDescending ? compare(b, a) : compare(a, b)))) body.append(row);
}

// Empties a section, and frees its charts.
function cleared(id) {
  const section = document.getElementById(id);
  for (const drawn of section.querySelectorAll(".chart")) echarts.dispose(drawn);
  section.replaceChildren();
  return section;
}

// Appends a chart. A data item's `lines` are its tooltip, and its `selects` is what a click on it selects.
function chart(section, id, height, options) {
  const box = element("div", { id, class: "chart", style: `height: ${height}px` });
  section.append(box);
  const drawn = echarts.init(box, null, { renderer: "svg" });
  const tooltip = { confine: true, formatter: (item) => tooltipOf(item.data?.lines ?? [item.seriesName]) };
  drawn.setOption({ animation: false, textStyle: { fontFamily: "system-ui, sans-serif" }, tooltip, ...options });
  drawn.on("click", (item) => item.data?.selects && select(item.data.selects));
}

function tooltipOf(lines) {
  return element("div", { style: "white-space: normal; max-width: 280px" }, ...lines.map((line) => element("div", {}, line)));
}

// A series' symbol and colour for a variant. One that moves data in the background is hollow.
function styled(variant) {
  const [symbol, symbolRotate] = SYMBOLS[variant.marker];
  const isFull = variant.fill === "full";
  const itemStyle = isFull
    ? { color: variant.colour, borderColor: INK, borderWidth: 0.5 }
    : { color: "white", borderColor: variant.colour, borderWidth: 1.5 };
  return { symbol, symbolRotate, itemStyle };
}

// An axis for these values: logarithmic where they span more than `widest` times the least.
function valueAxis(name, values, widest) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const greatest = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const isLog = least > 0 && greatest > widest * least;
  return {
    type: isLog ? "log" : "value", name: isLog ? `${name}, log scale` : name, nameLocation: "middle", nameGap: 26,
    scale: true, splitLine: GRID_LINES, axisLabel: { hideOverlap: true },
  };
}
