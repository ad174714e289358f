"""A real cluster of two worker processes on loopback gives what one process gives, also when a worker is killed."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

import iter_expand.dask
import study
from support import ENVIRONMENT, cli, one, random_runs, records, rows, write

pytestmark = pytest.mark.once
SPEC = {
    "dummycode": ["spawn_strategy", "np"],
    "bin": [{"name": "t_iter", "method": "equi-height", "numbins": 5}],
    "impute": [{"name": "nc", "method": "global_mean"}],
}
COLUMNS = ["spawn_strategy", "np", "nc", "t_iter"]
WORKER = "--no-nanny --nthreads 1 --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def workers():
    """Processes by name. The tests replace a killed one themselves, since Dask's nanny does not always."""
    running = {}
    yield running
    for process in running.values():
        process.kill()
        process.wait()


@pytest.fixture(params=["undisturbed", "a worker is killed"])
def run(request, client, workers, tmp_path_factory):
    """Runs a job on the cluster, and may kill a worker once that has finished some tasks and holds more."""
    write([run for runs in study.configurations(repetitions=4) for run in runs], row_group_size=7)
    while len(workers) < 2:
        folder = tmp_path_factory.mktemp("worker")
        command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address, *WORKER.split()]
        workers[folder.name] = subprocess.Popen([*command, "--name", folder.name], cwd=folder, env=ENVIRONMENT)
    known, deadline = client.cluster.scheduler.workers, time.monotonic() + 120
    while {worker.name for worker in list(known.values())} != set(workers):
        assert time.monotonic() < deadline, "the workers did not start"
        time.sleep(0.05)

    def run(job):
        if request.param == "undisturbed":
            return job()
        worker = next(iter(known.values()))
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(job)
            while not (worker.processing and worker.has_what):
                assert not result.done(), f"the job ended before a worker could be killed: {result.exception()}"
                time.sleep(0.001)
            victim = workers.pop(worker.name)
            victim.kill()
            victim.wait()
            return result.result()

    return run


def test_rows(db, run):
    found = run(iter_expand.dask.read("runs.parquet", npartitions=16).compute)
    assert pa.Table.from_pandas(found, preserve_index=False).to_pylist() == records(
        db, "FROM iter_expand('runs.parquet')"
    )


def test_written_partitions_open_in_pandas(db):
    write(random_runs(8))
    iter_expand.dask.read("runs.parquet", npartitions=2).to_parquet("rows", compute_kwargs={"scheduler": "sync"})
    stored = pd.read_parquet("rows")["t_stages"]
    assert [(list(times),) for times in stored] == rows(db, "SELECT t_stages FROM iter_expand('runs.parquet')")


def test_expand(db, run, client):
    run(
        lambda: cli("expand", "runs.parquet", "far", 60, "--format", "parquet", "--scheduler", client.scheduler.address)
    )
    cli("expand", "runs.parquet", "near", 60, "--format", "parquet")
    names = sorted(path.name[4:] for path in Path().glob("near*"))
    assert sorted(os.listdir()) == sorted(
        ["examples", "runs.parquet", *(side + name for side in ("far", "near") for name in names)]
    )
    assert [rows(db, f"FROM 'far{name}'") for name in names] == [rows(db, f"FROM 'near{name}'") for name in names]


def test_summaries(db, run, client):
    run(lambda: cli("summarize", "runs.parquet", "far.parquet", "--site", "a", "--scheduler", client.scheduler.address))
    cli("summarize", "runs.parquet", "near.parquet", "--site", "a")
    figures = "SELECT * EXCLUDE (summary), unnest(iter.summary_stats(summary)) FROM read_parquet(?)"
    far, near = (db.execute(figures, [f"{side}.parquet"]).df() for side in ("far", "near"))
    pd.testing.assert_frame_equal(far, near, rtol=1e-12, atol=1e-18)


def test_encoding(db, run):
    frame = iter_expand.dask.read("runs.parquet", npartitions=16)[COLUMNS]
    model = run(lambda: iter_expand.dask.encode_fit(frame, SPEC))
    db.execute(f"CREATE VIEW t AS SELECT {', '.join(COLUMNS)} FROM iter_expand('runs.parquet')")
    assert model == one(db, "FROM iter.encode_fit('t', ?)", json.dumps(SPEC))
    found = iter_expand.dask.encode_apply(frame, model).compute().reset_index(drop=True)
    pd.testing.assert_frame_equal(found, db.execute("FROM iter.encode_apply('t', ?)", [model]).df())
