"""The rows of the campaign tables, against a naive expansion, plain SQL, and the text of real files."""

import re

import pytest

import campaign
from support import ROOT, TABLES, make_run, naive_rows, one, random_runs, rows, write


@pytest.mark.parametrize("count", [0, 1, 2047, 2048, 2049, 100_000])
def test_group_lengths_around_a_chunk(db, count):
    runs = [make_run((count, 3), (min(count, 1), 0)), make_run((2, count))]
    assert rows(db, "FROM iter_expand(?)", write(runs)) == list(naive_rows(runs))


@pytest.mark.parametrize("sync", [2047, 2048, 2049])
def test_nulls_end_at_the_async_boundary_and_do_not_leak_into_the_next_chunk(db, sync):
    runs = [make_run((sync + 4200, 2100), (4200, 0))] * 2
    runs[0]["T_iter"][0][5] = runs[0]["T_stages"][0][5][1] = None
    assert rows(db, "FROM iter_expand(?)", write(runs)) == list(naive_rows(runs))


@pytest.mark.parametrize("stages", [0, 5000])
def test_extreme_stage_counts(db, stages):
    runs = [make_run((230, 3), (2, 0), stages), make_run()]
    assert rows(db, "FROM iter_expand(?)", write(runs)) == list(naive_rows(runs))
    assert one(db, "SELECT count(*) FROM stage_expand('runs.parquet')") == 233 * stages + 10


@pytest.mark.parametrize("seed", range(6))
def test_random_campaigns_in_order_with_any_columns_and_threads(db, seed):
    runs = random_runs(150, seed)
    write(runs, row_group_size=1 + 13 * seed)
    db.execute(f"SET threads = {1 + seed}")
    expected = list(naive_rows(runs))
    assert rows(db, "FROM iter_expand('runs.parquet')") == expected
    for place, (name, *_) in enumerate(rows(db, "DESCRIBE FROM iter_expand('runs.parquet')")):
        assert rows(db, f"SELECT {name} FROM iter_expand('runs.parquet')") == [(row[place],) for row in expected]
    stages = [(*row[:3], stage, time, row[-4][stage], row[8]) for row in expected for stage, time in enumerate(row[9])]
    columns = "run_id, group_idx, iter_idx, stage_idx, t_stage, stage_type, t_iter"
    assert rows(db, f"SELECT {columns} FROM stage_expand('runs.parquet')") == stages


@pytest.mark.parametrize("function", [*TABLES, "read_runs", "progress_expand", "timing_expand"])
def test_each_column_alone_reads_all_that_it_needs(db, function):
    write(random_runs())
    whole = rows(db, f"FROM {function}('runs.parquet')")
    for place, (name, *_) in enumerate(rows(db, f"DESCRIBE FROM {function}('runs.parquet')")):
        assert rows(db, f"""SELECT "{name}" FROM {function}('runs.parquet')""") == [(row[place],) for row in whole]


def test_equals_plain_sql_in_names_types_and_rows(db):
    write(random_runs(300))
    db.execute((ROOT / "tools" / "peer.sql").read_text())
    for query in ["SELECT column_name, column_type FROM (DESCRIBE FROM {})", "FROM {} ORDER BY 1, 2, 3"]:
        assert rows(db, query.format("iter_expand('runs.parquet')")) == rows(
            db, query.format("sql_expand('runs.parquet')")
        )


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
def test_threads_share_one_large_row_group(db, page_version):
    table = campaign.make_runs(3500, ((2, 3), (300, 500), (1, 1)))
    campaign.pq.write_table(table, "one.parquet", data_page_version=page_version)
    db.execute("SET threads = 4")
    ours = (
        "SELECT run_id, count(*), max(t_iter), max(t_stages[1]) FROM iter_expand('one.parquet'{}) GROUP BY 1 ORDER BY 1"
    )
    theirs = rows(
        db,
        """SELECT file_row_number, len(flatten(T_iter)), list_max(flatten(T_iter)), list_max(flatten(flatten(T_stages)))
        FROM read_parquet('one.parquet', file_row_number = true)""",
    )
    assert rows(db, ours.format("")) == theirs
    assert rows(db, ours.format(", runs := [2999, 3001]")) == theirs[2999:3002]
    counted = "SELECT run_id, count(*) FROM iter_expand('one.parquet', runs := [7, 3400]) GROUP BY 1 ORDER BY 1"
    assert rows(db, counted) == [row[:2] for row in theirs[7:3401]]


@pytest.mark.parametrize("shards", [1, 3, 7, 200])
def test_shards_are_disjoint_balanced_and_keep_their_ids(db, shards):
    source = [write(random_runs(), row_group_size=9), "examples/sample"]
    parts = [
        rows(db, "SELECT run_id, T_total FROM read_runs(?, shard := ?)", source, [i, shards]) for i in range(shards)
    ]
    assert [row for part in parts for row in part] == rows(db, "SELECT run_id, T_total FROM read_runs(?)", source)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_the_planner_gets_the_number_of_rows(db):
    write([make_run((700, 534))])
    assert re.search(r"1,?234", rows(db, "EXPLAIN FROM iter_expand('runs.parquet')")[0][1])


@pytest.mark.parametrize("site", ["mnv", "nasp"])
def test_real_results_match_their_text_and_survive_parquet(db, shared, site):
    folder = shared / "data" / "proteo" / site
    expected = []
    for set_id in sorted(int(path.name[1:].split("_")[0]) for path in folder.glob("*_Global.out")):
        groups = [path.read_text().split("Config:")[1:] for path in sorted(folder.glob(f"R{set_id}_G?NP*"))]
        for blocks in zip(*groups, strict=True):
            for block in blocks:
                lines = [list(map(float, line.split())) for line in re.findall(r"^T_.*: (.*)", block, re.MULTILINE)]
                size = int(re.search(r"Procs=(\d+)", block)[1])
                expected += [(size, time, stages) for time, *stages in zip(*lines, strict=True)]
    assert len(expected) == 1200
    as_paired = "accept := ['mispaired_repetitions']"
    assert rows(db, f"SELECT np, t_iter, t_stages FROM iter_expand(?, {as_paired})", str(folder)) == expected
    db.execute(f"COPY (FROM read_runs('{folder}', {as_paired})) TO 'runs.parquet'")
    assert rows(db, "SELECT count(*), min(dialect) FROM 'runs.parquet'") == [(80, "D")]
    for function in TABLES:
        assert rows(db, f"FROM {function}('runs.parquet')") == rows(
            db, f"FROM {function}(?, {as_paired})", f"{folder}/R*_Global.out"
        )
