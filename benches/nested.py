"""`nested_expand` on synthetic training runs: against the best plain SQL and polars, and its memory."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from harness import Result, cached, faster, fetch, larger, megabytes, race, same, shell_peak
from iter_expand._core.sql import Rows

# Runs, epochs in a run, steps in an epoch, and runs in a row group.
SHAPES = {"long": (2_000, 10, 500, 100), "short": (300_000, 3, 5, 15_000)}
QUERIES = {
    "grouped": "SELECT model, phase, avg(loss) FROM {} GROUP BY ALL ORDER BY ALL",
    "curve": "SELECT epochs_idx, steps_idx, avg(loss) FROM {} GROUP BY ALL ORDER BY ALL",
    "sum": "SELECT sum(loss) FROM {}",
    "count": "SELECT count(*) FROM {}",
    "filter": "SELECT avg(loss) FROM {} WHERE lr = 0.1 AND phase = 'train'",
    "one_run": "SELECT sum(loss) FROM {} WHERE run = 777",
}
BEST_SQL = """(
    SELECT * EXCLUDE (steps), generate_subscripts(steps, 1) - 1 AS steps_idx, unnest(steps, max_depth := 2)
    FROM (
        SELECT * EXCLUDE (epochs), generate_subscripts(epochs, 1) - 1 AS epochs_idx, unnest(epochs, max_depth := 2)
        FROM '{}'
    ))"""


def write_training(runs: int, epochs: int, steps: int, row_group: int, path: Path) -> None:
    random = np.random.default_rng(1)

    def lists(lengths: Any, **fields: Any) -> pa.Array:
        offsets = pa.array(np.concatenate([[0], np.cumsum(lengths)]), pa.int32())
        return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields)))

    def some_runs(first: int) -> pa.Table:
        epoch_counts = random.integers(epochs // 2 + 1, epochs * 3 // 2 + 1, row_group)
        step_counts = random.integers(steps // 2 + 1, steps * 3 // 2 + 1, epoch_counts.sum())
        count = step_counts.sum()
        phases = random.choice(["warmup", "train", "finetune"], len(step_counts))
        times = {"loss": random.random(count).round(6), "seconds": random.random(count).round(4)}
        all_steps = lists(step_counts, **times, tokens=random.integers(1, 4096, count))
        columns = {
            "run": np.arange(first, first + row_group),
            "model": random.choice(["a-wide-residual-network", "vit-b", "mlp"], row_group),
            "lr": random.choice([0.1, 0.01, 0.001], row_group),
            "epochs": lists(epoch_counts, val_loss=random.random(len(step_counts)), phase=phases, steps=all_steps),
        }
        return pa.table(columns)

    pq.write_table(pa.concat_tables(map(some_runs, range(0, runs, row_group))), path, row_group_size=row_group)


def in_polars(name: str, path: Path) -> Rows:
    def expanded(frame: pl.LazyFrame, level: str) -> pl.LazyFrame:
        if name != "curve":
            return frame.explode(level).unnest(level)
        indexed = frame.with_columns(pl.int_ranges(pl.col(level).list.len()).alias(f"{level}_idx"))
        return indexed.explode(level, f"{level}_idx").unnest(level)

    records = pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_ndjson(path)
    rows = expanded(expanded(records, "epochs"), "steps")
    loss = pl.col("loss")
    plans = {
        "grouped": rows.group_by("model", "phase").agg(loss.mean()).sort("model", "phase"),
        "curve": rows.group_by("epochs_idx", "steps_idx").agg(loss.mean()).sort("epochs_idx", "steps_idx"),
        "sum": rows.select(loss.sum()),
        "count": rows.select(pl.len()),
        "filter": rows.filter(lr=0.1, phase="train").select(loss.mean()),
        "one_run": rows.filter(run=777).select(loss.sum()),
    }
    return plans[name].collect().rows()


def timed(name: str, path: Path) -> dict[str, float]:
    entered: dict[str, Callable[[], Rows]] = {
        "ours": partial(fetch, QUERIES[name].format(f"nested_expand('{path}', 'epochs.steps')")),
        "SQL": partial(fetch, QUERIES[name].format(BEST_SQL.format(path))),
        "polars": partial(in_polars, name, path),
    }
    answers = [work() for work in entered.values()]
    if not all(same(answer, answers[0]) for answer in answers):
        raise SystemExit(f"{name}: the contenders disagree on {path.name}")
    return race(entered, rounds=5)


def write_document(lines: Path, path: Path) -> None:
    """About 200 MB, as one object."""
    records = ",".join(lines.read_text().splitlines())
    path.write_text(f'{{"runs": [{",".join([records] * (200_000_000 // len(records)))}], "end": 1}}')


def run() -> Iterator[Result]:
    files = {
        shape: cached(f"nested-{shape}.parquet", partial(write_training, *sizes)) for shape, sizes in SHAPES.items()
    }
    some = f"COPY (FROM '{files['short']}' LIMIT 50000) TO '{{}}' (FORMAT json)"
    lines = cached("nested.jsonl", lambda path: fetch(some.format(path)))
    for shape, path in (files | {"JSON Lines": lines}).items():
        times = {name: timed(name, path) for name in QUERIES}
        for name, took in times.items():
            yield faster(f"Nested {shape} `{name}`, speed against plain SQL", took["ours"], took["SQL"], 0.7)
        for rival, target in [("SQL", 2.5 if shape in SHAPES else 1), ("polars", None)]:
            mean = statistics.geometric_mean(took[rival] / took["ours"] for took in times.values())
            yield Result(f"Nested {shape}, geometric mean against {rival}", mean, "x", "", target)
    for shape, path in files.items():
        peak = shell_peak(f"SELECT max(COLUMNS(*)) FROM nested_expand({[str(path)] * 10}, 'epochs.steps')")
        yield megabytes(f"Nested {shape}, the shell's peak memory at ten times the file", peak, 150)
    document = cached("nested-document.json", partial(write_document, lines))
    peak = shell_peak(f"SELECT max(COLUMNS(*)) FROM nested_expand('{document}', 'runs.epochs.steps')")
    yield larger("Its peak memory over the size of one JSON document", peak, document.stat().st_size / 1e6, 2)
