"""What several test files need: records by hand and at random, a naive expansion, and ways to run the product."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import campaign
import study
from iter_expand._commands.shell import shell_command

ROOT = Path(__file__).resolve().parent.parent
TABLES = ["iter_expand", "group_expand", "resize_expand", "stage_expand"]
[PINNED_RELEASE] = re.findall('PINNED_RELEASE: &str = "(.*)"', (ROOT / "src/hosts/duckdb/mod.rs").read_text())
IS_WINDOWS = sys.platform == "win32"
unix_only = pytest.mark.skipif(IS_WINDOWS, reason="it needs the pipes, links, signals or file names of Unix")
ENVIRONMENT = dict(os.environ)
if not os.environ.get("ITER_EXPAND_TEST_INSTALLED"):
    ENVIRONMENT["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT / "python")]))


def with_release(release):
    """The environment in which Python imports another release of DuckDB, which `make test` has installed."""
    folder = ROOT / ".venv" / f"duckdb-{release}"
    if IS_WINDOWS or not folder.exists():
        pytest.skip(f"DuckDB {release} is not installed")
    return ENVIRONMENT | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "python")])}


def make_run(counts=(3, 2), asynchronous=None, stages=2, **changes):
    """A run whose times say where they belong: group + iteration / 10^6, and 1000 more for each stage."""
    groups = len(counts)
    t_iter = [[round(group + index / 1e6, 6) for index in range(count)] for group, count in enumerate(counts)]
    return {
        "Total_Resizes": groups - 1,
        "Total_Groups": groups,
        "Total_Stages": stages,
        "Granularity": 1000,
        "SDR": 400,
        "ADR": 64_000_000_000,
        "DR": 64_000_000_400,
        "Redistribution_Method": [group % 4 for group in range(groups)],
        "Redistribution_Strategy": [group % 2 for group in range(groups)],
        "Spawn_Method": [group % 2 for group in range(groups)],
        "Spawn_Strategy": [group % 5 for group in range(groups)],
        "Groups": [2 * (group + 1) for group in range(groups)],
        "FactorS": [0.5] * groups,
        "Dist": [2 - group % 2 for group in range(groups)],
        "Stage_Types": [stage % 9 for stage in range(stages)],
        "Stage_Times": [0.25] * stages,
        "Stage_Bytes": list(range(stages)),
        "Iters": list(counts),
        "Asynch_Iters": list(asynchronous or [0] * groups),
        "T_iter": t_iter,
        "T_stages": [[[round(time + 1000 * (s + 1), 6) for s in range(stages)] for time in times] for times in t_iter],
        "T_spawn": [0.5] * (groups - 1),
        "T_US": [0.0625] * (groups - 1),
        "T_SR": [0.25] * (groups - 1),
        "T_AR": [0.125] * (groups - 1),
        "T_Malleability": [9.0] * (groups - 1),
        "T_total": 1e6,
    } | changes


def phased_run():
    """Phase 0 has one stage and phase 1 two. The async iterations span both, and the resize cuts phase 1."""
    return make_run(
        (4, 2),
        (3, 0),
        3,
        Granularity=None,
        Spawn_Strategy=["0", "1/2"],
        T_stages=[[[0.1], [0.2], [0.3, 0.4], [0.5, 0.6]], [[0.7, 0.8], [0.9, 1.0]]],
        T_RMS=[0.03125],
        phase_stages=[1, 2],
        phase_iters=[2, 4],
        stage_granularity=[10, 20, 30],
        section_phases=[[0, 1], [1]],
        section_iters=[[2, 2], [2]],
    )


def random_runs(count=40, seed=1):
    return campaign.make_runs(count, campaign.SHAPES["mixed"], seed).to_pylist()


def write(runs, path="runs.parquet", **options):
    pq.write_table(pa.Table.from_pylist(runs), path, **options)
    return str(path)


def naive_rows(runs):
    """The default layout, a row at a time, straight from its description."""
    settings = ["Dist", "Redistribution_Method", "Redistribution_Strategy", "Spawn_Method", "Spawn_Strategy"]
    for run_id, run in enumerate(runs):
        for group, times in enumerate(run["T_iter"]):
            for index, time in enumerate(times):
                is_async = index >= len(times) - run["Asynch_Iters"][group]
                row = [run_id, group, index, is_async, group > 0, run["Groups"][group]]
                row += [run["Groups"][group + 1] if is_async else None, run["Groups"][group - 1] if group else None]
                row += [time, run["T_stages"][group][index], run["Total_Stages"], run["Granularity"]]
                row += [run[size] if is_async else None for size in ("SDR", "ADR", "DR")] + [run["FactorS"][group]]
                for name in settings:
                    typed = str if name.endswith("Strategy") else int
                    row += [typed(run[name][group]), typed(run[name][group + 1]) if is_async else None]
                yield (*row, run["Stage_Types"], run["Stage_Times"], run["Stage_Bytes"], 0)


def rows(db, query, *parameters):
    return db.execute(query, parameters).fetchall()


def one(db, query, *parameters):
    [(value,)] = rows(db, query, *parameters)
    return value


def records(db, query, *parameters):
    result = db.execute(query, parameters)
    return [dict(zip([column[0] for column in result.description], row, strict=True)) for row in result.fetchall()]


def duckdb_shell(script, *arguments):
    return subprocess.run([*shell_command(), *arguments], input=script, capture_output=True, text=True)


def run_cli(*words, environment=ENVIRONMENT):
    return subprocess.run(
        [sys.executable, "-m", "iter_expand", *map(str, words)],
        capture_output=True,
        text=True,
        env=environment,
        input="",
    )


def cli(*words, status=0):
    """What a command prints, if it has nothing to remark; or its one line of error."""
    done = run_cli(*words)
    assert done.returncode == status, done.stderr
    assert len(done.stderr.splitlines()) == (status == 2), done.stderr
    return done.stderr if status == 2 else done.stdout


def remarks(*words):
    """What a command that succeeds says on stderr."""
    done = run_cli(*words)
    assert done.returncode == 0, done.stderr
    return done.stderr


def in_child(program, *arguments, environment=ENVIRONMENT):
    """What a Python program prints. It has a process of its own, so that a crash is a failure."""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def views(db):
    return [name for (name,) in rows(db, "SELECT name FROM iter.functions() WHERE kind = 'view'")]


def study_runs(*arguments, **options):
    return [run for runs in study.configurations(*arguments, **options) for run in runs]


def proteo_frame(runs):
    return campaign.as_proteo_frame(pa.Table.from_pylist(runs))
