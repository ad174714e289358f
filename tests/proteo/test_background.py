"""Blocking against background resizes, whose plans differ; and how many runs are enough. Worked out by hand."""

import math

import pytest

import iter_expand
from support import make_run, one, rows, write


def resizes(seconds, asynchronous, plan, **changes):
    """From 2 to 4 processes. An iteration with 4 takes 0.5 s."""
    settings = {"Spawn_Method": [0, 1], "Spawn_Strategy": ["0", "1" if asynchronous else "0"], "Iters": [2, plan]}
    settings |= {"SDR": 0 if asynchronous else 8, "ADR": 8 if asynchronous else 0, "DR": 8}
    times = {"T_iter": [[1.0] * (2 + asynchronous), [0.5] * 3]}
    run = make_run((2 + asynchronous, 3), (asynchronous, 0), 0, **settings, **times)
    return [run | {"T_Malleability": [own], "T_total": plan + own} | changes for own in seconds]


def test_the_plan_keeps_runs_apart_for_the_total_only(db):
    write(resizes([2.0, 2.2], 0, 10) + resizes([2.4], 0, 50) + resizes([3.0], 4, 50))
    query = "SELECT n, median, n_ranked, setup FROM iter.best_variants('runs.parquet') WHERE metric = ? ORDER BY median"
    assert rows(db, query, "t_malleability") == [
        (3, 2.2, 2, "factors 2:0.5 4:0.5"),
        (1, 3.0, 2, "iters 2>50, factors 2:0.5 4:0.5"),
    ]
    assert [row[:3] for row in rows(db, query, "t_total")] == [(2, 12.1, 1), (1, 52.4, 2), (1, 53.0, 2)]
    compared = "SELECT n_old FROM iter.compare_campaigns('runs.parquet', 'runs.parquet') WHERE metric = ? ORDER BY ALL"
    assert (rows(db, compared, "t_malleability"), rows(db, compared, "t_total")) == ([(1,), (3,)], [(1,), (1,), (2,)])
    assert rows(db, "FROM iter.campaign_gaps('runs.parquet') WHERE gap = 'missing_variant'") == []


def test_time_to_equal_progress(db):
    """The blocking variant resizes in 2 s, and then needs 4 * 0.5 s to catch up."""
    write(resizes([2.0] * 5, 0, 10) + resizes([3.0] * 5, 4, 50))
    query = "SELECT is_blocking, t_equal_progress, rank FROM iter.equal_progress('runs.parquet')"
    assert rows(db, query) == [(False, 3.0, 1), (True, 4.0, 2)]
    campaign = iter_expand.open("runs.parquet")
    table = campaign.table("speedups", "a.csv", metric="t_equal_progress").read_text(encoding="utf-8")
    assert float(table.splitlines()[1].split(",")[-3]) == pytest.approx(4 / 3)


def test_repetitions_needed(db):
    write(resizes([1.0, 1.3, 1.1, 1.6, 0.9, 1.2], 0, 10) + resizes([3.0, 3.001], 4, 50))
    of_resize = "('runs.parquet') WHERE metric = 't_malleability'"
    error = one(db, f"SELECT log_median_se FROM iter.resize_summary{of_resize} AND n = 6")
    needed = math.ceil(6 * (1.96 * error / math.log(1.05)) ** 2)
    assert rows(db, f"SELECT n, needed FROM iter.repetitions_needed{of_resize}") == [(6, needed), (2, 5)]
    assert needed > 20


def test_the_range_of_speedups(db):
    cells = {(2, 4): 3.0, (2, 8): 1.0}
    write(
        [
            run
            for sizes, seconds in cells.items()
            for run in resizes([2.0], 0, 10, Groups=sizes) + resizes([seconds], 1, 10, Groups=sizes)
        ]
    )
    query = """SELECT min_speedup, min_speedup_cell, max_speedup, max_speedup_cell, max_overhead, few_repetitions
        FROM iter.speedup_range('runs.parquet') WHERE metric = 't_malleability' AND variant LIKE '%ADR 100%'"""
    assert rows(db, query) == [(2 / 3, "2→4", 2.0, "2→8", 1.5, True)]


def test_mean_capture_is_left_out_of_the_stages(db):
    overwritten = {"T_iter": [[1.0] * 3, [1.0] * 2], "T_stages": [[[0.5, 0.5]] * 3, [[0.25, 0.25]] * 2]}
    write([make_run(capture_method=method, **overwritten) for method in (1, 0)])
    assert rows(db, "SELECT DISTINCT run_id FROM iter.labelled_stages('runs.parquet')") == [(1,)]
    assert rows(db, "SELECT DISTINCT series FROM iter.stage_breakdown('runs.parquet')") == [("iters 3>2, capture 0",)]
    assert rows(db, "SELECT check_name, run_id FROM check_runs('runs.parquet')") == [("overwritten_stages", 0)]
