"""Sweeps as people save them: folders, settings beside logs, damage, and control over the columns."""

import gzip
import json
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import iter_expand
from support import records, rows, write


def save(path, *values):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(value if isinstance(value, str) else json.dumps(value) + "\n" for value in values))


def test_partition_folders_are_columns_and_come_last(db):
    save("runs/day=2026-01-02/seed=1/id=007/a.json", {"loss": [1], "seed": 9})
    save("runs/day=2026-01-03/seed=2/a.json", {"loss": [2]})
    assert records(db, "SELECT * EXCLUDE (record_idx, loss_idx) FROM nested_expand('runs', 'loss')") == [
        {"seed": 9, "loss": 1, "day": date(2026, 1, 2), "partition_seed": 1, "id": "007"},
        {"seed": None, "loss": 2, "day": date(2026, 1, 3), "partition_seed": 2, "id": None},
    ]


def test_the_file_beside_is_the_parent_and_no_record_of_its_own(db):
    save("runs/a/config.json", {"lr": 0.1, "net": {"depth": 2, "sizes": [8]}})
    save("runs/a/log.jsonl", {"lr": 5, "loss": [1]}, {"lr": 6, "loss": [2]})
    save("runs/b/config.json", {"lr": 0.2})
    save("runs/b/log.jsonl", {"lr": 7, "loss": [3]})
    call = "nested_expand('runs', 'loss', beside := 'config.json'"
    assert rows(db, f"SELECT config_lr, net_depth, net_sizes, lr, loss FROM {call}, keep := ['net.sizes'])") == [
        (0.1, 2, [8], 5, 1),
        (0.1, 2, [8], 6, 2),
        (0.2, None, None, 7, 3),
    ]
    save("runs/b/config.json", {"lr": 0.2}, {"lr": 0.3})
    with pytest.raises(duckdb.Error, match=r"runs/b/config\.json: beside needs a file of one record, and it has 2"):
        rows(db, f"FROM {call})")
    Path("runs/b/config.json").unlink()
    with pytest.raises(duckdb.Error, match=r"beside.*runs/b/config\.json"):
        rows(db, f"FROM {call})")
    assert rows(db, f"SELECT config_lr FROM {call}, ignore_errors := true)") == [(0.1,), (0.1,), (None,)]
    checked = "SELECT check_name, filename FROM nested_check('runs', beside := 'config.json')"
    assert rows(db, checked) == [("damaged_file", "runs/b/config.json")]


def test_what_ignore_errors_skips_is_what_nested_check_lists(db):
    save("runs/1.jsonl", {"x": 1}, '\n{"x": 2, "y": "cut\n', {"x": 3})
    save("runs/2.json", '[{"x": 4},\n{"x": 5},\n{"x"')
    save("runs/3.json", '{\n"x": 6\n}\n{\n"x": [\n{\n"x": 7\n}\n')
    save("runs/4.parquet", "PAR1 and no more")
    Path("runs/5.jsonl.gz").write_bytes(gzip.compress(b'{"x": 8}\n')[:-4])
    save("runs/notes.txt", "tried twice")
    found = rows(db, "SELECT record_idx, x FROM nested_expand('runs', '', ignore_errors := true)")
    assert found == list(enumerate([1, 3, 4, 5, 6, 7, 8]))
    assert rows(db, "SELECT severity, check_name, filename, line FROM nested_check('runs')") == [
        ("error", "damaged_record", "runs/1.jsonl", 3),
        ("error", "damaged_file", "runs/2.json", None),
        ("error", "damaged_record", "runs/3.json", 4),
        ("error", "damaged_file", "runs/4.parquet", None),
        ("error", "damaged_file", "runs/5.jsonl.gz", None),
        ("info", "passed_over", "runs/notes.txt", None),
    ]
    for damaged in ("1.jsonl", "2.json", "3.json", "4.parquet", "5.jsonl.gz"):
        with pytest.raises(duckdb.Error, match=damaged):
            rows(db, f"FROM nested_expand('runs/{damaged}', '')")


@pytest.mark.parametrize("between", ["", " ", "\n", "\r\n\r\n"])
@pytest.mark.parametrize("indent", [None, 0, 2])
def test_documents_one_after_another(db, between, indent):
    """Over several pieces, with brackets and quotes within texts."""
    documents = [{"a": [{"n": number, "text": '}{ \\"[' * 40}]} for number in range(4_000)]
    save("a.json", between.join(json.dumps(document, indent=indent) for document in documents))
    assert rows(db, "SELECT record_idx, n FROM nested_expand('a.json', 'a')") == [(n, n) for n in range(4_000)]


def test_a_folder_of_any_ending_reads_as_its_glob(db):
    save("pages/a.har", {"log": {"entries": [1, 2]}})
    save("pages/b.ipynb", json.dumps({"log": {"entries": [3]}}, indent=1))
    for source in ("pages", "pages/*"):
        assert rows(db, "SELECT entries FROM nested_expand(?, 'log.entries')", source) == [(1,), (2,), (3,)]


def test_the_widest_objects_are_kept_whole_until_the_rest_fits(db):
    def wide(count):
        return {f"k{number}": number for number in range(count)}

    save("a.json", {"a": [1], "outer": {"widest": wide(6_000), "n": 2}, "wide": wide(5_000), "keys": wide(10_001)})
    columns = db.sql("FROM nested_expand('a.json', 'a')").columns
    assert columns[:4] == ["record_idx", "outer_widest", "outer_n", "wide_k0"] and len(columns) == 5_005
    [(whole,)] = rows(db, "SELECT outer_widest FROM nested_expand('a.json', 'a')")
    assert json.loads(whole) == wide(6_000)


def test_keep_refuses_a_name_that_it_does_not_find(db):
    save("a.json", {"a": [1], "hidden": [2]})
    with pytest.raises(duckdb.Error, match="keep names 'hiden'"):
        rows(db, "FROM nested_expand('a.json', 'a', keep := ['hiden'])")


def test_flat_records_are_offered_the_empty_path(db):
    save("a.jsonl", {"x": 1}, {"x": 2})
    assert rows(db, "SELECT path, items FROM nested_paths('a.jsonl')") == [("", 2)]


def test_the_name_of_a_table_gets_advice(db):
    db.execute("CREATE TABLE history AS SELECT [1] AS loss")
    with pytest.raises(duckdb.Error, match=r"COPY history TO 'history\.parquet'.*iter_expand\.nested"):
        rows(db, "FROM nested_expand('history', 'loss')")


@pytest.mark.once
def test_tables_in_memory_give_what_their_file_gives():
    runs = [{"net": {"depth": 2}, "log": [{"loss": 1.5}, {"loss": 0.5}]}, {"net": {"depth": 3}, "log": []}]
    write(runs, "a.parquet")
    sources = [Path("a.parquet"), pd.DataFrame(runs), pa.Table.from_pylist(runs), duckdb.sql("FROM 'a.parquet'")]
    for source in sources:
        table = iter_expand.nested(source, "log", keep_empty=True)
        assert table.fetchall() == [(0, 2, 0, 1.5), (0, 2, 1, 0.5), (1, 3, None, None)]
    with pytest.raises(iter_expand.Error, match="no field lag"):
        iter_expand.nested(pd.DataFrame(runs), "lag")
    with pytest.raises(iter_expand.Error, match="no one type"):
        iter_expand.nested(pd.DataFrame({"log": [[1], "a"]}), "log")
