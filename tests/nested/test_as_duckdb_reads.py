"""DuckDB is the oracle: whatever `union_by_name` reads, we give the same values or more exact ones."""

import json
import random
from pathlib import Path

import duckdb
import fastparquet
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from support import one, rows

# The types of a family can stand in one column of several files.
FAMILIES = [
    ["7::TINYINT", "-300::SMALLINT", "200::UTINYINT", "4000000000::UINTEGER", "-9007199254740993::BIGINT", "true"],
    ["18446744073709551615::UBIGINT", "-5::INTEGER", "12.25::DECIMAL(4, 2)", "12345678901234567.891::DECIMAL(25, 3)"],
    ["0.5::FLOAT", "1e300::DOUBLE", "'nan'::DOUBLE", "-5::INTEGER", "12.25::DECIMAL(4, 2)"],
    ["'text'", "7::INTEGER", "true", "0.25::DOUBLE", "DATE '2026-01-02'", "TIMESTAMP '2026-01-02 03:04:05'"],
    ["DATE '1969-02-03'", "TIMESTAMP '2026-01-02 03:04:05.678901'", "'2026-01-02 03:04:05.678'::TIMESTAMP_MS"],
    ["'2026-01-02 03:04:05.678901234'::TIMESTAMP_NS", "TIMESTAMP '2026-01-02 03:04:05.678901'"],
    ["TIMESTAMPTZ '2026-01-02 03:04:05+02'"],
    ["TIME '04:05:06.7'"],
    ["'a'::ENUM('a', 'b')", "'text'", "'f47ac10b-58cc-4372-a567-0e02b2c3d479'::UUID"],
    ["'\\xff'::BLOB", "'text'"],
    ["[1, NULL]", "[2.5::DOUBLE]", "[]::INTEGER[]"],
    ["[{'t': 1}]", "[{'T': 2, 'u': 'a'}]"],
    ["MAP {'a': 1}", "MAP {'b': 5000000000}"],
]
JSON_FAMILIES = [["1", "-2.5", "1e300", "nan", "-inf", "Infinity", "100000000000000000000"], ["1", "-7"]]
JSON_FAMILIES += [
    ['"a"', '"\\u00e9\\""', '"NaN"'],
    ["true", "false"],
    ["[1,2,]", "[]", "[0.5]"],
    ['[{"a":1}]', '[{"b":"x"}]'],
]


def assert_same(db, ours, theirs, columns, seed):
    """DuckDB's values and ours are compared in DuckDB's types, so a more exact value of ours passes."""
    db.execute(f"CREATE OR REPLACE TABLE theirs AS SELECT {', '.join(columns)} FROM {theirs}")
    db.execute("CREATE OR REPLACE TABLE ours AS FROM theirs LIMIT 0")
    db.execute(f"INSERT INTO ours SELECT {', '.join(columns)} FROM {ours}")
    as_text = "SELECT COLUMNS(*)::VARCHAR FROM "
    assert rows(db, as_text + "ours") == rows(db, as_text + "theirs"), seed


def test_parquet_files_of_random_types(db):
    compared = 0
    for seed in range(60):
        rng = random.Random(seed)
        families = {f"c{number}": family for number, family in enumerate(rng.sample(FAMILIES, 3))}
        files = [f"{seed}-{number}.parquet" for number in range(rng.randint(1, 3))]
        for file in files:
            present = [name for name in families if file == files[0] or rng.random() < 0.8]
            fields = [f"{rng.choice([name, name.upper()])}: {rng.choice(families[name])}" for name in present]
            table = f"SELECT [{{n: 1, {', '.join(fields)}}}, NULL] AS items"
            if rng.random() < 0.3 and "UUID" not in table:
                pq.write_table(pa.table(db.sql(table)), file)
            else:
                db.execute(f"COPY ({table}) TO '{file}'")
        theirs = (
            f"(SELECT item.* FROM (SELECT unnest(items) AS item FROM read_parquet({files}, union_by_name := true)))"
        )
        try:
            db.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {theirs}").fetchall()
        except duckdb.Error:
            continue
        assert_same(db, f"nested_expand({files}, 'items')", theirs, list(families), seed)
        compared += 1
    assert compared > 45


def test_json_files_of_random_values(db):
    for seed in range(30):
        rng = random.Random(seed)
        families = {f"c{number}": family for number, family in enumerate(rng.sample(JSON_FAMILIES, 3))}
        files = [f"{seed}-{number}.json" for number in range(rng.randint(1, 3))]
        for file in files:
            lines = [[f'"{name}": {rng.choice([*own, "null"])}' for name, own in families.items()] for _ in range(4)]
            lines.append([f'"{name}": {own[0]}' for name, own in families.items()])
            layout = rng.choice([("", "\n", ", ", ""), ("[", ",\n", ", ", "]"), ("", "\n", ",\n ", "")])
            start, between, comma, end = layout
            Path(file).write_text(start + between.join("{" + comma.join(line) + "}" for line in lines) + end)
        theirs = f"read_json({files}, union_by_name := true)"
        assert_same(db, f"nested_expand({files}, '')", theirs, list(families), seed)


def test_nanoseconds_are_kept(db):
    moment = 1_767_322_845_678_901_234
    table = {"at": pa.array([moment], pa.timestamp("ns", "Europe/Madrid")), "time": pa.array([1_234], pa.time64("ns"))}
    pq.write_table(pa.table(table), "a.parquet")
    pyarrow.feather.write_feather(pa.table(table), "a.arrow")
    for file in ("a.parquet", "a.arrow"):
        [(at, time)] = rows(db, f"""SELECT "at"::VARCHAR, "time"::VARCHAR FROM nested_expand('{file}', '')""")
        assert ":45.678901234" in at and time == "00:00:00.000001234"


def test_a_variant_is_json(db):
    db.execute("COPY (SELECT {'a': [1, 2], 'b': 'x'}::VARIANT AS v UNION ALL SELECT 2.5::VARIANT) TO 'a.parquet'")
    found = rows(db, "SELECT v FROM nested_expand('a.parquet', '')")
    assert [json.loads(text) for (text,) in found] == [{"a": [1, 2], "b": "x"}, 2.5]


def test_fields_that_differ_only_in_case_within_one_file_stay_two(db):
    pq.write_table(pa.table({"rows": [[{"t": 1, "T": 2}]]}), "a.parquet")
    assert one(db, "SELECT rows FROM nested_expand('a.parquet', '')") == [{"t": 1, "T_1": 2}]
    assert rows(db, "SELECT * EXCLUDE (record_idx, rows_idx) FROM nested_expand('a.parquet', 'rows')") == [(1, 2)]


def test_a_list_column_without_values_may_have_any_type(db):
    pq.write_table(pa.table({"loss": pa.array([None], pa.float64())}), "1.parquet")
    pq.write_table(pa.table({"loss": [[{"x": 1}]]}), "2.parquet")
    assert rows(db, "FROM nested_expand('*.parquet', 'loss')") == [(1, 0, 1)]


@pytest.mark.parametrize("numbers", ["9007199254740993, 0.5", '12345678901234567890123, "NaN"'])
def test_json_digits_are_never_rounded_silently(db, numbers):
    Path("a.json").write_text(f'{{"n": 1, "x": [{numbers}]}}')
    assert one(db, "SELECT sum(n) FROM nested_expand('a.json', 'x')") == 2
    with pytest.raises(duckdb.Error, match=r"a\.json.*would lose digits"):
        rows(db, "FROM nested_expand('a.json', 'x')")


def test_a_list_of_maps_in_two_levels(db):
    """As old Hive wrote it: the repeated node is the map itself. The pages are those of the usual three levels."""
    maps = pa.list_(pa.field("element", pa.map_(pa.string(), pa.int64()), nullable=False))
    pq.write_table(pa.table({"x": pa.array([[[("a", 1)], [("b", 2)]]], maps)}), "a.parquet", store_schema=False)
    footer = fastparquet.ParquetFile("a.parquet").fmd
    root, outer, middle, inner, *rest = footer.schema
    inner.name, inner.repetition_type = b"array", middle.repetition_type
    footer.schema, footer.key_value_metadata = [root, outer, inner, *rest], []
    for chunk in footer.row_groups[0].columns:
        chunk.meta_data.path_in_schema[1:3] = ["array"]
    content, written = Path("a.parquet").read_bytes(), bytes(footer.to_bytes())
    pages = content[: -8 - int.from_bytes(content[-8:-4], "little")]
    Path("old.parquet").write_bytes(pages + written + len(written).to_bytes(4, "little") + b"PAR1")
    assert rows(db, "SELECT x_idx, x_key, x FROM nested_expand('old.parquet', 'x.*')") == [(0, "a", 1), (1, "b", 2)]


def test_lines_may_end_in_a_bare_carriage_return(db):
    Path("a.jsonl").write_bytes(b'{"x": [1]}\r{"x": [2]}\r')
    assert rows(db, "SELECT record_idx, x FROM nested_expand('a.jsonl', 'x')") == [(0, 1), (1, 2)]
