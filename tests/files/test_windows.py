"""What a Windows user types and does. `make cross` runs these under Wine."""

import os
import shutil
import sqlite3
from pathlib import Path

import duckdb
import pytest

import iter_expand
from support import IS_WINDOWS, cli, in_child, one, rows

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="this is not Windows")


@pytest.fixture
def lab():
    """A folder, with a drive letter and an accent in its path, that has the sample's 1,520 iterations in each form."""
    folder = Path("año").absolute()
    shutil.copytree("examples/sample", folder / "sample")
    shutil.make_archive(str(folder / "sample"), "zip", folder, "sample")
    (folder / "site=north").mkdir()
    for path in [folder / "runs.parquet", folder / "site=north" / "runs.parquet"]:
        iter_expand.open("examples/sample").convert(path)
    return folder


def test_every_way_to_write_a_path(db, lab):
    names = ["runs.parquet", "sample", "sample\\", "run*.parquet", r"site=*\runs.parquet", r"sample.zip\sample"]
    paths = [f"{lab}\\{name}" for name in [*names, r"sample\*_Global.out", r"sample\**"]]
    paths += [(lab / "runs.parquet").as_uri().replace("%C3%B1", "ñ"), rf"\\?\{lab}\sample", r".\año\sample"]
    for path in [*paths, *(path.replace("\\", "/") for path in paths)]:
        assert one(db, "SELECT count(*) FROM iter_expand(?)", path) == 1520, path
    assert one(db, "SELECT DISTINCT site FROM read_runs(?)", rf"{lab}\site=north\runs.parquet") == "north"
    db.execute(f"SET file_search_path = '{lab}'; SET home_directory = '{lab}'")
    for path in ["runs.parquet", r"~\sample"]:
        assert one(db, "SELECT count(*) FROM iter.parent_groups(?)", path) == 128


def test_a_missing_group_file_is_missing_and_a_forbidden_one_forbidden(db, lab):
    shutil.copytree(lab / "sample", lab / "broken", ignore=shutil.ignore_patterns("R1_G1*"))
    assert one(db, "SELECT count(*) FROM iter_expand(?, ignore_errors := true)", rf"{lab}\broken") == 1520 - 3 * 6 * 8
    db.execute(rf"SET allowed_directories = ['{lab}\sample']; SET enable_external_access = false")
    assert one(db, "SELECT count(*) FROM iter_expand(?)", rf"{lab}\sample") == 1520
    with pytest.raises(duckdb.Error, match="disabled by configuration"):
        rows(db, "FROM iter_expand(?, ignore_errors := true)", rf"{lab}\broken")


def test_sqlite_and_the_commands(lab):
    connection = iter_expand.load(sqlite3.connect(":memory:"))
    assert one(connection, "SELECT count(*) FROM iter_expand(?)", rf"{lab}\run*.parquet") == 1520
    cli("publish", rf"{lab}\sample", rf"{lab}\campaña.duckdb")
    query = "SELECT min(cell) FROM variants"
    assert cli("shell", rf"{lab}\sample", "--", "-list", "-noheader", "-c", query) == "2→8\n"


def test_an_output_that_another_program_holds_stays_as_it_is(lab):
    before = (lab / "runs.parquet").read_bytes()
    with open(lab / "runs.parquet", "rb"):
        said = cli("convert", r"examples\sample\R0_Global.out", lab / "runs.parquet", "--force", status=2)
    assert "is open in another program" in said
    assert (lab / "runs.parquet").read_bytes() == before
    assert not list(lab.glob(".iter-expand-*"))


# Ctrl-C reaches every process of a console, so the command raises it for itself, as the console would.
INTERRUPTED = """
import pathlib, signal, threading, time
from iter_expand.cli import main

def press_ctrl_c():
    while not list(pathlib.Path().glob(".iter-expand-*/partial*")):
        time.sleep(0.02)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=press_ctrl_c, daemon=True).start()
print(main(["publish", "runs.parquet", "campaign.duckdb"]))
"""


def test_ctrl_c_ends_a_command_and_leaves_nothing():
    import campaign

    campaign.write_campaign(Path("runs.parquet"), 1000)
    assert in_child(INTERRUPTED) == "130\n"
    assert sorted(os.listdir()) == ["examples", "runs.parquet"]


def test_files_of_one_moment_are_not_one_file(db):
    """Wine takes the time of a file's creation from that of its last change."""
    for side in ("old", "new"):
        os.utime(shutil.copy(f"examples/benchmarks/{side}/jmh.json", f"{side}.json"), (1e9, 1e9))
    assert one(db, "SELECT count(*) FROM iter.bench_compare('old.json', 'new.json')") > 0
    with pytest.raises(duckdb.Error, match="is on both sides"):
        rows(db, r"FROM iter.bench_compare('old.json', '.\OLD.json')")
