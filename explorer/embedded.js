// The engine of a report: it answers from the rows that were embedded when the page was written.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);

function askEmbedded({ card, options = {}, columns, where = {}, descending }) {
  const stored = DATA.cards[card];
  if (stored.error) throw new Error(stored.error);
  const cell = (name, row) => {
    const column = stored.columns[name];
    if (name === "positions") return column[row] ?? [...stored.columns.seconds[row].keys()];
    return column.words ? column.words[column.picks[row]] : column[row];
  };
  const tests = Object.entries(options.metric ? { ...where, metric: options.metric } : where)
    .map(([name, value]) => [name, new Set([value].flat())]);
  const rows = [];
  for (let row = 0; row < stored.count; row += 1) {
    if (tests.every(([name, admitted]) => admitted.has(cell(name, row)))) {
      rows.push(Object.fromEntries((columns ?? Object.keys(stored.columns)).map((name) => [name, cell(name, row)])));
    }
  }
  return descending ? rows.sort((a, b) => b[descending] - a[descending]) : rows;
}

explore({ ...DATA, ask: async (request) => askEmbedded(request) });
