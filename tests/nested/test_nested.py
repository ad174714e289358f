"""The rules of paths, names and types, each on a few records written by hand; and real files."""

import json
import math
import shutil
from pathlib import Path

import duckdb
import pytest

from support import cli, one, records, rows, write


def lines(*values, path="a.jsonl"):
    Path(path).write_text("".join((value if isinstance(value, str) else json.dumps(value)) + "\n" for value in values))
    return path


def expand(db, path, options="", source="a.jsonl"):
    return records(db, f"FROM nested_expand(?, ?{options})", source, path)


def types(db, query):
    return {name: kind for name, kind, *_ in rows(db, f"DESCRIBE {query}")}


def test_an_items_field_keeps_its_name_and_the_parents_gives_way(db):
    lines({"epoch": 9, "Log_idx": 7, "log": [{"epoch": 1, "a": {"b": 2}, "a_b": 3}], "end": {"sum": 4}})
    assert expand(db, "LOG") == [
        {"record_idx": 0, "record_epoch": 9, "record_Log_idx": 7, "end_sum": 4}
        | {"log_idx": 0, "epoch": 1, "a_b": 3, "log_a_b": 2}
    ]


def test_a_star_expands_keys_in_the_order_of_the_file(db):
    lines({"a.b": {"z": [1, 2], "y": 3}}, {"a.b": {"y": [4], "z": None}})
    assert [tuple(row.values()) for row in expand(db, '"a.b".*')] == [
        (0, "z", 0, 1),
        (0, "z", 1, 2),
        (0, "y", 0, 3),
        (1, "y", 0, 4),
    ]
    db.execute("COPY (SELECT {'x': 1, 'y': 2.5::DOUBLE} AS s, MAP {7: {'v': 'a'}} AS m) TO 'a.parquet'")
    assert expand(db, "s.*", source="a.parquet") == [
        {"record_idx": 0, "s_key": "x", "s": 1.0},
        {"record_idx": 0, "s_key": "y", "s": 2.5},
    ]
    assert expand(db, "m.*", source="a.parquet") == [{"record_idx": 0, "s_x": 1, "s_y": 2.5, "m_key": 7, "v": "a"}]


def test_lists_side_by_side(db):
    lines({"a": [1, 2], "b": [{"x": 3}, {"x": 4}]}, {"a": [5]}, {"a": [6, 7], "b": [{"x": 8}]})
    with pytest.raises(duckdb.Error, match=r"a\.jsonl, path '\{a,b\}': record 2: .* a has 2, b has 1.*pad := true"):
        one(db, "SELECT count(*) FROM nested_expand('a.jsonl', '{a,b}')")
    assert rows(db, "SELECT record_idx, item_idx, a, b_x FROM nested_expand('a.jsonl', '{*}', pad := true)") == [
        (0, 0, 1, 3),
        (0, 1, 2, 4),
        (1, 0, 5, None),
        (2, 0, 6, 8),
        (2, 1, 7, None),
    ]


def test_json_is_typed_from_all_of_it(db):
    late = '{"n": 1.5, "mixed": "a", "wide": 99999999999999999999, "twice": "a", "twice": 2, "nan": NaN}'
    lines(*[{"n": 1, "mixed": 1, "wide": 1, "never": None, "day": "2020-01-01", "twice": 1}] * 30_000, late)
    assert types(db, "FROM nested_expand('a.jsonl', '')") == {
        "record_idx": "BIGINT",
        "n": "DOUBLE",
        "mixed": "JSON",
    } | {
        "wide": "DECIMAL(38,0)",
        "never": "VARCHAR",
        "day": "VARCHAR",
        "twice": "BIGINT",
        "nan": "DOUBLE",
    }
    [last] = rows(db, "FROM nested_expand('a.jsonl', '') WHERE record_idx = 30000")
    assert last[:-1] == (30_000, 1.5, '"a"', 99999999999999999999, None, None, 2) and math.isnan(last[-1])


def test_a_single_value_is_a_list_of_one(db):
    lines({"a": [{"x": 1}]}, {"a": {"x": 2}}, {"b": {"c": [3]}}, {"b": "text"})
    assert [row["x"] for row in expand(db, "a")] == [1, 2]
    assert [(row["b"], row["c"]) for row in expand(db, "b.c", ", keep_empty := true")][2:] == [
        (None, 3),
        ("text", None),
    ]


def test_parquet_keeps_its_types(db):
    values = """1::TINYINT, -2::SMALLINT, 3::UTINYINT, 4::USMALLINT, 4000000000::UINTEGER,
        18446744073709551615::UBIGINT,
        -5::INTEGER, 1.5::FLOAT, 'nan'::DOUBLE, -1.5::DECIMAL(4, 1), 2.25::DECIMAL(9, 2), 3.5::DECIMAL(18, 3),
        -4.5::DECIMAL(30, 4), DATE '1969-02-03', TIME '04:05:06.7', TIMESTAMP '2020-01-02 03:04:05.678901',
        '2020-01-02 03:04:05.678901234'::TIMESTAMP_NS, TIMESTAMPTZ '2020-01-02 03:04:05+02',
        INTERVAL '1 month 2 days 3 seconds', 'f47ac10b-58cc-4372-a567-0e02b2c3d479'::UUID, '\\xff'::BLOB,
        '{"a":1}'::JSON, MAP {1: [2.5::FLOAT]}, [{'a': 1.5::DECIMAL(4, 1)}, NULL], true"""
    db.execute(f"CREATE TABLE flat AS FROM (VALUES ({values})); INSERT INTO flat DEFAULT VALUES")
    db.execute("COPY flat TO 'flat.parquet'; COPY (SELECT list(flat) AS items FROM flat) TO 'a.parquet'")
    ours = "SELECT * EXCLUDE (record_idx, items_idx) FROM nested_expand('a.parquet', 'items')"
    assert types(db, ours) == types(db, "FROM 'flat.parquet'")
    as_text = "SELECT COLUMNS(*)::VARCHAR FROM ({})"
    assert rows(db, as_text.format(ours)) == rows(db, as_text.format("FROM 'flat.parquet'"))


def test_files_are_united_by_name(db):
    Path("runs").mkdir()
    write([{"a": [{"x": 1}], "only": "p"}], "runs/1.parquet")
    lines({"a": [{"y": True, "x": 0.5}]}, path="runs/2.jsonl")
    write([{"only": "q"}], "runs/3.parquet")
    shutil.make_archive("runs", "gztar", "runs")
    for source in ("runs", "runs/*", "runs.tar.gz"):
        query = f"""SELECT record_idx, "only", x, y, filename[-5:]
            FROM nested_expand('{source}', 'a', keep_empty := true, filename := true)"""
        assert rows(db, query) == [
            (0, "p", 1, None, "rquet"),
            (1, None, 0.5, True, "jsonl"),
            (2, "q", None, None, "rquet"),
        ]


def test_a_column_that_cannot_be_united_costs_only_the_queries_that_use_it(db):
    write([{"n": 1, "a": [{"x": 1}], "wide": 2**62 + 1}], "1.parquet")
    write([{"n": 2, "a": [{"x": [2]}], "wide": 0.5}], "2.parquet")
    assert rows(db, "SELECT n, a_idx FROM nested_expand('*.parquet', 'a')") == [(1, 0), (2, 0)]
    with pytest.raises(duckdb.Error, match=r"1\.parquet.*a\.x: this file has a plain value where others have a list"):
        rows(db, "SELECT x FROM nested_expand('*.parquet', 'a')")
    with pytest.raises(duckdb.Error, match=r"1\.parquet.*wide: 4611686018427387905 would lose digits as a DOUBLE"):
        rows(db, "SELECT wide FROM nested_expand('*.parquet', 'a')")


def test_a_parquet_file_that_changes_after_planning_is_refused(db):
    write([{"a": [1]}], "a.parquet")
    db.execute("PREPARE planned AS SELECT sum(a) FROM nested_expand('a.parquet', 'a')")
    assert rows(db, "EXECUTE planned") == [(1,)]
    write([{"a": [1.9]}], "a.parquet")
    try:
        assert rows(db, "EXECUTE planned") == [(1.9,)]
    except duckdb.Error as error:
        assert "the file has changed" in str(error)


@pytest.mark.parametrize(
    ("text", "path", "message"),
    [
        # DuckDB 1.5 itself refuses a call without a path.
        pytest.param('{"a": [1], "b": {"c": [2]}}', None, "name a path.* 'a', 'b.c'", marks=pytest.mark.once),
        ('{"a": [1], "b": {"c": [2]}}', "b.d", "path 'b.d': b has no field d.* 'a', 'b.c'"),
        ('{"a": [1], "b": {"c": [2]}}', "b", r"b is not a list; b\.\* expands its keys"),
        ('{"a": [1]}', "{a", "a brace is not closed"),
        ('{"a": [1]}\n\n{"a": [1 2]}', "a", "record 1: expected `,` or `]` at line 3.*ignore_errors"),
        ('{\n"a": [1]}\n{\n"a": [1 2]}', "a", "record 1: expected `,` or `]` at line 4"),
        ('[{"a": [1]},\n{"a": [1]}', "a", "record 1: the array is cut short"),
        ('{"a": ' + "[" * 100 + "]" * 100 + "}", "a", "record 0: it is nested past the limit of 64"),
        (json.dumps({"a": [1]} | dict.fromkeys(map(str, range(9_999)), 1)), "a", r"limit of 10000.* \*"),
    ],
    ids=lambda value: (value or "")[:20],
)
def test_an_error_names_the_file_the_place_and_the_cause(db, text, path, message):
    Path("a.json").write_text(text)
    with pytest.raises(duckdb.Error, match=rf"a\.json.*{message}"):
        rows(db, "FROM nested_expand('a.json')" if path is None else f"FROM nested_expand('a.json', '{path}')")


def test_the_paths_and_their_lengths(db):
    keyed = {f"k{number}": {"inner": [number]} for number in range(8)}
    lines({"a": [1, 2], "b c": ["x", "y"], "m": keyed}, {"a": [], "b c": []}, {"a": [3], "b c": ["z"]})
    assert rows(db, "SELECT * EXCLUDE (item_type) FROM nested_paths('a.jsonl')") == [
        ("a", 3, 0, 2, 1),
        ('"b c"', 3, 0, 2, 1),
        ('{a,"b c"}', 3, 0, 2, 1),
        ("m.*", 8, 8, 8, 2),
        ("m.*.inner", 8, 1, 1, 0),
    ]


@pytest.mark.parametrize("source", ["a.jsonl", "a.parquet"])
def test_proteos_readers_point_here(db, source):
    lines({"a": [1]})
    write([{"a": [1]}], "a.parquet")
    with pytest.raises(duckdb.Error) as refusal:
        rows(db, f"FROM iter_expand('{source}')")
    for message in (str(refusal.value), cli("convert", source, "b.parquet", status=2)):
        assert "nested_paths" in message and "ignore" not in message and "orient" not in message


def test_a_contest_of_any_table(db):
    """Five runs each, of which a and b overlap wholly. The medians are 3, 3.5 and 30."""
    db.execute(
        """CREATE TABLE mine AS SELECT 'c' AS cell, variant, start + step * scale AS value
        FROM (VALUES ('a', 1, 1), ('b', 1.5, 1), ('slow', 10, 10)) AS own(variant, start, scale),
            range(5) AS steps(step)"""
    )
    query = (
        "SELECT variant, n, median, rank, tied_with_best, round(ratio, 3), ci_low <= ratio AND ratio <= ci_high FROM "
    )
    assert rows(db, query + "iter.contest('mine')") == [
        ("a", 5, 3, 1, True, 1, True),
        ("b", 5, 3.5, 2, True, 1.167, True),
        ("slow", 5, 30, 3, False, 10, True),
    ]
    assert rows(db, query + "iter.contest('mine', higher_is_better := true)")[:2] == [
        ("slow", 5, 30, 1, True, 1, True),
        ("b", 5, 3.5, 2, False, 0.117, True),
    ]
    db.execute("UPDATE mine SET value = -value")
    assert rows(db, query + "iter.contest('mine')")[0] == ("slow", 5, -30, 1, True, None, None)


def test_real_files(db, shared):
    folder = shared / "data" / "nested"
    for entry in json.loads((folder / "expected.json").read_text()):
        source = [str(folder / name) for name in entry["files"]]
        call = f"nested_expand(?, ?, pad := {entry.get('pad', False)}"
        cells = [cell for (cell,) in rows(db, f'SELECT "{entry["column"]}" FROM {call})', source, entry["path"])]
        numbers = [len(cell) if isinstance(cell, str) else cell for cell in cells if cell is not None]
        assert (len(cells), len(numbers), sum(numbers)) == (entry["rows"], entry["count"], pytest.approx(entry["sum"]))
        kept = one(db, f"SELECT count(*) FROM {call}, keep_empty := true)", source, entry["path"])
        assert kept == entry.get("rows_keep_empty", kept), entry
        for path, items in rows(db, "SELECT path, items FROM nested_paths(?)", source)[:30]:
            assert len(rows(db, "FROM nested_expand(?, ?)", source, path)) == items, (source, path)
