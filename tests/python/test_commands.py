"""The command line, and the files that it writes."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import iter_expand
from support import ENVIRONMENT, ROOT, cli, make_run, naive_rows, one, proteo_frame, random_runs, rows, unix_only, write


def as_loaded(cell):
    """Proteo's loader makes an int of every whole number."""
    return (
        tuple(map(as_loaded, cell))
        if isinstance(cell, tuple)
        else int(cell)
        if isinstance(cell, float) and cell % 1 == 0
        else cell
    )


ODD = [make_run((1, 0), (1, 0), FactorS=[1.0, 1.0]), make_run((2,), FactorS=[1.0], T_iter=[[1.0, 2.0]])]
FRAMES = {
    "random": (lambda: proteo_frame(random_runs(120)), ["part", "150"]),
    "defaults": (lambda: proteo_frame(random_runs(30)), []),
    "a file for each run": (lambda: proteo_frame(random_runs(25, seed=2) + ODD), ["part", "1"]),
    "ints for whole numbers": (lambda: proteo_frame(ODD).map(as_loaded), ["part", "1"]),
    "combined strategies": (lambda: proteo_frame([make_run((3, 2), (1, 0))]).assign(Spawn_Strategy=[(0, "1/2")]), []),
}


@pytest.mark.parametrize("case", FRAMES)
def test_expand_writes_what_proteos_script_writes(shared, case):
    make, arguments = FRAMES[case]
    frame = make()
    frame.to_pickle("runs.pkl")
    Path("theirs").mkdir()
    # Under pandas 3 the script works only on a table whose labels are positions.
    frame.set_axis(range(frame.shape[1]), axis=1).to_pickle("theirs/in.pickle")
    subprocess.run(
        [sys.executable, shared / "reference" / "CreateIterDataframe.py", "in.pickle", *arguments],
        cwd="theirs",
        check=True,
        capture_output=True,
    )
    expected = sorted(Path("theirs").glob("*.pkl"))
    for source in ["runs.pkl", "theirs/in.pickle"]:
        cli("expand", source, *arguments, "--force")
        assert sorted(path.name for path in Path().glob("*[0-9].pkl")) == [path.name for path in expected]
        for path in expected:
            ours, theirs = pd.read_pickle(path.name), pd.read_pickle(path)
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
            assert ours.map(type).equals(theirs.map(type))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_expand_to_other_formats_cuts_between_runs(db, suffix):
    runs = random_runs(60)
    Path("in").mkdir()
    write(runs[:25], "in/a.parquet"), write(runs[25:], "in/b.parquet")
    cli("expand", "in", "out", 200, "--format", suffix, "--layout", "default")
    parts = [
        rows(db, f"SELECT run_id, group_idx, iter_idx, t_iter FROM 'out{i}.{suffix}'")
        for i in range(len(list(Path().glob("out*"))))
    ]
    assert [row for part in parts for row in part] == [(*row[:3], row[8]) for row in naive_rows(runs)]
    assert len(parts) > 3
    assert all(len(part) >= 200 > sum(row[0] < part[-1][0] for row in part) for part in parts[:-1])


@pytest.mark.parametrize("pickle", sorted((ROOT / "tests" / "data").glob("*.pkl")), ids=lambda path: path.stem)
def test_convert_takes_what_defeats_to_parquet(db, pickle):
    cli("convert", pickle, "runs.parquet", "--dialect", "D")
    assert rows(
        db, "SELECT Spawn_Strategy, T_iter, T_stages[2], T_AR, T_spawn_real, T_US, dialect FROM 'runs.parquet'"
    ) == [
        (["0", "1"], [[0.5, 1], [0.25]], [[0.25]], [None], [1.5], None, "D"),
        (["0", "1/2"], [[3, 4.5], []], [], [None], None, [0.125], "D"),
    ]


def test_check_and_errors_name_the_pickle_and_leave_nothing_behind():
    proteo_frame([make_run(), make_run(asynchronous=(9, 0))]).to_pickle("bad.pkl")
    assert cli("check", "examples/sample") == "0 errors, 0 warnings\n"
    fact = "bad.pkl, run 1, group 0: Asynch_Iters is 9 but T_iter holds 3 values"
    assert cli("check", "bad.pkl", status=1) == f"error: {fact} [async_count]\n1 error, 0 warnings\n"
    for command in [
        ["convert", "o.parquet"],
        ["expand"],
        ["publish", "o.duckdb"],
        ["report", "o.html"],
        ["summarize", "o.parquet", "--site", "a"],
    ]:
        assert cli(command[0], "bad.pkl", *command[1:], status=2).startswith(f"iter-expand: {fact}.")
    assert sorted(os.listdir()) == ["bad.pkl", "examples"]
    Path("text.pkl").write_text("hello")
    assert "text.pkl: not a pickle" in cli("check", "text.pkl", status=1)
    assert "absent: No such file" in cli("shell", "absent", status=2)


def test_nothing_is_replaced_without_force(db):
    Path("out.parquet").write_text("precious")
    assert "use --force" in cli("convert", "examples/sample", "out.parquet", status=2)
    assert Path("out.parquet").read_text() == "precious"
    cli("convert", "examples/sample", "out.parquet", "--force")
    assert one(db, "SELECT count(*) FROM 'out.parquet'") == 96


@unix_only
def test_progress_shows_on_a_terminal():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "iter_expand", "expand", "examples/sample", "out", "1000", "--format", "csv"]
    subprocess.run(command, stderr=terminal, env=ENVIRONMENT, check=True)
    os.close(terminal)
    assert "0/2" in os.read(screen, 4096).decode()
    os.close(screen)


def test_the_shell_has_every_view():
    proteo_frame([make_run(asynchronous=(2, 0))]).to_pickle("it's.pkl")
    query = "SELECT (SELECT count(*) FROM async_iterations), max(n) FROM omega"
    assert cli("shell", "it's.pkl", "--", "-csv", "-noheader", "-c", query) == "2,2\n"


def test_load_says_how_to_allow_the_extension():
    with pytest.raises(iter_expand.Error, match="allow_unsigned_extensions"):
        iter_expand.load(duckdb.connect())


HAND = make_run((2, 1), (1, 0), 2, T_iter=[[1.5, 2.5], [0.5]], T_stages=[[[1.0, 0.5], [2.0, 0.25]], [[0.4, 0.1]]])


def cells(path):
    return [tuple(None if cell != cell else cell for cell in row) for row in pd.read_pickle(path).to_numpy().tolist()]


def test_proteos_three_tables_by_hand():
    """As its scripts lay them out: -1 for the next group outside a resize, and pairs as tuples."""
    proteo_frame([HAND]).to_pickle("dataG.pkl")
    for table in ["iterations", "stages", "resizes"]:
        cli("expand", "dataG.pkl", "--table", table)
    sizes, stages = (400, 64_000_000_000, 64_000_000_400), ((0, 1), (0.25, 0.25), (0, 1))
    settings = [
        (2, None, 2, 1000, None, None, None, *[(0, -1)] * 4, False, 0.5, (2, -1)),
        (2, 4, 2, 1000, *sizes, *[(0, 1)] * 4, False, 0.5, (2, 1)),
        (4, None, 2, 1000, None, None, None, *[(1, -1)] * 4, True, 0.5, (1, -1)),
    ]
    times = [(-1, False, 1.5, [1.0, 0.5]), (-1, True, 2.5, [2.0, 0.25]), (2, False, 0.5, [0.4, 0.1])]
    iterations = list(zip(settings, times, strict=True))
    assert cells("dataL0.pkl") == [(*own, *stages, *timed) for own, timed in iterations]
    assert cells("dataS0.pkl") == [
        (*own, stage, 0.25, stage, *timed[:3], timed[3][stage]) for own, timed in iterations for stage in (0, 1)
    ]
    of_group = (2, 1, (1.5, 2.5), ((1.0, 0.5), (2.0, 0.25)))
    assert cells("dataM0.pkl") == [
        (2, 4, 2, 1000, *sizes, 1, 1, 1, 1, 0.5, [2, 1], *stages, *of_group, 0.5, 0.0625, 0.25, 0.125, 9.0)
    ]


def test_convert_joins_sources_into_the_pickle_of_proteos_notebook(db):
    runs = random_runs(9)
    cli("convert", write(runs[:4], "a.parquet"), write(runs[4:], "b.parquet"), "dataG.pkl")
    found, expected = pd.read_pickle("dataG.pkl").iloc[:, :27], proteo_frame(runs)
    # Its loader gives this one timer as a list.
    expected["T_Malleability"] = expected["T_Malleability"].map(list)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_column_type=False)
    assert rows(db, "FROM iter_expand('dataG.pkl')") == list(naive_rows(runs))


def test_the_version_is_that_of_the_extension(db):
    assert cli("--version") == f"iter-expand {iter_expand.__version__}\n"
    loaded = "SELECT extension_version FROM duckdb_extensions() WHERE extension_name = 'iter_expand'"
    assert one(db, loaded) == f"v{iter_expand.__version__}"
