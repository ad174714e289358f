// The selection lives in the address, as in #panel=1&metric=t_spawn&cell=2→8&run=week1/R3_Global.out:5.
"use strict";

// What is drawn. Besides the parts of the address, it has the rows that several cards need.
let current = null;

// What the address asks for, as far as these runs have it. `notices` say what they lack.
async function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const notices = [];
  const known = (kind, names, fallback) => {
    if (given[kind] === undefined || names.includes(given[kind])) return given[kind] ?? fallback;
    notices.push(`The address names the ${kind} ${given[kind]}, which these runs do not have.`);
    return fallback;
  };
  const panels = await engine.ask({ card: "panels", columns: ["panel", "title", "plan", "cells"] });
  const metrics = (await engine.ask({ card: "metrics" })).filter((own) => own.is_recorded || own.metric === engine.metric);
  if (!metrics.some((own) => own.metric === engine.metric)) metrics.unshift({ metric: engine.metric, words: engine.metric, isExpression: true });
  const metric = known("metric", metrics.map((own) => own.metric), engine.metric);
  const [run] = given.run === undefined ? [] : await engine.ask({ card: "runs", where: { address: given.run } });
  if (given.run !== undefined && !run) notices.push(`The address names the run ${given.run}, which is not among those of this page.`);
  // A panel's number may change as runs are added, so a run's own comes first.
  const panel = run?.panel ?? Number(known("panel", panels.map((own) => String(own.panel)), 1));
  const ofPanel = panels.filter((own) => own.panel === panel);
  const standings = await engine.ask({ card: "standings", options: { metric }, columns: ["plan", "cell", "letter"], where: { panel } });
  const cells = distinct(ofPanel.flatMap((own) => own.cells));
  const measured = run ? await engine.ask({ card: "values", options: { metric }, columns: ["plan", "cell"], where: { run_id: run.run_id } }) : [];
  const cell = known("cell", cells, measured[0]?.cell ?? standings[0]?.cell ?? cells[0]);
  const plans = ofPanel.map((own) => own.plan).filter((plan) => standings.some((own) => own.plan === plan));
  const plansOfCell = plans.filter((plan) => standings.some((own) => own.plan === plan && own.cell === cell));
  const plan = plans.length === 0 ? undefined : known("plan", plans, measured[0]?.plan ?? plansOfCell[0] ?? plans[0]);
  const variants = await engine.ask({ card: "variants", where: { panel } });
  const { words, isExpression } = metrics.find((own) => own.metric === metric);
  return {
    panels, metrics, plans, cells, variants, notices, panel, metric, plan, cell, run, words,
    unit: isExpression ? "" : " (s)",
    standings: standings.filter((own) => plan === undefined || own.plan === plan),
    // What a card of this metric asks for.
    request: (card, where = {}) => ({ card, options: { metric }, where: { panel, ...(plan === undefined ? {} : { plan }), ...where } }),
  };
}

function addressWith(changes) {
  const all = { panel: current.panel, metric: current.metric, plan: current.plan, cell: current.cell, run: current.run?.address, ...changes };
  return `#${new URLSearchParams(Object.entries(all).filter(([, value]) => value !== null && value !== undefined))}`;
}

// `from` is the link that was followed, if any. Back returns to it.
function select(changes, from = null) {
  const origin = from && { section: from.closest("section").id, changes: from.dataset.changes };
  history.replaceState({ scroll: window.scrollY, origin }, "");
  history.pushState(null, "", addressWith(changes));
  draw({ follows: changes });
}

function link(content, changes, attributes = {}) {
  const made = element("a", { href: addressWith(changes), "data-changes": JSON.stringify(changes), ...attributes }, ...[content].flat());
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    select(changes, made);
  });
  return made;
}
