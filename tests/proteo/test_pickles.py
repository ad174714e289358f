"""Pickles are read as data: whatever pandas wrote gives its rows, and nothing in one is ever run."""

import datetime
import os
import pickle
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from support import ROOT, cli, make_run, naive_rows, one, proteo_frame, random_runs, records, rows

RUNS = random_runs(12)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_each_protocol_with_the_users_own_columns(db, protocol):
    frame = proteo_frame(RUNS).assign(
        day=pd.date_range("2025-03-01 12:00", periods=12),
        site=pd.Categorical(["north", "south", None] * 4),
        note=pd.array(["naïve", None] * 6, "string"),
        plain=["a"] * 12,
        nodes=pd.array([1, None] * 6, "Int64"),
        is_warm=[True, False] * 6,
        load=np.arange(12, dtype="float32") / 4,
        born=[datetime.date(2024, 2, 29)] * 12,
    )
    frame.iloc[::-1].iloc[::-1].set_axis([f"r{index}" for index in range(12)]).to_pickle("g.pkl", protocol=protocol)
    assert rows(db, "FROM iter_expand('g.pkl')") == list(naive_rows(RUNS))
    own = "SELECT day::VARCHAR, site, note, plain, nodes, is_warm, load, born::VARCHAR FROM read_runs('g.pkl') LIMIT 3"
    assert rows(db, own) == [
        ("2025-03-01 12:00:00", "north", "naïve", "a", 1, True, 0.0, "2024-02-29"),
        ("2025-03-02 12:00:00", "south", None, "a", None, False, 0.25, "2024-02-29"),
        ("2025-03-03 12:00:00", None, "naïve", "a", 1, True, 0.5, "2024-02-29"),
    ]


def test_cells_of_numpy_arrays_as_read_parquet_leaves_them(db):
    pd.DataFrame(RUNS).to_parquet("runs.parquet")
    pd.read_parquet("runs.parquet").to_pickle("runs.pkl")
    assert rows(db, "FROM iter_expand('runs.pkl')") == list(naive_rows(RUNS))


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "data").glob("pandas-*.pkl")), ids=lambda path: path.stem)
def test_joined_tables_of_each_pandas(db, path):
    """`make_pickle.py` beside them has the values."""
    found = rows(db, "SELECT run_id, group_idx, is_async, t_iter, next_spawn_strategy FROM iter_expand(?)", str(path))
    assert found == [
        (0, 0, False, 0.5, None),
        (0, 0, True, 1, "1"),
        (0, 1, False, 0.25, None),
        (1, 0, False, 3, None),
        (1, 0, True, 4.5, "1/2"),
    ]
    older, newer = records(db, "FROM read_runs(?)", str(path))
    assert (older["T_spawn_real"], older["T_US"], older["T_AR"]) == ([1.5], None, [None])
    assert (newer["T_spawn_real"], newer["T_US"], newer["T_Malleability"]) == (None, [0.125], [5.5])


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("was_run",)


@pytest.mark.parametrize("place", ["alone", "cell"])
def test_an_object_that_runs_do_not_need_is_refused_by_name(db, place):
    content = MakesAFolder() if place == "alone" else proteo_frame([make_run()]).assign(extra=[MakesAFolder()])
    Path("runs.pkl").write_bytes(pickle.dumps(content))
    with pytest.raises(duckdb.Error, match=r"runs\.pkl.*mkdir"):
        rows(db, "FROM read_runs('runs.pkl')")
    assert "mkdir" in cli("convert", "runs.pkl", "runs.parquet", status=2)
    assert not Path("was_run").exists()


def shared_again_and_again():
    cell = (0.5,) * 10
    for _ in range(12):
        cell = (cell,) * 10
    return cell


def nested_deeply():
    cell = ()
    for _ in range(200):
        cell = (cell,)
    return cell


def holding_itself():
    cell = []
    cell.append(cell)
    return cell


@pytest.mark.parametrize("make", [shared_again_and_again, nested_deeply, holding_itself])
def test_a_cell_past_a_limit_is_refused(db, make):
    cells = np.empty(1, object)
    cells[0] = make()
    proteo_frame([make_run()]).assign(extra=cells).to_pickle("runs.pkl")
    with pytest.raises(duckdb.Error, match=r"runs\.pkl.*limit"):
        rows(db, "FROM read_runs('runs.pkl')")
    assert one(db, "SELECT 1") == 1
