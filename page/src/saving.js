// "Save the report": the small page that `iter-expand report` writes, with the same cards embedded in the same form.

import { download, unpacked } from "./packed.js";

const PANELS = "panel <= 40";
const OF_METRICS = ["winners", "standings", "values", "alpha"];

export async function saveReport(campaign, title) {
  const { database } = campaign;
  const metrics = await database.rows(`SELECT metric FROM ${await campaign.card("metrics")} WHERE is_recorded`);
  const recorded = metrics.map(({ metric }) => metric);
  const cards = {};
  const embed = async (name, where, options = {}) => {
    const parts = [`FROM ${await campaign.card(name, options)} WHERE ${where}`];
    if (OF_METRICS.includes(name)) parts[0] += ` AND metric IN (${["t_malleability", ...recorded].map(literal)})`;
    if (OF_METRICS.includes(name) && recorded.includes("t_equal_progress")) {
      parts.push(`FROM ${await campaign.card(name, { metric: "t_equal_progress" })} WHERE ${where}`);
    }
    cards[name] = inColumns(await database.rows(parts.join(" UNION ALL ")));
  };
  const kept = await campaign.card("embedded_runs");
  const runs = `run_id IN (SELECT run_id FROM ${kept})`;
  const thinning = (await database.rows(`SELECT max(thinning) AS said FROM ${kept}`)).map(({ said }) => said);
  for (const name of ["panels", "variants", "winners", "standings", "alpha"]) await embed(name, PANELS);
  for (const name of ["values", "runs"]) await embed(name, runs);
  await embed("metrics", "true");
  await embed("findings", "true LIMIT 2000");
  let stride = 1;
  try {
    const timed = await campaign.card("timed_runs");
    const [found] = await database.rows(`SELECT coalesce(max(stride), 1) AS stride, max(thinning) AS said FROM ${timed}`);
    stride = found.stride;
    thinning.push(found.said);
    await embed("omega", PANELS);
    await embed("phases", runs);
    await embed("times", `run_id IN (SELECT run_id FROM ${timed})`, { stride });
  } catch (error) {
    if (!error.message.includes("mispaired_repetitions")) throw error;
    for (const name of ["omega", "phases", "times"]) cards[name] = { error: error.message };
  }
  const { call, metric, rules } = campaign.engine();
  const preface = "-- Run this in the folder that holds what was dropped.\n";
  const data = { call: { ...call, preface }, metric, rules, stride, thinning: thinning.filter(Boolean), cards };
  const header = element("div", {}, element("h1", {}, title), await campaign.summary(), ...data.thinning.map((said) => hint(said)));
  const parts = {
    TITLE: element("p", {}, title).innerHTML,
    HEADER: header.innerHTML,
    // Without a <, no text of the user's can end the script that holds it.
    DATA: JSON.stringify(data).replaceAll("<", "\\u003c"),
  };
  const template = await (await unpacked("report")).text();
  download("report.html", template.replace(/@@(TITLE|HEADER|DATA)@@/g, (_, name) => parts[name]), "text/html");
}

// As `explorer/embedded.js` reads them.
function inColumns(rows) {
  const short = (value) => (Array.isArray(value) ? value.map(short) : typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value);
  const column = (name) => {
    const cells = rows.map((row) => row[name]);
    if (name === "positions") return cells.map((cell) => (cell.every((position, index) => position === index) ? null : cell));
    if (!cells.some((cell) => typeof cell === "string")) return cells.map(short);
    const picks = new Map(distinct(cells).map((word, pick) => [word, pick]));
    return { words: [...picks.keys()], picks: cells.map((cell) => picks.get(cell)) };
  };
  return { columns: Object.fromEntries(Object.keys(rows[0] ?? {}).map((name) => [name, column(name)])), count: rows.length };
}
