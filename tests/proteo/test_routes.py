"""Every kind of source gives the same tables and views, and whatever we write reads back equal."""

import gzip
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import iter_expand
from support import ENVIRONMENT, cli, make_run, phased_run, rows, unix_only, write

# These name files, which differ from source to source.
OF_FILES = ("findings", "campaign_gaps")


def everything(campaign):
    names = [name for name in vars(iter_expand.Campaign) if name in campaign._definitions and name not in OF_FILES]
    assert len(names) > 25
    return {name: in_order(campaign.view(name)) for name in names}


def in_order(view):
    """A pickle has its columns in the order of Proteo's notebook."""
    return rounded(view.select(*sorted(view.columns)).order("ALL").fetchall())


def rounded(found):
    """Sums depend on the order of their terms."""
    return [tuple(float(f"{cell:.9g}") if isinstance(cell, float) else cell for cell in row) for row in found]


@pytest.fixture(scope="module")
def of_raw_results():
    from support import ROOT

    with iter_expand.open(ROOT / "examples" / "sample") as campaign:
        return everything(campaign)


def copied(name):
    iter_expand.connect().execute(f"COPY (FROM read_runs('examples/sample')) TO '{name}'")
    return name


def as_feather():
    import pyarrow.feather

    pyarrow.feather.write_feather(iter_expand.open("examples/sample").runs.to_arrow_table(), "runs.feather")
    return "runs.feather"


SOURCES = {
    "tar": lambda: shutil.make_archive("sample", "gztar", "examples/sample"),
    "zip": lambda: shutil.make_archive("sample", "zip", "examples/sample"),
    "glob": lambda: "examples/sample/*.out",
    "parquet": lambda: iter_expand.open("examples/sample").convert("runs.parquet"),
    "pickle": lambda: iter_expand.open("examples/sample").convert("runs.pkl.xz"),
    "csv": lambda: copied("runs.csv"),
    "json": lambda: copied("runs.jsonl.gz"),
    "arrow": as_feather,
    "DataFrame": lambda: iter_expand.open("examples/sample").runs.df(),
    "relation": lambda: iter_expand.open("examples/sample").runs,
}


@pytest.mark.once
@pytest.mark.parametrize("kind", SOURCES)
def test_every_table_and_view_over_each_kind_of_source(of_raw_results, kind):
    with iter_expand.open(SOURCES[kind]()) as campaign:
        found = everything(campaign)
    assert [name for name in found if found[name] != of_raw_results[name]] == []


def test_every_table_and_view_over_a_table_in_the_database(db, of_raw_results):
    db.execute("CREATE TABLE stored AS FROM read_runs('examples/sample')")
    for (statement,) in rows(db, "FROM iter.view_sql('stored')"):
        db.execute(statement)
    for name, expected in of_raw_results.items():
        assert in_order(db.sql(f"FROM {name}")) == expected, name


AWKWARD = [
    make_run(T_Malleability=[None], T_total=None, Spawn_Strategy=["0", "1/2"], site="north", seed=7, warm=True),
    make_run((0, 2), T_US=None, Spawn_Strategy=["0", "1"], T_iter=[[], [None, 0.5]], site=None, seed=8, warm=False),
    phased_run() | {"site": 'a, "b"', "seed": 9, "warm": True},
]


def stored(db, source):
    """A timer that a run lacks is the same as one that it lacks for each resize, which is how a pickle has it."""
    columns = "* REPLACE (coalesce(T_US, [NULL]) AS T_US)"
    return rows(db, f"SELECT {columns} FROM (SELECT COLUMNS(lambda name: name <> 'run_id') FROM read_runs(?))", source)


@pytest.mark.parametrize(
    "name", ["a.parquet", "a.pkl", "a.pkl.gz", "a.pkl.xz", "a.pkl.bz2", "a.pkl.zst", "a.parquet.gz", "a"]
)
def test_what_convert_writes_reads_back_equal(db, name):
    keys = {key: None for run in AWKWARD for key in run}
    source = write([keys | run for run in AWKWARD])
    iter_expand.open(source).convert(name)
    assert stored(db, name) == stored(db, source)
    if name.endswith(".xz"):
        assert Path(name).read_bytes().startswith(b"\xfd7zXZ")


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "a.csv.gz", "a.json", "a.pkl"])
def test_what_duckdb_writes_of_read_runs_reads_back_equal(db, name):
    keys = {key: None for run in AWKWARD for key in run}
    source = write([keys | run for run in AWKWARD])
    if name == "a.pkl":
        db.sql(f"FROM read_runs('{source}')").df().to_pickle(name)
    else:
        db.execute(f"COPY (FROM read_runs('{source}')) TO '{name}'")
    assert stored(db, name) == stored(db, source)


@pytest.mark.parametrize("name", ["a.json", "a.tar.xz", "a.pkl.zip", "a.xz"])
def test_convert_refuses_a_name_that_would_be_read_as_something_else(name):
    assert "name the output *.parquet or *.pkl" in cli("convert", "examples/sample", name, status=2)


@unix_only
@pytest.mark.once
@pytest.mark.parametrize("kind", ["parquet", "pickle", "json", "tar", "zip"])
def test_a_pipe_and_a_fifo_in_the_commands_and_in_python(db, kind):
    content = Path(SOURCES[kind]()).read_bytes()
    command = [sys.executable, "-m", "iter_expand", "convert", "/dev/stdin", "piped.parquet"]
    subprocess.run(command, input=content, env=ENVIRONMENT, check=True)
    assert rows(db, "FROM iter_expand('piped.parquet')") == rows(db, "FROM iter_expand('examples/sample')")
    os.mkfifo("fifo")
    threading.Thread(target=Path("fifo").write_bytes, args=[content], daemon=True).start()
    with iter_expand.open("fifo") as campaign:
        assert [len(campaign.parent_groups.fetchall()), len(campaign.iterations.fetchall())] == [128, 1520]


@unix_only
def test_an_error_names_the_pipe_and_not_its_copy():
    command = [sys.executable, "-m", "iter_expand", "check", "/dev/stdin"]
    content = gzip.compress(Path(write([make_run(asynchronous=(9, 0))])).read_bytes())
    done = subprocess.run(command, input=content, env=ENVIRONMENT, capture_output=True)
    assert done.stdout.startswith(b"error: /dev/stdin, run 0, group 0")
