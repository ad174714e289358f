"""Databases for BI tools: published ones, which need no extension, and live ones."""

import subprocess
import sys

import duckdb
import pytest

import iter_expand
from support import ENVIRONMENT, cli, in_child, make_run, one, records, rows, run_cli, views, with_release, write

READ_PUBLISHED = """
import duckdb, sys
db = duckdb.connect("campaign.duckdb", read_only=True)
names = [name for (name,) in db.execute("SHOW TABLES").fetchall()]
assert all(db.execute(f'FROM "{name}"').description for name in names)
counts = [len(db.execute(f"FROM {view}").fetchall()) for view in ["sync_iterations", "async_iterations",
"parent_groups"]]
print(duckdb.__version__[:3], *counts)
"""


@pytest.fixture
def published(db):
    cli("publish", "examples/sample", "campaign.duckdb")
    views = ["sync_iterations", "async_iterations", "parent_groups"]
    return [str(one(db, f"SELECT count(*) FROM iter.{view}('examples/sample')")) for view in views]


def read_published(environment):
    return subprocess.run(
        [sys.executable, "-c", READ_PUBLISHED], env=environment, capture_output=True, text=True, check=True
    ).stdout.split()


def test_a_published_file_is_plain_commented_and_shared_by_processes(published):
    with duckdb.connect("campaign.duckdb", read_only=True) as plain:
        assert read_published(ENVIRONMENT)[1:] == published
        columns = "FROM duckdb_columns() WHERE database_name = 'campaign'"
        assert {kind for (kind,) in rows(plain, f"SELECT data_type {columns}")} == {
            "BOOLEAN",
            "INTEGER",
            "BIGINT",
            "DOUBLE",
            "VARCHAR",
        }
        assert (
            rows(
                plain,
                f"SELECT table_name, column_name {columns} AND coalesce(comment, '') IN ('', 'From the source file')",
            )
            == []
        )


def test_a_published_file_opens_in_duckdb_1_1(published):
    assert read_published(with_release("1.1.3")) == ["1.1", *published]


def test_sqlalchemy_as_superset_connects(published):
    from sqlalchemy import create_engine, inspect, text

    engine = create_engine("duckdb:///campaign.duckdb", connect_args={"read_only": True})
    with engine.connect() as connection:
        assert "best_variants" in inspect(connection).get_table_names()
        assert str(connection.execute(text("SELECT count(*) FROM async_iterations")).scalar()) == published[1]


def test_every_table_has_a_comment_and_the_file_says_where_it_comes_from(published):
    with duckdb.connect("campaign.duckdb", read_only=True) as plain:
        relations = "SELECT table_name, comment FROM duckdb_tables() UNION ALL "
        comments = dict(rows(plain, relations + "SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"))
        assert all(comments.values()) and {"labelled_iterations", "labelled_stages"} < set(comments)
        assert "seconds" in one(
            plain, "SELECT lower(comment) FROM duckdb_columns() WHERE (table_name, column_name) = ('stages', 't_stage')"
        )
        [meta] = records(plain, "SELECT * EXCLUDE (published_at), published_at::TIMESTAMP FROM iter_expand_meta")
        assert list(meta.values())[:-1] == [1, "examples/sample", iter_expand.__version__, False, 96, 0, "{}", "", "[]"]
        # The sample was made with an omega of 1.3.
        slowdown = dict(rows(plain, "SELECT mode, median(slowdown) FROM labelled_iterations GROUP BY mode"))
        assert slowdown == pytest.approx({"sync": 1, "async": 1.3}, abs=0.02)


def test_labelled_rows_by_hand(db):
    times = {"T_iter": [[1.0, 3.0, 5.0], [0.5]], "T_stages": [[[1.0], [3.0], [4.0]], [[0.5]]]}
    write([make_run((3, 1), (1, 0), 1, **times, Spawn_Strategy=[0, 1], campaign="spring")])
    columns = "campaign, cell, np, mode, slowdown, variant_name, spawn, placement"
    assert rows(db, f"SELECT {columns} FROM iter.labelled_iterations('runs.parquet') ORDER BY group_idx, iter_idx") == [
        ("spring", "2→4", 2, "sync", 0.5, "Merge", "Merge thread", "compact"),
        ("spring", "2→4", 2, "sync", 1.5, "Merge", "Merge thread", "compact"),
        ("spring", "2→4", 2, "async", 2.5, "Merge", "Merge thread", "compact"),
        ("spring", "2→4", 4, "sync", 1.0, "Merge", "Merge thread", "spread"),
    ]
    assert rows(db, "SELECT stage_name, slowdown FROM iter.labelled_stages('runs.parquet') WHERE is_async") == [
        ("compute pi", 2.0)
    ]


def environment_of(release):
    return ENVIRONMENT if release == "2.0.1" else with_release(release)


READ_LIVE = """
import duckdb, iter_expand
db = iter_expand.connect("live.duckdb", read_only=True)
listed = db.execute("SELECT view_name, comment FROM duckdb_views() WHERE database_name = 'live'").fetchall()
counts = {view: len(db.execute(f"FROM {view}").fetchall()) for view, _ in listed}
print(duckdb.__version__, all(comment for _, comment in listed), *(f"{view}={count}" for view, count in counts.items()))
"""
WRITE_VIEWS = """
import iter_expand
db = iter_expand.connect().execute("ATTACH 'live.duckdb' (STORAGE_VERSION 'v1.0.0'); USE live")
for (statement,) in db.execute("FROM iter.view_sql('examples/sample')").fetchall():
    db.execute(statement)
"""


@pytest.mark.once
@pytest.mark.parametrize("route", ["publish", "view_sql"])
@pytest.mark.parametrize("writer", ["1.5.0", "2.0.1"])
def test_live_views_work_in_both_versions_whichever_wrote_them(db, writer, route):
    if route == "publish":
        done = run_cli("publish", "--live", "examples/sample", "live.duckdb", environment=environment_of(writer))
        assert (done.returncode, done.stderr) == (0, "")
    else:
        in_child(WRITE_VIEWS, environment=environment_of(writer))
    expected = {f"{view[5:]}={one(db, f'SELECT count(*) FROM {view}(?)', 'examples/sample')}" for view in views(db)}
    for reader in ["1.5.0", "2.0.1"]:
        version, has_comments, *counts = in_child(READ_LIVE, environment=environment_of(reader)).split()
        assert version == reader and expected < set(counts)
        assert has_comments == "True" or route == "view_sql"


def test_a_live_file_follows_its_source():
    cli("publish", "--live", write([make_run()]), "live.duckdb")
    write([make_run()] * 3)
    assert one(iter_expand.connect("live.duckdb"), "SELECT count(*) FROM runs") == 3
    assert "--live writes a DuckDB file" in cli("publish", "--live", "runs.parquet", "live.sqlite", status=2)


@pytest.mark.once
def test_a_duckdb_that_is_too_old_is_told_what_to_do():
    program = "import iter_expand\ntry: iter_expand.connect()\nexcept iter_expand.Error as error: print(error)"
    said = in_child(program, environment=with_release("1.1.3"))
    assert "needs DuckDB 1.5.0 or later, and this is 1.1.3" in said and "iter-expand publish" in said


def test_the_settings_that_a_live_file_prints_are_enough():
    printed = cli("publish", "--live", "examples/sample", "live.duckdb")
    path, setting, statement = (line.split(":", 1)[1].strip() for line in printed.splitlines()[1:])
    with duckdb.connect(path, read_only=True, config=dict([setting.split("=")])) as tool:
        assert one(tool.execute(statement), "SELECT count(*) FROM parent_groups") == 128
