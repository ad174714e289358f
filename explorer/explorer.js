// Draws the page for the selection in its address, and moves the reader to what was selected.
"use strict";

// For each section, what it was last drawn for. One that stays the same keeps the order of its tables.
let drawnFor = {};
let drawing = Promise.resolve();

// Starts, or starts again, with the rows that this engine gives.
function explore(given) {
  engine = given;
  drawnFor = {};
  document.getElementById("explorer").hidden = false;
  return draw({ follows: location.hash.includes("run=") ? { run: true } : null });
}

// One drawing follows another, so that a slow answer never overwrites a later one.
function draw(movement) {
  document.body.setAttribute("aria-busy", "true");
  const own = drawing.then(() => drawNow(movement)).catch((error) => {
    document.getElementById("notices").replaceChildren(warning(error.message));
  }).then(() => drawing === own && document.body.removeAttribute("aria-busy"));
  drawing = own;
  return own;
}

async function drawNow({ follows, returnsTo }) {
  current = await readAddress();
  const { panel, metric, plan, cell, run } = current;
  fill("campaign", new Map(current.panels.map((own) => [own.panel, own.title])), panel);
  fill("metric", new Map(current.metrics.map((own) => [own.metric, own.isExpression ? own.metric : `${capitalised(own.words)} (${own.metric})`])), metric);
  fill("plan", new Map(current.plans.map((own) => [own, own])), plan);
  document.getElementById("plan").parentNode.hidden = current.plans.length < 2;
  document.getElementById("notices").replaceChildren(...[...current.notices, ...whatIsHidden(current)].map(warning));
  const sections = [
    ["overview", drawOverview, [panel, metric, plan, cell]],
    ["winners", drawWinners, [panel, metric, plan]],
    ["cell", drawCell, [panel, metric, plan, cell]],
    ["run", drawRun, [run?.address]],
    ["outliers", drawOutliers, [panel, metric, plan]],
    ["findings", drawFindings, []],
  ];
  for (const [id, drawSection, dependencies] of sections) {
    if (drawnFor[id] === JSON.stringify(dependencies)) continue;
    await drawSection(cleared(id), current);
    drawnFor[id] = JSON.stringify(dependencies);
  }
  for (const own of document.querySelectorAll("a[data-changes]")) own.href = addressWith(JSON.parse(own.dataset.changes));
  markRun(run);
  if (returnsTo) {
    const links = returnsTo.origin ? [...document.querySelectorAll(`#${returnsTo.origin.section} a`)] : [];
    links.find((own) => own.dataset.changes === returnsTo.origin.changes)?.focus({ preventScroll: true });
    window.scrollTo(0, returnsTo.scroll);
  } else if (follows?.run || follows?.cell) {
    const target = document.querySelector(follows.run ? "#run h2" : "#cell h2");
    target?.focus({ preventScroll: true });
    const top = target?.getBoundingClientRect().top;
    if (top < 60 || top > window.innerHeight / 2) target.closest("section").scrollIntoView({ block: "start" });
  }
}

function fill(id, names, chosen) {
  document.getElementById(id).replaceChildren(...[...names].map(([value, name]) => element("option", { value }, name)));
  document.getElementById(id).value = chosen;
}

// A metric may lack cells or variants that the panel has.
function whatIsHidden({ panels, cells, variants, standings, plans, plan, words }) {
  if (panels.length === 0) return ["There are no runs to show."];
  const lackingCells = cells.filter((cell) => !standings.some((own) => own.cell === cell));
  const lackingVariants = variants.filter(({ letter }) => !standings.some((own) => own.letter === letter));
  const lacking = [
    ...(lackingCells.length > 0 ? [`${lackingCells.length} of ${cells.length} cells`] : []),
    ...lackingVariants.map((own) => `${own.letter} (${own.variant_name})`),
  ];
  if (plans.length > 1) {
    const hidden = lacking.length > 0 ? ` Not shown: ${lacking.join(", ")}.` : "";
    return [`Runs that planned other iterations have another ${words}, so this shows only those of the plan ${plan}.${hidden}`];
  }
  return lacking.length > 0 ? [`Not shown, as they have no ${words}: ${lacking.join(", ")}.`] : [];
}

history.scrollRestoration = "manual";
document.getElementById("campaign").addEventListener("change", (event) => {
  const hasCell = current.panels.some((own) => String(own.panel) === event.target.value && own.cells.includes(current.cell));
  select({ panel: event.target.value, plan: null, run: null, ...(hasCell ? {} : { cell: null }) });
});
document.getElementById("metric").addEventListener("change", (event) => select({ metric: event.target.value, plan: null }));
document.getElementById("plan").addEventListener("change", (event) => select({ plan: event.target.value }));
window.addEventListener("popstate", (event) => engine && draw(event.state ? { returnsTo: event.state } : { follows: { run: location.hash.includes("run=") } }));
window.addEventListener("resize", () => document.querySelectorAll(".chart").forEach((box) => echarts.getInstanceByDom(box).resize()));
