"""A grouped average in SQLite, against the same query on a stored table."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import apsw

import iter_expand
from harness import Result, cached, campaign, larger, measure, race, slower

GROUPED = "SELECT np, nc, is_async, avg(t_iter) FROM {} GROUP BY 1, 2, 3"
ALONE = "import apsw, iter_expand, sys; list(iter_expand.load(apsw.Connection('')).execute(sys.argv[1]))"


def run() -> Iterator[Result]:
    def store(path: Path) -> None:
        iter_expand.load(apsw.Connection(str(path))).execute(f"CREATE TABLE stored AS SELECT * FROM {small}")

    small, large = (f"iter_expand('{campaign(runs)}')" for runs in (1000, 10_000))
    db = iter_expand.load(apsw.Connection(str(cached("stored.sqlite", store))))
    took = race(
        {
            source: partial(lambda query: list(db.execute(query)), GROUPED.format(source))
            for source in [small, "stored"]
        },
        5,
    )
    yield slower("SQLite, time against a stored table, 1 million rows", took[small], took["stored"], 1.5)
    less, more = (measure([sys.executable, "-c", ALONE, GROUPED.format(source)])[1] for source in (small, large))
    yield larger("Its memory on ten times the rows", more, less)
