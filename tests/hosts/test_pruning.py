"""A filter may spare a scan work, but never changes an answer. A stored copy of the rows is the oracle."""

import os
import random

import duckdb
import pytest

from campaign import write_campaign
from raw_writer import write_set
from support import ROOT, make_run, one, random_runs, rows, views, write

RUNS = 24
QUERIES = int(os.environ.get("ITER_EXPAND_FILTERS", 60))
# The shapes in which DuckDB merges, copies or rebinds scans.
SHAPES = [
    "SELECT sum(i) FROM @ WHERE {a} UNION ALL SELECT sum(i) FROM @ WHERE {b}",
    "WITH c AS {m} (FROM @) SELECT sum(i) FROM c WHERE {a} UNION ALL SELECT sum(i) FROM c WHERE {b}",
    "WITH c AS {m} (FROM @ WHERE {a}) SELECT sum(i) FROM c UNION ALL SELECT sum(i) FROM c WHERE {b}",
    """WITH c AS {m} (FROM @)
    SELECT count(*), sum(x.i), sum(y.i) FROM (FROM c WHERE {a}) x {j} JOIN (FROM c WHERE {b}) y USING ({k})""",
    "SELECT count(*), sum(x.i), sum(y.i) FROM (FROM @ WHERE {a}) x {j} JOIN (FROM @ WHERE {b}) y USING ({k})",
    "SELECT sum(s) FROM (SELECT *, sum(i) OVER (PARTITION BY {k}) s FROM @ WHERE {a}) WHERE {b}",
    """SELECT count(*) FROM (FROM @ WHERE {a}) x
    WHERE i >= (SELECT avg(i) FROM (FROM @ WHERE {b}) y WHERE x.{k} = y.{k})""",
    "SELECT count(*) FROM (FROM @ WHERE {a}) x WHERE NOT EXISTS (FROM (FROM @ WHERE {b}) y WHERE x.{k} = y.{k})",
    "SELECT np, nc, sum(i) FROM (FROM @ WHERE {a} EXCEPT FROM @ WHERE {b}) GROUP BY CUBE (np, nc)",
    "SELECT i FROM (FROM @ WHERE {a} QUALIFY row_number() OVER (PARTITION BY {k} ORDER BY i) = 1) WHERE {b}",
]
COMMON = [
    "true", "is_async", "NOT is_async", "nc IS NULL", "np < nc", "np > 19.5", "nc IN (0, 2, 10, 20, 40, 80, 160)",
    "nc NOT IN (0, 1, 2, 3, 4, 10)", "run_id IN (SELECT 5 UNION SELECT 9)", "(np = 2 OR is_async)",
    "nc IS DISTINCT FROM 20", "run_id NOT IN (3, NULL)", "NOT (np BETWEEN 10 AND 40)", "code = '1'",
]  # fmt: skip
# What stands for np, nc, is_async, method, code and a row's number in each relation.
OF_ITERATIONS = "np, nc, is_async, spawn_method, spawn_strategy, group_idx * 100 + iter_idx"
RELATIONS = {
    "iter_expand": OF_ITERATIONS,
    "iter.sync_iterations": OF_ITERATIONS,
    "iter.async_iterations": OF_ITERATIONS,
    "stage_expand": "np, stage_type, is_async, stage_idx, np::VARCHAR, group_idx * 100 + iter_idx * 5 + stage_idx",
    "group_expand": "np, nc, is_dynamic, spawn_method, spawn_strategy, group_idx",
    "resize_expand": "np, nc, n_async > 3, spawn_method, spawn_strategy, resize_idx",
    "iter.parent_groups": "np, n_parents, group_idx > 1, spawn_method, spawn_strategy, group_idx",
    "iter.timeline": "np, resize_offset, is_async, group_idx, np::VARCHAR, run_iter_idx",
    "timing_expand": "group_idx * 2, stage_idx, is_async, group_idx, group_idx::VARCHAR, "
        "group_idx * 100 + is_async::INT * 50 + coalesce(stage_idx, 9)",
    "read_runs": "Total_Groups, Total_Stages * 2, SDR > 0, Total_Resizes, Total_Stages::VARCHAR, 0",
}  # fmt: skip


def random_query(rng):
    def own():
        low = rng.randrange(RUNS)
        return rng.choice([
            f"run_id {rng.choice(['=', '<', '>', '<=', '>=', '<>'])} {low}", f"run_id > {low} AND run_id <= {low + 5}",
            f"run_id IN {tuple(rng.sample(range(RUNS), rng.choice([2, 7])))}", f"np = {rng.choice([2, 10, 20])}",
            f"method = {rng.randrange(2)}", "is_async", "true",
        ])  # fmt: skip

    common = rng.choice(COMMON)
    return rng.choice(SHAPES).format(
        a=f"{common} AND {own()}", b=f"{common} AND {own()}", k=rng.choice(["np", "run_id"]),
        m=rng.choice(["", "MATERIALIZED", "NOT MATERIALIZED"]), j=rng.choice(["", "LEFT", "FULL"]),
    )  # fmt: skip


@pytest.mark.parametrize("relation", RELATIONS)
def test_random_filtered_queries(pinned, tmp_path, relation):
    write_campaign(tmp_path / "runs.parquet", RUNS, "mixed", row_group=5)
    scan, rng = f"{relation}('runs.parquet')", random.Random(relation)
    pinned.execute(f"CREATE TABLE stored AS FROM {scan}")

    def answer(query, source):
        columns = f"SELECT run_id, {RELATIONS[relation]} + run_id * 1000 FROM {source}"
        named = f"(FROM ({columns}) AS t(run_id, np, nc, is_async, method, code, i))"
        return sorted(rows(pinned, query.replace("@", named)), key=str)

    for query in (random_query(rng) for _ in range(QUERIES)):
        assert answer(query, scan) == answer(query, "stored"), query


@pytest.mark.parametrize("source", ["runs.parquet", "raw"])
@pytest.mark.parametrize("function", ["iter_expand", "stage_expand", "group_expand", "resize_expand", "parent_expand"])
def test_each_column_as_a_filter(pinned, tmp_path, function, source):
    write(random_runs(), row_group_size=9), write_set(tmp_path / "raw", 0, random_runs())
    pinned.execute(f"CREATE TABLE stored AS FROM {function}('{source}')")
    for name, kind, *_ in rows(pinned, "DESCRIBE stored"):
        middle = one(pinned, f"SELECT quantile_disc({name}, 0.5) FROM stored")
        for test in [] if kind.endswith("]") else ["= $1", "> $1", "IS DISTINCT FROM $1"]:
            query = f"SELECT count(*), sum(hash(t)) FROM {{}} AS t WHERE {name} {test}"
            assert rows(pinned, query.format(f"{function}('{source}')"), middle) == rows(
                pinned, query.format("stored"), middle
            ), query


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_scattered_runs_that_pass_keep_their_own_times(pinned, version):
    """The runs between them are not decoded, although they share their batches and pages."""
    passing = {9, 10, 41, 77, 78, 79, 140, 199}
    runs = random_runs() * 10
    runs = [run | {"Groups": [7 if number in passing else 3] * len(run["Groups"])} for number, run in enumerate(runs)]
    write(runs, data_page_version=version, data_page_size=256, write_batch_size=16, row_group_size=120)
    expected = [
        (number, time, stages)
        for number in sorted(passing)
        for times, of_stages in zip(runs[number]["T_iter"], runs[number]["T_stages"], strict=True)
        for time, stages in zip(times, of_stages, strict=True)
    ]
    assert rows(pinned, "SELECT run_id, t_iter, t_stages FROM iter_expand('runs.parquet') WHERE np = 7") == expected


def test_a_filter_on_a_view_does_not_reach_what_it_pools(pinned):
    for view in views(pinned):
        pinned.execute(f"CREATE OR REPLACE TABLE stored AS FROM {view}('examples/sample')")
        columns = {column[0] for column in rows(pinned, "DESCRIBE stored")}
        tests = {"run_id": "BETWEEN 20 AND 40", "np": "= 8", "nc": "= 2", "is_async": ""}
        for name in columns & set(tests):
            query = f"FROM {{}} WHERE {name} {tests[name]} ORDER BY ALL"
            found, expected = (rows(pinned, query.format(own)) for own in (f"{view}('examples/sample')", "stored"))
            assert found == [pytest.approx(row) if "list" not in str(list(map(type, row))) else row for row in expected]


def test_a_filter_spares_the_runs_that_it_rules_out(pinned):
    write([make_run(), make_run(Groups=[7, 8], asynchronous=(9, 0)), make_run()], row_group_size=1)
    assert one(pinned, "SELECT count(t_iter) FROM iter_expand('runs.parquet') WHERE run_id IN (0, 2)") == 10
    assert one(pinned, "SELECT count(t_iter) FROM iter_expand('runs.parquet') WHERE np = 2") == 6
    assert one(pinned, "SELECT count(t_iter) FROM iter_expand('runs.parquet') WHERE run_id = ?", 2) == 5
    with pytest.raises(duckdb.Error, match="run 1, group 0: Asynch_Iters is 9"):
        rows(pinned, "SELECT count(t_iter) FROM iter_expand('runs.parquet') WHERE np = 7")


@pytest.mark.parametrize("count", [1500, 2500])
def test_a_list_of_ids_that_is_read_and_one_too_long_for_that(pinned, count):
    write([make_run((1,), stages=0)] * 5001)
    ids = tuple(range(0, 2 * count, 2))
    assert one(
        pinned, f"SELECT list(run_id ORDER BY run_id) FROM iter_expand('runs.parquet') WHERE run_id IN {ids}"
    ) == list(ids)


def test_a_scan_that_serves_two_readers_loses_no_row(pinned):
    """DuckDB keeps one scan for the long list that both sides share."""
    write([make_run()] * 4)
    side = "SELECT count(t_iter) FROM iter_expand('runs.parquet') WHERE np IN (1, 2, 3, 4, 5, 6, 7) AND run_id {}"
    both = f"{side.format('= 0')} UNION ALL {side.format('> 0')}"
    assert "subplan" in str(rows(pinned, f"EXPLAIN {both}")).lower()
    assert rows(pinned, both) == [(5,), (15,)]


def test_the_pinned_file_is_loaded_where_it_fits(db):
    release = (ROOT / "src/hosts/duckdb/mod.rs").read_text().partition('PINNED_RELEASE: &str = "v')[2].partition('"')[0]
    fits = duckdb.__version__ == release and os.environ.get("ITER_EXPAND_API") != "v1"
    assert one(db, "SELECT iter_expand_api()") == ("v2" if fits else "v1")
