// DuckDB-Wasm with the extension, in a worker, over the files that were dropped.

import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import { unpacked } from "./packed.js";

// A file is copied into DuckDB's memory, which is the quicker for many small ones. Past these sizes it stays on the disk.
const LARGEST_COPY = 16 << 20;
const ALL_COPIES = 512 << 20;
// A query that does not heed a cancel within this many milliseconds is ended with its worker.
const PATIENCE = 1500;
const TOO_LARGE = "This needs more memory than a browser gives, so the database was started again. The command iter-expand has no such limit.";

// A page from file:// cannot lend its blobs' addresses to a worker, so the worker makes its own. It has no storage either.
const PRELUDE = `
  if (self.StorageManager) delete StorageManager.prototype.getDirectory;
  self.addEventListener("message", (event) => {
    if (!event.data.blobs) return;
    event.stopImmediatePropagation();
    self.postMessage(event.data.blobs.map((blob) => URL.createObjectURL(blob)));
  });
`;

export class Cancelled extends Error {}

export class QueryError extends Error {
  // `position` counts bytes from the start of the statement, if DuckDB gives one.
  constructor(text) {
    const { exception_type: kind, exception_message: message = text, position } = text.startsWith("{") ? JSON.parse(text) : {};
    super(message);
    Object.assign(this, { kind, position: position === undefined ? undefined : Number(position) });
  }
}

export class Database {
  // Each is {path, file}.
  files = [];
  // It changes whenever the tables and views are lost.
  generation = 0;
  #modules = Promise.all([unpacked("worker"), unpacked("duckdb", "application/wasm"), unpacked("extension", "application/wasm")]);
  // Work is done in turn, as a connection runs one query at a time.
  #queue = Promise.resolve();
  #session = this.#start();
  #cancels = 0;
  #running = null;

  async #start() {
    const [script, ...blobs] = await this.#modules;
    const worker = new Worker(URL.createObjectURL(new Blob([PRELUDE, script], { type: "text/javascript" })));
    const { promise: ended, reject: end } = Promise.withResolvers();
    ended.catch(() => {});
    worker.addEventListener("error", () => end(new Error("RuntimeError: the worker has ended")));
    const answered = new Promise((resolve) => worker.addEventListener("message", resolve, { once: true }));
    worker.postMessage({ blobs });
    const [duckdb, extension] = (await answered).data;
    const db = new AsyncDuckDB(new VoidLogger(), worker);
    await db.instantiate(duckdb);
    await db.open({ allowUnsignedExtensions: true, query: { castDecimalToDouble: true } });
    const session = { db, worker, ended, end, connection: await db.connect() };
    // Some queries fetch an extension even with autoloading off, so the repository must lead nowhere.
    await session.connection.query(`
      SET autoload_known_extensions = false; SET autoinstall_known_extensions = false; SET custom_extension_repository = '/nowhere';
      LOAD ${literal(`${extension}#/iter_expand.duckdb_extension.wasm`)}`);
    await this.#register(session, () => {});
    return session;
  }

  async #register(session, onProgress) {
    const { db } = session;
    await session.connection.close();
    await db.dropFiles();
    let copied = 0;
    const register = async ({ path, file }) => {
      if (file.size > LARGEST_COPY || copied > ALL_COPIES) return db.registerFileHandle(path, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
      copied += file.size;
      return db.registerFileBuffer(path, new Uint8Array(await file.arrayBuffer()));
    };
    for (let start = 0; start < this.files.length; start += 200) {
      await Promise.all(this.files.slice(start, start + 200).map(register));
      onProgress(start / this.files.length);
    }
    const announced = this.files.map(({ path, file }) => `{name: ${literal(path)}, written: ${file.lastModified}}`);
    session.connection = await db.connect();
    // The files cannot change, so all queries may share what one has parsed.
    await session.connection.query(`SELECT iter_announce([${announced}]); PREPARE iter_held AS SELECT iter_hold_sources(); SET errors_as_json = true`);
    this.generation += 1;
  }

  #inTurn(work) {
    const cancels = this.#cancels;
    const done = this.#queue.then(async () => {
      const session = await this.#session;
      if (cancels !== this.#cancels) throw new Cancelled("Cancelled.");
      this.#running = session;
      try {
        return await Promise.race([work(session), session.ended]);
      } catch (error) {
        if (cancels !== this.#cancels) throw error instanceof Cancelled ? error : new Cancelled("Cancelled.");
        // Rust ends the whole module when memory runs out.
        if (!/^(RuntimeError|Aborted|unreachable|memory access out)/.test(error.message) && error.name !== "RuntimeError") throw new QueryError(error.message);
        this.#restart(session);
        throw new Error(TOO_LARGE);
      } finally {
        this.#running = null;
      }
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  #restart(session) {
    session.worker.terminate();
    session.end(new Cancelled("Cancelled. The database had to be started again, so any tables of your own are gone."));
    this.generation += 1;
    this.#session = this.#start();
  }

  // Ends what is running, and what waits.
  cancel() {
    this.#cancels += 1;
    const session = this.#running;
    if (!session) return;
    session.connection.cancelSent().catch(() => {});
    const timer = setTimeout(() => this.#restart(session), PATIENCE);
    this.#queue.then(() => clearTimeout(timer));
  }

  // Replaces all files.
  open(files, onProgress = () => {}) {
    return this.#inTurn((session) => {
      this.files = files;
      return this.#register(session, onProgress);
    });
  }

  // The rows of one statement, as plain objects.
  rows(sql) {
    return this.#inTurn(async ({ connection }) => {
      const rows = [];
      for await (const batch of await connection.send(sql)) {
        const columns = batch.schema.fields.map(({ name }, index) => [name, batch.getChildAt(index)]);
        for (let row = 0; row < batch.numRows; row += 1) {
          rows.push(Object.fromEntries(columns.map(([name, column]) => [name, plain(column.get(row))])));
        }
      }
      return rows;
    });
  }

  // Takes a file that a COPY has written.
  take(name) {
    return this.#inTurn(async ({ db }) => {
      const bytes = await db.copyFileToBuffer(name);
      await db.dropFile(name);
      return bytes;
    });
  }
}

function plain(value) {
  if (typeof value === "bigint") return Number(value);
  return value?.toArray && value.type ? Array.from(value, plain) : value;
}
