"""Runs in a table of the database, in numbers that take many chunks and batches."""

import duckdb
import pytest

from campaign import write_campaign
from support import naive_rows, one, random_runs, rows, write

BAD_RUN = 2500


@pytest.fixture
def with_bad_run(db):
    """The table `mine`, whose ids start at 10,000."""
    write(random_runs(2600))
    db.execute(
        f"""CREATE TABLE mine AS
        SELECT * REPLACE (run_id + 10000 AS run_id, if(run_id = {BAD_RUN}, 0, Total_Groups) AS Total_Groups)
        FROM read_runs('runs.parquet')"""
    )
    return db


def test_rows_come_whole_and_in_order(db):
    runs = random_runs(2600)
    write(runs)
    db.execute("CREATE TABLE mine AS FROM 'runs.parquet'")
    assert rows(db, "FROM iter.expand_table('mine')") == list(naive_rows(runs))


def test_ids_that_repeat_give_way_to_positions(db):
    write(random_runs(30))
    db.execute("CREATE TABLE twice AS FROM read_runs('runs.parquet') UNION ALL FROM read_runs('runs.parquet')")
    assert rows(db, "SELECT DISTINCT run_id FROM iter.group_labels('twice') ORDER BY 1") == [(n,) for n in range(60)]


@pytest.mark.parametrize("rest", ["iter.expand_table('mine') WHERE np = -1", "iter.omega('mine')"])
def test_a_bad_run_is_named_by_its_own_id(with_bad_run, rest):
    with pytest.raises(duckdb.Error, match="mine, run 12500: Total_Groups is 0"):
        rows(with_bad_run, f"FROM {rest}")


def test_a_bad_run_can_be_skipped_or_left_out(with_bad_run):
    ids = "SELECT list(DISTINCT run_id ORDER BY run_id) FROM iter.group_labels('mine', {})".format
    assert one(with_bad_run, ids("ignore_errors := true")) == [n for n in range(10000, 12600) if n != 12500]
    assert one(with_bad_run, ids("runs := [12501, 12502]")) == [12501, 12502]


def test_each_run_keeps_its_file(db):
    for name in "abc":
        write(random_runs(3), f"{name}.parquet")
    db.execute(
        """CREATE TABLE mine AS SELECT * REPLACE (if(run_id = 4, 0, Total_Groups) AS Total_Groups)
        FROM read_runs('?.parquet', filename := true)"""
    )
    with pytest.raises(duckdb.Error, match=r"b\.parquet, run 4"):
        rows(db, "FROM iter.expand_table('mine')")


@pytest.mark.once
def test_long_runs_expand_within_a_limit_that_their_rows_exceed(db, tmp_path):
    """A million rows of about 250 bytes."""
    write_campaign(tmp_path / "runs.parquet", 1000)
    totals = "SELECT count(*), max(t_stages), max(stage_times), max(run_id) FROM {}".format
    expected = rows(db, totals("iter_expand('runs.parquet')"))
    db.execute("CREATE VIEW mine AS FROM 'runs.parquet'; SET threads = 2; SET memory_limit = '200MB'")
    assert rows(db, totals("iter.expand_table('mine')")) == expected
