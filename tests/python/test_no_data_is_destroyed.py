"""No command replaces, removes or changes what the user has stored."""

import datetime
import decimal
from pathlib import Path

import pandas as pd
import pytest

from support import cli, make_run, remarks, rows, write

OWN_COLUMNS = """12345678901234567.89::DECIMAL(19, 2) AS cost, '2026-01-01 00:00:00.000000001'::TIMESTAMP_NS AS began,
    'mine.txt' AS filename, 7::TINYINT AS small, 0.1::FLOAT AS single, '01:02:03.5'::TIME AS hour, MAP {'a': 1} AS tags,
    '00000000-0000-0000-0000-0000000000ff'::UUID AS job, INTERVAL '1 month 2 days 3 seconds' AS took,
    '{"a": 1}'::JSON AS note,
    [1.5, NULL]::DECIMAL(3, 1)[] AS prices, {'id': 18446744073709551615::UBIGINT} AS seed"""


@pytest.mark.parametrize("form", ["parquet", "pkl", "csv"])
def test_expand_replaces_nothing_unasked_and_removes_only_its_own_parts(form):
    write([make_run(T_total=1e6 + index) for index in range(3)])
    for name in (1, 3, 2026):
        Path(f"week{name}.{form}").write_text("stored")
    assert f"week1.{form} exists" in cli("expand", "runs.parquet", "week", 1, "--format", form, status=2)
    assert not Path(f"week0.{form}").exists()
    remarks("expand", "runs.parquet", "week", 1, "--format", form, "--force")
    said = remarks("expand", "runs.parquet", "week", 1000, "--format", form, "--force")
    assert f"removed week1.{form}, week2.{form}," in said
    assert sorted(path.stem for path in Path().glob("week*")) == ["week0", "week2026", "week3"]


def test_convert_keeps_the_type_and_the_value_of_every_column(db):
    db.execute(f"COPY (SELECT *, {OWN_COLUMNS}, 'job-1' AS run_id FROM '{write([make_run()])}') TO 'mine.parquet'")
    cli("convert", "mine.parquet", "mine.parquet", "--force")
    names = ", ".join(db.sql(f"SELECT {OWN_COLUMNS}").columns)
    described = "SELECT typeof(COLUMNS(*)), COLUMNS(*)::VARCHAR FROM ({})"
    assert rows(db, described.format(f"SELECT {names} FROM 'mine.parquet'")) == rows(
        db, described.format(f"SELECT {OWN_COLUMNS}")
    )
    assert rows(db, "SELECT stored_run_id, stored_filename FROM read_runs('mine.parquet', filename := true)") == [
        ("job-1", "mine.txt")
    ]


def test_a_pickles_decimals_and_nanoseconds_are_kept(db):
    began = pd.Timestamp(datetime.datetime(2026, 1, 1)) + pd.Timedelta(1, "ns")
    pd.DataFrame([make_run() | {"cost": decimal.Decimal("12345678901234567.89"), "began": began}]).to_pickle("a.pkl")
    cli("convert", "a.pkl", "b.pkl")
    cli("convert", "b.pkl", "c.parquet")
    assert rows(db, "SELECT cost::VARCHAR, epoch_ns(began) % 1000 FROM 'c.parquet'") == [("12345678901234567.89", 1)]


def test_convert_refuses_what_it_cannot_keep(db):
    write([make_run() | {"seed": 2**53 + 1}], "a.parquet")
    write([make_run(T_total=2e6) | {"seed": 0.5}], "b.parquet")
    assert "cannot hold 9007199254740993" in cli("convert", "a.parquet", "b.parquet", "c.parquet", status=2)
    db.execute("COPY (SELECT *, MAP {'a': 1} AS tags FROM 'a.parquet') TO 'tagged.parquet'")
    assert "cannot keep your column tags" in cli("convert", "tagged.parquet", "c.pkl", status=2)
    assert not list(Path().glob("c.*"))


def test_one_name_does_not_merge_two_campaigns(db):
    write([make_run() | {"campaign": name} for name in ("north", "south")])
    refusal = cli("convert", "runs.parquet", "runs.parquet", "--campaign", "all", "--force", status=2)
    assert "('north', 'south')" in refusal
    assert rows(db, "SELECT campaign FROM 'runs.parquet'") == [("north",), ("south",)]
