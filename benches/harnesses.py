"""`bench_expand` against `read_json` with UNNEST: on many small JMH files, and on one large one."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harness import Result, cached, faster, fetch, larger, race_queries, same, shell_peak

OURS = """SELECT benchmark, count(*), avg(value) FROM bench_expand('{}')
    WHERE metric = 'time' GROUP BY ALL ORDER BY ALL"""
PLAIN = """SELECT benchmark, count(*), avg(value) FROM (
    SELECT benchmark, unnest(flatten(primaryMetric.rawData)) AS value FROM read_json('{}')
) GROUP BY ALL ORDER BY ALL"""


def results(benchmarks: int, iterations: int) -> str:
    """Five forks each, indented as JMH writes them."""
    rng = np.random.default_rng(1)
    settings = {"jmhVersion": "1.37", "mode": "avgt", "threads": 1, "forks": 5, "jvm": "java", "jdkVersion": "21"}

    def entry(index: int) -> dict[str, object]:
        values = rng.lognormal(3, 0.1, (5, iterations))
        metric = {"score": values.mean(), "scoreUnit": "ns/op", "rawData": values.tolist()}
        names = {"benchmark": f"org.example.Suite.case{index % 100}", "params": {"size": str(index)}}
        return settings | names | {"primaryMetric": metric, "secondaryMetrics": {}}

    return json.dumps(list(map(entry, range(benchmarks))), indent=4)


def many_files(count: int) -> str:
    def write(folder: Path) -> None:
        folder.mkdir()
        content = results(5, 10)
        for index in range(count):
            (folder / f"{index}.json").write_text(content)

    return f"{cached(f'jmh-{count}', write)}/*.json"


def write_large(path: Path) -> None:
    path.write_text(results(10_000, 100))


def run() -> Iterator[Result]:
    large = cached("jmh-large.json", write_large)
    for what, source in {"10,000 files": many_files(10_000), f"{large.stat().st_size / 1e6:.0f} MB": large}.items():
        queries = {"ours": OURS.format(source), "plain": PLAIN.format(source)}
        if not same(*map(fetch, queries.values())):
            raise SystemExit(f"{what}: bench_expand disagrees with read_json")
        took = race_queries(queries)
        yield faster(f"`bench_expand` on {what}, speed against `read_json`", took["ours"], took["plain"], 2)
    more, fewer = (shell_peak(OURS.format(many_files(count))) for count in (10_000, 1000))
    yield larger("Its memory on 10,000 files against 1,000", more, fewer, 1.2)
