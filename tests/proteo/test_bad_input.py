"""Bad tables give an error that names the place and the cause, and never harm the host."""

import random
import re
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from raw_writer import write_set
from support import ROOT, TABLES, in_child, make_run, one, phased_run, proteo_frame, random_runs, rows, write

GOOD = make_run()
FAULTS = [
    ({"Asynch_Iters": [-1, 0]}, "group 0: Asynch_Iters is -1"),
    ({"Asynch_Iters": [4, 0]}, "group 0: Asynch_Iters is 4 but T_iter holds 3 values"),
    ({"Asynch_Iters": [0, 1]}, "group 1: Asynch_Iters is 1 in the last group"),
    ({"Groups": [2]}, "Groups has length 1 but Total_Groups is 2"),
    ({"Groups": [2, None]}, "Groups: element 1: expected a whole number, found NULL"),
    ({"Groups": [2, 2.5]}, "found 2.5"),
    ({"Groups": [2, 2**31]}, "past the limit of a 32-bit integer"),
    ({"Stage_Bytes": [1, 2, 3]}, "Stage_Bytes has length 3 but Total_Stages is 2"),
    ({"Total_Groups": 10**9}, "Total_Groups is 1000000000, outside the limits"),
    ({"Total_Stages": 10**12}, "Total_Stages: 1000000000000 is past the limit"),
    ({"T_iter": None}, "T_iter: expected a list, found NULL"),
    ({"T_iter": [[1.0, 2.0, 3.0], None]}, "group 1: T_iter: expected a list, found NULL"),
    ({"T_iter": [[1.0, 2.0], [3.0, 4.0]]}, "group 0: T_stages holds 3 iterations but T_iter holds 2"),
    (
        {"T_stages": [[[1.0, 2.0], [1.0], [1.0, 2.0, 3.0]], GOOD["T_stages"][1]]},
        "group 0: T_stages holds 1 values for iteration 1",
    ),
    ({"T_stages": [GOOD["T_stages"][0], [None, None]]}, "group 1: T_stages: element 0: expected a list"),
    ({"format_version": 2}, "format_version is 2"),
    ({"phase_stages": [2]}, "must all be set"),
]


@pytest.mark.parametrize(("change", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_bad_run_is_named_listed_and_skipped(db, change, message):
    write([dict.fromkeys(change) | GOOD, GOOD | change, GOOD])
    with pytest.raises(duckdb.Error, match=f"runs.parquet, run 1[,:].*{re.escape(message)}.*\n.*ignore_errors := true"):
        rows(db, "FROM iter_expand('runs.parquet')")
    assert rows(db, "SELECT DISTINCT severity, run_id FROM check_runs('runs.parquet')") == [("error", 1)]
    for function in [*TABLES, "read_runs", "iter.parent_groups", "iter.timeline"]:
        assert rows(
            db, f"SELECT DISTINCT run_id FROM {function}('runs.parquet', ignore_errors := true) ORDER BY 1"
        ) == [(0,), (2,)]


def test_every_view_takes_ignore_errors(db):
    write([GOOD, make_run(asynchronous=(1, 0))], "good.parquet")
    write([GOOD, make_run(asynchronous=(1, 0)), GOOD | {"T_spawn": []}])
    for (view,) in rows(db, "SELECT name FROM iter.functions() WHERE kind = 'view'"):
        assert rows(db, f"FROM {view}('runs.parquet', ignore_errors := true) ORDER BY ALL") == rows(
            db, f"FROM {view}('good.parquet') ORDER BY ALL"
        )


def test_a_narrow_query_validates_what_it_reads(db):
    write([GOOD | {"Stage_Bytes": []}])
    assert one(db, "SELECT count(t_iter) FROM iter_expand('runs.parquet')") == 5
    assert one(db, "SELECT count(t_iter) FROM iter_expand('runs.parquet', ignore_errors := true)") == 0


def test_every_finding_of_a_run_is_listed_and_warnings_skip_nothing(db):
    doubtful = GOOD | {"DR": 1, "T_SR": [-3600.0], "T_total": -1.0}
    write([GOOD | {"Dist": [], "FactorS": []}, doubtful, GOOD | {"T_total": 10.0}, GOOD | {"T_total": 9.0}])
    assert rows(db, "SELECT run_id, severity, check_name FROM check_runs('runs.parquet')") == [
        *[(0, "error", "list_length")] * 2,
        (1, "warning", "dr_sum"),
        *[(1, "warning", "negative_time")] * 2,
        (3, "warning", "mispaired_repetitions"),
    ]
    assert one(db, "SELECT count(*) FROM read_runs('runs.parquet', ignore_errors := true)") == 3


def nested(depth):
    kind = pa.int8()
    for _ in range(depth):
        kind = pa.struct([("a", kind)])
    return pa.table({"deep": pa.nulls(1, kind)})


UNREADABLE = {
    "text.parquet": (lambda path: path.write_text("a,b\n1,2\n" * 9), "not a Parquet file"),
    "empty.parquet": (Path.touch, "not a Parquet file"),
    "cut.parquet": (lambda path: path.write_bytes(Path(write([GOOD])).read_bytes()[:-9]), "truncated"),
    "lacking.parquet": (
        lambda path: write([{k: v for k, v in GOOD.items() if k != "T_iter"}], path),
        "missing column T_iter",
    ),
    "twice.parquet": (lambda path: write([GOOD | {"groups": [1, 1]}], path), "Groups and groups have the same name"),
    "deep.parquet": (lambda path: pq.write_table(nested(90), path, store_schema=False), "nested past the limit"),
    "deep.json": (lambda path: path.write_text('[{"Total_Groups": ' + "[" * 100_000 + "]" * 100_000 + "}]"), "limit"),
    "by_column.json": (lambda path: pd.DataFrame([GOOD]).to_json(path), "orient='records'"),
    "text.feather": (lambda path: path.write_text("hello, world"), "not an Arrow IPC file"),
    "dataG.pkl": (Path.touch, "not a pickle"),
    "R0_G0NP2ID0.out": (Path.touch, r"name the R\*_Global.out file"),
    "folder": (Path.mkdir, "found no R"),
    "none*.parquet": (lambda path: None, "no file matches"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_and_the_connection_lives(db, name):
    make, message = UNREADABLE[name]
    make(Path(name))
    with pytest.raises(duckdb.Error, match=f"{re.escape(name)}.*{message}"):
        rows(db, "FROM iter_expand(?)", name)
    assert one(db, "SELECT count(*) FROM read_runs('examples/sample')") == 96


MUTATE = """
import random, sys, duckdb, iter_expand
path, query = sys.argv[1:]
original, rng, db = open(path, "rb").read(), random.Random(path), iter_expand.connect()
outcomes = set()
for _ in range(150):
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 4])):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([1, 1, 1, 8, len(data)])] = rng.choice([rng.randbytes(1), b"\\xff", b"9",
            b"\\x7f" * 8])
    open(path, "wb").write(data)
    try:
        db.execute(f"SELECT max(hash(t)) FROM {query} AS t").fetchall()
        outcomes.add("rows")
    except (duckdb.InvalidInputException, duckdb.BinderException) as error:
        assert "mutant" in str(error) and "has a bug" not in str(error), error
        outcomes.add("error")
print(*sorted(outcomes))
"""


KINDS = ["v1.parquet", "v2.parquet", "feather", "json", "jsonl", "pkl", "csv", "tar", "Global", "G0"]


@pytest.mark.parametrize("kind", [*KINDS, "swf", "sacct", "arff", "jmh"])
def test_mutated_files_give_rows_or_clean_errors(kind):
    """A library may give up on a damaged file with a panic, but our own code may not."""
    frame, path = pd.DataFrame(random_runs(6)), f"mutant.{kind}"
    query = f"iter_expand('{path}')"
    if kind.endswith("parquet"):
        frame.to_parquet(
            path, data_page_version=f"{kind[1]}.0", compression=random.Random(kind).choice(["snappy", None])
        )
    elif kind == "feather":
        frame.to_feather(path)
    elif kind.startswith("json"):
        frame.to_json(path, orient="records", lines=kind == "jsonl")
    elif kind in ("pkl", "csv"):
        frame = proteo_frame(random_runs(3))
        frame.to_pickle(path) if kind == "pkl" else frame.to_csv(path)
    elif kind == "tar":
        write_set(Path("results"), 0, [make_run()] * 9)
        shutil.make_archive("mutant", "tar", ".", "results")
    elif kind == "jmh":
        shutil.copy("examples/benchmarks/old/jmh.json", path)
        query = f"bench_expand('{path}')"
    elif kind.startswith("G"):
        write_set(Path("mutant"), 0, [phased_run()] * 2, "E")
        path, query = next(Path("mutant").glob(f"R0_{kind}*")), "iter_expand('mutant')"
    else:
        Path(path).write_bytes(next((ROOT / "examples").glob(f"*.{kind}")).read_bytes())
        query = f"read_{kind}('{path}')"
    assert in_child(MUTATE, path, query) == "error rows\n"
