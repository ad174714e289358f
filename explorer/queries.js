// How the explorer gets its rows. It knows no rule: all that it shows are rows of `iter.report`.
//
// A request is {card, options, columns, where, descending}. `where` maps columns to a value or to a list of values,
// and `descending` may name a column to sort by. An engine has:
//
//   ask(request)   a promise of the rows, as objects
//   call           {preface, source, options}: how a reader calls iter.report on this source
//   metric         the one to begin with
//   rules          {winner, ties}, in words
//   stride         of how many iterations the timelines keep one
//   thinning       sentences on what it lacks of the runs
//   openSql(sql)   if it can run the reader's own queries
"use strict";

let engine = null;

function literal(value) {
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
}

function sqlOf(request) {
  const given = Object.entries({ card: request.card, ...request.options }).map(([name, value]) => `${name} := ${literal(value)}`);
  return engine.call.preface + selectFrom(`iter.report(${[engine.call.source, ...given, ...engine.call.options].join(", ")})`, request);
}

// The query of a request, given what holds the rows of its card.
function selectFrom(relation, { columns, where = {}, descending }) {
  const test = ([name, value]) => (Array.isArray(value) ? `${name} IN (${value.map(literal).join(", ") || "NULL"})` : `${name} = ${literal(value)}`);
  const tests = Object.entries(where).map(test);
  return [
    `SELECT ${columns?.join(", ") ?? "*"}`,
    `FROM ${relation}`,
    ...(tests.length > 0 ? [`WHERE ${tests.join(" AND ")}`] : []),
    ...(descending ? [`ORDER BY ${descending} DESC, run_id, resize_idx`] : []),
  ].join("\n") + ";";
}

// The rows of a request, with the box that shows its query. If the engine has none to give, `problem` says why.
async function answer(request) {
  try {
    const rows = await engine.ask(request);
    // A page that holds only some runs must name those that it shows.
    const isPartial = engine.thinning.length > 0 && request.columns?.includes("run_id");
    const exact = isPartial ? { ...request, where: { ...request.where, run_id: distinct(rows.map((row) => row.run_id)) } } : request;
    const box = element("details", {}, element("summary", {}, "SQL"), element("pre", {}, sqlOf(exact)));
    if (engine.openSql) {
      box.append(element("button", { type: "button" }, "Open in the SQL pane"));
      box.lastChild.addEventListener("click", () => engine.openSql(sqlOf(exact)));
    }
    return { rows, box };
  } catch (error) {
    return { rows: [], box: "", problem: error.message };
  }
}

// The same, as a table of these columns. `others` are further columns that the query must give.
async function tabled(request, columns, { others = [], mark, ifEmpty = "None." } = {}) {
  const { rows, box, problem } = await answer({ ...request, columns: distinct([...columns.map(({ name }) => name), ...others]) });
  const content = problem ? warning(problem) : rows.length > 0 ? table(columns, rows, mark) : hint(ifEmpty);
  return { rows, problem, block: element("div", { class: "answer" }, content, box) };
}
