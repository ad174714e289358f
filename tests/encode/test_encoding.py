"""Encoding and vectors: SystemDS's own results, its defects done right, round trips, and merging."""

import csv
import json
import random
import re
from itertools import pairwise
from pathlib import Path

import duckdb
import pytest

from support import one, rows

NAN = float("nan")


def table(db, name="t", **columns):
    db.execute(
        f"CREATE OR REPLACE TABLE {name} AS SELECT " + ", ".join(f"unnest(?) AS {column}" for column in columns),
        list(columns.values()),
    )


def fit(db, spec, name="t"):
    return one(db, "FROM iter.encode_fit(?, ?)", name, spec if isinstance(spec, str) else json.dumps(spec))


def encoded(db, spec, **columns):
    table(db, **columns)
    return [list(row) if len(row) > 1 else row[0] for row in rows(db, "FROM iter.encode_apply('t', ?)", fit(db, spec))]


def decoded(db, model):
    db.execute("CREATE OR REPLACE TABLE coded AS FROM iter.encode_apply('t', ?)", [model])
    return rows(db, "FROM iter.encode_decode('coded', ?)", model)


def bins(count, method="equi-width", name="x"):
    return [{"name": name, "method": method, "numbins": count}]


def impute(name, method, value=None):
    return {"name": name, "method": method, "value": value}


@pytest.mark.parametrize("case", ["recode", "dummycode_ids", "bin_width", "bin_height_dummy", "impute", "omit_hash"])
def test_what_systemds_produced(db, shared, case):
    def cell(text):
        return None if text in (None, "", "NaN") else float(text) if re.fullmatch(r"[\d.]+", str(text)) else text

    def assert_matches(found, kind, header=0, first=0):
        expected = list(csv.reader((folder / f"{case}.{kind}.csv").read_text().splitlines()))[header:]
        for row, wanted in zip(found, expected, strict=True):
            close = [pytest.approx(x, rel=1e-12) if isinstance(x, float) else x for x in map(cell, wanted[first:])]
            assert list(map(cell, row[first:])) == close

    folder = shared / "data" / "systemds"
    for name, file in [("t", "homes"), ("new", "homes_new")]:
        db.execute(f"CREATE TABLE {name} AS FROM read_csv('{folder}/{file}.csv', all_varchar = true)")
    model = fit(db, (folder / f"{case}.spec.json").read_text())
    assert_matches(rows(db, "FROM iter.encode_apply('t', ?)", model), "encoded")
    assert_matches(rows(db, "FROM iter.encode_apply('new', ?)", model), "applied")
    if (folder / f"{case}.decoded.csv").exists():
        # Beside dummy columns SystemDS leaves a recoded column empty in every row. We give its tokens back.
        assert_matches(decoded(db, model), "decoded", header=1, first=int(case == "dummycode_ids"))
        assert [row[0] for row in decoded(db, model)][:3] in (["95141", "95141", "91312"], [95141, 95141, 91312])


RULES = {
    "inner edges belong to the lower bin": ({"bin": bins(4)}, {"x": [0, 2.5, 2.6, 10]}, [1, 1, 2, 4]),
    "equi-height takes ranks": (
        {"bin": bins(4, "EQUI-HEIGHT")},
        {"x": list(range(1, 11))},
        [1, 1, 1, 2, 2, 3, 3, 3, 4, 4],
    ),
    "hash is Java's": (
        {"hash": ["x"], "K": 100},
        {"x": ["north", "south", "95141", "é😀", "polygenelubricants", ""]},
        [66, 54, 71, 13, 49, None],
    ),
    "numbers are hashed as text": ({"hash": ["x"], "K": 100}, {"x": [95141]}, [71]),
    "booleans pass through": ({}, {"x": ["true", "F", "t", "2.5", ""]}, [1, 0, 1, 2.5, None]),
    "numeric NaN is missing": (
        {"recode": ["x"], "omit": ["y"]},
        {"x": [NAN, 2.0, 3.0], "y": [1.0, 2.0, NAN]},
        [[None, 1], [1, 2]],
    ),
    "sorted on request": ({"recode": ["x", "y"], "order": "sorted"}, {"x": ["b", "a"], "y": [10, 9]}, [[2, 2], [1, 1]]),
    "bare words": ("{recode:[x]}", {"x": ["b", "a"]}, [1, 2]),
    "old form": ({"ids": True, "recode": {"attributes": [1]}}, {"x": ["b", "a"]}, [1, 2]),
    "D1 bins skip missing cells": ({"bin": bins(2)}, {"x": [10, 20, None, 30]}, [1, 1, None, 2]),
    "D2 impute on and beside dummies": (
        {"dummycode": ["x"], "impute": [impute("x", "global_mode"), impute("y", "global_mean")]},
        {"x": ["a", "b", "b", None], "y": [1, 2, None, 6]},
        [[1, 0, 1], [0, 1, 2], [0, 1, 3], [0, 1, 6]],
    ),
    "D3 the fill value is encoded": (
        {
            "bin": bins(2),
            "hash": ["y"],
            "K": 100,
            "impute": [impute("x", "constant", 30), impute("y", "constant", "north")],
        },
        {"x": [10, 30, None], "y": ["south", None, None]},
        [[1, 54], [2, 66], [2, 66]],
    ),
    "D4 omit wins, and dropped rows still count": (
        {"omit": ["x"], "impute": [impute("x", "constant", 0), impute("y", "global_mean")]},
        {"x": [1, None, 3], "y": [None, 10, 2]},
        [[1, 6], [3, 2]],
    ),
    "D5 impute goes by column": (
        {"impute": [impute("y", "constant", 9), impute("x", "global_mean")]},
        {"x": [4, None], "y": [1, None]},
        [[4, 1], [4, 9]],
    ),
    "D6 the first of tied modes, null included": (
        {"recode": ["x"], "impute": [impute("x", "global_mode")]},
        {"x": ["c", "null", "a", "a", "null", None]},
        [1, 2, 3, 3, 2, 2],
    ),
    "D7 the mean skips NaN": ({"impute": [impute("x", "global_mean")]}, {"x": [1.0, NAN, 3.0]}, [1, 2, 3]),
    "D8 a new constant is the last category": (
        {"recode": ["x"], "impute": [impute("x", "constant", "z")]},
        {"x": [None, "a"]},
        [2, 1],
    ),
    "D9 the first of tied bins": ({"bin": bins(12, "equi-height")}, {"x": [1] * 10 + [2, 3]}, [1] * 10 + [11, 12]),
    "D10 a constant column stays one wide": ({"bin": bins(4), "dummycode": ["x"]}, {"x": [5, 5]}, [1, 1]),
    "D11 stored edges decide": ({"bin": bins(25)}, {"x": [0, 7, 25]}, [1, 7, 25]),
}


@pytest.mark.parametrize("rule", RULES)
def test_rule(db, rule):
    spec, columns, expected = RULES[rule]
    assert encoded(db, spec, **columns) == expected


def test_d12_binned_dummies_decode_and_an_empty_column_recodes(db):
    table(db, x=[0, 10, None], y=["", "", ""])
    assert decoded(db, fit(db, {"bin": bins(2), "dummycode": ["x", "y"]})) == [(2.5, None), (7.5, None), (None, None)]


@pytest.mark.parametrize("threads", [1, 8])
def test_d13_first_appearance_and_row_order_at_any_thread_count(db, threads):
    db.execute(
        f"SET threads = {threads}; CREATE TABLE t AS SELECT md5((i // 50_000)::VARCHAR) AS x "
        f"FROM range(600_000) AS r(i)"
    )
    codes = db.execute("FROM iter.encode_apply('t', ?)", [fit(db, {"recode": ["x"]})]).fetchnumpy()["x"]
    assert codes.tolist() == [index // 50_000 + 1 for index in range(600_000)]


def test_a_wide_table(db):
    columns = {f"c{k}": [k, 0.5, None, 0.5] for k in range(1, 61)}
    spec = {"recode": list(columns)[:30], "impute": [impute(name, "global_mean") for name in list(columns)[30:]]}
    assert encoded(db, spec, **columns)[1:3] == [
        [2] * 30 + [0.5] * 30,
        [None] * 30 + [(k + 1) / 3 for k in range(31, 61)],
    ]


def random_table(db, seed):
    rng = random.Random(seed)
    words = ["a", "A", "it's", '"; DROP TABLE t; --', "x,y", "é\n", "1", "1.0", "null", "\\", "\0"]

    def column(make):
        return [make(), *(None if rng.random() < 0.2 else make() for _ in range(59))]

    columns = {'"we\'re ""odd"", --"': column(lambda: rng.choice(words)), "flag": column(lambda: rng.random() < 0.5)}
    table(
        db,
        **columns,
        x=column(lambda: rng.randint(-9, 9) / 4),
        y=column(lambda: rng.randint(0, 10**12)),
        z=column(lambda: rng.choice(words)),
    )
    return 'we\'re "odd", --'


@pytest.mark.parametrize("seed", range(5))
def test_d14_merged_parts_give_the_model_of_the_whole(db, seed):
    odd = random_table(db, seed)
    fills = [impute("x", "global_mean"), impute("z", "global_mode")]
    spec = json.dumps(
        {"dummycode": [odd], "recode": ["z"], "bin": bins(5, "equi-height") + bins(3, name="y"), "impute": fills}
    )
    cuts, states = sorted([0, 0, 60, *random.Random(seed).sample(range(60), 3)]), []
    for start, end in pairwise(cuts):
        db.execute(f"CREATE OR REPLACE VIEW part AS FROM t LIMIT {end - start} OFFSET {start}")
        states.append(one(db, "FROM iter.encode_partial('part', ?)", spec))
    assert one(db, "SELECT iter.encode_merge(?)", states) == fit(db, spec)


@pytest.mark.parametrize("seed", range(5))
def test_round_trips(db, seed):
    odd = random_table(db, seed)
    assert decoded(db, fit(db, {"dummycode": [odd], "recode": ["z"]})) == rows(db, "FROM t")
    db.execute(
        "CREATE TABLE typed AS SELECT *, x::DECIMAL(9, 2) AS d, (x / 3)::FLOAT AS f, if(flag, 'it''s', "
        "'')::ENUM('it''s', '', 'a') AS e FROM t"
    )
    schema = one(db, "FROM iter.infer_schema('typed')")
    db.execute("CREATE TABLE v AS FROM iter.to_vectors('typed', ?)", [schema])
    db.execute("CREATE TABLE back AS FROM iter.from_vectors('v', ?)", [schema])
    assert (rows(db, "FROM back"), rows(db, "DESCRIBE back")) == (rows(db, "FROM typed"), rows(db, "DESCRIBE typed"))


def test_apply_goes_by_name_and_handles_what_it_has_not_seen(db):
    table(db, view=[True, False], x=[0, 10], tag=["a", "A"])
    model = fit(db, {"dummycode": ["view", "tag"], "bin": bins(2)})
    table(db, "new", extra=[0], tag=["b"], x=[99], view=[False])
    result = db.execute("FROM iter.encode_apply('new', ?)", [model])
    assert [(column[0], str(column[1])) for column in result.description] == [
        (name, "DOUBLE") for name in ["view_true", "view_false", "x", "tag_a", "tag_A_2"]
    ]
    assert result.fetchall() == [(0, 1, 2, 0, 0)]
    db.execute("ALTER TABLE new DROP x")
    with pytest.raises(duckdb.Error, match='"x"'):
        rows(db, "FROM iter.encode_apply('new', ?)", model)
    with pytest.raises(duckdb.Error, match="version is 2"):
        rows(db, "FROM iter.encode_apply('t', ?)", model.replace('"version":1', '"version":2'))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("{", "not JSON"),
        ({"scale": []}, 'key "scale": unknown key'),
        ({"udf": {}}, "udf is not supported"),
        ({"recode": ["nope"]}, '"nope"'),
        ({"recode": ["Word"]}, 'no column "Word"'),
        ({"ids": True, "recode": [0]}, "found 0"),
        ({"ids": True, "recode": [9]}, "9"),
        ({"recode": ["x"], "bin": bins(2)}, 'column "x": it can take only one'),
        ({"bin": bins(0)}, 'column "x": numbins must be from 1'),
        ({"bin": bins(2, "equi-height-approx")}, '"equi-height-approx" is not supported'),
        ({"hash": ["x"]}, "K must be"),
        (
            {"hash": ["word"], "dummycode": ["word"], "K": 2_000_000_000},
            'column "word": its 2000000000 dummy columns are past the limit',
        ),
        ({"impute": [impute("empty", "global_mean")]}, 'column "empty": it has no values'),
        (
            {"ids": True, "bin": [{"id": 2, "method": "equi-width"}]},
            "column \"word\" must be numeric but holds 'north'",
        ),
        ({}, "column \"word\" must be numeric but holds 'north'"),
    ],
)
def test_errors_name_the_column_and_the_value(db, spec, message):
    with pytest.raises(duckdb.Error, match=re.escape(message)):
        encoded(db, spec, x=[1], word=["north"], empty=[""])


ARFF = (
    "\ufeffMy data\r\n@RELATION r\r\n@ATTRIBUTE 'a b'\tINTEGER [0,9]\r\n@attribute "
    "k{'x, y',\"it's\", ?? }\r\n@Attribute s string\r\n\r\n@DATA\r\n"
)


def test_arff_as_weka_writes_it(db):
    Path("a.arff").write_text(ARFF + "% note\r\n1, 'x, y','a\\'b'\r\n?\t'it\\'s'\t'?' % note\r\n")
    assert rows(db, "SELECT \"a b\", k, s FROM read_arff('a.arff')") == [(1, "x, y", "a'b"), (None, "it's", "?")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "1,z,s", "line 8: the attribute 'k' holds 'z', which is not one of its states"),
        (ARFF + "1,??", "line 8: 2 comma-separated fields for 3 attributes"),
        (ARFF + "{0 1}", "line 8: sparse rows"),
        ("@attribute d date", "line 1: the type 'date'"),
    ],
)
def test_bad_arff(db, text, message):
    Path("a.arff").write_text(text)
    with pytest.raises(duckdb.Error, match=f"a.arff, {message}"):
        rows(db, "FROM read_arff('a.arff')")
