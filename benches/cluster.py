"""What Dask adds: two workers of one thread on loopback, against one process on the same two cores."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from harness import DATA, Result, campaign, race, slower
from iter_expand._core.source import Source, absolute
from iter_expand._core.sql import quiet_connection
from iter_expand._export.parts import Form, expand
from iter_expand._export.summaries import summarize


def run() -> Iterator[Result]:
    source = Source(absolute(campaign()))
    form = Form("iterations", "parquet", "default")
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, tempfile.TemporaryDirectory(dir=DATA) as folder, quiet_connection() as db:
        jobs: dict[str, Callable[..., object]] = {
            "summarize": partial(summarize, db, source, "site", Path(folder) / "site.parquet"),
            "expand": partial(expand, db, source, f"{folder}/part", 100_000, form, force=True),
        }
        for name, job in jobs.items():
            turns = {"here": partial(job, scheduler=None), "cluster": partial(job, scheduler=cluster.scheduler_address)}
            took = race(turns, rounds=3)
            yield slower(f"`{name}` on Dask, time against one process", took["cluster"], took["here"], 1.3)
