// The page: it takes files, finds out what they are, and shows them.

import { Campaign, valueOf } from "./campaign.js";
import { Cancelled, Database } from "./database.js";
import { button, showProblem } from "./doubts.js";
import { arranged, chosenFiles, droppedFiles } from "./drops.js";
import { unpacked } from "./packed.js";
import { Pane } from "./pane.js";
import { saveReport } from "./saving.js";

const byId = (id) => document.getElementById(id);
const database = new Database();
const pane = new Pane(database, working);
// What is open: the lists of files that were given, and how they are read.
let opened = null;
let tasks = 0;

async function working(what, task) {
  const [bar, label] = byId("progress").children;
  bar.removeAttribute("value");
  label.textContent = `${what}…`;
  tasks += 1;
  byId("progress").hidden = false;
  try {
    return await task((share) => bar.setAttribute("value", share));
  } catch (error) {
    showProblem(error.message, opened?.options ?? {}, (options) => open({ ...opened, options }));
    if (error instanceof Cancelled) byId("problem").lastChild.append(button("Try again", () => open(opened)));
  } finally {
    tasks -= 1;
    byId("progress").hidden = tasks === 0;
  }
}

function openAnew(drops) {
  history.replaceState(null, "", location.pathname);
  return open({ drops, areCampaigns: true, options: {} });
}

function open(wanted) {
  if (tasks > 0) database.cancel();
  opened = wanted;
  return working("Reading the files", async (onProgress) => {
    const { names, files, source } = arranged(wanted.drops, wanted.areCampaigns);
    for (const id of ["explorer", "pane", "save", "add-folder"]) byId(id).hidden = true;
    byId("problem").replaceChildren();
    byId("summary").replaceChildren(element("h2", { tabindex: -1, id: "opened" }, names.join(", ")));
    byId("welcome").classList.add("small");
    if (files.length === 0) throw new Error("There are no files in what you gave.");
    if (Object.keys(wanted.options).length > 0) {
      byId("summary").append(element("p", {}, button("Take back what I chose", () => open({ ...wanted, options: {} }))));
    }
    await database.open(files, onProgress);
    await working("Working it out", () => show(source, names, wanted));
  });
}

// The rows of a query, or none if the files are not of its kind.
async function ifReadable(query) {
  try {
    return await database.rows(query);
  } catch (error) {
    if (error.kind === undefined) throw error;
    return [];
  }
}

async function show(source, names, wanted) {
  const call = (name, ...more) => {
    const { ignore_errors: skips, accept } = wanted.options;
    const options = [...(skips ? ["ignore_errors := true"] : []), ...(accept && !name.startsWith("read_s") ? [`accept := ${valueOf(accept)}`] : [])];
    return `${name}(${[source, ...more, ...options].join(", ")})`;
  };
  const has = async (query) => (await ifReadable(`${query} LIMIT 1`)).length > 0;
  if (await has(`SELECT 1 FROM run_files(${source}) WHERE n_runs IS NOT NULL OR format IN ('raw', 'pickle')`)) {
    return showCampaign(new Campaign(database, source, wanted.options), names, wanted);
  }
  if (await has(`SELECT 1 FROM bench_files(${source}) WHERE harness IS NOT NULL`)) {
    return showTables({ results: call("bench_runs"), measurements: call("bench_expand") });
  }
  const logs = `[${database.files.map(({ path }) => literal(path)).join(", ")}]`;
  for (const reader of ["read_sacct", "read_swf"]) {
    if (await has(`SELECT 1 FROM ${reader}(${logs}, ignore_errors := true)`)) return showTables({ jobs: call(reader).replace(source, () => logs) });
  }
  const paths = await database.rows(`SELECT path, items, item_type FROM ${call("nested_paths")}`);
  const opening = (path) => button(path || "the records themselves", () => pane.open(`FROM ${call("nested_expand", literal(path))};`));
  const columns = [text("path", "Path", opening), text("items", "Rows"), text("item_type", "Each is")];
  byId("summary").append(element("p", {}, "These are nested records. Choose a path to see a row for each item of its lists."), table(columns, paths));
  pane.offer(new Map(), `FROM ${call("nested_paths")};`);
}

async function showTables(calls) {
  const views = new Map(Object.entries(calls).map(([name, call]) => [name, `CREATE OR REPLACE TEMP VIEW ${name} AS FROM ${call}`]));
  const [first] = views.keys();
  // A damaged file is met here, where its ways out can be offered.
  await database.rows(`SELECT count(*) FROM ${calls[first]}`);
  pane.offer(views, "");
  await pane.open(`FROM ${first};`);
}

async function showCampaign(campaign, names, wanted) {
  if (names.length > 1) {
    const label = wanted.areCampaigns ? "Each is a campaign of its own. Pool them" : "They are pooled. Make each a campaign";
    byId("summary").append(element("p", {}, button(label, () => open({ ...wanted, areCampaigns: !wanted.areCampaigns }))));
  }
  byId("add-folder").hidden = false;
  // Whatever stops the analyses shows here first.
  await campaign.relation("counted_runs");
  const live = campaign.engine();
  // An answer that takes long shows progress too, and can be cancelled.
  const ask = (request) => {
    const answer = live.ask(request);
    const timer = setTimeout(() => working("Working it out", () => answer.catch(() => {})), 200);
    return answer.finally(() => clearTimeout(timer));
  };
  await explore({ ...live, ask, openSql: (query) => pane.open(query) });
  byId("summary").append(await campaign.summary());
  pane.offer(await campaign.views(), "SELECT campaign, cell, variant_name, n, round(median, 4) AS median\nFROM best_variants\nWHERE metric = 't_malleability' AND rank = 1;");
  byId("save").hidden = false;
  byId("save").onclick = () => working("Writing the report", () => saveReport(campaign, names.join(", ")));
  // The timers of mispaired runs are sound, so that doubt comes only now, beside them.
  await database.rows(`SELECT count(*) FROM ${await campaign.relation("phase_labels")}`);
}

let isAdding = false;
for (const [id, input] of [["choose-files", "files"], ["choose-folder", "folder"], ["add-folder", "folder"]]) {
  byId(id).addEventListener("click", () => {
    isAdding = id === "add-folder";
    byId(input).click();
  });
}
for (const input of [byId("files"), byId("folder")]) {
  input.addEventListener("change", () => openAnew([...(isAdding ? opened.drops : []), chosenFiles(input)]));
}
byId("sample").addEventListener("click", async () => {
  openAnew([[{ path: "synthetic-sample.tar", file: new File([await unpacked("sample")], "") }]]);
});
byId("cancel").addEventListener("click", () => database.cancel());
const hasFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  byId("welcome").classList.add("over");
});
document.addEventListener("dragleave", () => byId("welcome").classList.remove("over"));
// Before the editor, which would take a file for text.
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  event.stopPropagation();
  byId("welcome").classList.remove("over");
  const listing = droppedFiles(event.dataTransfer);
  working("Listing the files", () => listing).then((files) => files && openAnew([files]));
}, { capture: true });

// For the browser's console, and for tests: `await database.rows("SELECT 1")`.
window.database = database;
