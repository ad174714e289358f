"""Raw result files: parsing speed on one core, and memory as file sets multiply."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import study
from harness import Result, cached, larger, race, shell_peak
from iter_expand._core.sql import quiet_connection
from raw_writer import set_files

QUERY = "SELECT avg(t_iter), avg(t_stages[1]) FROM iter_expand('{}')"


def sets(count: int, iterations: int) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        files = set_files(next(study.configurations(iterations=iterations)))
        for set_id in range(count):
            for name, text in files.items():
                (folder / f"R{set_id}{name}").write_text(text)

    return cached(f"raw-{count}-{iterations}", write)


def run() -> Iterator[Result]:
    db = quiet_connection().execute("SET threads = 1")
    many = sets(10_000, 8)
    for what, folder in [("runs of 1,000 iterations", sets(200, 500)), ("10,000 sets of 16-iteration runs", many)]:
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        took = race({"scan": partial(lambda query: db.execute(query).fetchall(), QUERY.format(folder))}, rounds=3)
        yield Result(f"Raw files on one core, {what}", size / took["scan"], " MB/s", f"{size:.0f} MB", 100)
    few, all_sets = (shell_peak(QUERY.format(folder)) for folder in [sets(100, 8), many])
    yield larger("Memory for 10,000 file sets against 100", all_sets, few)
