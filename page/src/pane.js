// The SQL pane: an editor, and a grid that fetches only the rows in view.

import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { setDiagnostics } from "@codemirror/lint";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { EditorView, basicSetup } from "codemirror";
import "regular-table";
import { download } from "./packed.js";

const STORE = "CREATE OR REPLACE TEMP TABLE iter_result AS FROM (";
const PAGE_ROWS = 256;
const byId = (id) => document.getElementById(id);
const quotedName = (name) => `"${name.replaceAll('"', '""')}"`;

export class Pane {
  // For each table and view, the statement that defines it. That is run when a query first names it.
  #views = new Map();
  #defined = new Set();
  #generation = null;
  #columns = [];

  // `working` runs a task with progress shown.
  constructor(database, working) {
    Object.assign(this, { database, working });
    const run = { key: "Mod-Enter", run: () => Boolean(this.run()) };
    const label = EditorView.contentAttributes.of({ "aria-label": "SQL" });
    const extensions = [basicSetup, sql({ dialect: PostgreSQL }), Prec.highest(keymap.of([run])), EditorView.lineWrapping, label];
    this.editor = new EditorView({ extensions, parent: byId("editor") });
    byId("run-sql").addEventListener("click", () => this.run());
    byId("download").addEventListener("click", () => working("Writing the CSV", () => this.#download()));
  }

  offer(views, query) {
    this.#views = views;
    this.#defined.clear();
    byId("pane").hidden = false;
    byId("tables").textContent = views.size > 0 ? `Tables and views: ${[...views.keys()].join(", ")}.` : "";
    byId("grid").hidden = byId("download").hidden = true;
    byId("outcome").textContent = "";
    this.#write(query);
  }

  #write(query) {
    this.editor.dispatch({ changes: { from: 0, to: this.editor.state.doc.length, insert: query } });
  }

  open(query) {
    byId("pane").open = true;
    this.#write(query);
    this.editor.focus();
    byId("pane").scrollIntoView({ block: "start" });
    return this.run();
  }

  run() {
    return this.working("Running the query", async () => {
      const text = this.editor.state.doc.toString();
      const began = performance.now();
      byId("grid").hidden = byId("download").hidden = true;
      byId("outcome").className = byId("outcome").textContent = "";
      this.editor.dispatch(setDiagnostics(this.editor.state, []));
      let place = null;
      try {
        await this.#defineViews(text);
        let hasResult = false;
        for (place of statementsOf(text)) hasResult = await this.#execute(text.slice(place.from, place.to));
        const count = hasResult ? await this.#showResult() : null;
        const seconds = ((performance.now() - began) / 1000).toFixed(2);
        byId("outcome").textContent = `${count === null ? "Done" : `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`} in ${seconds} s`;
      } catch (error) {
        this.#showError(error, text, place);
      }
    });
  }

  async #defineViews(text) {
    if (this.#generation !== this.database.generation) this.#defined.clear();
    this.#generation = this.database.generation;
    const words = new Set(text.toLowerCase().match(/\w+/g));
    const listsAll = ["show", "duckdb_views", "information_schema"].some((word) => words.has(word));
    // A view may read those before it.
    for (const [name, statement] of [...this.#views].reverse()) {
      if (!words.has(name)) continue;
      for (const [, read] of statement.matchAll(/(?:FROM|JOIN) (\w+)/g)) words.add(read);
    }
    for (const [name, statement] of this.#views) {
      if (this.#defined.has(name) || !(listsAll || words.has(name))) continue;
      await this.database.rows(statement);
      this.#defined.add(name);
    }
  }

  // Whether it left rows in the table `iter_result`.
  async #execute(statement) {
    try {
      await this.database.rows(`${STORE}${statement}\n)`);
      return true;
    } catch (error) {
      if (error.kind !== "Parser") throw Object.assign(error, { position: error.position - STORE.length });
    }
    // It is no query, or DuckDB will now say what is wrong with it.
    const rows = await this.database.rows(statement);
    if (rows.length === 0 || "Count" in rows[0]) return false;
    const values = rows.map((row) => `(${Object.values(row).map((value) => literal(String(value)))})`);
    await this.database.rows(`${STORE}VALUES ${values}) AS own(${Object.keys(rows[0]).map(quotedName)})`);
    return true;
  }

  #showError(error, text, place) {
    let where = "";
    if (place && error.position >= 0) {
      const before = new TextEncoder().encode(text.slice(place.from, place.to)).slice(0, error.position);
      const from = place.from + new TextDecoder().decode(before).length;
      const to = from + /^(\w+|.?)/.exec(text.slice(from))[0].length;
      const line = this.editor.state.doc.lineAt(from);
      where = `Line ${line.number}, column ${from - line.from + 1}: `;
      this.editor.dispatch(setDiagnostics(this.editor.state, [{ from, to, severity: "error", message: error.message }]), { selection: { anchor: from } });
    }
    byId("outcome").className = "failed";
    byId("outcome").textContent = where + error.message;
  }

  async #showResult() {
    const { database } = this;
    this.#columns = await database.rows("SELECT column_name AS name, column_type AS type FROM (DESCRIBE iter_result)");
    const columns = this.#columns;
    const [{ count }] = await database.rows("SELECT count(*) AS count FROM iter_result");
    const texts = columns.map(({ name }, index) => `${quotedName(name)}::VARCHAR AS c${index}`);
    let pages = new Map();
    const page = (number) => {
      if (!pages.has(number)) {
        pages = new Map([...pages].slice(-8));
        pages.set(number, database.rows(`SELECT ${texts} FROM (FROM iter_result LIMIT ${PAGE_ROWS} OFFSET ${number * PAGE_ROWS})`).catch(() => []));
      }
      return pages.get(number);
    };
    const grid = byId("grid").firstElementChild;
    grid.setDataListener(async (left, top, right, bottom) => {
      const first = Math.floor(top / PAGE_ROWS);
      const rows = (await Promise.all([page(first), page(first + 1)])).flat().slice(top % PAGE_ROWS, (top % PAGE_ROWS) + bottom - top);
      const inView = columns.slice(left, right);
      return {
        num_rows: count,
        num_columns: columns.length,
        column_headers: inView.map(({ name }) => [name]),
        row_headers: rows.map((_, index) => [String(top + index + 1)]),
        data: inView.map((_, index) => rows.map((row) => row[`c${left + index}`] ?? "NULL")),
      };
    });
    byId("grid").hidden = byId("download").hidden = false;
    grid.scrollTo(0, 0);
    grid.resetAutoSize();
    await grid.draw();
    return count;
  }

  async #download() {
    // A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
    const formula = "^([-=+@\\t\\r])";
    const inert = ({ name, type }) => {
      const cell = /^(VARCHAR|ENUM|BLOB|JSON)/.test(type) ? `regexp_replace(${quotedName(name)}::VARCHAR, '${formula}', '''\\1')` : quotedName(name);
      return `${cell} AS ${quotedName(name.replace(new RegExp(formula), "'$1"))}`;
    };
    await this.database.rows(`COPY (SELECT ${this.#columns.map(inert)} FROM iter_result) TO '.result.csv' (FORMAT csv, HEADER)`);
    download("result.csv", await this.database.take(".result.csv"), "text/csv");
  }
}

// Where each statement lies, without its semicolon.
function statementsOf(text) {
  const statements = PostgreSQL.language.parser.parse(text).topNode.getChildren("Statement");
  return statements.map(({ from, to }) => ({ from, to: text[to - 1] === ";" ? to - 1 : to })).filter(({ from, to }) => to > from);
}
