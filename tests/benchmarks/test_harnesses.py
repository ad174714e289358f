"""The results of seven harnesses: each trap of their formats, real files, and what the real programs write."""

import gzip
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from pytest import approx

from support import one, records, rows

VALUES = "SELECT benchmark, params, process_idx, iter_idx, seconds, loops FROM bench_expand(?) WHERE metric = 'time'"
STATUS = "SELECT benchmark, status, median_seconds FROM bench_runs(?)"


def save(content, path="results.txt"):
    """The name says nothing of the format."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def jmh(name, unit, mode="avgt", **metric):
    return {"benchmark": name, "mode": mode, "threads": 1, "forks": 0, "primaryMetric": {"scoreUnit": unit, **metric}}


def test_jmh(db):
    allocation = {"·gc.alloc": {"scoreUnit": "B/op", "rawData": [[64]]}}
    source = save(
        [
            jmh("a", "ms/op", rawData=[[2, "NaN"], [4]]) | {"params": {"z": "1", "b": "2"}, "threads": 4},
            jmh("b", "ops/ms", "thrpt", rawData=[[4, 0]]) | {"secondaryMetrics": allocation},
            jmh("c", "s/op", "sample", rawDataHistogram=[[[[1, 3], [5, 1]], []]]),
            jmh("d", "us/op", rawData=[], score=500),
        ]
    )
    assert rows(db, VALUES, source) == [
        ("a", "b=2, mode=avgt, threads=4, z=1", 0, 0, 0.002, None),
        ("a", "b=2, mode=avgt, threads=4, z=1", 0, 1, None, None),
        ("a", "b=2, mode=avgt, threads=4, z=1", 1, 0, 0.004, None),
        ("b", "mode=thrpt", 0, 0, 0.00025, None),
        ("b", "mode=thrpt", 0, 1, None, None),
        ("c", "mode=sample", 0, 0, 2.0, 4),
    ]
    others = "SELECT metric, value, unit, seconds FROM bench_expand(?) WHERE metric <> 'time'"
    assert rows(db, others, source) == [("gc.alloc", 64, "B/op", None)]
    assert rows(db, STATUS, source)[2:] == [("c", "ok", 2.0), ("d", "summary_only", 0.0005)]


def test_pyperf(db):
    def file(version, runs, **metadata):
        metadata = {"name": "a", "loops": 4, "inner_loops": 10, "hostname": "n1"} | metadata
        return save({"version": version, "metadata": metadata, "benchmarks": [{"runs": runs}]})

    found = "SELECT process_idx, iter_idx, is_warmup, seconds, loops FROM bench_expand(?)"
    runs = [{"warmups": [[1, 9.0]]}, {"warmups": [[2, 3.0]], "values": [1.0], "metadata": {"loops": 8}}]
    assert rows(db, found, file("1.0", runs)) == [(0, 0, True, 9, 10), (1, 0, True, 3, 20), (1, 1, False, 1, 80)]
    assert rows(db, "SELECT host, n_processes, n_values FROM bench_runs('results.txt')") == [("n1", 1, 1)]
    older = file(5, [{"warmups": [[2, 60.0]], "samples": [1.0]}])
    assert rows(db, found, older) == [(0, 0, True, 3, 20), (0, 1, False, 1, 40)]
    memory = file("1.0", [{"values": [2048]}], unit="byte")
    assert rows(db, "SELECT metric, value, seconds FROM bench_expand(?)", memory) == [("memory", 2048, None)]
    with pytest.raises(duckdb.Error, match=r"results\.txt.*format 4 is not supported"):
        rows(db, found, file(4, runs))


def test_google_benchmark(db):
    def row(name, time, **others):
        return {"name": name, "iterations": 10, "real_time": time, "cpu_time": 1, "time_unit": "ms"} | others

    entries = [
        row("a/8/threads:2", 2, run_type="iteration", items=math.nan, time_=1),
        row("b", 3),
        row("a/8/threads:2", 4, run_type="iteration", items=math.inf),
        row("b_mean", 3),
        row("c_median", 7, run_name="c", run_type="aggregate", aggregate_name="median"),
        row("d", 9, error_occurred=True, error_message="no device"),
        row("e", 9, skipped=True),
    ]
    source = save({"context": {"host_name": "n1"}, "benchmarks": entries})
    assert "NaN" in Path(source).read_text()
    assert rows(db, VALUES, source) == [
        ("a", "8/threads:2", 0, 0, 0.002, 10),
        ("a", "8/threads:2", 0, 1, 0.004, 10),
        ("b", "", 0, 0, 0.003, 10),
    ]
    assert rows(db, "SELECT value FROM bench_expand(?) WHERE metric = 'items'", source) == [(None,)] * 2
    assert rows(db, STATUS, source)[2:] == [("c", "summary_only", 0.007), ("d", "error", None), ("e", "skipped", None)]
    assert one(db, "SELECT message FROM bench_runs(?) WHERE benchmark = 'd'", source) == "no device"


GO = """goos: linux
pkg: x/one
cpu: Model 9
BenchmarkSum/size=15-8
BenchmarkSum/size=15-8 \t 100\t 2000 ns/op\t 16 B/op
BenchmarkSum/size=15-8 \t 200\t 4000 ns/op\t 16 B/op
BenchmarkLoud-8 \thello
 100\t 5 ns/op
--- FAIL: BenchmarkBroken
PASS
pkg: x/one
BenchmarkSum/size=15-8 \t 100\t 8000 ns/op
pkg: x/two
BenchmarkSum \t 1\t 1000000000 ns/op
ok  \tx/two\t1.2s
"""


def test_go(db):
    assert rows(db, VALUES, save(GO)) == [
        ("x/one.BenchmarkSum", "size=15, procs=8", 0, 0, 2e-6, 100),
        ("x/one.BenchmarkSum", "size=15, procs=8", 0, 1, 4e-6, 200),
        ("x/one.BenchmarkSum", "size=15, procs=8", 1, 0, 8e-6, 100),
        ("x/two.BenchmarkSum", "", 0, 0, 1.0, 1),
    ]
    failed = [name for name, status, _ in rows(db, STATUS, "results.txt") if status == "error"]
    assert failed == ["x/one.BenchmarkLoud", "x/one.BenchmarkBroken"]
    assert one(db, "SELECT DISTINCT cpu FROM bench_runs('results.txt')") == "Model 9"


def test_both_formats_of_hyperfine(db):
    first = {"results": [{"command": "ls", "times": [0.5, 0], "exit_codes": [0, None], "parameters": {"n": "3"}}]}
    runs = [
        {"exit_code": code, "time_wall_clock": {"value": time, "unit": "second"}, "instructions": {"value": 7}}
        for time, code in [(0.5, 0), (0, 1)]
    ]
    result = {"command": "ls -l", "name": "ls", "parameters": {"n": {"value": "3"}}, "measurements": runs}
    for document in [first, {"schema_version": 2, "primary_metric": "instructions", "results": [result]}]:
        assert rows(db, VALUES, save(document)) == [("ls", "n=3", 0, 0, 0.5, 1)]
        assert one(db, "SELECT message FROM bench_runs('results.txt')") == "1 of 2 runs failed"


def test_criterion(db):
    for baseline, times in [("new", [4e9, 6e9]), ("base", [9e9, 9e9])]:
        save({"sampling_mode": "Linear", "iters": [2.0, 4.0], "times": times}, f"tree/f_b/20/{baseline}/sample.json")
        save({"group_id": "f/b", "function_id": "fast", "value_str": "20"}, f"tree/f_b/20/{baseline}/benchmark.json")
    save([[1.0], [5e8]], "tree/old/new/sample.json")
    assert rows(db, VALUES, "tree") == [
        ("f/b/fast", "20", 0, 0, 2.0, 2),
        ("f/b/fast", "20", 0, 1, 1.5, 4),
        ("old", "", 0, 0, 0.5, 1),
    ]
    assert [row[4] for row in rows(db, VALUES, "tree/**/base/sample.json")] == [4.5, 2.25]


def test_gzip_and_a_bom_are_known_by_content_and_a_folder_may_hold_other_files(db):
    text = json.dumps([jmh("a", "s/op", rawData=[[1]])])
    save("Notes", "all/README.md")
    save({"nodes": 4}, "all/config.json")
    Path("all/a").write_bytes(gzip.compress(text.encode()))
    Path("all/b").write_text(text, encoding="utf-8-sig")
    assert rows(db, "SELECT run_id, file FROM bench_runs('all')") == [(0, "all/a"), (1, "all/b")]
    assert rows(db, "SELECT run_id FROM bench_expand('all', shard := [1, 2])") == [(1,)]


def test_many_files_on_many_threads_keep_their_ids_and_order(db):
    for number in range(300):
        results = [jmh(f"{number}.{index}", "s/op", rawData=[[number] * (number % 7 * 50 + 1)]) for index in range(2)]
        save(results, f"many/{number}.json")
    db.execute("SET threads = 8; CREATE TABLE stored AS FROM bench_expand('many')")
    expected = [(2 * number + index, f"{number}.{index}") for number in range(300) for index in range(2)]
    assert rows(db, "SELECT run_id, benchmark FROM stored WHERE iter_idx = 0") == expected
    assert len(rows(db, "FROM bench_expand('many') LIMIT 3")) == 3

    for number in [100, 101]:
        save('[{"benchmark":', f"many/{number}.json")
    assert one(db, "SELECT count(DISTINCT run_id) FROM bench_expand('many', runs := [0, 199])") == 200
    with pytest.raises(duckdb.Error, match=r"many/100\.json"):
        rows(db, "SELECT count(*) FROM bench_expand('many')")


@pytest.mark.parametrize("indent", [None, 4])
def test_a_large_jmh_file_gives_each_result_once_or_the_place_of_its_fault(db, indent):
    lengths = [*range(1, 600), 1_000_000, 3]
    text = json.dumps([jmh(f"b{n}-{i}", "s/op", rawData=[[0.125] * n]) for i, n in enumerate(lengths)], indent=indent)
    assert len(text) > 1 << 20
    counts = "SELECT n_values FROM bench_runs(?)"
    assert rows(db, counts, save(text + " " * 600_000)) == [(length,) for length in lengths]
    # One whose keys come in another order, and one that holds what looks like the start of a result.
    first, *others = json.loads(text)
    for last in [dict(reversed(first.items())), first | {"params": {"benchmark": "inner"}}]:
        uneven = json.dumps([*others, last], indent=indent)
        assert rows(db, counts, save(uneven)) == [(length,) for length in [*lengths[1:], 1]]
    for damaged in [text[:-1], text + "]", text[:-1] + ",]"]:
        with pytest.raises(duckdb.Error, match=f"damaged or cut short.*line {text.count(chr(10)) + 1}"):
            rows(db, counts, save(damaged))


@pytest.mark.parametrize("padding", [0, 2 << 20], ids=["small", "large"])
def test_the_limit_of_nesting_is_the_same_for_a_jmh_file_of_any_size(db, padding):
    def nested(lists):
        result = jmh("a", "s/op", rawData=[[1]]) | {"deep": json.loads("[" * lists + "]" * lists)}
        return save(json.dumps([result]) + " " * padding)

    assert rows(db, "SELECT n_values FROM bench_runs(?)", nested(63)) == [(1,)]
    with pytest.raises(duckdb.Error, match="limit of 64 levels"):
        rows(db, "FROM bench_runs(?)", nested(64))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Notes", "no results of JMH"),
        (json.dumps([jmh("a", "s/op", rawData=[[1]])])[:-9], "cut short.*line 1"),
        ([jmh("a", "s/op", rawData=[[1]]), jmh("b", "s/op", rawData=[["fast"]])], "1.*rawData.*fast"),
        ("BenchmarkA 1 2 ns/op\nBenchmarkA 1 2 ns/op 3", "line 2.*cut short"),
    ],
    ids=["unknown", "cut", "text for a number", "go"],
)
def test_a_damaged_file_is_named_with_the_place(db, content, message):
    with pytest.raises(duckdb.Error, match=rf"results\.txt.*{message}"):
        rows(db, "FROM bench_expand(?)", save(content))
    both = ["results.txt", "examples/benchmarks/old"]
    assert one(db, "SELECT count(*) FROM bench_runs(?, ignore_errors := true) WHERE status = 'ok'", both) > 0


@pytest.mark.parametrize("source", ["examples/benchmarks/old", "examples/benchmarks/old/jmh.json", "results.txt"])
def test_iter_expand_names_the_function_to_use(db, source):
    save(GO)
    with pytest.raises(duckdb.Error, match="bench_expand"):
        rows(db, "FROM iter_expand(?)", source)


def test_real_files(db, shared):
    folder = shared / "data" / "benchmarks"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        [found] = records(
            db,
            """SELECT (SELECT any_value(harness) FROM bench_runs($1)) AS harness,
                count(DISTINCT (benchmark, params)) AS benchmarks,
                count(seconds) AS values, coalesce(sum(seconds), 0) AS sum_seconds
            FROM bench_expand($1) WHERE metric = 'time' AND NOT is_warmup""",
            str(folder / name),
        )
        assert found == expected | {"sum_seconds": approx(expected["sum_seconds"], rel=1e-9)}, name


def run(*words):
    subprocess.run(list(map(str, words)), check=True, capture_output=True)


@pytest.mark.once
def test_the_real_pyperf(db):
    import pyperf

    run(sys.executable, "-m", "pyperf", "timeit", "-p2", "-n3", "-w1", "-l100", "--name", "add", "-o", "a.json.gz", "1")
    written = pyperf.Benchmark.load("a.json.gz").get_values()
    assert rows(db, f"{VALUES} AND NOT is_warmup", "a.json.gz") == [
        ("add", "", index // 3, 1 + index % 3, seconds, 100) for index, seconds in enumerate(written)
    ]
    assert len(written) == 6


@pytest.mark.once
def test_the_real_pytest_benchmark(db, monkeypatch):
    # With this variable of our own test run, it would measure nothing.
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    Path("test_a.py").write_text(
        "import pytest\n@pytest.mark.parametrize('n', [5])\n"
        "def test_sum(benchmark, n):\n    benchmark.pedantic(sum, [range(n)], rounds=4, iterations=3)\n"
    )
    for option in ["--benchmark-json=a.json", "--benchmark-autosave"]:
        run(sys.executable, "-m", "pytest", "test_a.py", option)
    [written] = json.loads(Path("a.json").read_text())["benchmarks"]
    assert rows(db, VALUES, "a.json") == [
        ("test_a.py::test_sum", "5", 0, index, written["stats"]["data"][index], 3) for index in range(4)
    ]
    [saved] = json.loads(next(Path(".benchmarks").glob("*/*.json")).read_text())["benchmarks"]
    assert rows(db, STATUS, ".benchmarks") == [("test_a.py::test_sum", "summary_only", saved["stats"]["median"])]


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")
def test_the_real_hyperfine(db):
    run("hyperfine", "-N", "--runs", 3, "-L", "s", "0.01", "--export-json", "a.json", "sleep {s}")
    found = rows(db, VALUES, "a.json")
    assert [row[:4] for row in found] == [("sleep 0.01", "s=0.01", process, 0) for process in range(3)]
    assert min(row[4] for row in found) >= 0.01
