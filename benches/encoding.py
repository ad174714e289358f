"""Fit plus apply on 5 million rows, against scikit-learn, each from a table in memory to a result in memory."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from harness import DATA, Result, cached, faster, larger, measure

ROWS = 5_000_000


def write_table(path: Path) -> None:
    rng = np.random.default_rng(1)
    columns = {
        "host": rng.choice([f"node{index}" for index in range(200)], ROWS),
        "method": rng.choice(["baseline", "merge", "p2p", "rma"], ROWS),
        "size": rng.uniform(0, 100, ROWS),
        "load": rng.lognormal(0, 1, ROWS),
        "memory": np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(50, 5, ROWS)),
        "seconds": rng.gamma(8, 0.04, ROWS),
    }
    pd.DataFrame(columns).to_parquet(path)


def run() -> Iterator[Result]:
    def contend(name: str) -> tuple[float, float, list[float]]:
        result = DATA / "encoded.json"
        _, peak = measure([sys.executable, Path(__file__).with_name("encoding_contender.py"), name, table, result])
        took, sums = json.loads(result.read_text())
        return took, peak, sums

    table = cached("features.parquet", write_table)
    rounds = [(contend("iter_expand"), contend("scikit-learn")) for _ in range(3)]
    ours, theirs = (sorted(side)[1] for side in zip(*rounds, strict=True))
    if not np.allclose(ours[2], theirs[2], rtol=1e-6):
        raise SystemExit(f"the encodings disagree: {ours[2]} and {theirs[2]}")
    yield faster("Encoding, speed against scikit-learn", ours[0], theirs[0], 3)
    yield larger("Its memory against scikit-learn", ours[1], theirs[1], 1)
