"""SQLite gives the rows and the errors that DuckDB gives: the system's SQLite, and a current one through apsw."""

import json
import random
import shutil
import sqlite3
import subprocess
from pathlib import Path

import apsw
import duckdb
import pandas as pd
import pytest

import iter_expand
from raw_writer import write_set
from support import ROOT, TABLES, cli, make_run, phased_run, random_runs, rows, write

pytestmark = pytest.mark.once
ERRORS = (sqlite3.Error, apsw.Error)


class Shell:
    """The system's sqlite3 program, with as much of a connection as these tests use."""

    def __init__(self, path):
        self.command = ["sqlite3", "-bail", "-json", "-cmd", f".load {ROOT}/build/iter_expand", path]
        self.views = ""

    def execute(self, query):
        done = subprocess.run(self.command, input=f"{self.views}.print START\n{query};", capture_output=True, text=True)
        if done.returncode:
            raise sqlite3.Error(done.stderr.partition(": ")[2].rstrip())
        if "iter_create_views" in query:
            self.views = f"{query};\n"
        return [tuple(row.values()) for row in json.loads(done.stdout.partition("START\n")[2] or "[]")]


@pytest.fixture(params=["shell", "apsw"])
def connect(request):
    if request.param == "apsw":
        return lambda path=":memory:": iter_expand.load(apsw.Connection(path))
    if not shutil.which("sqlite3"):
        pytest.skip("there is no sqlite3 program")
    return lambda path=":memory:": Shell(path)


def assert_same(lite, db, query, theirs=None):
    expected = rows(db, theirs or query)
    found = list(lite.execute(query))
    decoded = [
        tuple(json.loads(a) if isinstance(b, list) else a for a, b in zip(*pair, strict=True))
        for pair in zip(found, expected, strict=True)
    ]
    assert decoded == expected


@pytest.mark.parametrize(
    "source", ["examples/sample", "runs.parquet", "runs.json", "runs.feather", "runs.pkl", "phased", "nasp"]
)
def test_same_rows(connect, db, source, request):
    if source == "nasp":
        source = request.getfixturevalue("shared") / "data" / "proteo" / source
    frame = pd.DataFrame(random_runs())
    frame.to_parquet("runs.parquet"), frame.to_json("runs.json", orient="records"), frame.to_feather("runs.feather")
    frame.to_pickle("runs.pkl")
    write_set(Path("phased"), 0, [phased_run()], "E")
    lite = connect()
    for function in [*TABLES, "read_runs", "check_runs"]:
        assert_same(lite, db, f"SELECT * FROM {function}('{source}')")
    assert_same(
        lite, db, f"SELECT * FROM iter_expand_proteo('{source}')", f"FROM iter_expand('{source}', layout := 'proteo')"
    )
    list(lite.execute(f"SELECT iter_create_views('{source}')"))
    for view in ["sync_iterations", "async_iterations", "parent_groups"]:
        assert_same(lite, db, f"SELECT * FROM {view}", f"FROM iter.{view}('{source}')")


@pytest.mark.parametrize("source", ["runs.parquet", "absent.parquet", "examples/homes.csv", "none*", "a.pkl"])
def test_same_errors(connect, db, source):
    write([make_run(), make_run(asynchronous=(9, 0))])
    Path("a.pkl").touch()
    with pytest.raises(ERRORS) as ours:
        list(connect().execute(f"SELECT * FROM iter_expand('{source}')"))
    with pytest.raises(duckdb.Error) as theirs:
        rows(db, f"FROM iter_expand('{source}')")
    assert source in str(ours.value)
    assert str(ours.value).removeprefix("SQLError: ") in str(theirs.value).replace(" := true", " = 1")


def test_options_constraints_and_unused_columns_spare_bad_data(connect):
    write([make_run(), make_run(asynchronous=(9, 0)), make_run(), make_run(Stage_Bytes=[])])
    lite = connect()

    def ids(rest):
        return [run for (run,) in lite.execute(f"SELECT DISTINCT run_id FROM {rest}")]

    assert ids("iter_expand('runs.parquet') WHERE run_id = 2") == [2]
    assert ids("iter_expand('runs.parquet') WHERE run_id IN (0, 3) AND run_id < 3.5") == [0, 3]
    assert ids("iter_expand('runs.parquet') WHERE run_id BETWEEN 2 AND 9") == [2, 3]
    assert ids("iter_expand('runs.parquet') WHERE run_id > 1") == [2, 3]
    assert ids("iter_expand('runs.parquet') WHERE run_id < 1") == [0]
    assert ids("iter_expand('runs.parquet', 1)") == [0, 2]
    assert ids(
        "iter_expand WHERE source = '[\"runs.parquet\", \"runs.parquet\"]' AND ignore_errors = 1 AND shard = '[1, 2]'"
    ) == [4, 6]
    assert ids("iter_expand('runs.parquet') WHERE runs = '[2, 2]' AND filename = 'runs.parquet'") == [2]
    for rest, message in [
        ("iter_expand", "needs a source"),
        ("iter_expand('runs.parquet') WHERE layout = 'proteo'", "iter_expand_proteo"),
    ]:
        with pytest.raises(ERRORS, match=message):
            ids(rest)


def test_an_untrusted_database_cannot_read_files(connect):
    with sqlite3.connect("untrusted.sqlite") as planted:
        planted.executescript(
            """CREATE VIEW peek AS SELECT * FROM iter_expand('examples/sample');
            CREATE VIEW define AS SELECT iter_create_views('examples/sample');
            CREATE TABLE t (x);
            CREATE TRIGGER spy AFTER INSERT ON t BEGIN SELECT * FROM check_runs('examples/sample'); END;"""
        )
    for statement in ["SELECT * FROM peek", "SELECT * FROM define", "INSERT INTO t VALUES (1)"]:
        with pytest.raises(ERRORS, match="unsafe use"):
            list(connect("untrusted.sqlite").execute(statement))


def test_a_published_file_needs_no_extension(db):
    cli("publish", "examples/sample", "campaign.sqlite")
    lite = sqlite3.connect("campaign.sqlite")
    for view in ["parent_groups", "best_variants"]:
        assert_same(lite, db, f"SELECT * FROM {view}", f"FROM iter.{view}('examples/sample')")
    assert "USING INDEX" in str(
        list(lite.execute("EXPLAIN QUERY PLAN SELECT * FROM async_iterations WHERE run_id = 3"))
    )


@pytest.mark.parametrize("table", ["iterations", "groups", "resizes", "async_iterations", "parent_groups", "runs"])
def test_random_predicates_and_joins_equal_a_stored_copy(table):
    write(random_runs(24), row_group_size=5)
    lite, rng = iter_expand.load(apsw.Connection(":memory:")), random.Random(table)
    list(lite.execute(f"SELECT iter_create_views('runs.parquet'); CREATE TABLE stored AS SELECT * FROM {table}"))
    lite.execute("CREATE TABLE few (run_id); INSERT INTO few VALUES (2), (2), (7), (99), (NULL), (3.0), ('5')")
    size = "Total_Groups" if table == "runs" else "np"

    def predicate(depth=2):
        if depth and rng.random() < 0.7:
            return f"({predicate(depth - 1)} {rng.choice(['AND', 'OR', 'OR'])} {predicate(depth - 1)})"
        value = rng.choice([*range(24), 2.5, "'7'", "NULL", "'x'"])
        test = rng.choice(["= {}", "< {}", "> {}", ">= {}", "<> {}", "IS {}", "IN ({}, 2, 20)", "BETWEEN 3 AND {}"])
        return f"t.{rng.choice(['run_id', 'run_id', size])} {test.format(value)}"

    for _ in range(150):
        join = rng.choice(["", "LEFT", "RIGHT", "FULL", "CROSS"])
        tables = rng.choice([
            "{0} AS t", f"few AS f {join} JOIN {{0}} AS t ON t.run_id = f.run_id",
            f"{{0}} AS t {join} JOIN few AS f ON t.run_id = f.run_id",
            f"(SELECT DISTINCT run_id FROM {{0}}) AS f {join} JOIN {{0}} AS t ON t.run_id = f.run_id + 1",
        ])  # fmt: skip
        query = (
            f"SELECT t.run_id, t.{size}, count(*) FROM {tables} WHERE {rng.choice(['1', predicate()])} GROUP BY 1, 2"
        )
        assert list(lite.execute(query.format(table))) == list(lite.execute(query.format("stored"))), query


def test_parent_groups_is_one_scan(connect):
    lite = connect()
    list(lite.execute("SELECT iter_create_views('examples/sample')"))
    if isinstance(lite, apsw.Connection):
        assert len(list(lite.execute("EXPLAIN QUERY PLAN SELECT * FROM parent_groups"))) == 1
    assert list(lite.execute("SELECT count(*) FROM parent_groups JOIN runs USING (run_id)")) == [(128,)]


@pytest.mark.parametrize("function", ["bench_expand", "bench_runs"])
def test_harness_results(connect, db, function):
    assert_same(connect(), db, f"SELECT run_id, harness, benchmark, params FROM {function}('examples/benchmarks')")
