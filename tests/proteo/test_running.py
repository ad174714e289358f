"""A campaign whose jobs are still writing, or have died; and what stored runs remember of that."""

import json
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import iter_expand
import study
from raw_writer import set_files, write_set
from support import cli, one, remarks, rows, study_runs

ORDER = ["_G0NP2ID0.out", "_G1NP8ID0.out", "_Global.out"]


def repetitions(count):
    """Of a background variant, whose times cannot show which blocks are whose."""
    return study_runs([(2, 8)], study.VARIANTS[4:], count, 3, 1)


def append(run, files=3, set_id=0, cut=None):
    """As a job writes one repetition, up to this many files. The last may be cut short."""
    Path("camp").mkdir(exist_ok=True)
    texts = set_files([run])
    for name in ORDER[:files]:
        with open(f"camp/R{set_id}{name}", "a") as file:
            file.write(texts[name][: cut if name == ORDER[files - 1] else None])


def times(db, options):
    return rows(db, f"SELECT T_iter, T_total FROM read_runs('camp', {options})")


def of(runs):
    return [(run["T_iter"], run["T_total"]) for run in runs]


@pytest.mark.parametrize("files", [1, 2, 3])
@pytest.mark.parametrize("cut", [0, 4, 30, -4, None])
def test_a_repetition_is_left_out_wherever_its_writing_has_got_to(db, files, cut):
    *finished, last = repetitions(4)
    for run in finished:
        append(run)
    append(last, files, cut=cut)
    append(last, files, set_id=1, cut=cut)
    expected = [*finished, last, last] if (files, cut) == (3, None) else finished
    assert times(db, "running := true") == of(expected)
    assert rows(db, "FROM check_runs('camp', running := true) WHERE severity = 'error'") == []


def test_without_the_option_the_error_offers_it(db):
    first, second = repetitions(2)
    append(first)
    append(second, 1)
    with pytest.raises(duckdb.Error, match=r"running := true.*dead := 'R0:N'"):
        times(db, "repair := false")
    assert "--running" in cli("convert", "camp", "a.parquet", status=2)


def test_queries_and_commands_while_a_writer_appends(db):
    runs = repetitions(60)
    append(runs[0])
    is_over = threading.Event()

    def keep_writing():
        for run in runs[1:]:
            texts = set_files([run])
            for name in ORDER:
                for start in range(0, len(texts[name]), 97):
                    with open(f"camp/R0{name}", "a") as file:
                        file.write(texts[name][start : start + 97])
                    is_over.wait(0.003)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        counts = []
        for _ in range(40):
            found = times(db, "running := true")
            assert found == of(runs[: len(found)])
            counts.append(len(found))
        remarks("convert", "camp", "a.parquet", "--running")
        assert cli("status", "camp").splitlines()[1].split()[3] == "0"
    finally:
        is_over.set()
        writer.join()
    stored = rows(db, "SELECT T_iter, T_total FROM read_runs('a.parquet')")
    assert counts[0] < len(stored) and stored == of(runs[: len(stored)])


def test_dead_repetitions_by_name(db):
    runs = repetitions(6)
    for run, files in zip(runs, [3, 1, 3, 3, 3, 3], strict=True):
        append(run, files)
    assert times(db, "dead := 'R0:1'") == of([runs[0], *runs[2:]])
    append(runs[0], 2)
    append(runs[1])
    with pytest.raises(duckdb.Error, match="1 are named, but 2 did not finish"):
        times(db, "dead := 'R0:1'")
    with pytest.raises(duckdb.Error, match="which of them reached group 1"):
        times(db, "dead := 'R0:1, R0:6'")
    assert times(db, "dead := 'R0:1:G0, camp/R0:6'") == of([runs[0], *runs[2:], runs[1]])
    assert "3 blocks" in remarks("convert", "camp", "a.parquet", "--dead", "R0:1:G0", "--dead", "R0:6")


def test_a_death_before_the_end_is_not_taken_for_a_running_job(db):
    slow, quick = (study_runs([(2, 8)], study.VARIANTS[:1], 3, count, 1) for count in (9, 3))
    append(slow[0] | {"Iters": [3, 3]}, 1)
    for run in quick:
        append(run)
    with pytest.raises(duckdb.Error, match="a repetition died before the last"):
        times(db, "running := true")
    assert rows(db, "SELECT config_id, missing FROM iter.resubmit('camp', repetitions := 5)") == [(0, 2)]


def test_status_and_the_ids_to_submit(db):
    runs = repetitions(3)
    write_set(Path("camp"), 0, runs)
    write_set(Path("camp"), 5, [runs[0], runs[1] | {"T_spawn": [-1.0]}])
    append(runs[0], 1, set_id=0)
    append(runs[0], 1, set_id=2)
    Path("configs").mkdir()
    for number in (0, 2, 5, 9):
        Path(f"configs/config{number}.ini").write_text("[general]\nTotal_Resizes=1\n")
    for planned in ("configs", "0,2,5,9"):
        assert [
            line.split()[:5] for line in cli("status", "camp", "--repetitions", 3, "--planned", planned).splitlines()
        ] == [
            ["id", "finished", "running", "damaged", "needs"],
            ["R0", "3", "1", "0", "0"],
            ["R2", "0", "1", "0", "3"],
            ["R5", "1", "0", "1", "2"],
            ["R9", "0", "0", "0", "3"],
            ["all", "4", "2", "1", "8"],
        ]
    with pytest.raises(duckdb.Error, match=r"config0\.ini: this is a configuration file of Proteo"):
        rows(db, "FROM iter_expand('configs/config0.ini')")


@pytest.mark.once
@pytest.mark.parametrize("stored", ["a.parquet", "a.pkl"])
def test_stored_runs_keep_what_was_left_out(db, stored):
    first, second = repetitions(2)
    write_set(Path("camp"), 0, [first, second | {"Asynch_Iters": [99, 0], "T_spawn": [1.0, 2.0]}])
    remarks("convert", "camp", stored, "--ignore-errors", "--campaign", "north")
    remarks("convert", stored, "again.parquet")
    loss = "camp were stored: skipped 1 of 2 runs"
    assert loss in cli("check", "again.parquet") and "ignore_errors=True" not in cli("check", "again.parquet")
    campaign = iter_expand.open("again.parquet")
    page = campaign.report("a.html").read_text(encoding="utf-8")
    assert loss in page and "None is left out" not in page
    with closing(sqlite3.connect(campaign.publish("a.sqlite"))) as published:
        [(left_out, history)] = published.execute("SELECT left_out, history FROM iter_expand_meta")
    assert loss in left_out
    assert [(step["sources"], step["options"]) for step in json.loads(history)] == [
        ("camp", {"ignore_errors": True, "campaign": "north"}),
        (stored, {}),
    ]
    assert one(db, "SELECT DISTINCT campaign FROM read_runs('again.parquet')") == "north"


@pytest.mark.once
def test_converting_two_sites_warns_that_they_differ():
    for folder, factor in [("east", 1), ("west", 3)]:
        write_set(Path(folder), 0, [run | {"T_total": factor * run["T_total"]} for run in repetitions(8)])
    assert "clearly differ are pooled" in remarks("convert", "east", "west", "a.parquet")
    assert "clearly differ are pooled" in cli("check", "a.parquet", status=1)
