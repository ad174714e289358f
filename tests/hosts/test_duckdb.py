"""Living inside DuckDB: loading, permissions, stored views, threads, and leaving nothing behind."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import duckdb
import fsspec
import psutil
import pytest

import iter_expand
from iter_expand._commands.shell import shell_command
from raw_writer import write_set
from support import duckdb_shell, make_run, naive_rows, one, random_runs, rows, study_runs, unix_only, write


@pytest.mark.parametrize(("file", "catalog"), [("mine.duckdb", "iter"), ("iter.duckdb", "iter_expand")])
@pytest.mark.parametrize("read_only", [True, False])
def test_load_writes_nothing_and_serves_a_second_connection(file, catalog, read_only):
    duckdb.connect(file).execute("CREATE TABLE t AS SELECT 1").close()
    before = Path(file).read_bytes()
    with iter_expand.connect(file, read_only) as db, db.cursor() as second:
        iter_expand.load(db)
        assert one(second, f"SELECT count(*) FROM {catalog}.parent_groups('examples/sample')") == 128
        assert one(second, f"SELECT count(*) FROM {catalog}.job_lifecycle('examples/events.csv')") == 2
    assert Path(file).read_bytes() == before
    assert not Path(f"{file}.wal").exists()


@unix_only
def test_view_sql_makes_views_that_last_and_work_from_anywhere(monkeypatch):
    folder = Path('it\'s, "odd"; [x]')
    write_set(folder, 0, [make_run(asynchronous=(1, 0))])
    script = "COPY (FROM iter.view_sql('it''s, \"odd\"; [x]')) TO 'v.sql' (HEADER false, QUOTE '');\n.read v.sql\n"
    assert duckdb_shell(script, "mine.duckdb").stderr == ""
    monkeypatch.chdir(folder)
    with iter_expand.connect("../mine.duckdb", read_only=True) as db:
        assert rows(db, "SELECT group_idx, iter_idx FROM async_iterations") == [(0, 2)]
        for (view,) in rows(db, "SELECT name[6:] FROM iter.functions() WHERE kind = 'view'"):
            assert rows(db, f"FROM {view} ORDER BY ALL") == rows(db, f"FROM iter.{view}('.') ORDER BY ALL")


def test_file_permissions_hold_for_reading_and_listing(db, tmp_path):
    for folder in ["open", "closed"]:
        write_set(tmp_path / folder, 0, [make_run()])
        write([make_run()], tmp_path / folder / "secret.parquet")
    db.execute(f"SET allowed_directories = ['{tmp_path}/open']; SET enable_external_access = false")
    for source in ["open", "open/*.out", "open/secret.parquet"]:
        assert one(db, "SELECT count(*) FROM iter_expand(?)", f"{tmp_path}/{source}") == 5
    forbidden = [
        "closed",
        "closed/*",
        "closed/R0_Global.out",
        "*/R0_Global.out",
        "open/../closed/*",
        "absent/*",
        "**/*.parquet",
    ]
    for source in forbidden:
        for function in ["iter_expand", "check_runs", "read_swf"]:
            with pytest.raises(duckdb.Error, match="disabled by configuration") as error:
                rows(db, f"FROM {function}(?)", f"{tmp_path}/{source}")
            assert "secret" not in str(error.value)


def test_eight_connections_at_once(db):
    runs = random_runs(200)
    write(runs, row_group_size=11)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: rows(db.cursor(), "FROM iter_expand('runs.parquet')"), range(16)))
    assert results == [list(naive_rows(runs))] * 16


def test_a_prepared_statement_reads_the_file_as_it_is_each_time(db):
    write([make_run()])
    db.execute("PREPARE counted AS SELECT count(*) FROM iter_expand('runs.parquet')")
    assert [one(db, "EXECUTE counted"), one(db, "EXECUTE counted")] == [5, 5]
    write([make_run((4, 4))] * 3)
    assert one(db, "EXECUTE counted") == 24
    Path("runs.parquet").write_text("no longer a table")
    with pytest.raises(duckdb.Error, match="not a Parquet file"):
        one(db, "EXECUTE counted")


def test_a_file_replaced_during_a_scan_is_an_error(db):
    write([make_run((400_000,), stages=0)], "a.parquet")
    write([make_run()], "b.parquet")
    result = db.execute("SET threads = 1; SET streaming_buffer_size = '10KB'").execute(
        "SELECT run_id, t_iter FROM iter_expand(['a.parquet', 'b.parquet'])"
    )
    result.fetchone()
    os.replace(write([make_run((9,))] * 2), "b.parquet")
    with pytest.raises(duckdb.Error, match=r"b\.parquet.*: the file changed"):
        result.fetchall()


def open_files():
    return [file.path for file in psutil.Process().open_files() if file.path.startswith(os.getcwd())]


def test_a_cancelled_query_leaves_no_file_open(db):
    source = [write([make_run((50_000,), stages=1)])] * 20_000
    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(rows, db, "SELECT sum(t_stage) FROM stage_expand(?)", source)
        # An interrupt that comes before the query has begun is lost.
        while wait([query], timeout=0.3).not_done:
            db.interrupt()
    assert isinstance(query.exception(), duckdb.InterruptException)
    assert one(db, "SELECT 1") == 1
    assert open_files() == []


def test_a_thousand_queries_leak_neither_files_nor_memory(db):
    write([make_run((3000, 10))] * 4)
    write([make_run(asynchronous=(0, 1))], "bad.parquet")

    def many(count):
        for _ in range(count):
            assert len(rows(db, "SELECT t_stages FROM iter_expand('runs.parquet') LIMIT 2")) == 2
            with pytest.raises(duckdb.Error):
                rows(db, "SELECT t_stages FROM iter_expand(['runs.parquet', 'bad.parquet']) WHERE t_iter < 0")
        return psutil.Process().memory_info().rss

    warm = many(100)
    # One run's times are 70 KB, so keeping one for each query would add 70 MB.
    assert many(500) - warm < 20e6
    assert open_files() == []


def test_the_portable_file_works_alone():
    shutil.copy(iter_expand.extension_path(), ".")
    db = duckdb.connect(config={"allow_unsigned_extensions": True}).execute("LOAD './iter_expand.duckdb_extension'")
    assert rows(db, "SELECT iter_expand_api(), count(*) FROM iter.parent_groups('examples/sample')") == [("v1", 128)]


def test_a_table_goes_by_its_own_name_and_can_be_numbered(db):
    query = "SELECT iter_expand.np, max(ordinality) FROM iter_expand(?) WITH ORDINALITY GROUP BY 1 ORDER BY 1"
    assert rows(db, query, write([make_run()])) == [(2, 3), (4, 5)]


def test_bare_names_are_described(pinned):
    assert one(pinned, "SELECT count(*) FROM parent_groups('examples/sample', runs := [0, 9])") == 20
    described = "SELECT function_name FROM duckdb_functions() WHERE description <> '' AND len(examples) > 0"
    tables = rows(
        pinned, "SELECT replace(name, 'iter.', '') FROM iter.functions() WHERE kind IN ('view', 'table function')"
    )
    assert set(tables) <= set(rows(pinned, described))


def test_stored_and_copied_rows_keep_their_order_on_all_threads(db):
    runs = random_runs(3000)
    write(runs, row_group_size=50)
    keys = "SELECT run_id, group_idx, iter_idx FROM"
    db.execute(f"SET threads = 4; CREATE TABLE t AS {keys} iter_expand('runs.parquet')")
    db.execute(f"COPY ({keys} iter_expand('runs.parquet')) TO 'copy.parquet'")
    assert rows(db, "FROM t") == rows(db, "FROM 'copy.parquet'") == [row[:3] for row in naive_rows(runs)]


def test_a_glob_on_another_file_system(pinned):
    memory = fsspec.filesystem("memory")
    for name, count in [("a10", 1), ("a2", 2)]:
        memory.put(write([make_run((count,))]), f"/bucket/{name}.parquet")
    pinned.register_filesystem(memory)
    assert rows(pinned, "SELECT n_iters FROM group_expand('memory:///bucket/a*.parquet')") == [(2,), (1,)]


@unix_only
def test_the_shell_shows_progress(pinned):
    source = [write([make_run((50_000,), stages=1)])] * 300
    screen, terminal = os.openpty()
    settings = "SET enable_progress_bar = true; SET progress_bar_time = 1"
    shell = subprocess.Popen(
        [*shell_command(), "-c", f"{settings}; SELECT sum(t_stage) FROM stage_expand({source})"],
        stdout=terminal,
        stderr=terminal,
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    assert shell.wait() == 0
    assert re.search(rb"\b[1-9]\d?%", shown)


SETTINGS = """SET default_order = 'DESC'; SET default_null_order = 'NULLS FIRST'; SET integer_division = true;
    SET default_collation = 'nocase.noaccent'"""


def test_no_result_depends_on_settings():
    """The campaigns differ in letter case alone, which a collation would merge."""
    runs = study_runs([(2, 8), (8, 2, 4)], repetitions=5)
    write([run | {"campaign": name} for name in ["a", "A", None] for run in runs[: 45 + len(name or "")]])
    examples = rows(iter_expand.connect(), "SELECT kind, name, example FROM iter.functions()")
    # DuckDB 1.5 would take query_table('profiles.json') for this module's `json`.
    always = "SET threads = 1; SET python_enable_replacements = false"
    for kind, name, example in examples:
        query = f"FROM {name}('runs.parquet')" if kind == "view" else example
        usual, unusual = (
            iter_expand.connect().execute(f"{always}; {first}; {query}").fetchall() for first in ("", SETTINGS)
        )
        assert unusual == usual, name


def test_an_interrupt_ends_a_pass_that_gives_no_rows(pinned):
    """The log has no end, so only the interrupt can end the first pass over it."""
    from fsspec.implementations.memory import MemoryFileSystem

    line = b"7|COMPLETED\n"

    class Log(io.RawIOBase):
        position = 0

        def seek(self, position, whence=0):
            self.position = position

        def tell(self):
            return self.position

        def read(self, count):
            assert self.position < 2**30, "the interrupt went unnoticed"
            if self.position > 2**22:
                pinned.interrupt()
            start, self.position = self.position, self.position + count
            head = b"JobID|State\n" if start == 0 else b""
            return (head + line * (count // len(line) + 2))[start % len(line) :][:count]

    class Endless(MemoryFileSystem):
        protocol = "endless"

        def _open(self, path, *arguments, **options):
            return Log()

        def info(self, path, **options):
            return {"name": path, "size": 2**40, "type": "file"}

    pinned.register_filesystem(Endless())
    with pytest.raises(duckdb.InterruptException):
        rows(pinned, "SELECT count(*) FROM read_sacct('endless://jobs')")


def test_rows_of_a_text_table_come_before_its_end_is_read(db):
    """So the host gets a chance to stop. Counting the runs first would meet the damage."""
    Path("runs.json").write_text(json.dumps([make_run()] * 5000)[:-9])
    assert rows(db, "SELECT run_id FROM iter_expand('runs.json', runs := [3, 3]) LIMIT 1") == [(3,)]
    with pytest.raises(duckdb.Error, match=r"runs\.json.*record 5000.*cut short"):
        rows(db, "SELECT count(*) FROM iter_expand('runs.json')")
