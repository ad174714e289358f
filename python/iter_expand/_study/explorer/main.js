// The selection lives in the address, as in #panel=0&metric=t_spawn&cell=2→8&run=5. The page is drawn from that.
"use strict";

let current = null;

// Whatever the address says that the data lacks falls back to the first there is.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const metric = Object.hasOwn(DATA.metrics, given.get("metric")) ? given.get("metric") : DATA.metric;
  const panels = DATA.panels[metric];
  const index = panels[Number(given.get("panel"))] ? Number(given.get("panel")) : 0;
  const panel = panels[index];
  const cell = panel && Object.hasOwn(panel.cells, given.get("cell")) ? given.get("cell") : Object.keys(panel?.cells ?? {})[0];
  const run = Object.hasOwn(DATA.runs.byId, given.get("run")) ? Number(given.get("run")) : null;
  return { metric, index, panel, cell, run };
}

function addressWith(changes) {
  const all = { panel: current.index, metric: current.metric, cell: current.cell, run: current.run, ...changes };
  return `#${new URLSearchParams(Object.entries(all).filter(([, value]) => value !== null && value !== undefined))}`;
}

function select(changes) {
  location.hash = addressWith(changes);
}

function link(text, changes) {
  return element("a", { href: addressWith(changes) }, text);
}

function fill(id, names, chosen) {
  const options = names.map(([value, name]) => element("option", { value }, name));
  document.getElementById(id).replaceChildren(...options);
  document.getElementById(id).value = chosen;
}

function draw() {
  const before = current;
  current = readAddress();
  const panels = DATA.panels[current.metric];
  const isOnlyOf = (panel) => panel.campaign && panels.filter((other) => other.campaign === panel.campaign).length === 1;
  fill("campaign", panels.map((panel, index) => [index, isOnlyOf(panel) ? panel.campaign : panel.name]), current.index);
  fill("metric", Object.entries(DATA.metrics).map(([metric, words]) => [metric, `${capitalised(words)} (${metric})`]), current.metric);
  if (!current.panel) return;
  // A table keeps its order for as long as it shows the same rows.
  if (before?.panel !== current.panel) {
    drawWinners(current);
    drawOutliers(current);
  }
  drawOverview(current);
  drawCell(current);
  drawRun(current);
  if (current.run !== null && current.run !== before?.run) {
    document.getElementById("run").scrollIntoView({ block: "start" });
  } else if (before && before.panel === current.panel && before.cell !== current.cell) {
    document.querySelector("#cell h2").scrollIntoView({ block: "nearest" });
  }
}

document.getElementById("campaign").addEventListener("change", (event) => select({ panel: event.target.value, run: null }));
document.getElementById("metric").addEventListener("change", (event) => {
  // For t_total the plan splits a workload into several panels, so their positions differ.
  const same = DATA.panels[event.target.value].findIndex((panel) => panel.work === current.panel.work);
  select({ metric: event.target.value, panel: Math.max(same, 0) });
});
document.addEventListener("click", (event) => event.target.matches("th") && sortBy(event.target));
document.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("th") && sortBy(event.target));
window.addEventListener("hashchange", draw);
window.addEventListener("resize", () => document.querySelectorAll(".chart").forEach((box) => echarts.getInstanceByDom(box).resize()));
draw();
