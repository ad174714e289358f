"""Every file of a folder is read or is listed with a reason, whatever the subject, and none is lost in silence."""

import json
import os
import random
import shutil
import zipfile
from pathlib import Path

import duckdb
import pytest

from support import cli, make_run, one, rows, run_cli, study_runs, unix_only, write


def hyperfine(number):
    return json.dumps({"results": [{"command": f"run {number}", "times": [1.0 + number]}]})


# For each subject: a file of its own, the files that are read, and those listed with a reason.
SUBJECTS = {
    "proteo": (
        lambda number: json.dumps(make_run(T_total=1e6 + number)),
        "SELECT filename FROM run_files('top')",
        "SELECT filename FROM run_files('top', skipped := true) WHERE reason IS NOT NULL",
    ),
    "nested": (
        lambda number: json.dumps({"loss": [number]}),
        "SELECT DISTINCT filename FROM nested_expand('top', '', filename := true, accept := ['skipped_file'])",
        "SELECT filename FROM nested_check('top')",
    ),
    "benchmarks": (
        hyperfine,
        "SELECT DISTINCT file FROM bench_runs('top', accept := ['skipped_file'])",
        "SELECT filename FROM bench_files('top') WHERE reason IS NOT NULL",
    ),
}


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.json", content)


def scatter(chance, own):
    """A folder of all sorts of things. Gives their paths."""
    Path("elsewhere").mkdir()
    Path("elsewhere/far.json").write_text(own(999))
    makers = {
        "own{}.json": lambda path, number: path.write_text(own(number)),
        "part-{}": lambda path, number: path.write_text(own(number)),
        "own{}.har": lambda path, number: path.write_text(own(number)),
        "train{}.log": lambda path, number: path.write_text("[INFO] started\n"),
        "empty{}.txt": lambda path, number: path.touch(),
        "more{}.zip": lambda path, number: zipped(path, inner=own(number)),
        "cut{}.tar": lambda path, number: path.write_bytes(b"cut"),
        "linked{}.json": lambda path, number: path.symlink_to(Path("elsewhere/far.json").absolute()),
        "folder{}": lambda path, number: path.symlink_to(Path("elsewhere").absolute()),
        "broken{}": lambda path, number: path.symlink_to("nowhere"),
        "pipe{}": lambda path, number: os.mkfifo(path),
        ".hidden{}.json": lambda path, number: path.write_text(own(number)),
        "_started{}.json": lambda path, number: path.write_text(own(number)),
    }
    made = []
    for number in range(15):
        name = chance.choice(list(makers)) if number else "own{}.json"
        path = Path("top", chance.choice(["", "a", "a/b", "site=1"]) if number else "", name.format(number))
        path.parent.mkdir(parents=True, exist_ok=True)
        makers[name](path, number)
        made.append(str(path))
    return made


@unix_only
@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_files_read_and_those_listed_are_all(db, subject):
    own, read, listed = SUBJECTS[subject]
    for seed in range(15):
        made = scatter(random.Random(seed), own)
        assert sorted(path for (path,) in rows(db, read) + rows(db, listed)) == sorted(made), seed
        shutil.rmtree("top")
        shutil.rmtree("elsewhere")


@pytest.mark.parametrize(
    ("subject", "table"),
    [("proteo", "read_runs('top'{})"), ("nested", "nested_expand('top', ''{})"), ("benchmarks", "bench_runs('top'{})")],
)
def test_an_archive_stops_a_query_unless_it_is_a_copy_or_accepted(db, subject, table):
    own = SUBJECTS[subject][0]
    Path("top").mkdir()
    Path("top/a.json").write_text(own(1))
    zipped("top/old.zip", a=own(1))
    assert one(db, f"SELECT count(*) FROM {table.format('')}") == 1
    zipped("top/old.zip", a=own(1), b=own(2))
    with pytest.raises(duckdb.Error, match=r"top/old\.zip.*accept := \['skipped_file'\]"):
        rows(db, f"FROM {table.format('')}")
    accepting = table.format(", accept := ['skipped_file']")
    assert one(db, f"SELECT count(*) FROM {accepting}") == 1


def test_commands_stop_at_other_runs_and_remember_what_was_accepted():
    first, second = study_runs([(2, 8)], repetitions=1, iterations=2, stages=1)[:2]
    Path("top/old").mkdir(parents=True)
    write([first], "top/a.parquet")
    write([second], "top/old/b.parquet")
    for command in (
        ["convert", "top", "all.parquet"],
        ["expand", "top"],
        ["summarize", "top", "s.parquet", "--site", "x"],
    ):
        assert "--accept skipped_file" in cli(*command, status=2)
    assert "top/old/b.parquet" in cli("check", "top", status=1)
    cli("check", "top", "--accept", "skipped_file")
    assert "accepted skipped_file" in run_cli("convert", "top", "all.parquet", "--accept", "skipped_file").stderr
    assert "accepted skipped_file" in cli("check", "all.parquet")


def test_a_doubt_that_is_not_known_is_refused(db):
    with pytest.raises(duckdb.Error, match="accept: expected skipped_file or"):
        rows(db, "FROM iter_expand('examples/sample', accept := ['everything'])")
