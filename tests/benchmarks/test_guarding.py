"""What a pull request's check relies on: failures, other metrics, the suite's mean, and contests."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

import iter_expand
from support import cli, remarks, rows, run_cli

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


def autosaved(path, mean, **changes):
    stats = {"mean": mean, "median": mean, "stddev": mean / 10, "rounds": 50, "iterations": 1} | changes
    benchmark = {"name": "test_a", "fullname": "t.py::test_a", "stats": stats}
    Path(path).write_text(json.dumps({"machine_info": {}, "benchmarks": [benchmark]}))
    return path


def test_a_summary_is_tested_as_one_process(db):
    """By hand: each logarithm has the error 0.1 / sqrt(50), and t for 98 degrees of freedom is 1.9845."""
    autosaved("old.txt", 0.001), autosaved("new.txt", 0.005)
    [found] = compared(db, "n_old, ratio, ci_high / ratio, old_value, new_value")
    assert found == pytest.approx((50, 5, math.exp(1.9845 * 0.02), 0.001, 0.005), rel=1e-5)
    assert compared(db, "verdict, unit") == [("slower", "s")]
    assert "| slower | 1.00 ms | 5.00 ms |" in cli("compare", "old.txt", "new.txt", status=1)


@pytest.mark.once
def test_the_gate_passes_nothing_that_it_could_not_test():
    go("old.txt", "A-8 \t9\t{} ns/op", processes=1), go("new.txt", "A-8 \t9\t{}0 ns/op", processes=1)
    assert "Run the harness 5 times or more" in cli("compare", "old.txt", "new.txt", status=2)
    for side in ("old.txt", "new.txt"):
        Path(side).write_text(Path(side).read_text() + Path(go("more.txt", "B-8 \t9\t{} ns/op")).read_text())
    assert [iter_expand.compare("old.txt", "new.txt", strict=strict).exit_status for strict in (False, True)] == [0, 1]


@pytest.mark.once
def test_a_skipped_benchmark_fails_no_strict_gate_and_ns_per_op_is_the_time():
    go("old.txt", "A-8 \t9\t{} ns/op", "B-8 \t9\t{} ns/op")
    go("new.txt", "A-8 \t9\t{} ns/op", "B-8 \t--- SKIP: BenchmarkB-8")
    assert "skipped (new)" in cli("compare", "old.txt", "new.txt", "--strict", "--metric", "ns/op")


@pytest.mark.once
def test_an_unknown_direction_is_asked_for_and_skipped_files_are_named():
    Path("new").mkdir()
    go("old.txt", "A/n=1-8 \t9\t{} ns/op\t8 flops"), go("new/a.txt", "A/n=1-8 \t9\t{} ns/op\t4 flops")
    for command in (["compare", "old.txt", "new"], ["contest", "new", "--by", "n"]):
        assert "--higher-is-better or --lower-is-better" in cli(*command, "--metric", "flops", status=2)
    assert cli("compare", "old.txt", "new", "--metric", "flops", "--lower-is-better").startswith("**1 faster")
    Path("new/cut.json").write_text('{"results": [{"command": "a", "times": [1')
    assert "new: skipped new/cut.json" in remarks("compare", "old.txt", "new", "--ignore-errors")


def test_hyperfines_cpu_times_and_minima(db):
    """Each file's times are its minimum and twice something far slower."""
    for side, (least, user) in {"old": (1, 1), "new": (2, 1.01)}.items():
        Path(side).mkdir()
        for step in range(4):
            result = {"command": "job", "times": [9, least + step / 1000, 9], "user": user + step / 1000, "system": 0}
            Path(side, f"{step}.json").write_text(json.dumps({"results": [result]}))
    query = "SELECT n_old, round(ratio, 2), verdict FROM iter.bench_compare('old', 'new', {})"
    assert rows(db, query.format("statistic := 'min'")) == [(4, 2, "slower")]
    assert rows(db, query.format("metric := 'user'")) == [(4, 1.01, "same")]
    assert rows(db, query.format("statistic := 'median'")) == [(12, 1.26, "inconclusive")]


@pytest.mark.once
def test_a_contest_finds_the_parameters_of_pytest_and_hyperfine():
    stats = [{"data": [n, n + 0.1], "iterations": 1} for n in (1, 2)]
    tests = [
        {"name": f"test_a[{n}]", "fullname": f"t.py::test_a[{n}]", "params": {"n": n}, "stats": own}
        for n, own in zip((10, 20), stats, strict=True)
    ]
    Path("a.json").write_text(json.dumps({"machine_info": {}, "benchmarks": tests}))
    assert "| 10 | 1 | 1.05 |" in cli("contest", "a.json", "--by", "n")
    commands = [{"command": f"sleep 0.0{v}", "times": [v + 1], "parameters": {"v": str(v)}} for v in (0, 5)]
    Path("b.json").write_text(json.dumps({"results": commands}))
    assert cli("contest", "b.json", "--by", "v").count("| sleep 0.0{v} |") == 2
