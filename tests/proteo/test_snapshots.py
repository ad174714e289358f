"""All scans of one statement see the same runs, or it fails. The next statement sees the source anew."""

import json
import os
import threading
from pathlib import Path

import apsw
import duckdb
import pytest

import iter_expand
from iter_expand._core.sql import hold_sources
from raw_writer import write_set
from support import make_run, one, rows, study_runs, unix_only, write

OMEGA = "SELECT cell, variant, metric, stage_idx, n, round(omega, 9) FROM iter.omega('camp')"


@unix_only
def test_a_folder_that_comes_and_goes_during_queries_is_wholly_in_or_out(db):
    runs = study_runs([(2, 8), (8, 2)], repetitions=2, iterations=3, stages=1)
    sets = [runs[start : start + 2] for start in range(0, len(runs), 2)]
    for set_id, own in enumerate(sets):
        write_set(Path("Run0" if set_id < len(sets) // 2 else "camp/Run1"), set_id, own)
    without = rows(db, OMEGA)
    os.rename("Run0", "camp/Run0")
    complete = rows(db, OMEGA)
    assert complete != without
    moves = threading.Semaphore(0)
    is_over = threading.Event()

    def move():
        places = ["camp/Run0", "Run0"]
        while moves.acquire() and not is_over.is_set():
            is_over.wait(pauses.pop())
            os.rename(*places)
            places.reverse()

    pauses = [0.004 * step for step in range(60)]
    mover = threading.Thread(target=move)
    mover.start()
    answers = []
    try:
        for _ in range(len(pauses)):
            moves.release()
            try:
                answers.append(rows(db, OMEGA))
            except duckdb.Error as error:
                assert "camp/Run0" in str(error)
    finally:
        is_over.set()
        moves.release()
        mover.join()
    assert answers and all(answer in (without, complete) for answer in answers)


def two_scans(db, source, change, column="run_id"):
    """Reads a column, changes the source, and reads it again, all in one statement. Gives the last value of each."""
    write([make_run((300_000,), stages=0)], "pause.parquet")
    db.execute("SET threads = 1; SET streaming_buffer_size = '1KB'")
    scan = f"SELECT {column} FROM read_runs('{source}')"
    result = db.execute(f"{scan} UNION ALL SELECT -1 FROM iter_expand('pause.parquet') UNION ALL {scan}")
    [(first,)] = result.fetchmany(1)
    change()
    return first, result.fetchall()[-1][0]


def test_a_later_scan_does_not_see_a_new_file_or_an_appended_run(db):
    Path("camp").mkdir()
    line = json.dumps(make_run()) + "\n"
    Path("camp/b.jsonl").write_text(line)

    def grow():
        Path("camp/a.jsonl").write_text(line)
        with open("camp/b.jsonl", "a") as file:
            file.write(line)

    assert two_scans(db, "camp", grow) == (0, 0)
    assert one(db, "SELECT count(*) FROM read_runs('camp')") == 3


@pytest.mark.parametrize("change", ["removed", "rewritten at the same size"])
def test_a_later_scan_fails_if_a_file_is_no_longer_what_it_was(db, change):
    path = Path(write([make_run(T_total=1.0)]))
    rewrite = lambda: write([make_run(T_total=2.0)])  # noqa: E731
    with pytest.raises(duckdb.Error, match=r"runs\.parquet.*changed"):
        two_scans(db, "runs.parquet", path.unlink if change == "removed" else rewrite, "T_total")


def test_a_command_sees_one_snapshot_and_other_databases_their_own(db):
    Path("camp").mkdir()
    write([make_run()], "camp/a.parquet")
    count = "SELECT count(*) FROM read_runs('camp')"
    # Each database numbers its connections alike.
    with iter_expand.connect() as other:
        assert one(hold_sources(db), count) == 1
        write([make_run()], "camp/b.parquet")
        assert (one(db, count), one(other, count)) == (1, 2)


def test_connections_do_not_share_a_snapshot(db):
    Path("camp").mkdir()
    write([make_run()], "camp/a.parquet")

    def count_elsewhere():
        write([make_run()], "camp/b.parquet")
        assert one(db.cursor(), "SELECT count(*) FROM read_runs('camp')") == 2

    assert two_scans(db, "camp", count_elsewhere) == (0, 0)


def test_another_connection_does_not_take_a_querys_filters(pinned):
    """Run 1 is bad, so the query succeeds only while its filter spares it."""
    write([make_run(), make_run(asynchronous=(9, 0))], row_group_size=1)
    pinned.execute("PREPARE narrow AS SELECT count(*) FROM iter_expand('runs.parquet') WHERE run_id = 0")
    rows(pinned.cursor(), "DESCRIBE FROM iter_expand('runs.parquet')")
    assert one(pinned, "EXECUTE narrow") == 5


def test_sqlite_sees_a_source_anew_while_another_statement_is_open():
    connection = iter_expand.load(apsw.Connection(":memory:"))
    Path("camp").mkdir()
    write([make_run()], "camp/b.parquet")
    both = (
        "SELECT 'first', count(*) FROM read_runs('camp') UNION ALL SELECT 'second', count(*) FROM group_expand('camp')"
    )
    still_open = connection.execute("SELECT run_id FROM read_runs('camp') UNION ALL SELECT 7")
    next(still_open)
    counted = "SELECT count(*) FROM read_runs('camp')"
    for expected, name in enumerate(["a", "c", "d"], 2):
        write([make_run()], f"camp/{name}.parquet")
        assert one(connection, counted) == expected
    halfway = connection.execute(both)
    assert next(halfway) == ("first", 4)
    write([make_run()], "camp/e.parquet")
    assert next(halfway) == ("second", 8)
