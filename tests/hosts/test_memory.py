"""Running out of memory is an error that leaves the host and the connection alive."""

import sys

import pytest

from campaign import write_campaign
from support import in_child

SWEEP = """
import sys, duckdb, iter_expand
db, outcomes = iter_expand.connect(), set()
db.execute("SET enable_progress_bar = false; SET temp_directory = ''; CREATE TABLE small AS FROM range(3000)")
for limit in [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 2000]:
    db.execute(f"SET memory_limit = '{limit}MB'")
    try:
        db.execute(sys.argv[1]).fetchall()
        outcomes.add("rows")
    except duckdb.Error as error:
        assert "Out of Memory" in str(error), error
        outcomes.add("error")
    assert db.execute("SELECT 1").fetchall() == [(1,)]
print(*sorted(outcomes))
"""
QUERIES = {
    "lists": "COPY (FROM read_runs('runs.parquet')) TO 'c.parquet'",
    "a view": "FROM iter.omega('runs.parquet')",
    "text": "SELECT count(DISTINCT t) FROM iter_expand('runs.parquet', filename := true) AS t",
    "a scalar's lists": "SELECT count(DISTINCT expand_nodelist('long-node-name-' || range || '[1-200]')) FROM small",
    "a scalar's structs": "SELECT count(t_stages) FROM iter.expand_table('runs.parquet')",
}


@pytest.mark.parametrize("what", QUERIES)
def test_a_sweep_of_memory_limits(tmp_path, what):
    write_campaign(tmp_path / "runs.parquet", 200)
    assert in_child(SWEEP, QUERIES[what]) == "error rows\n"


LOGIN_NODE = """
import resource, psutil, iter_expand
db = iter_expand.connect().execute("SET threads = 1")
room = psutil.Process().memory_info().vms + 400_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
print(db.execute("SELECT count(*) FROM group_expand('runs.parquet') WHERE group_idx = 0").fetchall())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_large_footer_under_a_limit_on_address_space(tmp_path):
    write_campaign(tmp_path / "runs.parquet", 800, "short", row_group=1)
    assert in_child(LOGIN_NODE) == "[(800,)]\n"
