"""`make clients`: the main query and a view through other DuckDB releases, R, node, ADBC, dbt and S3."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import iter_expand
from platforms import mission
from platforms.installing import ROOT, TOOLCHAINS, conda, pip, run

EXTENSION = iter_expand.extension_path()
LOAD = f"LOAD '{EXTENSION}'"
IN_PYTHON = """
import sys, duckdb
connection = duckdb.connect(config={"allow_unsigned_extensions": True})
print(connection.execute(sys.argv[1]).execute(sys.argv[2]).fetchall())
"""
IN_R = """
given <- readLines("stdin")
connection <- DBI::dbConnect(duckdb::duckdb(config = list(allow_unsigned_extensions = "true")))
invisible(DBI::dbExecute(connection, given[1]))
cat(DBI::dbGetQuery(connection, given[2])$answer)
"""
IN_NODE = """
const { DuckDBInstance } = require("@duckdb/node-api");
(async () => {
  const instance = await DuckDBInstance.create(":memory:", { allow_unsigned_extensions: "true" });
  const connection = await instance.connect();
  await connection.run(process.argv[1]);
  console.log((await connection.runAndReadAll(process.argv[2])).getRows()[0][0]);
})();
"""
IN_ADBC = """
import sys, adbc_driver_duckdb, adbc_driver_manager.dbapi
settings = {"allow_unsigned_extensions": "true"}
driver = adbc_driver_duckdb.driver_path()
with adbc_driver_manager.dbapi.connect(driver=driver, entrypoint="duckdb_adbc_init", db_kwargs=settings) as connection:
    with connection.cursor() as cursor:
        cursor.execute(sys.argv[1])
        cursor.execute(sys.argv[2])
        print(cursor.fetchall())
"""


def in_python(query: str, release: str) -> str:
    packages = pip(f"duckdb-{release}", "--no-deps", f"duckdb=={release}")
    return run(sys.executable, "-c", IN_PYTHON, LOAD, query, environment={"PYTHONPATH": str(packages)})


def in_r(query: str) -> str:
    folder = conda("r", "r-duckdb=1.5.1")
    return run(folder / "bin" / "Rscript", "-e", IN_R.strip().replace("\n", "; "), given=f"{LOAD}\n{query}\n")


def in_node(query: str, release: str) -> str:
    folder = TOOLCHAINS / f"node-{release}"
    if not (folder / "node_modules").is_dir():
        run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", f"@duckdb/node-api@{release}")
    return run("node", "-e", IN_NODE, LOAD, query, environment={"NODE_PATH": str(folder / "node_modules")})


def in_adbc(query: str) -> str:
    packages = pip("adbc", "adbc-driver-manager", "duckdb==1.5.5")
    return run(sys.executable, "-c", IN_ADBC, LOAD, query, environment={"PYTHONPATH": str(packages)})


def in_dbt(query: str, folder: Path) -> str:
    """Builds the query as a model, and reads that back."""
    # Later releases of dbt-core download a parser from GitHub as they install.
    packages = pip("dbt", "dbt-core<1.11", "dbt-duckdb", "duckdb==1.5.5")
    database = folder / "dbt.duckdb"
    output = {"type": "duckdb", "path": str(database), "config_options": {"allow_unsigned_extensions": True}}
    # JSON is also YAML.
    (folder / "profiles.yml").write_text(json.dumps({"lab": {"target": "local", "outputs": {"local": output}}}))
    project = {"name": "lab", "profile": "lab", "on-run-start": [LOAD], "models": {"+materialized": "table"}}
    (folder / "dbt_project.yml").write_text(json.dumps(project))
    (folder / "models").mkdir()
    (folder / "models" / "mission.sql").write_text(query)
    variables = {"PYTHONPATH": str(packages), "DO_NOT_TRACK": "1"}
    places = ["--project-dir", folder, "--profiles-dir", folder, "--no-send-anonymous-usage-stats"]
    run(sys.executable, "-c", "from dbt.cli.main import cli; cli()", "run", *places, environment=variables)
    with iter_expand.connect(database, read_only=True) as connection:
        return str(connection.execute("FROM mission").fetchall())


def on_s3(runs: Path) -> str:
    """httpfs must be that of the very release, and PyPI has none after 1.5.5."""
    packages = pip("s3", "--no-deps", "duckdb==1.5.5", "duckdb-extension-httpfs==1.5.5")
    [httpfs] = packages.glob("**/httpfs.duckdb_extension")
    minio = conda("minio", "minio-server") / "bin" / "minio"
    variables = {"PYTHONPATH": f"{packages}:{ROOT / 'python'}:{ROOT / 'tools'}"}
    return run(sys.executable, "-m", "platforms.s3", minio, httpfs, runs, environment=variables)


def main() -> None:
    with TemporaryDirectory() as folder:
        runs = mission.write_runs(Path(folder))
        query = mission.query(str(runs))
        for release in ("1.5.0", "1.5.5", "2.0.0"):
            mission.expect(f"Python with DuckDB {release}", in_python(query, release), runs)
        mission.expect("R with DuckDB 1.5.1", in_r(query), runs)
        for release in ("1.5.5-r.5", "2.0.0-r.1"):
            mission.expect(f"node with DuckDB {release}", in_node(query, release), runs)
        mission.expect("ADBC with DuckDB 1.5.5", in_adbc(query), runs)
        mission.expect("dbt with DuckDB 1.5.5", in_dbt(query, Path(folder)), runs)
        print(on_s3(runs), end="")


if __name__ == "__main__":
    main()
