"""A scan's memory, and files whose row groups or pages are not what one would choose."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from harness import Result, cached, campaign, megabytes, race_queries, shell_peak, slower
from race import CAMPAIGNS, QUERIES


def query(name: str, source: object) -> str:
    return QUERIES[name].format(rows=f"iter_expand({source!r})")


def run() -> Iterator[Result]:
    for length, shape in CAMPAIGNS.items():
        for copies in (1, 10):
            peak = shell_peak(query("all_columns", [str(campaign(*shape))] * copies))
            yield megabytes(f"Shell's peak memory, {length} `all_columns`, the file {copies} times", peak, 200)

    usual, huge, tiny = (str(campaign(row_group=size)) for size in (500, 10_000, 1))
    for name in ["grouped", "all_columns"]:
        took = race_queries({source: query(name, source) for source in (usual, huge)})
        yield slower(f"`{name}`, time on one huge row group", took[huge], took[usual], 1.3)
    yield megabytes("Peak memory on one huge row group", shell_peak(query("all_columns", huge)), 200)
    yield megabytes("Peak memory on 10,000 row groups", shell_peak(query("all_columns", tiny)), 200)

    older = cached(
        "v1-pages.parquet",
        lambda path: pq.write_table(pq.read_table(usual), path, row_group_size=500, data_page_version="1.0"),
    )
    took = race_queries({"v1": query("count", str(older)), "v2": query("count", usual)})
    yield slower("`count`, time on version 1 pages", took["v1"], took["v2"])
