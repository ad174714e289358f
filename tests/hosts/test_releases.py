"""The portable file in other releases of DuckDB. The whole suite runs only on 1.5.0 and 2.0.1."""

import pytest

import iter_expand
from support import in_child, naive_rows, random_runs, with_release, write

pytestmark = pytest.mark.once

PROGRAM = """
import sys, duckdb
db = duckdb.connect(config={"allow_unsigned_extensions": True, "autoinstall_known_extensions": False})
try:
    db.load_extension(sys.argv[1])
    print(db.execute("FROM iter_expand('runs.parquet')").fetchall())
    print(db.execute("SELECT count(*) FROM iter.parent_groups('examples/sample')").fetchall())
    print(db.execute("SET enable_external_access = false; FROM iter_expand('runs.parquet')").fetchall())
except duckdb.Error as error:
    print(str(error).splitlines()[0])
print(db.execute("SELECT 'alive'").fetchall())
"""


@pytest.mark.parametrize("release", ["1.5.0", "1.5.1", "1.5.5"])
def test_a_supported_release_gives_the_rows_and_obeys_the_access_settings(release):
    runs = random_runs(8)
    write(runs)
    printed = in_child(PROGRAM, iter_expand.extension_path(), environment=with_release(release))
    iterations, parents, refusal, _ = printed.splitlines()
    assert (iterations, parents) == (str(list(naive_rows(runs))), "[(128,)]")
    assert "disabled by configuration" in refusal


def test_an_older_release_is_told_what_it_needs():
    refusal, after = in_child(PROGRAM, iter_expand.extension_path(), environment=with_release("1.4.5")).splitlines()
    assert "needs a release of DuckDB from 1.5.0 on, and this is v1.4.5" in refusal
    assert after == "[('alive',)]"
