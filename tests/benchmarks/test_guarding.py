"""What a pull request's check relies on: failures, other metrics, the suite's mean, and contests."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

from support import cli, rows, run_cli

HEAD = "goos: linux\npkg: example.org/store\n"


def go(path, *results, tail="PASS\n", processes=5):
    """Each result is a name and its figures, in which {} stands for a number that varies a little."""
    one = [
        HEAD + "".join(f"Benchmark{result}\n".format(100 + step) for result in results) + tail
        for step in range(processes)
    ]
    Path(path).write_text("".join(one))
    return path


def compared(db, columns, options=""):
    return rows(db, f"SELECT {columns} FROM iter.bench_compare('old.txt', 'new.txt'{options})")


@pytest.mark.parametrize(
    "ending",
    [
        "BenchmarkPut/big-8 \tpanic: boom\n",
        "BenchmarkPut/big\npanic: boom\n",
        "panic: boom\n\ngoroutine 7 [running]:\nexample.org/store.put(...)\n"
        "example.org/store.BenchmarkPut.func1(0xc0)\n",
        "--- FAIL: BenchmarkPut/big\n--- FAIL: BenchmarkPut\n",
    ],
)
def test_a_go_benchmark_that_ends_early_has_failed(db, ending):
    go("old.txt", "Put/big-8 \t9\t{} ns/op")
    go("new.txt", tail=ending + "exit status 2\nFAIL\texample.org/store\t0.1s\n")
    assert compared(db, "params, verdict, has_failed") == [("big, procs=8", "inconclusive", True)]


def test_other_metrics(db):
    go("old.txt", "Put-8 \t9\t{} ns/op\t200 MB/s\t0 allocs/op\t0 B/op")
    go("new.txt", "Put-8 \t9\t{} ns/op\t100 MB/s\t3 allocs/op\t0 B/op")
    for metric, expected in {"MB/s": (2, "slower"), "allocs/op": (float("inf"), "slower"), "B/op": (1, "same")}.items():
        assert compared(db, "round(ratio, 9), verdict", f", metric := '{metric}'") == [expected]
    with pytest.raises(duckdb.Error, match="no result has the metric bytes; they have B/op, MB/s, allocs/op, time"):
        compared(db, "ratio", ", metric := 'bytes'")
    assert "1 slower" in cli("compare", "old.txt", "new.txt", "--metric", "allocs/op", status=1)


def test_strict_and_the_geometric_mean():
    go("old.txt", "A-8 \t9\t{}0 ns/op", "B-8 \t9\t{} ns/op", "Gone-8 \t9\t{} ns/op")
    go("new.txt", "A-8 \t9\t{} ns/op", "B-8 \t9\t{} ns/op")
    assert cli("compare", "old.txt", "new.txt").splitlines()[2].startswith("Geometric mean of 2 ratios: 0.316 (95% ")
    assert run_cli("compare", "old.txt", "new.txt", "--strict").returncode == 1
    assert run_cli("compare", "new.txt", "old.txt", "--strict", "--margin", 20).returncode == 0


def test_google_families_of_one_name_stay_apart(db):
    row = {"name": "BM_A", "run_type": "iteration", "iterations": 1, "cpu_time": 1, "time_unit": "s"}
    entries = [row | {"family_index": family, "real_time": time} for family, time in [(0, 1), (0, 3), (1, 10)]]
    Path("a.json").write_text(json.dumps({"context": {"num_cpus": 1}, "benchmarks": entries}))
    assert rows(db, "SELECT params, median_seconds FROM bench_runs('a.json')") == [("", 2), ("#2", 10)]


def test_a_contest_within_one_file():
    go("a.txt", "Sort/kind=heap/n=9-8 \t9\t{}0 ns/op", "Sort/kind=quick/n=9-8 \t9\t{} ns/op")
    table = [
        [cell.strip() for cell in line.split("|")[2:-1]]
        for line in cli("contest", "a.txt", "--by", "kind").splitlines()
    ]
    assert [(row[0], row[1], row[3], row[5]) for row in table[2:]] == [
        ("quick", "5", "1.00", "best"),
        ("heap", "5", "10.0", "worse"),
    ]
    assert "--by takes kind, n, procs, benchmark" in cli("contest", "a.txt", "--by", "size", status=2)


GO_BENCHMARKS = """package store

import ("os"; "testing")

func BenchmarkGet(b *testing.B) {}

func BenchmarkPut(b *testing.B) {
    switch os.Getenv("FAULT") {
    case "panic": panic("boom")
    case "fatal": b.Fatal("boom")
    }
}
"""


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
@pytest.mark.parametrize("fault", ["panic", "fatal"])
def test_failures_as_go_writes_them(db, fault):
    Path("go.mod").write_text("module example.org/store\n")
    Path("store_test.go").write_text(GO_BENCHMARKS)
    for path, own in {"old.txt": "", "new.txt": fault}.items():
        command = ["go", "test", "-vet=off", "-bench=.", "-benchtime=10x"]
        Path(path).write_bytes(subprocess.run(command, env=os.environ | {"FAULT": own}, capture_output=True).stdout)
    assert [(name[-3:], has_failed) for name, has_failed in sorted(compared(db, "benchmark, has_failed"))] == [
        ("Get", False),
        ("Put", True),
    ]


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
def test_a_command_that_crashes_is_not_faster():
    for path, command in {"old.json": "sleep 0.02", "new.json": "false"}.items():
        options = ["-N", "--ignore-failure", "--runs=5", "-n", "job", "-n", "other", f"--export-json={path}"]
        subprocess.run(["hyperfine", *options, command, "sleep 0.02"], check=True, capture_output=True)
    done = run_cli("compare", "old.json", "new.json", "--margin", 100, "--strict")
    assert done.returncode == 1
    assert "failed (new)" in done.stdout and "| job | inconclusive |" in done.stdout
