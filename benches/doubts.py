"""How often `mixed_sources` stops a sound campaign of a paper's size, and how often it finds a folder that differs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import study
from harness import DATA, Result, fetch

CAMPAIGNS = 300
CONFIGURATIONS = 170
REPETITIONS = 20


def is_stopped(rng: np.random.Generator, runs: pa.Table, folders: int, shift: float) -> bool:
    """Resizes scatter by 6%, and one in fifty takes 2 to 6 times as long. The first folder is `shift` slower."""
    folder = np.arange(len(runs)) % REPETITIONS * folders // REPETITIONS
    seconds = 9 * rng.lognormal(0, 0.06, len(runs)) * np.where(folder == 0, 1 + shift, 1)
    seconds *= np.where(rng.random(len(runs)) < 0.02, rng.uniform(2, 6, len(runs)), 1)
    timed = runs.append_column("T_Malleability", pa.array([[own] for own in seconds]))
    timed = timed.append_column("T_total", pa.array(seconds + 12 * rng.lognormal(0, 0.02, len(runs))))
    paths: list[Path] = [DATA / f"doubts-{number}.parquet" for number in range(folders)]
    for number, path in enumerate(paths):
        pq.write_table(timed.filter(folder == number), path)
    return bool(fetch(f"FROM query(iter_view_query('mixed_sources', {list(map(str, paths))}, NULL, NULL)) LIMIT 1"))


def run() -> Iterator[Result]:
    DATA.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(1)
    cells = [(2, 3 + cell) for cell in range(CONFIGURATIONS)]
    made = [run for own in study.configurations(cells, study.VARIANTS[:1], REPETITIONS, 1, 1) for run in own]
    runs = pa.Table.from_pylist(made).drop_columns(["T_Malleability", "T_total"])
    alarms = sum(is_stopped(rng, runs, (2, 4, 10)[number % 3], 0) for number in range(CAMPAIGNS))
    detail = f"{alarms} of {CAMPAIGNS}, in 2, 4 or 10 folders"
    yield Result("Sound campaigns that `mixed_sources` stops", 100 * alarms / CAMPAIGNS, "%", detail, 1, True)
    found = sum(is_stopped(rng, runs, (2, 4)[number % 2], 0.2) for number in range(20))
    yield Result("Campaigns that it stops if one folder's resizes take 20% longer", 5 * found, "%", f"{found} of 20")
