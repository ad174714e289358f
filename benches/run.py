"""Runs the benchmarks, or the suites named, and prints a row for each figure."""

import argparse
import importlib
import re
from pathlib import Path

from harness import Result

SUITES = [
    *["race", "nested", "wide", "routes", "scan", "growth", "analyses", "doubts", "load", "raw", "formats", "views"],
    *["export", "sqlite", "encoding", "jobs", "harnesses", "gate", "page", "cluster"],
]


def timing(suite: str, result: Result, seconds: float) -> str:
    """A line as Go's benchmarks print it."""
    name = re.sub(r"\W+", "_", result.what).strip("_")
    return f"Benchmark{suite.title()}/{name} 1 {seconds * 1e9:.0f} ns/op\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--timings", type=Path, help="append our own times to this file, as one process")
    arguments, timings = parser.parse_args(), []
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(SUITES)}")
    print("| What | Measured | Target | Detail |\n|---|--:|---|---|")
    for suite in arguments.suites:
        for result in importlib.import_module(suite).run():
            print(result.row(), flush=True)
            timings += [timing(suite, result, result.seconds)] if result.seconds else []
    if arguments.timings:
        with arguments.timings.open("a") as file:
            file.writelines([*timings, "PASS\n"])
