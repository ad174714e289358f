"""What Dask adds: two workers of one thread on loopback, against one process on the same two cores."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from harness import DATA, Result, campaign, race, slower
from iter_expand._expand import Form, expand
from iter_expand._source import Source
from iter_expand._summaries import summarize


def run() -> Iterator[Result]:
    source = Source(Source.absolute(campaign()))
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, tempfile.TemporaryDirectory(dir=DATA) as folder:
        jobs: dict[str, Callable[..., object]] = {
            "summarize": partial(summarize, source, "site", Path(folder) / "site.parquet"),
            "expand": partial(expand, source, f"{folder}/part", 100_000, Form("iterations", "parquet", "default")),
        }
        for name, job in jobs.items():
            took = race({"here": job, "cluster": partial(job, scheduler=cluster.scheduler_address)}, rounds=3)
            yield slower(f"`{name}` on Dask, time against one process", took["cluster"], took["here"])
