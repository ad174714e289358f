// Proteo's runs: the explorer's engine, which asks DuckDB.

const RULES = JSON.parse(document.getElementById("rules").textContent);

export class Campaign {
  #stored = new Set();
  #relations = new Map();
  #generation = null;

  // `source` is SQL. `options` are those of the tables, such as {repair: true, accept: ["skipped_file"]}.
  constructor(database, source, options) {
    Object.assign(this, { database, source, options });
  }

  // As arguments of a call.
  given() {
    return Object.entries(this.options).map(([name, value]) => `${name} := ${valueOf(value)}`);
  }

  // What to write after FROM for a view. A step that several views share is worked out once, and kept as a table.
  async relation(view, options = {}) {
    if (this.#generation !== this.database.generation) {
      this.#stored.clear();
      this.#relations.clear();
      this.#generation = this.database.generation;
    }
    const all = Object.entries({ choose: "lowest", ...this.options, ...options }).map(([name, value]) => `${name}: ${valueOf(value)}`);
    const listing = `SELECT unnest(iter_view_steps(${literal(view)}, ${this.source}, {${all}}), max_depth := 2)`;
    if (!this.#relations.has(listing)) this.#relations.set(listing, await this.#runSteps(listing, options.card === "times"));
    return this.#relations.get(listing);
  }

  async #runSteps(listing, isLarge) {
    const steps = await this.database.rows(listing);
    const bindings = [];
    for (const step of steps) {
      const { name, query, key } = step;
      const whole = `WITH ${[...bindings, `${name} AS NOT MATERIALIZED (${query})`].join(", ")} FROM ${name}`;
      if (isLarge && step === steps.at(-1)) return `(${whole})`;
      if (key !== null && !this.#stored.has(key)) {
        await this.database.rows(`CREATE TEMP TABLE IF NOT EXISTS iter_stored_${key} AS ${whole}`);
        this.#stored.add(key);
      }
      bindings.push(`${name} AS NOT MATERIALIZED (${key === null ? query : `FROM iter_stored_${key}`})`);
    }
    return `iter_stored_${steps.at(-1).key}`;
  }

  card(name, options = {}) {
    return this.relation("report", { card: name, ...options });
  }

  engine() {
    return {
      call: { preface: "", source: this.source, options: this.given() },
      metric: "t_malleability",
      rules: RULES,
      stride: 1,
      thinning: [],
      ask: async (request) => this.database.rows(selectFrom(await this.card(request.card, request.options), request)),
    };
  }

  // Sentences on what was measured, and on what was left out.
  async summary() {
    const { database } = this;
    const panels = await database.rows(`
      SELECT panel, campaign, work, sum(runs)::BIGINT AS runs, len(list_distinct(flatten(list(cells)))) AS cells
      FROM ${await this.card("panels")} GROUP BY ALL ORDER BY panel`);
    const measured = panels.slice(0, 8).map(({ campaign, work, runs, cells }) =>
      `${campaign ? `${campaign}: ` : ""}${runs} runs in ${cells} cells. An iteration is ${work}.`);
    if (panels.length > 8) measured.push(`And ${panels.length - 8} more workloads, with fewer runs.`);
    const [{ analysed, all }] = await database.rows(`
      SELECT count(*) FILTER (NOT has_negative_timer) AS analysed, (SELECT sum(n_runs)::BIGINT FROM run_files(${this.source})) AS "all"
      FROM ${await this.card("runs")}`);
    const kinds = await database.rows(`SELECT replace(kind, '_', ' ') AS kind, count(*) AS n FROM ${await this.card("findings")} GROUP BY ALL ORDER BY ALL`);
    const leftOut = [`${analysed} of ${all} runs are analysed.`];
    if (kinds.length > 0) leftOut.push(`Listed under Findings: ${kinds.map(({ kind, n }) => `${kind} (${n})`).join(", ")}.`);
    if (this.given().length > 0) leftOut.push(`Read with ${this.given().join(", ")}.`);
    const section = (id, title, sentences) =>
      element("section", { id }, element("h2", {}, title), ...sentences.map((sentence) => element("p", {}, sentence)));
    return element("div", { class: "columns summary" }, section("measured", "What was measured", measured), section("left-out", "Runs left out", leftOut));
  }

  // The statement that defines each table and view, by its name.
  async views() {
    const statements = await this.database.rows(`FROM iter.view_sql(${[this.source, ...this.given()].join(", ")})`);
    return new Map(statements.map(({ sql }) => [/VIEW (\w+)/.exec(sql)[1], sql.replace("VIEW", "TEMP VIEW")]));
  }
}

export function valueOf(value) {
  return Array.isArray(value) ? `[${value.map(literal).join(", ")}]` : literal(value);
}
