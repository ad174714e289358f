"""A command never harms its input, reads a path as that one file, and leaves nothing behind."""

import csv
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import campaign
from raw_writer import write_set
from support import ENVIRONMENT, cli, make_run, one, proteo_frame, random_runs, remarks, unix_only, write

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    "words",
    [
        "expand data0.pkl data",
        "publish x.parquet x.parquet --force",
        "publish x.parquet link.parquet --force",
        "summarize x.parquet ./x.parquet --site north --force",
        "report x.parquet x.parquet --force",
        "convert x.parquet data0.pkl x.parquet --force",
        "convert x.parquet x.parquet --force --ignore-errors",
        "publish results results/R0_G1NP4ID0.out --force",
    ],
)
def test_an_output_that_is_the_source_is_refused(words):
    proteo_frame([make_run()]).to_pickle("data0.pkl")
    os.link(write([make_run()], "x.parquet"), "link.parquet")
    write_set(Path("results"), 0, [make_run()])
    before = {path: path.read_bytes() for path in [*Path().glob("*.p*"), *Path("results").iterdir()]}
    assert "is part of the source" in cli(*words.split(), status=2)
    assert before == {path: path.read_bytes() for path in before}


def test_converting_onto_itself_or_into_the_source_keeps_each_run_once(db):
    Path("d").mkdir()
    write(random_runs(5), "d/a.parquet")
    cli("convert", "d/a.parquet", "d/a.parquet", "--force")
    for _ in range(2):
        cli("convert", "d", "d/all.parquet", "--force")
        assert one(db, "SELECT count(*) FROM read_runs('d/all.parquet')") == 5


def test_a_path_means_that_one_file(db):
    def merged(path):
        figures = csv.DictReader(io.StringIO(cli("merge", path)))
        return {(row["site"], row["np"]) for row in figures if row["scope"] == "site"}

    write([make_run()])
    for folder in ["np=64", "site=x"]:
        Path(folder).mkdir()
    for site, path in [("a", "np=64/n.parquet"), ("b", "site=x/n.parquet"), ("c", "n1.parquet"), ("d", "n[1].parquet")]:
        cli("summarize", "runs.parquet", "--site", site, path)
        assert merged(path) == {(site, "2"), (site, "4")}


def test_parts_of_a_longer_output_are_named_or_removed():
    write([make_run()] * 4)
    cli("expand", "runs.parquet", "part", 5)
    assert "use --force" in cli("expand", "runs.parquet", "part", 10, status=2)
    assert "removed part2.pkl, part3.pkl" in remarks("expand", "runs.parquet", "part", 10, "--force")
    assert sorted(map(str, Path().glob("part*"))) == ["part0.pkl", "part1.pkl"]


@unix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_command_exits_with_130_and_leaves_nothing(name):
    number = getattr(signal, name)

    def restore_signal():
        signal.signal(number, signal.SIG_DFL)

    campaign.write_campaign(Path("runs.parquet"), 1000)
    words = [sys.executable, "-m", "iter_expand", "publish", "runs.parquet", "campaign.duckdb"]
    with subprocess.Popen(words, env=ENVIRONMENT, stderr=subprocess.PIPE, preexec_fn=restore_signal) as child:
        while not list(Path().glob(".iter-expand-*/partial*")):
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.02)
        child.send_signal(number)
        assert (child.wait(60), child.stderr.read()) == (130, b"")
    assert sorted(os.listdir()) == ["examples", "runs.parquet"]


@unix_only
def test_a_signal_ends_a_query_that_gives_no_rows(pinned):
    """The pipe has no end, so only the signal can end the reading of it."""
    os.mkfifo("runs.jsonl")
    words = [sys.executable, "-m", "iter_expand", "check", "runs.jsonl"]
    with subprocess.Popen(words, env=ENVIRONMENT) as child, open("runs.jsonl", "wb", buffering=0) as pipe:
        pipe.write(b"\n" * 2**20)
        child.terminate()
        with pytest.raises(BrokenPipeError):
            for _ in range(1000):
                pipe.write(b"\n" * 2**20)
                time.sleep(0.02)
    assert child.returncode == 130
