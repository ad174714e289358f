"""Time and memory at ten times the size. Work that grows in proportion gives at most about 10x."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import study
from campaign import make_runs
from harness import (
    DATA,
    Result,
    cached,
    fetch,
    larger,
    measure,
    race,
    shell_peak,
    slower,
    stored_runs,
)
from iter_expand._core.sql import text
from raw_writer import set_files

LINEAR = 12


def tenfold(what: str, size: int, prepare: Callable[[int], Callable[[], object]]) -> Result:
    took = race({"small": prepare(size), "large": prepare(10 * size)}, rounds=3)
    return slower(f"Time of {what.format(f'{10 * size:,} against {size:,}')}", took["large"], took["small"], LINEAR)


def whole(view: str, source: Path) -> str:
    """Without the workload, whose text names every stage and stands in every row."""
    return f"SELECT max(hash(t)) FROM (SELECT * EXCLUDE (workload) FROM iter.{view}('{source}')) AS t"


def with_stages(count: int) -> Path:
    runs = make_runs(1, ((2, 2), (3, 3), (count, count)))
    return stored_runs(f"stages-{count}.parquet", lambda: [run | {"Asynch_Iters": [1, 0]} for run in runs.to_pylist()])


def with_variants(count: int) -> Path:
    variants = [replace(study.VARIANTS[4], adr_share=(index + 1) / 250, omega=1) for index in range(count)]
    runs = partial(study.configurations, study.CELLS, variants, 20, 1, 1)
    return stored_runs(f"variants-{count}.parquet", lambda: chain.from_iterable(runs()))


def raw_set(repetitions: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        for name, content in set_files(next(study.configurations(iterations=8))).items():
            (folder / f"R0{name}").write_text(content * (repetitions // 20))

    return cached(f"raw-set-{repetitions}", write)


def expanding(folder: str, repetitions: int) -> Callable[[], object]:
    words = [sys.executable, "-m", "iter_expand", "expand", str(raw_set(repetitions)), f"of{repetitions}-", "10000"]
    return partial(measure, [*words, "--format", "parquet", "--force"], Path(folder))


def encoding(table: str, rows: str, spec: object) -> Callable[[], object]:
    fetch(f"CREATE OR REPLACE TEMP TABLE {table} AS {rows}")
    [(model,)] = fetch(f"FROM iter.encode_fit('{table}', {text(json.dumps(spec))})")
    return partial(fetch, f"FROM iter.encode_apply('{table}', {text(model)}) LIMIT 10")


def dummies(count: int) -> Callable[[], object]:
    return encoding(f"dummies{count}", f"SELECT 'v' || range AS c FROM range({count})", {"dummycode": ["c"]})


def columns(count: int) -> Callable[[], object]:
    names = [f"c{index}" for index in range(count)]
    rows = f"SELECT {', '.join(f'range % 3 AS {name}' for name in names)} FROM range(10)"
    return encoding(f"columns{count}", rows, {"recode": names})


def run() -> Iterator[Result]:
    def querying(view: str, source: Callable[[int], Path], size: int) -> Callable[[], object]:
        return partial(fetch, whole(view, source(size)))

    for view in ["omega", "stage_breakdown", "dynamic_coherence"]:
        yield tenfold(f"`{view}`, {{}} stages", 1000, partial(querying, view, with_stages))
        more, fewer = (shell_peak(whole(view, with_stages(count))) for count in (10_000, 1000))
        yield larger("Its memory", more, fewer, LINEAR)
    yield tenfold("`best_variants`, {} variants", 20, partial(querying, "best_variants", with_variants))
    yield tenfold("`encode_apply`, {} dummies", 1000, dummies)
    yield tenfold("`encode_apply`, {} columns", 500, columns)
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        yield tenfold("`expand`, a raw set of {} repetitions", 5000, partial(expanding, folder))
    peaks = (shell_peak(f"SELECT avg(t_iter) FROM iter_expand('{raw_set(count)}')") for count in (50_000, 5000))
    yield larger("Memory of a scan of that set", next(peaks), next(peaks), 1.5)
