"""The browser page against the native commands, on a campaign of a paper's size. It needs `make page` first."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

from playwright.sync_api import sync_playwright

import study
from harness import DATA, ROOT, Result, cached, measure, portable_connection, race, slower
from raw_writer import write_set

PAGE = ROOT / "dist" / "iter-expand.html"
QUERIES = {
    "iter_expand": "SELECT np, avg(t_iter) FROM iter_expand('{}') GROUP BY np",
    "best_variants": "SELECT max(median) FROM iter.best_variants('{}')",
}


def write_clusters(folder: Path) -> None:
    """Two campaigns, of 42 and 72 cells, with three variants and 20 repetitions."""
    for name, sizes in {"large": 7, "small": 9}.items():
        cells = list(permutations(range(2, 2 + sizes), 2))
        for number, runs in enumerate(study.configurations(cells, study.VARIANTS[:3], 20, 7, 2)):
            write_set(folder / f"campaign={name}", number, runs)


def run() -> Iterator[Result]:
    if not PAGE.exists():
        return
    source = Path(os.environ.get("CAMPAIGN") or cached("clusters", write_clusters))
    report: list[str | Path] = [sys.executable, "-m", "iter_expand", "report", source, DATA / "report.html", "--force"]
    native = min(measure(report)[0] for _ in range(3))
    portable = portable_connection().execute("SET threads = 1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(PAGE.as_uri())
        page.evaluate("database.rows('SELECT 1')")
        yield Result("From opening the page until DuckDB is ready", time.perf_counter() - start, " s")
        drag = {"items": [], "files": [str(source)], "dragOperationsMask": 1}
        session = page.context.new_cdp_session(page)
        start = time.perf_counter()
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": drag})
        page.wait_for_selector("#heatmap", timeout=300_000)
        yield slower("From the drop to the heat map, over `iter-expand report`", time.perf_counter() - start, native, 2)
        page.wait_for_selector("#progress", state="hidden", timeout=300_000)
        # Neither side may keep what an earlier query has parsed.
        page.evaluate("database.rows('DEALLOCATE iter_held')")
        for name, query in QUERIES.items():
            in_browser = partial(page.evaluate, "query => database.rows(query)", query.format(source.name))
            took = race({"page": in_browser, "native": partial(portable.execute, query.format(source))}, 5)
            yield slower(f"`{name}` there, over the portable file on one thread", took["page"], took["native"], 3)
    portable.execute("RESET threads")
