"""Runs the benchmarks, or the suites named, and prints their rows for the table in docs/performance.md."""

import importlib
import sys

SUITES = ["scan", "load", "raw", "views", "export", "sqlite", "encoding", "jobs", "cluster"]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SUITES):
        raise SystemExit(f"no suite {', '.join(unknown)}; there are {', '.join(SUITES)}")
    print("| What | Measured | Target | Detail |\n|---|--:|---|---|")
    for suite in sys.argv[1:] or SUITES:
        for result in importlib.import_module(suite).run():
            print(result.row(), flush=True)
