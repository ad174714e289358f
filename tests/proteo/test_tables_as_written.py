"""Runs tables as their real writers leave them all give the same rows."""

import datetime
import json
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from campaign import as_proteo_frame
from support import ROOT, TABLES, make_run, naive_rows, phased_run, random_runs, records, rows, write

RUNS = random_runs()
TABLE = pa.Table.from_pylist(RUNS)
FRAME = as_proteo_frame(TABLE)


def retyped(make_list, leaf=None):
    def convert(kind):
        return make_list(convert(kind.value_type)) if pa.types.is_list(kind) else leaf or kind

    return TABLE.cast(pa.schema([(field.name, convert(field.type)) for field in TABLE.schema]))


def save(table, path):
    pa.parquet.write_table(table, path)


WRITERS = {
    "pandas.parquet": lambda path: FRAME.set_axis([5] * len(FRAME)).to_parquet(path),
    "fastparquet.parquet": lambda path: pd.DataFrame(RUNS).to_parquet(
        path, engine="fastparquet", object_encoding="json"
    ),
    "polars.parquet": lambda path: pl.from_arrow(TABLE).write_parquet(path),
    "duckdb.parquet": lambda path: duckdb.connect().from_arrow(TABLE).write_parquet(path),
    "large_lists.parquet": lambda path: save(retyped(pa.large_list), path),
    "required_items.parquet": lambda path: save(retyped(lambda kind: pa.list_(pa.field("e", kind, False))), path),
    "all_doubles.parquet": lambda path: save(retyped(pa.list_, pa.float64()), path),
    "any_case_and_order.PARQUET": lambda path: write([{k.upper(): run[k] for k in sorted(run)} for run in RUNS], path),
    "legacy_names.parquet": lambda path: write(RUNS, path, use_compliant_nested_type=False),
    "tiny_v1_pages.parquet": lambda path: write(
        RUNS, path, data_page_version="1.0", data_page_size=64, write_batch_size=7
    ),
    "tiny_v2_pages.parquet": lambda path: write(
        RUNS, path, data_page_version="2.0", data_page_size=64, write_batch_size=7
    ),
    **{
        f"{codec}{version}.parquet": lambda path, codec=codec, version=version: write(
            RUNS, path, compression=codec, data_page_version=version
        )
        for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]
        for version in ["1.0", "2.0"]
    },
    "pandas.feather": lambda path: FRAME.to_feather(path, chunksize=7),
    "polars.arrow": lambda path: pl.from_arrow(TABLE).write_ipc(path, compression="zstd"),
    "array.json": lambda path: FRAME.to_json(path, orient="records"),
    "windows.json": lambda path: Path(path).write_text(
        json.dumps(RUNS, indent=1), encoding="utf-8-sig", newline="\r\n"
    ),
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("path", WRITERS)
def test_same_rows_as_the_clean_file(db, path):
    WRITERS[path](path)
    write(RUNS)
    assert rows(db, "FROM iter_expand(?)", path) == list(naive_rows(RUNS))
    for query in [
        *(f"FROM {function}(?)" for function in [*TABLES, "read_runs"]),
        "SELECT run_id, iter_idx FROM iter_expand(?, runs := [9, 30])",
    ]:
        assert rows(db, query, path) == rows(db, query, "runs.parquet")


def test_two_level_lists(db):
    """The file is written by two_level_lists.rs, since no Python library writes such lists."""
    path = str(ROOT / "tests" / "data" / "two_level_lists.parquet")
    found = rows(db, "SELECT group_idx, is_async, np, t_iter, t_stages FROM iter_expand(?)", path)
    assert found == [(0, False, 2, 1.0, [0.25, 0.75]), (0, True, 2, 2.0, [0.5, 1.5])]


def test_a_glob_of_differing_types_and_layouts_in_natural_order(db):
    whole = make_run((1,), FactorS=[1], T_iter=[[3]], T_stages=[[[1, 2]]], cluster=7)
    older = make_run(T_spawn_real=[0.75], T_AR=[None], Cluster="north")
    del older["T_US"], older["T_Malleability"]
    for name, run in [("a10", whole), ("a2", older), ("a1", make_run())]:
        write([run], f"{name}.parquet")
    assert rows(db, "FROM iter_expand('a*.parquet')") == list(naive_rows([make_run(), older, whole]))
    assert rows(db, "SELECT T_US, T_spawn_real, T_AR, cluster FROM read_runs('a*.parquet')") == [
        ([0.0625], None, [0.125], None),
        (None, [0.75], [None], "north"),
        ([], None, [], "7"),
    ]
    assert rows(
        db, "SELECT DISTINCT filename FROM read_runs(['a10.parquet', 'a1.parquet'], filename := true) WHERE run_id = 0"
    ) == [("a10.parquet",)]


def test_extra_columns_keep_their_types(db):
    extras = {"on": datetime.date(2026, 1, 2), "at": datetime.datetime(2026, 1, 2, 3), "tags": ["a", None], "ok": True}
    extras |= {"node": {"cores": 4, "names": ["x"]}, "raw": b"\xff", 'say "hi"': 1.5}
    write([make_run(**extras, filename="stored"), make_run()])
    found = records(db, "FROM read_runs('runs.parquet')")
    assert [{name: run[name] for name in extras} for run in found] == [extras, dict.fromkeys(extras)]
    assert found[0]["filename"] == "stored"
    assert rows(db, "SELECT count(*), count(ok) FROM read_runs(['examples/sample', 'runs.parquet'])") == [(98, 1)]


def test_the_stand_in_for_an_empty_group_is_no_iteration(db):
    run = make_run((2, 0, 1), Spawn_Strategy=[0, "1/2", 4])
    stored = run | {
        "T_iter": [run["T_iter"][0], [0], run["T_iter"][2]],
        "T_stages": [run["T_stages"][0], [0], run["T_stages"][2]],
    }
    Path("runs.json").write_text(json.dumps([stored]))
    assert rows(db, "FROM iter_expand('runs.json')") == list(naive_rows([run]))
    assert rows(db, "SELECT count(*) FROM iter_expand('runs.json')") == [(3,)]


def test_runs_already_in_duckdb(db):
    db.register("frame", pd.DataFrame(RUNS))
    db.execute("CREATE TABLE runs AS SELECT *, uuid() AS tag FROM frame")
    for name in ["frame", "runs"]:
        assert rows(db, "FROM iter.expand_table(?)", name) == list(naive_rows(RUNS))
    write([phased_run()])
    assert rows(db, "FROM iter.expand_table('runs.parquet')") == rows(db, "FROM iter_expand('runs.parquet')")
