"""A campaign that was killed and submitted again, and sets whose files are out of step."""

import os
import re
import shutil
import time
from pathlib import Path

import duckdb
import pytest

import study
from raw_writer import set_files
from support import ROOT, cli, one, remarks, rows, study_runs

ORDER = ["_G0NP2ID0.out", "_G1NP8ID0.out", "_Global.out"]
MISPAIRED = ROOT / "tests/data/cases/kept/mispaired"


def append(run, files=3):
    Path("camp").mkdir(exist_ok=True)
    for name in ORDER[:files]:
        with open(f"camp/R0{name}", "a") as file:
            file.write(set_files([run])[name])


def in_background(count):
    """Their times cannot show which blocks are whose."""
    return study_runs([(2, 8)], study.VARIANTS[4:], count, 3, 1)


def blocking(counts):
    """Each has that many iterations in its groups, so a wrong pairing shows."""
    return [study_runs([(2, 8)], study.VARIANTS[:1], 1, count, 1)[0] | {"Iters": [3, 3]} for count in counts]


def times(db, options):
    return [own for (own,) in rows(db, f"SELECT T_iter FROM read_runs('camp', {options})")]


def status(*options):
    return cli("status", "camp", *options).splitlines()[1].split()


def test_two_orphans_are_not_both_running(db):
    for run, files in zip(in_background(4), [3, 1, 3, 1], strict=True):
        append(run, files)
    with pytest.raises(duckdb.Error, match="2 blocks to spare, and only one can be still running"):
        times(db, "running := true")
    assert status() == ["R0", "0", "0", "2"]


def test_an_orphan_is_not_running_if_the_global_file_is_newer(db):
    runs = in_background(3)
    for run, files in zip(runs, [3, 3, 1], strict=True):
        append(run, files)
    three_hours_ago = (time.time() - 3 * 3600 - 60,) * 2
    for name in ORDER:
        os.utime(f"camp/R0{name}", three_hours_ago)
    assert times(db, "running := true") == [run["T_iter"] for run in runs[:2]]
    assert status() == ["R0", "2", "1", "0", "3h"]
    os.utime("camp/R0_Global.out")
    for source in ["camp", shutil.make_archive("camp", "tar", "camp")]:
        with pytest.raises(duckdb.Error, match=r"the Global file was written 108.. s after R0_G0NP2ID0.out"):
            rows(db, "FROM read_runs(?, running := true)", source)


def test_a_real_set_whose_fifth_repetition_died(db, shared):
    """Its blocks differ so little that no run is too short for another's."""
    Path("camp").mkdir()
    for path in (shared / "data/proteo/nasp").glob("R88_*"):
        blocks = re.split(r"(?m)^(?=Config)", path.read_text())[1:12]
        Path("camp", path.name).write_text("".join(blocks if "G0" in path.name else blocks[:4] + blocks[5:]))
    with pytest.raises(duckdb.Error, match="add up better without block"):
        times(db, "running := true")
    assert status()[1:] == ["0", "0", "10"]
    query = "SELECT T_total, T_iter FROM read_runs(?, repair := true, running := true)"
    repaired = rows(db, query, "camp")
    assert all(run in rows(db, query, str(shared / "data/proteo/nasp/R88_Global.out")) for run in repaired)
    assert status("--repair")[1] == str(len(repaired))
    assert len(times(db, "dead := 'R88:4'")) == 10


def test_dead_repetitions_count_as_in_the_log(db):
    """Repetition 1 died before it wrote anything, and repetition 4 after its first group."""
    runs = blocking([3, 4, 5, 6, 30, 7, 8])
    for run, files in zip(runs, [3, 0, 3, 3, 1, 3, 3], strict=True):
        append(run, files)
    sound = [runs[index]["T_iter"] for index in (0, 2, 3, 5, 6)]
    assert times(db, "dead := 'R0:1:none, R0:4'") == sound
    with pytest.raises(duckdb.Error, match="also name each one that died before it wrote anything"):
        times(db, "dead := 'R0:4'")
    assert times(db, "dead := 'R0:1, R0:4'") == sound, "the times tell which of the two wrote a block"


def test_a_block_that_was_removed_in_the_wrong_place(db):
    runs = blocking([30, 3, 4, 5])
    append(runs[0], 1)
    for run in runs[1:]:
        append(run)
    first = Path(f"camp/R0{ORDER[0]}")
    first.write_text("".join(re.split(r"(?m)^(?=Config)", first.read_text())[:-1]))
    with pytest.raises(duckdb.Error, match=r"mispaired.*dead := 'R0:N'"):
        rows(db, "SELECT t_iter FROM iter_expand('camp', runs := [2, 2], ignore_errors := true)")
    assert times(db, "dead := 'R0:0'") == [run["T_iter"] for run in runs[1:3]]


def test_mispaired_runs_stop_only_what_needs_their_iterations(db):
    for view in ["speedups", "best_variants", "resize_summary", "outliers", "campaign_gaps", "run_summary"]:
        rows(db, f"FROM iter.{view}(?)", str(MISPAIRED))
    for view in ["omega", "parent_groups", "timeline", "stage_breakdown"]:
        with pytest.raises(duckdb.Error, match="mispaired_repetitions"):
            rows(db, f"FROM iter.{view}(?)", str(MISPAIRED))
    assert "mispaired_repetitions" in cli("check", MISPAIRED, status=1)
    assert cli("status", MISPAIRED).splitlines()[1].split()[1:] == ["0", "0", "10"]
    for output in ["a.parquet", "a.duckdb"]:
        command = "convert" if output == "a.parquet" else "publish"
        assert "--accept mispaired_repetitions" in cli(command, MISPAIRED, output, status=2)
    cli("table", MISPAIRED, "best_variants", "a.md")


def test_stored_runs_that_are_mispaired_stop_nothing_and_every_command_says_so(db):
    remarks("convert", MISPAIRED, "a.parquet", "--accept", "mispaired_repetitions")
    assert one(db, "SELECT count(*) FROM iter_expand('a.parquet')") == 150
    assert "only the raw files can be repaired" in cli("check", "a.parquet")
    for command in (["publish", "a.parquet", "a.sqlite"], ["expand", "a.parquet"], ["status", "a.parquet"]):
        assert "Only the raw files can be repaired" in remarks(*command)
    assert "--repair does nothing here" in remarks("convert", "a.parquet", "b.parquet", "--repair")


def test_the_main_job_on_the_real_campaigns(db, shared):
    def counted(name, options=""):
        return one(db, f"SELECT count(DISTINCT run_id) FROM iter_expand('{shared}/data/proteo/{name}'{options})")

    assert counted("nasp") == counted("mnv", ", accept := ['mispaired_repetitions']") == 80
    assert counted("mnv", ", repair := true") == 76
    with pytest.raises(duckdb.Error, match=r"R10_Global\.out: its repetitions are mispaired"):
        counted("mnv")
    assert rows(db, f"FROM iter.best_variants('{shared}/data/proteo/mnv')")


def test_status_lists_no_ids_between_a_few_that_lie_far_apart():
    Path("camp").mkdir()
    for set_id in (0, 10, 54, 105):
        for name, text in set_files(in_background(1)).items():
            Path(f"camp/R{set_id}{name}").write_text(text)
    assert cli("status", "camp", "--repetitions", 20).splitlines()[-1].split() == ["all", "4", "0", "0", "76"]
