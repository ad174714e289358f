"""A statement sees the files as they are, and tells nothing that the host's settings hide."""

import shutil
from pathlib import Path

import apsw
import duckdb
import pytest

import iter_expand
from support import ROOT, in_child, make_run, one, rows, unix_only, views, with_release, write


def add_file(name):
    Path("folder").mkdir(exist_ok=True)
    write([make_run()], f"folder/{name}.parquet")


def test_a_prepared_recursive_query_does_not_hold_later_statements_back(db):
    add_file("a")
    db.execute(
        """PREPARE again AS WITH RECURSIVE steps(step, runs) AS (
            SELECT 0, 0::BIGINT UNION ALL
            SELECT step + 1, (SELECT count(*) FROM read_runs('folder') WHERE run_id >= step - 5)
            FROM steps WHERE step < 2
        ) SELECT max(runs) FROM steps"""
    )
    for count in (1, 2):
        assert one(db, "EXECUTE again") == count
        add_file(count)
        assert one(db, "SELECT count(*) FROM read_runs('folder')") == count + 1


def test_sqlite_scans_share_a_snapshot_while_another_statement_is_open():
    add_file("a")
    db = iter_expand.load(apsw.Connection(":memory:"))
    both = db.execute("SELECT 1 FROM iter_expand('folder') UNION ALL SELECT 2 FROM group_expand('folder')")
    other = db.execute("SELECT 1 FROM iter_expand('folder')")
    add_file("b")
    assert [side for (side,) in both] == [1] * 5 + [2] * 2
    assert len(other.fetchall()) == 5
    assert db.execute("SELECT count(*) FROM group_expand('folder')").fetchall() == [(4,)]


@pytest.mark.parametrize("kind", ["TABLE", "TEMP VIEW"])
def test_a_folder_and_a_table_of_one_name(db, kind):
    add_file("a")
    db.execute(f"CREATE {kind} folder AS FROM read_runs('examples/sample')")
    with pytest.raises(duckdb.Error, match=r"""Write '"folder"' for the table, or './folder'"""):
        rows(db, "FROM iter.run_variants('folder')")
    assert [one(db, "SELECT count(*) FROM iter.run_variants(?)", name) for name in ('"folder"', "./folder")] == [96, 1]


@unix_only
def test_no_function_tells_whether_a_hidden_file_exists(db):
    Path("secret").mkdir()
    db.execute("SET file_search_path = ?", [str(Path("secret").absolute())])
    db.execute("SET enable_external_access = false")
    functions = rows(
        db, "SELECT name FROM iter.functions() WHERE kind = 'table function' OR parameters LIKE '(source%'"
    )
    queries = [f"FROM {name}('{{}}')" for (name,) in functions]
    queries += ["SELECT iter_view_query('runs', '{}', NULL, NULL)", "SELECT iter_view_definitions('{}', NULL, NULL)"]
    assert len(queries) > len(views(db))

    def answers():
        for query in queries:
            for source in ("x", "x/y", "x*", "x.tar/y"):
                try:
                    yield rows(db, query.format(source))
                except duckdb.Error as error:
                    yield str(error)

    without = list(answers())
    for name in ("x", "x.tar"):
        shutil.copytree(ROOT / "examples/sample", f"secret/{name}")
    assert list(answers()) == without


TWO_BUILDS = """
import ctypes, glob, sys
import iter_expand
first = iter_expand.connect()
[library] = glob.glob(sys.argv[1] + "/_duckdb*.so")
other = ctypes.CDLL(library)
config, database, connection = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
other.duckdb_create_config(ctypes.byref(config))
other.duckdb_set_config(config, b"allow_unsigned_extensions", b"true")
other.duckdb_open_ext(None, ctypes.byref(database), config, None)
other.duckdb_connect(database, ctypes.byref(connection))
result = ctypes.create_string_buffer(64)
other.duckdb_query(connection, f"LOAD '{iter_expand.extension_path()}'".encode(), result)
other.duckdb_result_error.restype = ctypes.c_char_p
print(other.duckdb_result_error(result).decode(),
    first.sql("SELECT count(*) FROM iter_expand('examples/sample')").fetchall())
"""


@pytest.mark.once
def test_a_second_build_of_duckdb_in_the_process_is_refused():
    with_release("1.5.5")
    printed = in_child(TWO_BUILDS, ROOT / ".venv/duckdb-1.5.5")
    assert "another build of DuckDB" in printed and printed.endswith("[(1520,)]\n")


def test_the_user_can_find_out_why_the_pinned_file_is_not_used(pinned):
    assert one(pinned, "SELECT iter_expand_api_reason()") is None
    shutil.copy(iter_expand.extension_path(), ".")
    Path("iter_expand_v2.duckdb_extension").write_text("damaged")
    program = """import duckdb
db = duckdb.connect(config={"allow_unsigned_extensions": True})
db.execute("LOAD './iter_expand.duckdb_extension'")
print(*db.execute("SELECT iter_expand_api(), iter_expand_api_reason()").fetchone())"""
    assert in_child(program).startswith("v1 the pinned file did not load: ")


def test_stored_views_call_the_macros_where_they_are():
    with iter_expand.connect("iter.duckdb") as db:
        for (statement,) in rows(db, "FROM iter_expand.view_sql('examples/sample')"):
            db.execute(statement)
        assert one(db, "SELECT count(*) FROM variants") == 16
