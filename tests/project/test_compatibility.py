"""What users wrote and stored with a release keeps working. The files in data/released are never rewritten."""

import gzip
import json
import sqlite3
from pathlib import Path

import duckdb
import pytest

from support import ROOT, cli, one, rows, views
from surface import surface

RELEASED = ROOT / "tests" / "data" / "released"


def test_the_surface_only_grows():
    current = surface()
    for name, released in json.loads((RELEASED / "surface.json").read_text()).items():
        assert [item for item in current.get(name, []) if item in released] == released, name
        if " gives" in name:
            assert current[name][: len(released)] == released, f"{name}: new columns go last"


def test_runs_version_1(db):
    """The run of support.phased_run, with a column of the user's."""
    path = str(RELEASED / "runs-1.parquet")
    assert rows(db, "SELECT phase_idx, is_async, t_stages FROM iter_expand(?) WHERE iter_idx = 2", path) == [
        (1, True, [0.3, 0.4])
    ]
    stored = [column[0] for column in rows(db, "DESCRIBE FROM read_parquet(?)", path)]
    assert rows(db, f"SELECT COLUMNS({stored}) FROM read_runs(?)", path) == rows(db, "FROM read_parquet(?)", path)


@pytest.mark.parametrize(("suffix", "connect"), [("duckdb", duckdb.connect), ("sqlite", sqlite3.connect)])
def test_published_version_1(suffix, connect):
    """Published from runs-1.parquet. Today's files must still have all of its tables and columns."""
    Path(f"old.{suffix}").write_bytes(gzip.decompress((RELEASED / f"published-1.{suffix}.gz").read_bytes()))
    cli("publish", RELEASED / "runs-1.parquet", f"new.{suffix}")
    old, new = connect(f"old.{suffix}"), connect(f"new.{suffix}")
    assert (
        one(old, "SELECT format_version FROM iter_expand_meta"),
        one(old, "SELECT count(*) FROM async_iterations"),
    ) == (1, 3)
    for (table,) in rows(old, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"):
        before, now = ({column[0] for column in db.execute(f"SELECT * FROM {table}").description} for db in (old, new))
        assert before <= now


def test_encoding_version_1(db):
    """Fitted to examples/homes.csv, whose third row has no floors."""
    model, state, schema = ((RELEASED / f"{kind}-1.json").read_text() for kind in ["model", "state", "schema"])
    for document in [model, one(db, "SELECT iter.encode_merge([?])", state)]:
        assert rows(db, "FROM iter.encode_apply('examples/homes.csv', ?)", document)[2] == (1, 0, 0, 1, 1.8, 1, 1)
    assert rows(db, "FROM iter.to_vectors('examples/homes.csv', ?)", schema)[2] == ([1, 1650, None, 0, 505],)


def test_summaries_version_1(db):
    """Of runs-1.parquet, whose async iterations take 1, 2 and 3 microseconds."""
    cli("summarize", RELEASED / "runs-1.parquet", "today.parquet", "--site", "today")
    cli("merge", RELEASED / "summaries-1.parquet", "today.parquet", "-o", "both.parquet")
    [found] = rows(
        db, "SELECT n, mean, approx_median FROM 'both.parquet' WHERE scope = 'global' AND metric = 'async_t_iter'"
    )
    assert found == pytest.approx((6, 2e-6, 2e-6), rel=0.005)


def test_summaries_version_2(db):
    """Of the same run, with the keys that version 2 added."""
    cli("merge", *(RELEASED / f"summaries-{version}.parquet" for version in (1, 2)), "-o", "both.parquet")
    merged = "SELECT n, setup IS NOT NULL FROM 'both.parquet' WHERE scope = 'global' AND metric = 'async_t_iter'"
    assert rows(db, merged) == [(6, True)]


def test_views_that_the_first_release_stored(db):
    """The statements of its `iter.view_sql`, over examples/sample."""
    db.execute(gzip.decompress((RELEASED / "views-1.sql.gz").read_bytes()).decode())
    stored = [name for (name,) in rows(db, "SHOW TABLES")]
    assert len(stored) == 27
    counts = {view: len(rows(db, f"FROM {view}")) for view in stored}
    for view in set(stored) & {name[5:] for name in views(db)}:
        assert counts[view] == one(db, f"SELECT count(*) FROM iter.{view}('examples/sample')"), view
